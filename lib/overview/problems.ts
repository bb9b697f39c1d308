import type { Problem } from '@/lib/api/features/overview';
import { BROKEN_QUERY } from '@/lib/api/values/overview';
import type { HealthStatus } from '@/lib/api/window';
import { quoteValue } from '@/lib/formats/query-syntax';
import { HEALTH_IS_PENDING } from '@/lib/interpreter/evaluation/fields';
import { familyOf, OOM_KILLED, PODS_NOT_CREATED } from '@/lib/kinds/health';
import { compareText } from '@/lib/kube/text';
import { not } from '@/lib/query/filter';
import { type KindReader, fieldOf } from '@/lib/query/reader';
import { sumByKey, sumOf } from '@/lib/scatter/aggregate';
import { isExempt, type Related } from './exemptions';
import { memberHash, problemKey, type Members } from './mutes';
import { rowsWhere } from './rows';
import { refusedWorkload } from './warnings';

/** Events have no health, and a ReplicaSet's failure is repeated by its Deployment. */
const NOT_PROBLEMS = new Set(['events', 'events.events.k8s.io', 'replicasets.apps']);

/**
 * An object of these kinds that is still Progressing after this long is stuck. A Job may rightly
 * take hours.
 */
const CAN_STICK = new Set(['pods', 'persistentvolumeclaims', 'namespaces', 'services']);
const STUCK_MS = 10 * 60_000;

/** These have no condition for pods that are refused, and otherwise create them at once. */
const CREATE_PODS = new Set(['statefulsets.apps', 'daemonsets.apps', 'jobs.batch']);
const REFUSED_MS = 30_000;

/** A line's query can exclude at most this many values. */
const MOST_LEFT_OUT = 40;

/** For each workload name, which many namespaces may have. */
const MOST_REMEMBERED = 8;

/** The rows of one workload or kind that fail for the same reason. */
export interface Group {
  id: string;
  reader: KindReader;
  /** In milliseconds. */
  since: number;
  slots: number[];
  /** Rows that would belong to the group, but are not a problem. */
  exempt: number[];
  /** It is Progressing, and not yet for long enough to count as stuck. */
  isEarly?: true;
}

/** A summary of one shard's rows of a group. */
export interface GroupFacts extends Pick<Problem, 'id' | 'kind' | 'namespace' | 'status'> {
  kindName: string;
  /** The name of one of the objects. */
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

/** Groups a kind's failing rows. A group may have only exempt rows. */
export function groupsOf(
  reader: KindReader,
  now: number,
  exemptions: ReadonlyMap<Related, number> = new Map(),
): Group[] {
  if (NOT_PROBLEMS.has(reader.kind.id)) return [];
  const evaluated = reader.narrow(rowsWhere(reader, BROKEN_QUERY).slice(), not(HEALTH_IS_PENDING));
  const broken = group(reader, evaluated, now, exemptions);
  const createsPods = CREATE_PODS.has(reader.kind.id);
  if (!createsPods && !CAN_STICK.has(reader.kind.id)) return broken;
  const slots = rowsWhere(
    reader,
    createsPods ? `reason:${PODS_NOT_CREATED}` : 'health:progressing',
  );
  const moving = group(reader, slots, now, exemptions);
  const allowedMs = createsPods ? REFUSED_MS : STUCK_MS;
  for (const one of moving) if (now - one.since <= allowedMs) one.isEarly = true;
  return [...broken, ...moving];
}

/** A group, and the dictionary codes of a row that belongs to it. */
interface Met {
  inNamespace: number;
  withMessage: number;
  withHealth: number;
  group: Group;
}

function group(
  reader: KindReader,
  slots: Uint32Array,
  now: number,
  exemptions: ReadonlyMap<Related, number>,
): Group[] {
  const namespace = reader.sharedColumn('namespace');
  const health = reader.sharedColumn('health');
  const name = reader.column('name');
  const workload = reader.sharedColumn('workload');
  const message = reader.sharedColumn('healthMessage');
  const times = reader.column('healthSince');
  const groups = new Map<string, Group>();
  const areNodes = reader.kind.id === 'nodes';
  // A workload's rows mostly fail alike, in every cluster, and then the id need not be built again.
  const metBefore = new Map<number, Met[]>();
  function groupOf(slot: number): Group {
    const met = metBefore.get(workload.code(slot)) ?? [];
    const inNamespace = namespace.code(slot);
    const withMessage = message.code(slot);
    const withHealth = health.code(slot);
    for (const other of met) {
      const isAlike = other.withMessage === withMessage && other.withHealth === withHealth;
      if (isAlike && other.inNamespace === inNamespace) return other.group;
    }
    const subject = areNodes ? '' : (workload.read(slot) ?? name.read(slot));
    const [reason] = familyOf(message.read(slot) ?? '');
    const id = `${reader.kind.id} ${namespace.read(slot)} ${subject} ${health.read(slot)} ${reason}`;
    const group = groups.get(id) ?? { id, reader, since: now, slots: [], exempt: [] };
    groups.set(id, group);
    if (workload.read(slot) !== null)
      metBefore.set(workload.code(slot), [
        { inNamespace, withMessage, withHealth, group },
        ...met.slice(0, MOST_REMEMBERED - 1),
      ]);
    return group;
  }
  for (const slot of slots) {
    const found = groupOf(slot);
    if (isExempt(reader, slot, exemptions)) found.exempt.push(slot);
    else {
      found.slots.push(slot);
      found.since = Math.min(found.since, times.read(slot) ?? now);
    }
  }
  return [...groups.values()];
}

function clustersOf({ reader, slots }: Group): [name: string, count: number][] {
  const clusters = reader.column('cluster');
  return [...sumByKey(slots.map((slot) => [clusters.read(slot), 1]))];
}

/** Pods are replaced under new names, so all but nodes are told apart by cluster alone. */
export function membersOf(group: Group): Members {
  const cluster = group.reader.column('cluster');
  const name = group.reader.column('name');
  return group.reader.kind.id === 'nodes'
    ? group.slots.map((slot) => [memberHash(cluster.read(slot), name.read(slot)), 1])
    : clustersOf(group).map(([where, count]) => [memberHash(where), count]);
}

/**
 * The workloads that lack pods but are not yet stuck. An Event that their pods are refused makes
 * them a problem at once.
 */
export function waitingWorkloads({ reader, slots, isEarly }: Group): string[] | undefined {
  if (!isEarly || !CREATE_PODS.has(reader.kind.id)) return undefined;
  return slots.map((slot) =>
    refusedWorkload({
      cluster: reader.column('cluster').read(slot),
      namespace: reader.column('namespace').read(slot),
      workload: `${reader.kind.kind.toLowerCase()}/${reader.column('name').read(slot)}`,
    }),
  );
}

export function factsOf(group: Group): GroupFacts {
  const { id, reader, slots, exempt } = group;
  const first = reader.get(slots[0] ?? exempt[0]!);
  const messages = reader.sharedColumn('healthMessage');
  const phases = reader.sharedColumn('field:status.phase');
  const family = familyOf(first.healthMessage ?? '');
  const seen = new Set(slots.map((slot) => messages.read(slot) ?? ''));
  return {
    id,
    family,
    kind: reader.kind.id,
    kindName: reader.kind.kind,
    namespace: first.namespace,
    name: first.name,
    status: first.health as HealthStatus,
    workload: reader.kind.id === 'nodes' ? null : first.workload,
    messages: family.filter((reason) => seen.has(reason)),
    // A pod that is never restarted fails once, and is in no loop.
    isLoop: reader.kind.id === 'pods' && slots.some((slot) => phases.read(slot) !== 'Failed'),
    hasReasonColumn: fieldOf(reader, 'reason') !== '',
    clusters: clustersOf(group),
    members: membersOf(group),
    exempt: exempt.map((slot) => [
      reader.column('cluster').read(slot),
      reader.column('uid').read(slot),
    ]),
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
