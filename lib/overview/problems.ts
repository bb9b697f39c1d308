import { BROKEN_QUERY, type Problem } from '@/lib/api/overview';
import { quoteValue } from '@/lib/api/query-syntax';
import type { HealthStatus } from '@/lib/api/window';
import { HEALTH_IS_PENDING } from '@/lib/interpreter/evaluation/fields';
import { familyOf, OOM_KILLED, PODS_NOT_CREATED } from '@/lib/kinds/reasons';
import { compareText } from '@/lib/kube/text';
import { not } from '@/lib/query/filter';
import { scan } from '@/lib/query/select/scan';
import { sumByKey, sumOf } from '@/lib/scatter/shard-results';
import { isExempt, type Related } from './exemptions';
import { memberHash, problemKey, type Members } from './mute';
import type { Slice } from './slice';
import { refusedWorkload } from './warnings';

/** Events have no health, and a ReplicaSet's failure is repeated by its Deployment. */
const NOT_PROBLEMS = new Set(['events', 'events.events.k8s.io', 'replicasets.apps']);

/** Of these, one that is still on its way after so long is stuck. A Job may rightly take hours. */
const CAN_STICK = new Set(['pods', 'persistentvolumeclaims', 'namespaces', 'services']);
const STUCK_MS = 10 * 60_000;

/** These have no condition for pods that are refused, and otherwise create them at once. */
const CREATE_PODS = new Set(['statefulsets.apps', 'daemonsets.apps', 'jobs.batch']);
const REFUSED_MS = 30_000;

/** A query has room for so many values that it leaves out. */
const MOST_LEFT_OUT = 40;

/** Rows with one subject and one trouble. */
export interface Group {
  id: string;
  slice: Slice;
  /** In milliseconds. */
  since: number;
  slots: number[];
  /** Rows that would belong to it, but are no problem. */
  exempt: number[];
  /** It is on its way, and has not been for long enough to be stuck. */
  isEarly?: true;
}

/** What one shard's rows of a group come to. */
export interface GroupFacts extends Pick<Problem, 'id' | 'kind' | 'namespace' | 'status'> {
  kindName: string;
  /** Of one of them. */
  name: string;
  workload: string | null;
  family: readonly string[];
  messages: string[];
  isLoop: boolean;
  hasReasonColumn: boolean;
  clusters: [name: string, count: number][];
  members: Members;
  exempt: [cluster: string, uid: string][];
}

/** A group may have no rows but exempt ones. */
export function groupsOf(
  slice: Slice,
  now: number,
  exemptions: ReadonlyMap<Related, number> = new Map(),
): Group[] {
  if (NOT_PROBLEMS.has(slice.id)) return [];
  const evaluated = scan(slice.table, not(HEALTH_IS_PENDING), slice.where(BROKEN_QUERY).slice());
  const broken = group(slice, evaluated, now, exemptions);
  const createsPods = CREATE_PODS.has(slice.id);
  if (!createsPods && !CAN_STICK.has(slice.id)) return broken;
  const slots = slice.where(createsPods ? `reason:${PODS_NOT_CREATED}` : 'health:progressing');
  const moving = group(slice, slots, now, exemptions);
  const allowedMs = createsPods ? REFUSED_MS : STUCK_MS;
  for (const one of moving) if (now - one.since <= allowedMs) one.isEarly = true;
  return [...broken, ...moving];
}

function group(
  slice: Slice,
  slots: Uint32Array,
  now: number,
  exemptions: ReadonlyMap<Related, number>,
): Group[] {
  const { namespace, health, name } = slice.table;
  const workload = slice.shared('workload');
  const message = slice.shared('healthMessage');
  const times = slice.numbers('healthSince');
  const groups = new Map<string, Group>();
  const areNodes = slice.id === 'nodes';
  let last: { slot: number; group: Group } | undefined;
  const isAlike = (one: number, other: number): boolean =>
    workload.codes[one] !== 0 &&
    [workload, message, namespace, health].every(({ codes }) => codes[one] === codes[other]);
  for (const slot of slots) {
    // A workload's pods mostly lie together, and then need no key of their own.
    if (!last || !isAlike(slot, last.slot)) {
      const subject = areNodes ? '' : (workload.read(slot) ?? name.read(slot));
      const [reason] = familyOf(message.read(slot) ?? '');
      const id = `${slice.id} ${namespace.read(slot)} ${subject} ${health.read(slot)} ${reason}`;
      if (!groups.has(id)) groups.set(id, { id, slice, since: now, slots: [], exempt: [] });
      last = { slot, group: groups.get(id)! };
    }
    if (isExempt(slice, slot, exemptions)) {
      last.group.exempt.push(slot);
      continue;
    }
    last.group.slots.push(slot);
    if (times[slot]! < last.group.since) last.group.since = times[slot]!;
  }
  return [...groups.values()];
}

function countByCluster({ slice, slots }: Group): [name: string, count: number][] {
  return [...sumByKey(slots.map((slot) => [slice.table.cluster.read(slot)!, 1]))];
}

/** Pods are replaced under new names, so all but nodes are told apart by cluster alone. */
export function membersOf(group: Group): Members {
  const { cluster, name } = group.slice.table;
  return group.slice.id === 'nodes'
    ? group.slots.map((slot) => [memberHash(cluster.read(slot)!, name.read(slot)), 1])
    : countByCluster(group).map(([where, count]) => [memberHash(where), count]);
}

/** An Event can end the wait of a workload that lacks pods. */
export function waitingWorkloads({ slice, slots, isEarly }: Group): string[] | undefined {
  if (!isEarly || !CREATE_PODS.has(slice.id)) return undefined;
  const { cluster, namespace, name } = slice.table;
  return slots.map((slot) =>
    refusedWorkload({
      cluster: cluster.read(slot)!,
      namespace: namespace.read(slot)!,
      workload: `${slice.view.kind.info.kind.toLowerCase()}/${name.read(slot)}`,
    }),
  );
}

export function factsOf(group: Group): GroupFacts {
  const { id, slice, slots, exempt } = group;
  const { namespace, name, health, cluster, uid } = slice.table;
  const first = slots[0] ?? exempt[0]!;
  const messages = slice.shared('healthMessage');
  const phases = slice.shared('field:status.phase');
  const family = familyOf(messages.read(first) ?? '');
  const seen = new Set(slots.map((slot) => messages.read(slot) ?? ''));
  return {
    id,
    family,
    kind: slice.id,
    kindName: slice.view.kind.info.kind,
    namespace: namespace.read(first) ?? '',
    name: name.read(first),
    status: health.read(first) as HealthStatus,
    workload: slice.id === 'nodes' ? null : slice.shared('workload').read(first),
    messages: family.filter((reason) => seen.has(reason)),
    // A pod that is never restarted fails once, and is in no loop.
    isLoop: slice.id === 'pods' && slots.some((slot) => phases.read(slot) !== 'Failed'),
    hasReasonColumn: slice.fieldOf('reason') !== '',
    clusters: countByCluster(group),
    members: membersOf(group),
    exempt: exempt.map((slot) => [cluster.read(slot)!, uid.read(slot)]),
  };
}

export function problemOf(
  parts: GroupFacts[],
  since: number,
  kindIdOf: (kindName: string) => string | null,
): Problem {
  const { id, kind, kindName, namespace, name, workload, status, family, hasReasonColumn } =
    parts[0]!;
  const clusters = [...sumByKey(parts.flatMap((part) => part.clusters))]
    .map(([name, count]) => ({ name, count }))
    .sort((a, b) => b.count - a.count || compareText(a.name, b.name));
  const count = sumOf(clusters, (one) => one.count);
  const reasons = family.filter((reason) =>
    parts.some(({ messages }) => messages.includes(reason)),
  );
  const subject = kind === 'nodes' && count > 1 ? '' : (workload ?? `${kindName}/${name}`);
  const terms = [
    namespace && `ns:${quoteValue(namespace)}`,
    workload ? `workload:${quoteValue(workload)}` : subject && `name:${quoteValue(name)}`,
    `health:${status.toLowerCase()}`,
    // Where the kind has a Reason column, that key is the column's.
    family[0] && !hasReasonColumn && `reason:${family.map(quoteValue).join(',')}`,
    ...termsWithout(
      parts.flatMap((part) => part.exempt),
      clusters,
    ),
  ];
  const isLoop = parts.some((part) => part.isLoop);
  return {
    key: problemKey(id, [...sumByKey(parts.flatMap((part) => part.members))]),
    id,
    subject,
    reasons,
    clusters,
    kind,
    count,
    namespace,
    status,
    q: terms.filter(Boolean).join(' '),
    subjectKind: workload ? kindIdOf(workload.split('/')[0]!) : kind,
    reason: reasons.includes(OOM_KILLED) ? OOM_KILLED : (isLoop ? family[0] : reasons[0]) || status,
    since: new Date(since).toISOString(),
  };
}

/** The terms that keep a line's query from giving its exempt rows. */
function termsWithout(exempt: GroupFacts['exempt'], clusters: Problem['clusters']): string[] {
  const isOnLine = ([cluster]: [string, string]): boolean =>
    clusters.some(({ name }) => name === cluster);
  const leftOut = {
    cluster: exempt.filter((row) => !isOnLine(row)).map(([cluster]) => cluster),
    uid: exempt.filter(isOnLine).map(([, uid]) => uid),
  };
  return Object.entries(leftOut).map(([key, all]) => {
    const values = [...new Set(all)].sort().slice(0, MOST_LEFT_OUT).map(quoteValue);
    return values.length > 0 ? `-${key}:${values.join(',')}` : '';
  });
}
