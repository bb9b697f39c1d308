import { isDeepStrictEqual } from 'node:util';
import type { KindInfo } from '@/lib/api/features/fleet';
import { onChange, type Revision } from '@/lib/async/changes';
import type { Clock } from '@/lib/async/clock';
import { Timer } from '@/lib/async/timer';
import type { Cluster } from '@/lib/clusters/cluster';
import type { Clusters } from '@/lib/clusters/cluster-set';
import { DEFAULT_KINDS, NAMESPACES, CRDS, UNSHARDED_KINDS } from '@/lib/clusters/default-kinds';
import { KindDirectory } from '@/lib/clusters/kind-directory';
import type { Timings } from '@/lib/clusters/timings';
import type { Ingest } from '@/lib/ingest/ingest';
import { groupByKey } from '@/lib/kube/group-by';
import { kindId } from '@/lib/kube/reference';
import { type Share, WHOLE } from '@/lib/kube/share';
import type { Enricher } from '@/lib/storage/enricher';
import type { LogEntry } from '@/lib/storage/event-log';
import { CachePolicy } from './cache-policy';
import { CachedKind, type KindContext } from './cached-kind';
import { CachedFacts } from './cluster-facts';
import { type KindPin, Pins } from './pins';

/** The kinds that are cached, each by its id. */
export interface Caches {
  find(id: string): CachedKind | undefined;
  has(id: string): boolean;
  all(): CachedKind[];
  /**
   * The cache of a kind, started in these clusters if need be. It is kept for `idleMs` from the
   * time of the request, which is now unless `at` says that another replica got it earlier.
   */
  want(info: Omit<KindInfo, 'clusters'>, clusters: string[], at?: number): CachedKind;
  /**
   * Keeps a kind cached until the returned function is called. The cache then stops, unless another
   * pin or a recent request wants it.
   */
  pin(pin: KindPin): () => void;
  /** Calls `observe` for each kind that is cached, and for each later one before its first row. */
  observe(observe: (kind: CachedKind) => void): void;
  /** Gives each kind, now and later, the enricher that `create` makes for it, if it makes one. */
  addEnricher(create: (kind: CachedKind) => Enricher | undefined): void;
}

export interface CacheSetOptions {
  clusters: Clusters;
  /** Raised here whenever something that a reader can see has changed. */
  changes: Revision;
  noticeSleep(): void;
  unshardedKinds: string[];
  ingest: Ingest;
  timings: Timings;
  clock: Clock;
  signal: AbortSignal;
}

/**
 * Decides what is cached from each cluster. It works like a controller whose keys are the clusters:
 * one is reconciled when something about it changes or at a deadline that it has asked for.
 */
export class CacheSet implements Caches {
  readonly facts = new CachedFacts((id) => this.kinds.get(id)!);
  policy: CachePolicy;
  share = WHOLE;

  private readonly kinds = new Map<string, CachedKind>();
  private readonly context: KindContext;
  private readonly pins = new Pins();
  private readonly observers: ((kind: CachedKind) => void)[] = [];
  /** The clusters that will be reconciled when the current task ends. */
  private readonly invalid = new Set<string>();
  private readonly requeues = new Map<string, Timer>();
  private readonly idleTimer: Timer;

  constructor(private readonly options: CacheSetOptions) {
    const { ingest, timings, clock, noticeSleep, signal } = options;
    const unsharded = new Set([...UNSHARDED_KINDS, ...options.unshardedKinds]);
    this.policy = new CachePolicy([], this.pins);
    this.idleTimer = new Timer(clock, signal, () => this.dropIdle());
    this.context = {
      ingest,
      timings,
      clock,
      noticeSleep,
      facts: this.facts,
      share: () => this.share,
      // A pod's node may hash to another shard than the pod, and a join needs the two together.
      isUnsharded: (kind) => unsharded.has(kind) || (kind === 'nodes' && this.share.by === 'uid'),
      invalidate: (cluster) => this.invalidate(cluster),
      requeue: (cluster, delayMs) => this.requeue(cluster, delayMs),
    };
    const defaults = new KindDirectory([]);
    for (const id of DEFAULT_KINDS.map(kindId)) {
      this.kinds.set(id, new CachedKind(defaults.resolve(id), true, this.context, signal));
    }
    this.followKind(NAMESPACES);
    this.followKind(CRDS, (cluster, entries) => {
      if (!entries || entries.some((entry) => mayChangeDiscovery(entry, cluster))) {
        cluster.rediscover();
      }
    });
  }

  find(id: string): CachedKind | undefined {
    return this.kinds.get(id);
  }

  has(id: string): boolean {
    return this.kinds.has(id);
  }

  all(): CachedKind[] {
    return [...this.kinds.values()];
  }

  want(
    info: Omit<KindInfo, 'clusters'>,
    clusters: string[],
    at = this.options.clock.now(),
  ): CachedKind {
    const isNew = !this.kinds.has(info.id);
    const kind = this.cacheOf(info);
    const known = clusters.filter((name) => this.options.clusters.has(name));
    const added = kind.want(known, at);
    for (const name of added) this.reconcile(name);
    const settling = known
      .map((name) => kind.informerSets.get(name)!)
      .filter((one) => one.isSettling);
    if (settling.length > 0) this.options.ingest.prefer(info.id);
    if (settling.some(({ status }) => status.reason === 'WaitingForCrds'))
      this.options.ingest.prefer(CRDS);
    if (isNew || added.length > 0) {
      this.checkIdleSoon();
      this.options.changes.raise();
    }
    return kind;
  }

  pin({ cluster, kind, version }: KindPin): () => void {
    const pin = { cluster, kind, version };
    this.pins.add(pin);
    this.invalidate(cluster);
    return () => {
      this.pins.delete(pin);
      // The short delay lets a pin that replaces this one find the cache still warm.
      this.checkIdleSoon();
      this.requeue(cluster, 0);
    };
  }

  observe(observe: (kind: CachedKind) => void): void {
    this.observers.push(observe);
    for (const kind of this.kinds.values()) observe(kind);
  }

  addEnricher(create: (kind: CachedKind) => Enricher | undefined): void {
    this.observe((kind) => {
      const enricher = create(kind);
      if (!enricher) return;
      kind.store.enrichers.push(enricher);
      enricher.changes.subscribe(() => this.options.changes.raise(), kind.signal);
    });
  }

  /** The set of clusters or their configurations have changed, and these ones have left. */
  followClusters(left: string[]): void {
    for (const name of left) {
      for (const kind of this.kinds.values()) kind.release(name);
      this.facts.forget(name);
      this.requeues.get(name)?.clear();
      this.requeues.delete(name);
    }
    const names = this.options.clusters.names();
    const now = this.options.clock.now();
    for (const kind of this.kinds.values()) if (kind.isDefault) kind.want(names, now);
    this.checkIdleSoon();
    this.reconcileAll();
  }

  clusterChanged(name: string): void {
    // With another catalog, the registries may select other kinds.
    this.checkIdleSoon();
    this.invalidate(name);
  }

  setRegistries(registries: CachePolicy['registries']): void {
    this.policy = this.policy.with(registries);
    // A kind that only a registry kept must not be listed in full when the last registry goes.
    this.dropIdle();
    this.reconcileAll();
  }

  setShare(share: Share): void {
    const before = this.share;
    if (isDeepStrictEqual(share, before)) return;
    this.share = share;
    for (const kind of this.kinds.values()) void kind.reshare(before);
    this.reconcileAll();
  }

  /** Tries again at once whatever was forbidden or evicted in this cluster. */
  retry(cluster: string): void {
    for (const kind of this.kinds.values()) kind.informerSets.get(cluster)?.reset();
    this.reconcile(cluster);
  }

  resumeAfterSleep(sleptMs: number): void {
    for (const kind of this.kinds.values()) kind.discountIdleTime(sleptMs);
    this.reconcileAll();
  }

  private cacheOf(info: Omit<KindInfo, 'clusters'>): CachedKind {
    let kind = this.kinds.get(info.id);
    if (!kind) {
      kind = new CachedKind(info, false, this.context, this.options.signal);
      this.kinds.set(info.id, kind);
      for (const observe of this.observers) observe(kind);
    }
    return kind;
  }

  /**
   * Reconciles each cluster in which objects of this kind have changed, since other kinds are cached
   * by what they say. `entries` is undefined if there were too many changes to tell whose they were.
   */
  private followKind(
    id: string,
    onEntries?: (cluster: Cluster, entries?: LogEntry[]) => void,
  ): void {
    const { clusters, timings, clock, signal } = this.options;
    const { log } = this.kinds.get(id)!.store;
    let seen = log.latest;
    onChange(log.changes, { gapMs: timings.housekeepingMs, clock, signal }, () => {
      const entries = log.since(seen);
      seen = log.latest;
      const byCluster =
        entries && groupByKey(entries, ({ before, after }) => (after ?? before)!.row.cluster);
      for (const name of byCluster?.keys() ?? clusters.names()) {
        const cluster = clusters.find(name);
        if (cluster) onEntries?.(cluster, byCluster?.get(name));
        this.reconcile(name);
      }
    });
  }

  private checkIdleSoon(): void {
    this.idleTimer.setWithin(this.options.timings.housekeepingMs);
  }

  /** Stops the caches that no request, pin or registry wants, and plans the next check. */
  private dropIdle(): void {
    const { clusters, changes, timings, clock, noticeSleep } = this.options;
    noticeSleep();
    const isIdle = ({ lastWantedAt }: { lastWantedAt: number }): boolean => {
      const leftMs = lastWantedAt + timings.idleMs - clock.now();
      if (leftMs > 0) this.idleTimer.setWithin(Math.max(leftMs, timings.housekeepingMs));
      return leftMs <= 0;
    };
    for (const [id, kind] of this.kinds) {
      if (kind.isDefault) continue;
      for (const [name, informerSet] of kind.informerSets) {
        if (this.policy.keeps(id, clusters.get(name)) || !isIdle(informerSet)) continue;
        kind.release(name);
        changes.raise();
      }
      if (kind.informerSets.size > 0 || !isIdle(kind)) continue;
      kind.stop();
      this.kinds.delete(id);
      changes.raise();
    }
  }

  /** Waits only for the current task to end, so no request can see a state that has passed. */
  private invalidate(cluster: string): void {
    if (this.invalid.has(cluster)) return;
    this.invalid.add(cluster);
    queueMicrotask(() => {
      this.invalid.delete(cluster);
      this.reconcile(cluster);
      this.options.changes.raise();
    });
  }

  private requeue(cluster: string, delayMs: number): void {
    const { clusters, timings, clock, signal } = this.options;
    if (!clusters.has(cluster)) return;
    const timer =
      this.requeues.get(cluster) ?? new Timer(clock, signal, () => this.reconcile(cluster));
    this.requeues.set(cluster, timer);
    timer.setWithin(Math.max(delayMs, timings.housekeepingMs));
  }

  private reconcileAll(): void {
    for (const name of this.options.clusters.names()) this.reconcile(name);
    this.options.changes.raise();
  }

  private reconcile(name: string): void {
    const { clusters, changes, signal } = this.options;
    const cluster = clusters.find(name);
    if (!cluster || signal.aborted) return;
    this.startKeptKinds(cluster);
    for (const { info, informerSets } of this.kinds.values()) {
      const hasChanged = informerSets
        .get(name)
        ?.reconcile(
          cluster,
          this.policy.extentOf(info, cluster),
          this.policy.namespacesNamed(info, cluster),
        );
      if (hasChanged) changes.raise();
    }
  }

  /** Starts the kinds that a pin or a registry keeps cached from this cluster. */
  private startKeptKinds(cluster: Cluster): void {
    const pinned = this.pins.kindsIn(cluster.name);
    cluster.readAt(pinned);
    for (const id of [...pinned.keys(), ...this.policy.selectedIn(cluster)]) {
      const served = cluster.catalog?.resources.get(id);
      if (!served || this.kinds.get(id)?.informerSets.has(cluster.name)) continue;
      const { version, watchable, details, ...names } = served;
      this.cacheOf({ id, ...names, versions: [version] }).addCluster(cluster.name);
    }
  }
}

/** A CRD in a first list counts only if discovery lacks it: it may have been created just between. */
function mayChangeDiscovery({ origin, after }: LogEntry, { catalog }: Cluster): boolean {
  if (origin === 'sync' && after) return !catalog?.resources.has(after.row.name);
  return origin === 'watch' || origin === 'relist';
}
