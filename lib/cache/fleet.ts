import type { ClusterActionRequest } from '@/lib/api/requests';
import { Revision } from '@/lib/async/changes';
import type { Clock } from '@/lib/async/clock';
import type { ClusterContext } from '@/lib/clusters/cluster';
import { type Clusters, type PauseRecords, ClusterSet } from '@/lib/clusters/cluster-set';
import type { KindDirectory } from '@/lib/clusters/kind-directory';
import type { Timings } from '@/lib/clusters/timings';
import type { Ingest } from '@/lib/ingest/ingest';
import type { Share } from '@/lib/kube/share';
import type { ClusterConfig } from '@/lib/sources/cluster-config';
import { PluginGate } from '@/lib/sources/credentials/plugin-gate';
import type { Network } from '@/lib/sources/transport/network';
import type { CachePolicy } from './cache-policy';
import { type Caches, CacheSet } from './cache-set';
import type { CachedFacts } from './cluster-facts';

/** A process that has not run for this long was suspended, and its sockets may all be dead. */
const SUSPENSION_MS = 20_000;

/** The system gives no notice of a suspension. It shows only as a gap between two heartbeats. */
const HEARTBEAT_MS = 1000;

export interface FleetOptions {
  ingest: Ingest;
  records: PauseRecords;
  timings: Timings;
  network: Network;
  /** More kinds of which every replica keeps all objects. */
  unshardedKinds?: string[];
  /** Aborting it stops everything. */
  signal: AbortSignal;
}

/** The clusters and what is cached from them, kept in step. Nothing here waits for any cluster. */
export class Fleet {
  /**
   * Raised when anything but a row has changed: a cluster's status or catalog, an informer set's
   * state or plan, the set of clusters or of cached kinds, the registries or the share.
   */
  readonly changes = new Revision();
  /** Raised when a row of any kind has changed. */
  readonly rowChanges = new Revision();
  readonly clock: Clock;
  readonly clusters: Clusters;
  readonly caches: Caches;

  private readonly clusterSet: ClusterSet;
  private readonly cacheSet: CacheSet;
  private awakeAt: number;
  private suspensionCount = 0;

  constructor(private readonly options: FleetOptions) {
    const { ingest, records, timings, network, unshardedKinds = [], signal } = options;
    const { clock } = network;
    this.clock = clock;
    this.awakeAt = clock.now();
    const context: ClusterContext = {
      ...network,
      ingest,
      timings,
      gate: new PluginGate(),
      onClusterChange: ({ name }) => this.cacheSet.clusterChanged(name),
    };
    this.clusters = this.clusterSet = new ClusterSet(records, context, signal);
    this.caches = this.cacheSet = new CacheSet({
      clusters: this.clusters,
      changes: this.changes,
      noticeSleep: () => this.noticeSleep(),
      unshardedKinds,
      ingest,
      timings,
      clock,
      signal,
    });
    this.caches.observe(({ store, signal: until }) =>
      store.rowLog.changes.subscribe(() => this.rowChanges.raise(), until),
    );
    clock.every(HEARTBEAT_MS, signal, () => this.noticeSleep());
  }

  get directory(): KindDirectory {
    return this.clusterSet.directory;
  }

  get facts(): CachedFacts {
    return this.cacheSet.facts;
  }

  get policy(): CachePolicy {
    return this.cacheSet.policy;
  }

  /** This replica's share. It is the same object until the share changes. */
  get share(): Share {
    return this.cacheSet.share;
  }

  /** How often the process has been suspended until now. A result from before the last time is out of date. */
  get suspensions(): number {
    this.noticeSleep();
    return this.suspensionCount;
  }

  /**
   * If the process has just been suspended, every cluster is stale when this returns. The heartbeat
   * alone would be too late: timers stand still while a machine sleeps, so a request can come first.
   */
  noticeSleep(): void {
    const gapMs = this.clock.now() - this.awakeAt;
    this.awakeAt += gapMs;
    if (gapMs <= SUSPENSION_MS) return;
    this.suspensionCount++;
    for (const cluster of this.clusters.all()) cluster.reconnect('this machine was asleep');
    this.cacheSet.resumeAfterSleep(gapMs);
  }

  /** Makes these the clusters. One that is reached in the same way as before is not disturbed. */
  setClusters(configs: ClusterConfig[]): void {
    this.cacheSet.followClusters(this.clusterSet.replace(configs));
  }

  /** Starts and stops the caches that the change concerns, and no others. */
  setRegistries(registries: CachePolicy['registries']): void {
    this.cacheSet.setRegistries(registries);
  }

  /** From now on answers have no rows of other shards, and say so while they lack this shard's. */
  setShare(share: Share): void {
    this.cacheSet.setShare(share);
  }

  /** Pauses and resumes clusters as the records now say. */
  followRecords(): void {
    this.setClusters(this.clusters.all().map(({ config }) => config));
  }

  act({ cluster: name, action }: ClusterActionRequest): void {
    const cluster = this.clusters.get(name);
    if (action === 'pause' || action === 'resume') {
      this.options.records[action](name);
      return this.followRecords();
    }
    if (action === 'sign-in') cluster.signIn();
    else cluster.retry();
    cluster.rediscover();
    this.cacheSet.retry(name);
  }
}
