import type { Clusters } from '@/lib/clusters/cluster-set';
import { CRDS } from '@/lib/clusters/default-kinds';
import type { CachePolicy } from './cache-policy';
import type { CachedKind } from './cached-kind';

/** A thousand clusters in every round would keep the main thread busy while nothing happens. */
const CLUSTERS_PER_ROUND = 100;

interface Household {
  clusters: Clusters;
  policy: CachePolicy;
  wakings: number;
}

/** What a fleet needs done from time to time, without anything having asked for it. */
export class Housekeeper {
  private crdsSeen = 0;
  private roundStart = 0;
  private wakingsSeen = 0;

  constructor(
    private readonly fleet: Household,
    private readonly kinds: Map<string, CachedKind>,
  ) {}

  tick(): void {
    const { kinds } = this;
    const { wakings } = this.fleet;
    this.followCrds();
    // After a sleep, every kind looks idle until its readers have had their turn.
    if (wakings === this.wakingsSeen) this.dropIdle();
    this.wakingsSeen = wakings;
    for (const kind of kinds.values()) void kind.tidy();
  }

  /** The clusters to reconcile at this tick. Those of a large fleet take turns. */
  nextRound(): string[] {
    const names = this.fleet.clusters.names();
    const start = this.roundStart < names.length ? this.roundStart : 0;
    this.roundStart = start + CLUSTERS_PER_ROUND;
    return names.slice(start, this.roundStart);
  }

  /** Stops the caches that no request, pin or registry wants. */
  dropIdle(): void {
    const { fleet } = this;
    for (const [id, kind] of this.kinds) {
      if (kind.isDefault) continue;
      for (const cluster of kind.informerSets.keys()) {
        const isKept = fleet.policy.keeps(id, fleet.clusters.get(cluster));
        if (!isKept && !kind.isWantedIn(cluster)) kind.release(cluster);
      }
      if (kind.informerSets.size > 0) continue;
      kind.stop();
      this.kinds.delete(id);
    }
  }

  private followCrds(): void {
    const { clusters } = this.fleet;
    const { log } = this.kinds.get(CRDS)!.store;
    const entries = log.since(this.crdsSeen);
    this.crdsSeen = log.latest;
    const changed = entries
      ?.filter(({ origin, after }) => {
        if (origin !== 'sync' || !after) return origin === 'watch' || origin === 'relist';
        // It may have been made between discovery and the first list.
        return !clusters.find(after.row.cluster)?.catalog?.resources.has(after.row.name);
      })
      .map(({ before, after }) => (after ?? before)!.row.cluster);
    for (const name of new Set(changed ?? clusters.names())) clusters.find(name)?.rediscover();
  }
}
