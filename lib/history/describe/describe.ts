import type { ChangeType, FieldChange } from '@/lib/api/features/changes';
import type { DetectedChange, ChangedObject } from '@/lib/history/protocol';
import { redactObject } from '@/lib/history/redact/objects';
import { redactMessage } from '@/lib/history/redact/text';
import type { LeafChange } from '@/lib/kube/diff/leaf-changes';
import { parseLosslessJson, stringifyLosslessJson } from '@/lib/kube/json';
import type { KubeObject } from '@/lib/kube/object';
import { unpackBlock, type Block, type Body } from '@/lib/storage/bodies/block';
import { keptOf, statusChanges, statusOf, storedFields, writtenChanges, writtenOf } from './fields';
import { managerOf } from './manager';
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

type Details = Partial<Entry>;
type Reader = (body: Body) => KubeObject;

/** Its data is a report that is written again every few seconds. */
const REPORTS = new Set(['configmaps kube-system cluster-autoscaler-status']);

/** Leaves out what turns out to be noise. */
export function describe(detectedChanges: DetectedChange[]): Entry[] {
  let last: { block: Block; bodies: Buffer[] }[] = [];
  const read: Reader = ({ block, place }) => {
    const known = last.find((one) => one.block === block) ?? { block, bodies: unpackBlock(block) };
    last = [known, ...last.filter((one) => one !== known).slice(0, 1)];
    return parseLosslessJson(known.bodies[place]!.toString()) as KubeObject;
  };
  return detectedChanges.flatMap((detected): Entry[] => {
    const details = detailsOf(detected, read);
    if (!details) return [];
    const { at, late, type, cluster, kind, namespace, name, uid, workload, title } = detected;
    const subject = { at, late, type, cluster, kind, namespace, name, uid, workload, title };
    return [
      {
        ...subject,
        guard: [kind, namespace],
        manager: null,
        fields: [],
        moreFields: 0,
        ...details,
      },
    ];
  });
}

function detailsOf(detected: DetectedChange, read: Reader): Details | undefined {
  const [before, after] = [detected.before, detected.after].map(
    (body) => body && withKeysInWords(detected.kind, read(body)),
  );
  switch (detected.type) {
    case 'created':
      return { manager: managerOf(undefined, after!, []) };
    case 'updated':
      return updateOf(detected, before!, after!);
    case 'deleted': {
      const type = { apiVersion: detected.apiVersion, kind: detected.title.split('/')[0] };
      return {
        object: stringifyLosslessJson(redactObject(detected.kind, { ...type, ...keptOf(before!) })),
      };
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
  const manager = managerOf(before, after, written);
  if (changes.length === 0) return hidden.length > 0 ? { fields: hidden, manager } : undefined;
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
  before: KubeObject | undefined,
  after: KubeObject | undefined,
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
  const old = statusOf(before);
  const now = statusOf(after);
  const changes = statusChanges(old, now);
  const { fields, moreFields } = storedFields(kind, changes, old, now);
  const written = changes.map(({ steps }) => steps.slice(0, 2));
  return {
    fields: [...own, ...fields],
    moreFields,
    repeatKey,
    manager: managerOf(before, after, written),
  };
}
