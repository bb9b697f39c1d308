import { isDeepStrictEqual } from 'node:util';
import type { KindInfo } from '@/lib/api/fleet';
import type { ClusterActionRequest } from '@/lib/api/requests';
import { Revision } from '@/lib/async/changes';
import { type Clock, systemClock } from '@/lib/async/clock';
import { Cluster, type ClusterContext } from '@/lib/clusters/cluster';
import { type PauseRecords, type Clusters, ClusterSet } from '@/lib/clusters/cluster-set';
import { DEFAULT_KINDS, UNSHARDED_KINDS } from '@/lib/clusters/default-kinds';
import { KindDirectory } from '@/lib/clusters/kind-directory';
import type { Timings } from '@/lib/clusters/timings';
import type { Ingest } from '@/lib/ingest/ingest';
import { kindId } from '@/lib/kube/reference';
import { WHOLE, type Share } from '@/lib/kube/share';
import type { ClusterConfig } from '@/lib/sources/cluster-config';
import { PluginGate } from '@/lib/sources/credentials/plugin-gate';
import { CachePolicy } from './cache-policy';
import { CachedKind, type KindContext } from './cached-kind';
import { CachedFacts } from './cluster-facts';
import { Housekeeper } from './housekeeper';
import { Pins, type KindPin } from './pins';

/** So long without a sign of life was a suspended process, whose sockets may all be dead. */
const SUSPENSION_MS = 20_000;

export interface FleetOptions {
  ingest: Ingest;
  records: PauseRecords;
  timings: Timings;
  clock: Clock;
  /** More kinds of which every replica keeps all. */
  unshardedKinds?: string[];
  /** Aborting it stops everything. */
  signal: AbortSignal;
}

/** The kinds that are cached, each by its id. */
export interface Caches {
  find(id: string): CachedKind | undefined;
  has(id: string): boolean;
  all(): CachedKind[];
  /** The cache of a kind, started in these clusters if need be and kept for a while longer. */
  want(info: Omit<KindInfo, 'clusters'>, clusters: string[]): CachedKind;
  /**
   * Keeps a kind cached until the returned function is called. The cache then stops, unless another
   * pin or a recent request wants it.
   */
  pin(pin: KindPin): () => void;
  /** Calls `observe` for each kind that is cached, and for each later one before its first row. */
  observe(observe: (kind: CachedKind) => void): void;
}

/** Which clusters exist and what is cached from each. Nothing here waits for any cluster. */
export class Fleet {
  /** Rises whenever a state, a column or the set of clusters may have changed. */
  readonly changes = new Revision();
  /** Rises whenever a row of any kind has changed. */
  readonly rowChanges = new Revision();
  readonly clock: Clock;
  /** How often the process has been suspended. What was worked out before the last is void. */
  wakings = 0;
  readonly clusters: Clusters;
  readonly caches: Caches = {
    find: (id) => this.kinds.get(id),
    has: (id) => this.kinds.has(id),
    all: () => [...this.kinds.values()],
    want: (info, clusters) => this.want(info, clusters),
    pin: (pin) => this.pin(pin),
    observe: (observe) => this.observeKinds(observe),
  };
  readonly facts = new CachedFacts((id) => this.kinds.get(id)!);
  policy: CachePolicy;
  /** The same object for as long as it is the same share. */
  share = WHOLE;

  private readonly context: ClusterContext & KindContext;
  private readonly clusterSet: ClusterSet;
  private readonly kinds = new Map<string, CachedKind>();
  private readonly pins = new Pins();
  private readonly invalid = new Set<string>();
  private readonly kindObservers: ((kind: CachedKind) => void)[] = [];
  private awakeAt = Date.now();
  private readonly housekeeper = new Housekeeper(this, this.kinds);

  constructor(private readonly options: FleetOptions) {
    const { ingest, timings, signal } = options;
    this.clock = options.clock;
    this.policy = new CachePolicy([], this.pins);
    const keptWhole = new Set([...UNSHARDED_KINDS, ...(options.unshardedKinds ?? [])]);
    this.context = {
      ingest,
      timings,
      clock: this.clock,
      facts: this.facts,
      gate: new PluginGate(),
      share: () => this.share,
      noticeSleep: () => this.noticeSleep(),
      isUnsharded: (kind) => keptWhole.has(kind),
      invalidate: (cluster) => this.invalidate(cluster),
      onClusterChange: ({ name }) => this.invalidate(name),
    };
    this.clusters = this.clusterSet = new ClusterSet(options.records, this.context, signal);
    for (const resource of DEFAULT_KINDS) {
      const info = this.directory.resolve(kindId(resource));
      this.kinds.set(info.id, new CachedKind(info, true, this.context, signal));
    }
    this.observeKinds(({ store, signal: until }) =>
      store.rowLog.changes.subscribe(() => this.rowChanges.raise(), until),
    );
    for (const resource of DEFAULT_KINDS.toReversed()) ingest.prefer(kindId(resource));
    systemClock.every(timings.housekeepingMs, signal, () => {
      this.noticeSleep();
      this.housekeeper.tick();
      for (const name of this.housekeeper.nextRound()) this.reconcile(name);
    });
  }

  get directory(): KindDirectory {
    return this.clusterSet.directory;
  }

  /**
   * If the process has just been suspended, every cluster is stale when this returns. A timer alone
   * would be too late: timers stand still while a machine sleeps, so a request can come first.
   */
  noticeSleep(): void {
    const now = Date.now();
    const hasSlept = now - this.awakeAt > SUSPENSION_MS;
    this.awakeAt = now;
    if (!hasSlept) return;
    this.wakings++;
    for (const member of this.clusters.all()) member.reconnect('this machine was asleep');
    for (const name of this.clusters.names()) this.reconcile(name);
    this.changes.raise();
  }

  /** Makes these the clusters. One whose connection is unchanged is not disturbed. */
  setClusters(configs: ClusterConfig[]): void {
    for (const name of this.clusterSet.replace(configs)) {
      for (const kind of this.kinds.values()) kind.release(name);
      this.facts.forget(name);
    }
    for (const name of this.clusters.names()) {
      for (const kind of this.kinds.values()) if (kind.isDefault) kind.want(name);
      this.reconcile(name);
    }
    this.changes.raise();
  }

  /** Starts and stops the caches that the change concerns, and no others. */
  setRegistries(registries: CachePolicy['registries']): void {
    this.policy = this.policy.with(registries);
    // A kind that only a registry kept must not be listed in full when the last one goes.
    this.housekeeper.dropIdle();
    for (const name of this.clusters.names()) this.reconcile(name);
    this.changes.raise();
  }

  /** From now on its answers have no other shard's rows, and say so while they lack its own. */
  setShare(share: Share): void {
    const before = this.share;
    if (isDeepStrictEqual(share, before)) return;
    this.share = share;
    for (const kind of this.kinds.values()) void kind.reshare(before);
    for (const name of this.clusters.names()) this.reconcile(name);
    this.changes.raise();
  }

  /** Pauses and resumes clusters as the records now say. */
  followRecords(): void {
    this.setClusters(this.clusters.all().map(({ config }) => config));
  }

  act({ cluster, action }: ClusterActionRequest): void {
    const member = this.clusters.get(cluster);
    if (action === 'pause' || action === 'resume') {
      this.options.records[action](cluster);
      return this.followRecords();
    }
    for (const kind of this.kinds.values()) kind.informerSets.get(cluster)?.reset();
    if (action === 'sign-in') member.signIn();
    else member.retry();
    member.rediscover();
    this.reconcile(cluster);
  }

  /** Calls `observe` for each kind that is cached, and for each later one before its first row. */
  private observeKinds(observe: (kind: CachedKind) => void): void {
    this.kindObservers.push(observe);
    for (const kind of this.kinds.values()) observe(kind);
  }

  /** The cache of a kind, started from these clusters if need be and kept for a while longer. */
  private want(info: Omit<KindInfo, 'clusters'>, clusters: string[]): CachedKind {
    const kind = this.cacheOf(info);
    const added = clusters.filter((name) => this.clusters.has(name) && kind.want(name));
    if (clusters.some((name) => kind.informerSets.get(name)?.isSettling)) {
      this.options.ingest.prefer(info.id);
    }
    for (const name of added) this.reconcile(name);
    return kind;
  }

  /**
   * Keeps a kind cached until the returned function is called. The cache then stops, unless another
   * pin or a recent request wants it.
   */
  private pin({ cluster, kind, version }: KindPin): () => void {
    const pin = { cluster, kind, version };
    this.pins.add(pin);
    this.invalidate(cluster);
    return () => this.pins.delete(pin);
  }

  private cacheOf(info: Omit<KindInfo, 'clusters'>): CachedKind {
    let kind = this.kinds.get(info.id);
    if (!kind) {
      kind = new CachedKind(info, false, this.context, this.options.signal);
      this.kinds.set(info.id, kind);
      for (const observe of this.kindObservers) observe(kind);
    }
    return kind;
  }

  private placeKept(member: Cluster): void {
    const pinned = this.pins.kindsIn(member.name);
    member.readAt(pinned);
    for (const id of [...pinned.keys(), ...this.policy.selectedIn(member)]) {
      const served = member.catalog?.resources.get(id);
      if (!served || this.kinds.get(id)?.informerSets.has(member.name)) continue;
      const { version, watchable, details, ...names } = served;
      this.cacheOf({ id, ...names, versions: [version] }).addCluster(member.name);
    }
  }

  /** Waits only for the current task to end, so no request can see a state that has passed. */
  private invalidate(cluster: string): void {
    if (this.invalid.has(cluster)) return;
    this.invalid.add(cluster);
    queueMicrotask(() => {
      this.invalid.delete(cluster);
      this.reconcile(cluster);
      this.changes.raise();
    });
  }

  private reconcile(cluster: string): void {
    const member = this.clusters.find(cluster);
    if (!member || this.options.signal.aborted) return;
    this.placeKept(member);
    for (const kind of this.kinds.values()) {
      const informerSet = kind.informerSets.get(cluster);
      if (!informerSet) continue;
      const named = this.policy.namespacesNamed(kind.info, member);
      if (informerSet.reconcile(member, this.policy.extentOf(kind.info, member), named))
        this.changes.raise();
    }
  }
}
