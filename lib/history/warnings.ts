import { OPERATOR } from '@/lib/access/caller';
import type { CachedKind } from '@/lib/cache/cached-kind';
import type { ObjectIdentity } from '@/lib/kube/reference';
import type { Readers } from '@/lib/query/readers';
import { type ScatterGather, readPart } from '@/lib/scatter/scatter-gather';
import type { LogEntry } from '@/lib/storage/event-log';
import { selectorField, type StoredRow } from '@/lib/storage/row';
import type { DetectedChange } from './protocol';

const LONGEST_MESSAGE = 2048;

const fieldAt = (path: string): string => selectorField(path).id;

const FIELDS = {
  type: fieldAt('type'),
  reason: fieldAt('reason'),
  source: fieldAt('source'),
  apiVersion: fieldAt('involvedObject.apiVersion'),
  kind: fieldAt('involvedObject.kind'),
  namespace: fieldAt('involvedObject.namespace'),
  name: fieldAt('involvedObject.name'),
  uid: fieldAt('involvedObject.uid'),
};

const textOf = (row: StoredRow, field: string): string => `${row[field] ?? ''}`;

/**
 * Returns a function for one batch of Events' changes. It turns a Warning that has just happened,
 * or happened again, into an entry about the involved object.
 */
export function warningDetector(
  readers: Readers,
  events: CachedKind,
  at: number,
): (entry: LogEntry) => DetectedChange[] {
  const { directory } = readers;
  const { columns } = events.schema;
  const [count, lastSeen, message] = ['count', 'last-seen', 'message'].map(
    (id) => columns.find(({ column }) => column.id === id)!.field,
  ) as [string, string, string];

  const infos = new Map<string, ReturnType<typeof directory.ofType>>();
  const workloadOf = workloadReader(readers);

  return ({ origin, before, after }) => {
    if (!after) return [];
    const { row } = after;
    if (row[FIELDS.type] !== 'Warning') return [];
    const isNews = before
      ? before.row[count] !== row[count] || before.row[lastSeen] !== row[lastSeen]
      : origin === 'watch' || events.informerSets.get(row.cluster)?.hasList;
    if (!isNews) return [];

    const { cluster } = row;
    const kindName = textOf(row, FIELDS.kind);
    const namespace = textOf(row, FIELDS.namespace);
    const name = textOf(row, FIELDS.name);
    const apiVersion = textOf(row, FIELDS.apiVersion);
    const type = `${apiVersion} ${kindName}`;
    if (!infos.has(type)) infos.set(type, directory.ofType(apiVersion, kindName));
    const kind = infos.get(type)?.id ?? kindName.toLowerCase();
    const detected: DetectedChange = {
      at,
      kind,
      cluster,
      namespace,
      name,
      uid: textOf(row, FIELDS.uid),
      late: origin === 'relist',
      type: 'warning',
      title: `${kindName}/${name}`,
      workload: workloadOf({ kind, cluster, namespace, name }),
      eventNamespace: row.namespace,
      reason: textOf(row, FIELDS.reason),
      source: textOf(row, FIELDS.source),
      message: textOf(row, message).slice(0, LONGEST_MESSAGE),
    };
    return [detected];
  };
}

type Named = ObjectIdentity & { kind: string };

/** Returns a function that gives an object's workload. It opens each kind once, so it is for one task. */
function workloadReader(readers: Readers): (subject: Named) => string | null {
  const opened = new Map<string, ReturnType<Readers['openUnrestricted']>>();
  return (subject) => {
    const { kind } = subject;
    if (!opened.has(kind)) opened.set(kind, readers.openUnrestricted(kind));
    const rows = opened.get(kind);
    const slot = rows?.find(subject);
    return slot === undefined ? null : rows!.column('workload').read(slot);
  };
}

/**
 * Returns a function that fills in the workloads of warnings whose object was cached later, or is
 * in another shard.
 */
export function workloadFinder(
  readers: Readers,
  shards: ScatterGather,
): (all: DetectedChange[]) => Promise<void> {
  const find = readPart((all: Named[]) => all.map(workloadReader(readers)));
  const ask = shards.register('workloads', { find }, undefined);
  return async (detectedChanges) => {
    const lacking = detectedChanges.filter(({ type, workload }) => type === 'warning' && !workload);
    if (lacking.length === 0) return;
    const named = lacking.map(({ kind, cluster, namespace, name }) => ({
      kind,
      cluster,
      namespace,
      name,
    }));
    const { parts } = await ask.find(named, OPERATOR);
    lacking.forEach((one, at) => (one.workload = parts.find((part) => part[at])?.[at] ?? null));
  };
}
