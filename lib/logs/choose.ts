import { LOG_LIMITS, type LogOrigin, type LogStatus } from '@/lib/api/logs';
import type { Readers } from '@/lib/query/readers';
import { sumOf } from '@/lib/scatter/aggregate';
import type { Reader, ScatterGather } from '@/lib/scatter/scatter-gather';
import { candidatesOf, inOrder, type CandidatesRequest } from './candidates';
import type { ContainerFacts } from './containers';

export interface Choice extends Pick<LogStatus, 'leftOut' | 'containers' | 'coverage'> {
  chosen: { origin: LogOrigin; facts: ContainerFacts }[];
  present: Set<string>;
}

export type Choose = Reader<CandidatesRequest, Choice>;

/** Which containers to read. Only the bodies of each shard's first pods are parsed. */
export function containerChooser(readers: Readers, shards: ScatterGather): Choose {
  const gather = shards.read('log-candidates', (request: CandidatesRequest, { permissions }) =>
    candidatesOf(readers, request, permissions),
  );
  return async (request, caller) => {
    const results = await gather(request, caller);
    const { parts } = results;
    const all = inOrder(parts.flatMap(({ pods }) => pods)).flatMap(
      ({ cluster, pod, uid, wanted }) =>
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
  };
}
