import type { Problem, WarningGroup } from '@/lib/api/features/overview';
import { quoteValue } from '@/lib/formats/query-syntax';
import { PODS_NOT_CREATED } from '@/lib/kinds/health';
import { compareText } from '@/lib/kube/text';
import { type KindReader, fieldOf } from '@/lib/query/reader';
import { groupBy, sumOf } from '@/lib/scatter/aggregate';
import { rowsWhere } from './rows';

const FRESH = 'type:Warning last-seen<1h';
const MOST_GROUPS = 8;

export type WarningName = Pick<WarningGroup, 'namespace' | 'reason'>;

/** The last hour's Warning events by namespace and reason: those named, or else the latest. */
export function warningsOf(events: KindReader, named?: WarningName[]): WarningGroup[] {
  const clusterNames = events.column('cluster');
  const namespaces = events.sharedColumn('namespace');
  const reasons = events.sharedColumn(fieldOf(events, 'reason'));
  const lastSeen = lastSeenIn(events);
  const objects = events.column(fieldOf(events, 'object'));
  // Times are whole seconds, and every replica must break a tie in the same way.
  const isLater = (one: number, other: number): boolean =>
    (lastSeen(one) - lastSeen(other) ||
      compareText(`${objects.read(other)}`, `${objects.read(one)}`)) > 0;
  const groups = new Map<number, { slots: number[]; at: number; name: WarningName }>();
  for (const slot of rowsWhere(events, FRESH)) {
    const key = reasons.code(slot) * 2 ** 24 + namespaces.code(slot);
    let group = groups.get(key);
    if (!group) {
      const name = { namespace: namespaces.read(slot) ?? '', reason: reasons.read(slot) ?? '' };
      groups.set(key, (group = { slots: [], at: 0, name }));
    }
    group.slots.push(slot);
    group.at = Math.max(group.at, lastSeen(slot));
  }
  return [...groups.values()]
    .filter(({ name }) => named?.some((one) => compareNames(one, name) === 0) ?? true)
    .sort((a, b) => b.at - a.at || compareNames(a.name, b.name))
    .slice(0, MOST_GROUPS)
    .map(({ slots }) => {
      const latest = slots.reduce((one, other) => (isLater(other, one) ? other : one));
      const clusters = new Set(slots.map((slot) => clusterNames.read(slot)));
      const row = events.get(latest);
      const cell = (column: string): string => `${row[fieldOf(events, column)] ?? ''}`;
      const reason = cell('reason');
      const { namespace } = row;
      return {
        reason,
        namespace,
        count: slots.length,
        object: cell('object'),
        message: cell('message'),
        kind: events.kind.id,
        q: `${FRESH} ns:${quoteValue(namespace)} reason:${quoteValue(reason)}`,
        lastSeen: new Date(lastSeen(latest)).toISOString(),
        clusters: [...clusters].sort(),
      };
    });
}

/** Returns a function that gives an Event's last time in milliseconds, or 0. */
function lastSeenIn(events: KindReader): (slot: number) => number {
  const times = events.column(fieldOf(events, 'last-seen'));
  return (slot) => Number(times.read(slot) ?? 0);
}

/** The latest first. */
export function mergeWarnings(groups: WarningGroup[]): WarningGroup[] {
  const ordered = groups.toSorted(
    (a, b) =>
      compareText(b.lastSeen, a.lastSeen) || compareNames(a, b) || compareText(a.object, b.object),
  );
  return groupBy(ordered, ({ q }) => q)
    .slice(0, MOST_GROUPS)
    .map((alike) => ({
      ...alike[0]!,
      count: sumOf(alike, ({ count }) => count),
      clusters: [...new Set(alike.flatMap(({ clusters }) => clusters))].sort(),
    }));
}

function compareNames(one: WarningName, other: WarningName): number {
  return compareText(one.namespace, other.namespace) || compareText(one.reason, other.reason);
}

/** An Event that says that the cluster refuses to create a workload's pods. */
export interface Refusal {
  cluster: string;
  namespace: string;
  /** `kind/name`, in lower case. */
  workload: string;
  message: string;
  at: number;
}

export function refusedWorkload(one: Pick<Refusal, 'cluster' | 'namespace' | 'workload'>): string {
  return `${one.cluster} ${one.namespace} ${one.workload}`;
}

/** The latest refusal for each workload. */
export function refusalsOf(events: KindReader): Refusal[] {
  const lastSeen = lastSeenIn(events);
  const cell = (column: string, slot: number): string =>
    `${events.column(fieldOf(events, column)).read(slot) ?? ''}`;
  const all = Array.from(rowsWhere(events, 'type:Warning reason:FailedCreate'), (slot) => ({
    cluster: events.column('cluster').read(slot),
    namespace: events.column('namespace').read(slot),
    // For a Deployment, the Event is about its ReplicaSet.
    workload: cell('object', slot).replace(/^replicaset(\/.*)-\w+$/, 'deployment$1'),
    message: cell('message', slot),
    at: lastSeen(slot),
  }));
  return groupBy(all, refusedWorkload).map((alike) => alike.sort(latestFirst)[0]!);
}

function latestFirst(a: Refusal, b: Refusal): number {
  return b.at - a.at || compareText(a.message, b.message);
}

/** The cluster's own message, for a problem that is about refused pods. */
export function refusalMessage(problem: Problem, refusals: Refusal[]): string | undefined {
  if (problem.reason !== PODS_NOT_CREATED && problem.reason !== 'FailedCreate') return undefined;
  const subject = problem.subject.toLowerCase();
  // For a CronJob, the Event is about its Job.
  const isAbout = ({ workload }: Refusal): boolean =>
    workload === subject || workload.replace(/^job(\/.*)-\d+$/, 'cronjob$1') === subject;
  return refusals
    .filter((one) => one.namespace === problem.namespace && isAbout(one))
    .filter(({ cluster }) => problem.clusters.some(({ name }) => name === cluster))
    .sort(latestFirst)[0]?.message;
}
