import { isDeepStrictEqual } from 'node:util';
import type { Cluster } from '@/lib/clusters/cluster';
import { advance, newStatus, unselectedStatus, type Status } from '@/lib/clusters/status';
import { kindId, type GroupResource } from '@/lib/kube/reference';
import { holdsCluster } from '@/lib/kube/share';
import type { DiscoveredResource } from '@/lib/sources/catalog';
import type { Failure } from '@/lib/sources/source-error';
import { Activity } from './activity';
import type { ClusterFacts } from './cluster-facts';
import { Informer, type InformerContext, type InformerPlan } from './informer';
import { NamespaceInformers, withSkips } from './namespace-informers';
import type { Extent } from './registries/union';

/**
 * One kind in one cluster. `reconcile` works from the present state alone and may be called at any
 * time: it runs one informer for the whole cluster, or one for each namespace where the whole is
 * forbidden or registries select only some.
 */
export class InformerSet {
  status = newStatus('syncing', 'connecting');
  /** Its state is about to change without anything going wrong. */
  isSettling = true;
  plan: InformerPlan | undefined;
  /** What the registries select. */
  extent: Extent | 'pending' = 'all';
  /** By a request. A pin leaves it alone. */
  lastWantedAt = 0;
  readonly activity = new Activity();

  private evictedBecause: string | undefined;
  private member: Cluster | undefined;
  private incarnation = 0;
  private rediscoverAt = 0;
  private whole: Informer | undefined;
  private readonly parts: NamespaceInformers;

  constructor(
    private readonly kind: GroupResource,
    private readonly cluster: string,
    private readonly context: Omit<InformerContext, 'onFailure' | 'activity'>,
    private readonly facts: ClusterFacts,
  ) {
    this.parts = new NamespaceInformers((name) => this.newInformer(name), context.timings);
  }

  get isEvicted(): boolean {
    return this.evictedBecause !== undefined;
  }

  /** The cluster's objects of this kind are other replicas' to read. */
  get isElsewhere(): boolean {
    return !holdsCluster(this.context.share(), this.cluster);
  }

  /** The store has a whole list of its, however old. */
  get hasList(): boolean {
    return this.informers().some((informer) => informer.hasList);
  }

  /** The same for a request about these namespaces alone, of which one may be newly selected. */
  hasListWithin(namespaces: string[]): boolean {
    const informers =
      namespaces.length > 0 ? namespaces.map((name) => this.parts.get(name)) : this.informers();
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
  reconcile(member: Cluster, extent: Extent | 'pending', named: string[]): boolean {
    const before = [this.status, this.isSettling, this.plan];
    this.adopt(member);
    this.confine(extent);
    const [status, isSettling] = this.steer(member, named);
    const listed = this.informers().reduce((sum, informer) => sum + informer.listed.objects, 0);
    // An occasional list of a live kind is nobody's concern.
    const isListing = listed > 0 && isSettling;
    this.status = advance(this.status, isListing ? { ...status, listed } : status);
    this.isSettling = isSettling;
    return [this.status, this.isSettling, this.plan].some((now, index) => now !== before[index]);
  }

  /** Its status for a request about these namespaces alone, which it may well cover in full. */
  statusWithin(namespaces: string[]): Status {
    return this.parts.within(namespaces, this.status, typeof this.extent !== 'string');
  }

  /** Gives up its rows and sends nothing more, until it is forgiven. */
  evict(message: string): void {
    this.evictedBecause = message;
    this.discard();
    this.context.onChange();
  }

  /** Lets every refusal be tried again at once, and undoes eviction. */
  reset(): void {
    this.evictedBecause = undefined;
    for (const informer of this.informers()) informer.reset();
  }

  reshare(hasGrown: boolean): void {
    for (const informer of this.informers()) informer.reshare(hasGrown);
  }

  /** Stops every informer and removes the rows. It may be called again. */
  discard(): void {
    this.dropInformers();
    this.plan = undefined;
  }

  private dropInformers(): void {
    this.whole?.discard();
    this.whole = undefined;
    this.parts.keep([]);
  }

  private informers(): Informer[] {
    return this.whole ? [this.whole, ...this.parts.all] : this.parts.all;
  }

  /** What is no longer selected goes at once, even while the cluster is out of contact. */
  private confine(extent: Extent | 'pending'): void {
    this.extent = extent;
    if (extent === 'none') this.discard();
    if (this.isElsewhere) return this.dropInformers();
    if (typeof extent === 'string' || this.isEvicted) return;
    this.parts.keep(extent);
    this.whole?.handOver(this.parts.all);
    this.whole = undefined;
  }

  /** New credentials keep the rows until a new list corrects them; another cluster does not. */
  private adopt(member: Cluster): void {
    if (member.generation !== this.incarnation && member === this.member) this.discard();
    this.incarnation = member.generation;
    if (member === this.member) return;
    const serverOf = (one?: Cluster): string | undefined => one?.config.apiServer?.endpoint.server;
    if (serverOf(member) !== serverOf(this.member) || member.pausedSince) this.discard();
    this.plan &&= { ...this.plan };
    this.member = member;
  }

  private steer(member: Cluster, named: string[]): [Status, isSettling: boolean] {
    const { connection, status, catalog } = member;
    const isAbsent = catalog && !catalog.resources.has(kindId(this.kind));
    if (this.extent === 'none' && !member.pausedSince && !(connection && isAbsent))
      return [unselectedStatus('no registry selects this kind here'), false];
    if (this.evictedBecause && !member.pausedSince)
      return [newStatus('uncached', this.evictedBecause), false];
    if (!connection) {
      for (const informer of this.informers()) informer.suspend(status);
      const kept = this.informers().find((informer) => informer.status.state === 'stale');
      const state = status.state === 'stale' ? 'unreachable' : status.state;
      return [kept?.status ?? { ...status, state }, status.state === 'syncing'];
    }

    const served = connection.catalog.resources.get(kindId(this.kind));
    if (!served && this.hasList && this.facts.isDefined(this.cluster, this.kind)) {
      return [this.awaitDiscovery(member), false];
    }
    if (!served) {
      this.discard();
      const failure = connection.catalog.failedGroups.get(this.kind.group);
      if (failure) return [newStatus('unreachable', `discovery fails for ${failure}`), false];
      return [newStatus('absent', 'it does not serve this kind'), false];
    }
    if (this.extent === 'pending')
      return [newStatus('syncing', 'waiting for the registries'), true];
    const plan = this.planFor(served);
    if (!plan) return [newStatus('syncing', 'waiting for its CRDs'), true];
    // It has a plan all the same, so that every replica has the same columns.
    if (this.isElsewhere) return [newStatus('live'), false];

    if (this.extent !== 'all') {
      this.parts.ensure(connection, plan);
      return [this.parts.asSelected(), this.parts.isSettling];
    }
    const whole = (this.whole ??= this.newInformer(''));
    whole.ensure(connection, plan, this.context.timings.refusalRetryMs);
    if (whole.isRefused && served.namespaced) {
      const { names, isPending } = this.facts.namespacesOf(member);
      const candidates = { names: [...new Set([...names, ...named])], isPending };
      const isSearching = this.parts.keepReadable(this.kind, candidates, connection);
      this.parts.ensure(connection, plan);
      return this.parts.asReadable(isSearching, this.status, whole.status);
    }
    if (whole.hasRows) this.parts.retire();
    else this.parts.ensure(connection, plan);
    return [withSkips(whole.status, [whole]), whole.isSettling];
  }

  /** An API server that has just started answers discovery before it has loaded its CRDs. */
  private awaitDiscovery(member: Cluster): Status {
    if (Date.now() >= this.rediscoverAt) {
      this.rediscoverAt = Date.now() + this.context.timings.reconnectMs;
      member.rediscover();
    }
    const status = newStatus('stale', 'its CRD is there, but discovery does not list it');
    for (const informer of this.informers()) informer.suspend(status);
    return status;
  }

  private planFor(found: DiscoveredResource): InformerPlan | undefined {
    const { group, version, resource, kind, namespaced, watchable } = found;
    const served = { group, version, resource, kind, namespaced };
    const custom = this.facts.schemaOf(this.cluster, served);
    if (custom === 'pending') return this.plan;
    const plan: InformerPlan = { projection: { served, custom }, watchable };
    if (!isDeepStrictEqual(plan, this.plan)) this.plan = plan;
    return this.plan;
  }

  private newInformer(namespace: string): Informer {
    const onFailure = ({ code }: Failure): void => {
      // Only discovery may call a kind absent: a gateway that has lost its route says 404 too.
      if (code === 'not-found') this.member?.rediscover();
      if (['unreachable', 'timeout', 'unauthorized'].includes(code)) this.member?.probeNow();
    };
    return new Informer(
      { cluster: this.cluster, namespace },
      { ...this.context, onFailure, activity: this.activity },
    );
  }
}
