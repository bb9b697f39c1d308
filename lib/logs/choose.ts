import { LOG_LIMITS, type LogOrigin, type LogStatus } from '@/lib/api/logs';
import { sumOf } from '@/lib/scatter/aggregate';
import type { ShardResults } from '@/lib/scatter/shard-results';
import { inOrder, type Candidates } from './candidates';
import type { ContainerFacts } from './containers';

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
