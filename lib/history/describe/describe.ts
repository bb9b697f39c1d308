import type { ChangeType, FieldChange } from '@/lib/api/features/changes';
import { bodiesIn, type DetectedChange, type ChangedObject } from '@/lib/history/protocol';
import { redactObject } from '@/lib/history/redact/objects';
import { redactMessage } from '@/lib/history/redact/text';
import type { LeafChange } from '@/lib/kube/diff/leaf-changes';
import { stringifyLosslessJson } from '@/lib/kube/json';
import type { KubeObject } from '@/lib/kube/object';
import { keptOf, statusChanges, statusOf, storedFields, writtenChanges, writtenOf } from './fields';
import { managerOf, statusManagerOf } from './manager';
import { bodyReader, type ObjectText } from './object-text';
import { hiddenChanges, withKeysInWords } from './secret-values';

/** An entry, ready to be stored. Nothing in it is a credential. */
export interface Entry extends ChangedObject {
  at: number;
  late: boolean;
  type: ChangeType;
  /** The kind and namespace that one must be allowed to read, to see it. */
  guard: [kind: string, namespace: string];
  manager: string | null;
  fields: FieldChange[];
  moreFields: number;
  /** Entries of one object with the same value here are repeats. */
  repeatKey?: string;
  /** A deleted object's JSON. */
  object?: string;
}

type Details = Partial<Omit<Entry, keyof DetectedChange>>;

/** Its data is a report that is written again every few seconds. */
const REPORTS = new Set(['configmaps kube-system cluster-autoscaler-status']);

/** Yields each change as an entry, or as undefined if it turns out to be noise. */
export function* describe(detectedChanges: DetectedChange[]): Generator<Entry | undefined> {
  const read = bodyReader(detectedChanges.flatMap(bodiesIn));
  for (const detected of detectedChanges) {
    const { at, late, type, cluster, kind, namespace, name, uid, workload, title } = detected;
    const [before, after] = [detected.before, detected.after].map((body) => body && read(body));
    const details = detailsOf(detected, before, after);
    yield (
      details && {
        at,
        late,
        type,
        cluster,
        kind,
        namespace,
        name,
        uid,
        workload,
        title,
        guard: details.guard ?? [kind, namespace],
        manager: details.manager ?? null,
        fields: details.fields ?? [],
        moreFields: details.moreFields ?? 0,
        repeatKey: details.repeatKey,
        object: details.object,
      }
    );
  }
}

function detailsOf(
  detected: DetectedChange,
  before: ObjectText | undefined,
  after: ObjectText | undefined,
): Details | undefined {
  const whole = (text: ObjectText): KubeObject => withKeysInWords(detected.kind, text.whole());
  switch (detected.type) {
    case 'created':
      return { manager: managerOf(undefined, after!.withMetadata(), []) };
    case 'updated':
      return updateOf(detected, whole(before!), whole(after!));
    case 'deleted': {
      const type = { apiVersion: detected.apiVersion, kind: detected.title.split('/')[0] };
      const object = { ...type, ...keptOf(whole(before!)) };
      return { object: stringifyLosslessJson(redactObject(detected.kind, object)) };
    }
    case 'health':
      return transitionOf(detected, before, after);
    case 'warning': {
      const { reason, source, eventNamespace } = detected;
      const message = redactMessage(detected.message);
      return {
        guard: ['events', eventNamespace],
        manager: source || null,
        fields: [
          { path: 'reason', before: null, after: reason },
          { path: 'message', before: null, after: message },
        ],
        // Messages that differ in a count or a duration are one warning.
        repeatKey: `${reason} ${message.replace(/\d+/g, '')}`,
      };
    }
  }
}

function updateOf(
  { kind, namespace, name }: ChangedObject,
  before: KubeObject,
  after: KubeObject,
): Details | undefined {
  // Read at another version, the same object may have every field elsewhere.
  const isRecast = before.apiVersion && after.apiVersion && before.apiVersion !== after.apiVersion;
  if (isRecast || REPORTS.has(`${kind} ${namespace} ${name}`)) return undefined;
  const old = writtenOf(before);
  const now = writtenOf(after);
  const changes = writtenChanges(old, now);
  const written = changes.filter((one) => one.after !== undefined).map(({ steps }) => steps);
  const paths = changes.map(({ path }) => path);
  const hidden = hiddenChanges(kind, before, after, paths);
  if (changes.length + hidden.length === 0) return undefined;
  const manager = managerOf(() => before, after, written);
  if (changes.length === 0) return { fields: hidden, manager };
  const repeatKey = changes.every(isTimestampUpdate)
    ? JSON.stringify([manager, paths, hidden.length])
    : undefined;
  const { fields, moreFields } = storedFields(kind, changes, old, now);
  return { fields: [...fields, ...hidden], moreFields, manager, repeatKey };
}

const TIMESTAMP = /\d{4}-\d\d-\d\d[T ]\d\d:\d\d[\d:.]*|\b1\d{9}(?:\d{3}){0,3}\b/g;

/** Controllers note in annotations when they last ran. No other update is a repeat. */
function isTimestampUpdate({ path, before, after }: LeafChange): boolean {
  if (!path.startsWith('metadata.annotations') || path.includes('change-cause')) return false;
  if (typeof before !== 'string' || typeof after !== 'string') return false;
  return before.replace(TIMESTAMP, '') === after.replace(TIMESTAMP, '');
}

function transitionOf(
  { kind, from, to }: Extract<DetectedChange, { type: 'health' }>,
  before: ObjectText | undefined,
  after: ObjectText | undefined,
): Details {
  const own = [
    { path: 'health.status', before: from.status, after: to.status },
    {
      path: 'health.message',
      before: redactMessage(from.message),
      after: redactMessage(to.message),
    },
  ];
  const repeatKey = `${from.status} ${to.status}`;
  if (!before || !after) return { fields: own, repeatKey };
  const old = statusOf(before.status());
  const now = statusOf(after.status());
  const changes = statusChanges(old, now);
  const { fields, moreFields } = storedFields(kind, changes, old, now);
  const written = changes.map(({ steps }) => steps.slice(0, 2));
  return {
    fields: [...own, ...fields],
    moreFields,
    repeatKey,
    manager: statusManagerOf(before, after, written),
  };
}
