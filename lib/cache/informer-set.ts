import { isDeepStrictEqual } from 'node:util';
import type { Cluster } from '@/lib/clusters/cluster';
import {
  advance,
  newStatus,
  type Status,
  NOT_SERVED,
  type StatusUpdate,
  LIVE,
} from '@/lib/clusters/status';
import { type CustomSchema } from '@/lib/kinds/rules';
import { kindId, type GroupResource } from '@/lib/kube/reference';
import { holdsCluster } from '@/lib/kube/share';
import type { DiscoveredResource } from '@/lib/sources/catalog';
import type { Failure } from '@/lib/sources/source-error';
import { Activity } from './activity';
import type { ClusterFacts } from './cluster-facts';
import { Informer, type InformerContext, type InformerPlan } from './informer';
import { NamespaceInformers, withSkips } from './namespace-informers';
import type { Extent } from './registries/union';

const CONNECTING: StatusUpdate = { state: 'syncing', reason: 'Connecting', message: 'connecting' };

const WAITING_FOR_REGISTRIES: StatusUpdate = {
  state: 'syncing',
  reason: 'WaitingForRegistries',
  message: 'waiting for the registries',
};

const WAITING_FOR_CRDS: StatusUpdate = {
  state: 'syncing',
  reason: 'WaitingForCrds',
  message: 'waiting for its CRDs',
};

const NOT_SELECTED: StatusUpdate = {
  state: 'uncached',
  reason: 'NotSelected',
  message: 'no registry selects this kind here',
  unselected: true,
};

const NOT_IN_DISCOVERY: StatusUpdate = {
  state: 'stale',
  reason: 'DiscoveryFailed',
  message: 'its CRD is there, but discovery does not list it',
};

/**
 * One kind in one cluster. `reconcile` works from the present state alone and may be called at any
 * time: it runs one informer for the whole cluster, or one for each namespace where that is
 * forbidden or registries select only some.
 */
export class InformerSet {
  status: Status;
  /** True while its state is expected to change soon, as during its first list. */
  isSettling = true;
  /** What the registries select. */
  extent: Extent | 'pending' = 'all';
  /** When a request last asked for it. A pin does not change this. */
  lastWantedAt = 0;
  readonly activity: Activity;

  private evictedBecause: string | undefined;
  private cluster: Cluster | undefined;
  private generation = 0;
  private currentPlan: InformerPlan | undefined;
  /** What the plan was made from. */
  private planned: { found: DiscoveredResource; custom: CustomSchema | undefined } | undefined;
  private rediscoverAt = 0;
  private clusterWide: Informer | undefined;
  private readonly namespaced: NamespaceInformers;

  constructor(
    private readonly kind: GroupResource,
    private readonly clusterName: string,
    private readonly facts: ClusterFacts,
    private readonly context: Omit<InformerContext, 'onFailure' | 'activity'> & {
      onPlanChange(): void;
    },
  ) {
    this.status = newStatus(CONNECTING, context.clock);
    this.activity = new Activity(context.clock);
    this.namespaced = new NamespaceInformers((name) => this.newInformer(name), context.timings);
  }

  get plan(): InformerPlan | undefined {
    return this.currentPlan;
  }

  private set plan(plan: InformerPlan | undefined) {
    if (plan !== this.currentPlan) this.context.onPlanChange();
    this.currentPlan = plan;
  }

  get isEvicted(): boolean {
    return this.evictedBecause !== undefined;
  }

  /** True if other replicas read this cluster's objects of the kind. */
  get isElsewhere(): boolean {
    return !holdsCluster(this.context.share(), this.clusterName);
  }

  /** True once its first list has completed, even if it is now stale. */
  get hasList(): boolean {
    return this.informers().some((informer) => informer.hasList);
  }

  /** Where its rows come from. */
  get listedNamespaces(): 'all' | ReadonlySet<string> {
    return this.namespaced.names.length > 0 ? new Set(this.namespaced.names) : 'all';
  }

  /** `hasList` for a request about these namespaces, one of which a registry may have just selected. */
  hasListWithin(namespaces: string[]): boolean {
    const informers =
      namespaces.length > 0
        ? namespaces.map((name) => this.namespaced.get(name))
        : this.informers();
    return (
      this.hasList &&
      !informers.some((informer) => informer?.status.state === 'syncing' && !informer.hasList)
    );
  }

  /** The size of the lists that are under way. */
  get stagedBytes(): number {
    return this.informers().reduce((sum, informer) => sum + informer.listed.bytes, 0);
  }

  /** Returns whether anything that readers see has changed. */
  reconcile(cluster: Cluster, extent: Extent | 'pending', named: string[]): boolean {
    const before = this.visibleState();
    this.adopt(cluster);
    this.limitTo(extent);
    const [status, isSettling] = this.runInformers(cluster, named);
    const listed = this.informers().reduce((sum, informer) => sum + informer.listed.objects, 0);
    // The periodic relist of a live kind is not shown.
    const isListing = listed > 0 && isSettling;
    this.status = advance(
      this.status,
      isListing ? { ...status, listed } : status,
      this.context.clock,
    );
    this.isSettling = isSettling;
    return this.visibleState().some((now, index) => now !== before[index]);
  }

  /** Its status for a request about these namespaces alone, which it may well cover in full. */
  statusWithin(namespaces: string[]): Status {
    return this.namespaced.within(namespaces, this.status, typeof this.extent !== 'string');
  }

  /** Removes its rows and sends no more requests until it is reset. */
  evict(message: string): void {
    this.evictedBecause = message;
    this.discard();
    this.context.onChange();
  }

  /** Tries every forbidden list again at once, and undoes an eviction. */
  reset(): void {
    this.evictedBecause = undefined;
    for (const informer of this.informers()) informer.reset();
    this.context.onChange();
  }

  reshare(hasGrown: boolean): void {
    for (const informer of this.informers()) informer.reshare(hasGrown);
  }

  /** Stops every informer and removes the rows. It may be called again. */
  discard(): void {
    this.dropInformers();
    this.plan = undefined;
  }

  private visibleState(): unknown[] {
    return [this.status, this.isSettling, this.plan, this.hasList, this.extent];
  }

  private dropInformers(): void {
    this.clusterWide?.discard();
    this.clusterWide = undefined;
    this.namespaced.keep([]);
  }

  private informers(): Informer[] {
    return this.clusterWide ? [this.clusterWide, ...this.namespaced.all] : this.namespaced.all;
  }

  /** Removes at once what is no longer selected, even while the cluster is disconnected. */
  private limitTo(extent: Extent | 'pending'): void {
    this.extent = extent;
    if (extent === 'none') this.discard();
    if (this.isElsewhere) return this.dropInformers();
    if (typeof extent === 'string' || this.isEvicted) return;
    this.namespaced.keep(extent);
    this.clusterWide?.handOver(this.namespaced.all);
    this.clusterWide = undefined;
  }

  /** After a change of credentials the rows are kept until a new list. Those of another cluster go. */
  private adopt(cluster: Cluster): void {
    if (cluster.generation !== this.generation && cluster === this.cluster) this.discard();
    this.generation = cluster.generation;
    if (cluster === this.cluster) return;
    const serverOf = (one?: Cluster): string | undefined => one?.backend.server;
    if (serverOf(cluster) !== serverOf(this.cluster) || cluster.pausedSince) this.discard();
    this.plan &&= { ...this.plan };
    this.cluster = cluster;
  }

  private runInformers(cluster: Cluster, named: string[]): [StatusUpdate, isSettling: boolean] {
    const { connection, status, catalog } = cluster;
    const isAbsent = catalog && !catalog.resources.has(kindId(this.kind));
    if (this.extent === 'none' && !cluster.pausedSince && !(connection && isAbsent))
      return [NOT_SELECTED, false];
    if (this.evictedBecause && !cluster.pausedSince)
      return [{ state: 'uncached', reason: 'Evicted', message: this.evictedBecause }, false];
    if (!connection) {
      for (const informer of this.informers()) informer.suspend(status);
      const kept = this.informers().find((informer) => informer.status.state === 'stale');
      const state = status.state === 'stale' ? 'unreachable' : status.state;
      return [kept?.status ?? { ...status, state }, status.state === 'syncing'];
    }

    const served = connection.catalog.resources.get(kindId(this.kind));
    if (!served && this.hasList && this.facts.isDefined(this.clusterName, this.kind)) {
      return [this.awaitDiscovery(cluster), false];
    }
    if (!served) {
      this.discard();
      const failure = connection.catalog.failedGroups.get(this.kind.group);
      if (!failure) return [NOT_SERVED, false];
      const message = `discovery fails for ${failure}`;
      return [{ state: 'unreachable', reason: 'DiscoveryFailed', message }, false];
    }
    if (this.extent === 'pending') return [WAITING_FOR_REGISTRIES, true];
    const plan = this.planFor(served);
    if (!plan) return [WAITING_FOR_CRDS, true];
    // It still has a plan, so that every replica has the same columns.
    if (this.isElsewhere) return [LIVE, false];

    if (this.extent !== 'all') {
      this.namespaced.ensure(connection, plan);
      return [this.namespaced.asSelected(), this.namespaced.isSettling];
    }
    const informer = (this.clusterWide ??= this.newInformer(''));
    informer.ensure(connection, plan, this.context.timings.refusalRetryMs);
    if (informer.isRefused && served.namespaced) {
      const { names, isPending } = this.facts.namespacesOf(cluster);
      const candidates = { names: [...new Set([...names, ...named])], isPending };
      const isSearching = this.namespaced.keepReadable(this.kind, candidates, connection);
      this.namespaced.ensure(connection, plan);
      return this.namespaced.asReadable(isSearching, this.status, informer.status);
    }
    if (informer.hasRows) this.namespaced.retire();
    else this.namespaced.ensure(connection, plan);
    return [withSkips(informer.status, [informer]), informer.isSettling];
  }

  /** An API server that has just started answers discovery before it has loaded its CRDs. */
  private awaitDiscovery(cluster: Cluster): StatusUpdate {
    const { clock, timings, requeue } = this.context;
    if (clock.now() >= this.rediscoverAt) {
      this.rediscoverAt = clock.now() + timings.reconnectMs;
      cluster.rediscover();
    }
    requeue(this.rediscoverAt - clock.now());
    for (const informer of this.informers()) informer.suspend(NOT_IN_DISCOVERY);
    return NOT_IN_DISCOVERY;
  }

  private planFor(found: DiscoveredResource): InformerPlan | undefined {
    const custom = this.facts.schemaOf(this.clusterName, found);
    if (custom === 'pending') return this.plan;
    // Each change of any kind in a cluster comes here for all of its kinds.
    if (this.plan && found === this.planned?.found && custom === this.planned.custom)
      return this.plan;
    this.planned = { found, custom };
    const { group, version, resource, kind, namespaced, watchable } = found;
    const served = { group, version, resource, kind, namespaced };
    const plan: InformerPlan = { projection: { served, custom }, watchable };
    if (!isDeepStrictEqual(plan, this.plan)) this.plan = plan;
    return this.plan;
  }

  private newInformer(namespace: string): Informer {
    const onFailure = ({ code }: Failure): void => {
      // Only discovery may call a kind absent: a gateway that has lost its route says 404 too.
      if (code === 'not-found') this.cluster?.rediscover();
      if (['unreachable', 'timeout', 'unauthorized'].includes(code)) this.cluster?.probeNow();
    };
    return new Informer(
      { cluster: this.clusterName, namespace },
      { ...this.context, onFailure, activity: this.activity },
    );
  }
}
