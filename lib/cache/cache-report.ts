import type { CacheEntry } from '@/lib/api/features/cache';
import type { CachedKind } from './cached-kind';
import type { Fleet } from './fleet';

/** What is cached, for each kind and cluster. It takes one pass over every table. */
export function reportCache(fleet: Fleet): CacheEntry[] {
  return fleet.caches.all().flatMap((kind) => {
    const { info, store, informerSets } = kind;
    const shares = store.sharesByCluster();
    const counted = kind.holdsOthers ? ownedByCluster(kind) : undefined;
    const selected = [...informerSets].filter(
      ([, { status, isElsewhere }]) =>
        !isElsewhere && !(status.unselected && status.state === 'uncached'),
    );
    return selected.map(([cluster, { status, activity, stagedBytes }]): CacheEntry => {
      const { objects: held = 0, bytes = 0 } = shares.get(cluster) ?? {};
      const objects = counted ? (counted.get(cluster) ?? 0) : held;
      const { changes, relists, lastEventAt } = activity;
      return {
        kind: info.id,
        cluster,
        state: status.state,
        reason: status.reason,
        message: status.message,
        objects,
        bytes: Math.round(bytes) + stagedBytes,
        changes,
        relists,
        unselected: status.unselected,
        changesPerSecond: Math.round(activity.changesPerSecond * 10) / 10,
        lastEventAt: lastEventAt === undefined ? null : new Date(lastEventAt).toISOString(),
      };
    });
  });
}

function ownedByCluster(kind: CachedKind): Map<string, number> {
  const { table } = kind.store;
  const counts = new Map<string, number>();
  for (const slot of table.slots()) {
    const cluster = table.cluster.read(slot)!;
    if (kind.owns(cluster, table.uid.read(slot)))
      counts.set(cluster, (counts.get(cluster) ?? 0) + 1);
  }
  return counts;
}
