import type { Permissions } from '@/lib/access/scope';
import type { Coverage } from '@/lib/api/coverage';
import type { LogOrigin, LogsOnceRequest, LogStatus } from '@/lib/api/features/logs';
import { LOG_LIMITS } from '@/lib/api/values/logs';
import type { Pod } from '@/lib/kinds/built-in/pod-summary';
import { perBody } from '@/lib/query/bodies';
import { not, oneOf, type Filter } from '@/lib/query/filter';
import { type KindReader, healthRankAt, fieldOf } from '@/lib/query/reader';
import type { Readers } from '@/lib/query/readers';
import { sumOf } from '@/lib/scatter/aggregate';
import type { ShardResults } from '@/lib/scatter/shard-results';
import { containersOf, type ContainerFacts } from './containers';

export interface CandidatesRequest extends LogsOnceRequest {
  kindName: string;
  /** The containers that are being read, and those that have been. */
  known: LogOrigin[];
  remembered: LogOrigin[];
}

export interface Candidate extends Omit<LogOrigin, 'container'> {
  rank: number;
  wanted: ContainerFacts[];
}

/** One shard's pods that may be read. */
export interface Candidates {
  /** The first pods in order, enough to fill a session without those of other shards. */
  pods: Candidate[];
  /** How many containers the others have. */
  beyond: number;
  containers: string[];
  /** The uids of the remembered pods that are still there. */
  present: string[];
  coverage: Coverage;
}

/** Pods that lack the container that was asked for must not make every pod be parsed. */
const MOST_PARSED = 4 * LOG_LIMITS.containers;

const containersIn = perBody((pod) => containersOf(pod as Pod));

function podsOf(
  pods: KindReader,
  kindName: string,
  { namespace, name }: LogsOnceRequest,
): number[] {
  if (kindName === 'Pod') {
    return pods.clusters.flatMap((cluster) => pods.find({ cluster, namespace, name }) ?? []);
  }
  const isOf = (field: string): Filter => oneOf(field, [`${kindName}/${name}`]);
  // A ReplicaSet, or a CronJob's Job, owns pods without being their workload.
  return [...pods.select(isOf('workload')), ...pods.select(isOf('owner'), not(isOf('workload')))];
}

/**
 * Sorts by rank. Within a rank the clusters alternate, so a large one cannot crowd the others out.
 */
export function inOrder<One extends Pick<Candidate, 'cluster' | 'rank'>>(pods: One[]): One[] {
  const turns = new Map<string, number>();
  const queued = pods.map((pod) => {
    const queue = `${pod.rank} ${pod.cluster}`;
    const turn = turns.get(queue) ?? 0;
    turns.set(queue, turn + 1);
    return { pod, turn };
  });
  return queued.sort((a, b) => a.pod.rank - b.pod.rank || a.turn - b.turn).map(({ pod }) => pod);
}

/** The least healthy first; then those already read, so that none is swapped for its equal. */
export function candidatesOf(
  readers: Readers,
  request: CandidatesRequest,
  permissions: Permissions,
): Candidates {
  const { namespace, container, known } = request;
  const where = { cluster: request.cluster, namespace: [namespace] };
  const reader = readers.startAndOpen(readers.directory.resolve('pods'), where, permissions);
  const uids = reader.column('uid');
  const slotOf = ({ cluster, pod }: LogOrigin): number | undefined =>
    reader.find({ cluster, namespace, name: pod });
  const favoured = new Set(known.map(slotOf));
  const read = new Set(known.map(({ uid, container }) => `${uid}/${container}`));
  const ready = reader.column(fieldOf(reader, 'ready'));
  const ranked = podsOf(reader, request.kindName, request)
    .filter((slot) => !request.unhealthy || reader.column('health').read(slot) !== 'Healthy')
    .map((slot) => {
      const rank = healthRankAt(reader, slot) * 2 + (favoured.has(slot) ? 0 : 1);
      return { slot, rank, cluster: reader.column('cluster').read(slot) };
    });

  const pods: Candidate[] = [];
  const names = new Set<string>();
  let found = 0;
  let beyond = 0;
  for (const { slot, ...place } of inOrder(ranked)) {
    if (found >= LOG_LIMITS.containers || pods.length >= MOST_PARSED) {
      beyond += container ? 1 : Number(`${ready.read(slot)}`.split('/')[1] ?? 1);
      continue;
    }
    const uid = uids.read(slot);
    const all = containersIn(reader.body(slot));
    for (const { name } of all) names.add(name);
    const wanted = all.filter(({ name, isIdleInit }) =>
      container ? name === container : !isIdleInit || read.has(`${uid}/${name}`),
    );
    pods.push({ ...place, uid, wanted, pod: reader.column('name').read(slot) });
    found += wanted.length;
  }
  const present = request.remembered.flatMap((origin) => slotOf(origin) ?? []);
  return {
    pods,
    beyond,
    coverage: reader.coverage(),
    containers: [...names],
    present: present.map((slot) => uids.read(slot)),
  };
}

export interface Choice extends Pick<LogStatus, 'leftOut' | 'containers' | 'coverage'> {
  chosen: { origin: LogOrigin; facts: ContainerFacts }[];
  present: Set<string>;
}

/** Which containers to read, from the candidates of all shards. */
export function chooseContainers(results: ShardResults<Candidates>): Choice {
  const { parts } = results;
  const all = inOrder(parts.flatMap(({ pods }) => pods)).flatMap(({ cluster, pod, uid, wanted }) =>
    wanted.map((facts) => ({ origin: { cluster, pod, uid, container: facts.name }, facts })),
  );
  const chosen = all.slice(0, LOG_LIMITS.containers);
  return {
    chosen,
    leftOut: all.length - chosen.length + sumOf(parts, ({ beyond }) => beyond),
    containers: [...new Set(parts.flatMap(({ containers }) => containers))].sort(),
    present: new Set(parts.flatMap(({ present }) => present)),
    coverage: results.cover((part) => part.coverage),
  };
}
