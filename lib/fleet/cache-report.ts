import type { CacheEntry } from '@/lib/api/cache';
import type { Fleet } from './fleet';

/** What is cached, for each kind and cluster. It takes one pass over every table. */
export function reportCache(fleet: Fleet): CacheEntry[] {
  return [...fleet.kinds.values()].flatMap(({ info, store, placements }) => {
    const shares = store.sharesByCluster();
    const selected = [...placements].filter(
      ([, { status }]) => !(status.unselected && status.state === 'uncached'),
    );
    return selected.map(([cluster, { status, activity, stagedBytes }]): CacheEntry => {
      const { objects = 0, bytes = 0 } = shares.get(cluster) ?? {};
      const { changes, relists, lastEventAt } = activity;
      return {
        ...{ kind: info.id, cluster, state: status.state, message: status.message },
        ...{ objects, bytes: Math.round(bytes) + stagedBytes, changes, relists },
        unselected: status.unselected,
        changesPerSecond: Math.round(activity.changesPerSecond * 10) / 10,
        lastEventAt: lastEventAt === undefined ? null : new Date(lastEventAt).toISOString(),
      };
    });
  });
}
