import { type ClusterState, type Coverage, coverageOf, isCurrent } from '@/lib/api/coverage';

/** A cluster is `syncing` whenever it gains a CRD, which does not make its other data stale. */
const NOT_STALE: ClusterState[] = ['absent', 'syncing'];

/** Maps each cluster whose data is not live to its state. */
export function notLiveClusters({ clusters }: Coverage): Map<string, ClusterState> {
  const notLive = clusters.filter(({ state }) => !isCurrent(state) && !NOT_STALE.includes(state));
  return new Map(notLive.map(({ name, state }) => [name, state]));
}

/** Narrows a fleet-wide coverage to these clusters. An empty list keeps all of them. */
export function coverageWithin(coverage: Coverage, names: string[]): Coverage {
  if (names.length === 0) return coverage;
  const within = coverageOf(coverage.clusters.filter(({ name }) => names.includes(name)));
  return { ...within, shards: coverage.shards };
}

/**
 * True while no cluster has synced and some are still syncing, so an empty result means nothing
 * yet.
 */
export function isFirstSync({ clusters }: Coverage): boolean {
  const states = clusters.map(({ state }) => state);
  return states.includes('syncing') && !states.some(isCurrent);
}
