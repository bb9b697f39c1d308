import type { Permissions } from '@/lib/access/scope';
import type { KindInfo } from '@/lib/api/features/fleet';
import { waitUntil, anyChange, type ChangeSignal } from '@/lib/async/changes';
import type { Clock } from '@/lib/async/clock';
import type { Fleet } from '@/lib/cache/fleet';
import type { Clusters } from '@/lib/clusters/cluster-set';
import type { KindDirectory } from '@/lib/clusters/kind-directory';
import { holdsTemplates } from '@/lib/clusters/providers/karmada/hub-templates';
import type { Share } from '@/lib/kube/share';
import { type ReadTarget, CacheReader } from './cache-reader';
import { type KeyProvider, Keys } from './keys';
import { clustersAskedAbout, namedClusters, namedNamespaces, onlyNamespaces } from './plan';
import type { Rows, LiveReader } from './reader';
import { TableRows } from './table-rows';

/** The clusters and namespaces that a request names. None means all, and `q` may narrow the clusters. */
export interface Where {
  cluster: string[];
  namespace: string[];
  q?: string;
}

/** How long a kind that is not known yet may wait for discovery. */
const DISCOVERY_TIMEOUT_MS = 3000;
/** Mistyped kinds make every cluster repeat its discovery no more often than this. */
const REDISCOVERY_GAP_MS = 5000;

/** How every feature reads the cache: it finds a kind, starts its informers, and opens a reader. */
export class Readers {
  readonly clock: Clock;
  readonly clusters: Clusters;
  /** Coverage, columns or the set of clusters may have changed. */
  readonly stateChanges: ChangeSignal;
  /** Those, or any row of any kind. */
  readonly changes: ChangeSignal;
  private readonly keyProviders: KeyProvider[] = [];
  private rediscoveredAt = 0;

  constructor(
    private readonly fleet: Pick<
      Fleet,
      | 'caches'
      | 'clusters'
      | 'directory'
      | 'share'
      | 'suspensions'
      | 'changes'
      | 'rowChanges'
      | 'clock'
    >,
    /** A kind that nobody has started for this long stops being cached. */
    private readonly idleMs: number,
  ) {
    this.clock = fleet.clock;
    this.clusters = fleet.clusters;
    this.stateChanges = fleet.changes;
    this.changes = anyChange(fleet.changes, fleet.rowChanges);
  }

  get directory(): KindDirectory {
    return this.fleet.directory;
  }

  get share(): Share {
    return this.fleet.share;
  }

  /** How often the process has been suspended. No answer from before the last time may be reused. */
  get suspensions(): number {
    return this.fleet.suspensions;
  }

  /** A kind by any of its names. One that was installed a moment ago is found too. */
  async findKind(name: string): Promise<KindInfo> {
    const resolve = (): KindInfo => this.directory.resolve(name);
    return this.retryWhile(() => this.isDiscovering(), resolve, DISCOVERY_TIMEOUT_MS);
  }

  /** Throws if a request names a cluster that does not exist. One that leaves later just has no rows. */
  checkClusters({ cluster }: Pick<Where, 'cluster'>): void {
    for (const name of cluster) this.clusters.get(name);
  }

  /** A Karmada hub's workloads are only templates, so they count only if the request names the hub. */
  target(kind: ReadTarget['kind'], where: Where, permissions: Permissions): ReadTarget {
    return this.targetIn(this.clustersOf(kind.id, where), kind, where, permissions);
  }

  /** Starts the informers that the target needs and its caller may use, or keeps them running. */
  start({ kind, clusters, scope }: ReadTarget): void {
    this.fleet.caches.want(
      kind,
      clusters.filter((name) => scope.namespacesIn(name)),
    );
  }

  open(target: ReadTarget): LiveReader {
    return new CacheReader(this.fleet.caches.find(target.kind.id), target, this.clock.now());
  }

  startAndOpen(kind: ReadTarget['kind'], where: Where, permissions: Permissions): LiveReader {
    const target = this.target(kind, where, permissions);
    this.start(target);
    return this.open(target);
  }

  addKeys(provider: KeyProvider): void {
    this.keyProviders.push(provider);
  }

  /** The keys that a query of this reader may name. */
  keysOf(reader: LiveReader, q: string, permissions: Permissions): Keys {
    const named = reader.schema.namespaced ? onlyNamespaces(q) : [];
    const namespaces = reader.namespaces.length > 0 ? reader.namespaces : named;
    const request = { reader, permissions, namespaces };
    return new Keys(
      reader,
      this.keyProviders.map((provider) => provider(request)),
    );
  }

  /** The kinds that are cached in some cluster. */
  cachedKinds(): ReadTarget['kind'][] {
    return this.fleet.caches.all().map(({ info }) => info);
  }

  /** The target of a read that takes a kind from only those clusters in which it is cached already. */
  cachedTarget(kind: ReadTarget['kind'], where: Where, permissions: Permissions): ReadTarget {
    const cached = this.fleet.caches.find(kind.id);
    const clusters = this.clustersOf(kind.id, where).filter((name) =>
      cached?.informerSets.has(name),
    );
    return this.targetIn(clusters, kind, where, permissions);
  }

  /** A reader of each kind that is cached. It starts nothing, and keeps nothing from going idle. */
  openCached(where: Where, permissions: Permissions, kinds = this.cachedKinds()): LiveReader[] {
    this.checkClusters(where);
    return kinds.map((kind) => this.open(this.cachedTarget(kind, where, permissions)));
  }

  /** All that this replica keeps of a kind, for Fleetglass's own use. None of it may go into an answer. */
  openUnrestricted(kindId: string): Rows | undefined {
    const store = this.fleet.caches.find(kindId)?.store;
    return store && new TableRows(store.table, store.bodies, { type: 'all', filters: [] });
  }

  /** How often a read that stays open must be repeated, so that its informers do not go idle. */
  get refreshMs(): number {
    return this.idleMs / 4;
  }

  /** Waits for a condition on coverage or on the clusters. Returns whether it came to hold in time. */
  waitUntil(condition: () => boolean, timeoutMs: number): Promise<boolean> {
    return waitUntil(condition, { changes: this.stateChanges, clock: this.clock, timeoutMs });
  }

  /** Runs `attempt`. If that throws while what it lacks may be on its way, it is tried after each change. */
  async retryWhile<Result>(
    isPending: () => boolean,
    attempt: () => Result,
    timeoutMs: number,
  ): Promise<Result> {
    const succeeds = (): boolean => {
      try {
        attempt();
        return true;
      } catch {
        return false;
      }
    };
    try {
      return attempt();
    } catch {
      await this.waitUntil(() => !isPending() || succeeds(), timeoutMs);
      return attempt();
    }
  }

  /** Has the clusters repeat their discovery unless they just have, and says whether any is at it. */
  private isDiscovering(): boolean {
    const all = this.clusters.all();
    if (this.clock.now() - this.rediscoveredAt > REDISCOVERY_GAP_MS) {
      this.rediscoveredAt = this.clock.now();
      for (const cluster of all) cluster.rediscover();
    }
    return all.some(({ isDiscovering }) => isDiscovering);
  }

  private clustersOf(kindId: string, { cluster, q = '' }: Where): string[] {
    const configs = this.clusters.all().map(({ config }) => config);
    const isNamed = namedClusters({ cluster, q });
    return clustersAskedAbout({ cluster, q }, configs).filter(
      (name) => !holdsTemplates(this, name, kindId) || isNamed(name),
    );
  }

  private targetIn(
    clusters: string[],
    kind: ReadTarget['kind'],
    { namespace, q = '' }: Where,
    permissions: Permissions,
  ): ReadTarget {
    const namespaces = namespace.filter(Boolean);
    const scope = permissions.of(kind.id, { clusters, namespaces, mentioned: namedNamespaces(q) });
    return { kind, clusters, namespaces, scope };
  }
}
