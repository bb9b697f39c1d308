import { isDeepStrictEqual } from 'node:util';
import { isCurrent } from '@/lib/api/coverage';
import type { CustomSchema } from '@/lib/kinds/rules';
import { kindId, type GroupResource, type ServedResource } from '@/lib/kube/reference';
import type { DiscoveredResource } from '@/lib/sources/member/discovery';
import type { Failure } from '@/lib/sources/source-error';
import { Activity } from './activity';
import { Feed, type FeedContext, type FeedPlan } from './feed';
import type { Contact, Member } from './member';
import { retrySpacing } from './namespace-rights';
import { advance, listSome, newStatus, type Status } from './status';

/** What a placement needs to know of the cluster's other kinds. `pending` means: ask again later. */
export interface ClusterFacts {
  schemaOf(cluster: string, served: ServedResource): CustomSchema | undefined | 'pending';
  /** The namespaces worth trying, and whether more may yet turn up. */
  namespacesOf(member: Member): { names: string[]; isPending: boolean };
}

/**
 * One kind in one cluster. `reconcile` works from the present state alone and may be called at any
 * time: it runs one feed for the whole cluster or, where that is forbidden, one for each namespace.
 */
export class Placement {
  status = newStatus('syncing', 'connecting');
  /** Its state is about to change without anything going wrong. */
  isSettling = true;
  plan: FeedPlan | undefined;
  /** By a request. A lease leaves it alone. */
  lastWantedAt = 0;
  readonly activity = new Activity();

  private shedBecause: string | undefined;
  private member: Member | undefined;
  private incarnation = 0;
  private whole: Feed | undefined;
  private readonly byNamespace = new Map<string, Feed>();

  constructor(
    private readonly kind: GroupResource,
    private readonly cluster: string,
    private readonly context: Omit<FeedContext, 'onFailure' | 'activity'>,
    private readonly facts: ClusterFacts,
  ) {}

  get isShed(): boolean {
    return this.shedBecause !== undefined;
  }

  /** The store has a whole list of its, however old. */
  get hasList(): boolean {
    return this.feeds().some((feed) => feed.hasList);
  }

  /** The size of the lists that are under way. */
  get stagedBytes(): number {
    return this.feeds().reduce((sum, feed) => sum + feed.listed.bytes, 0);
  }

  /** Returns whether anything that readers see has changed. */
  reconcile(member: Member): boolean {
    const before = [this.status, this.isSettling, this.plan];
    this.adopt(member);
    const [status, isSettling] = this.steer(member);
    const listed = this.feeds().reduce((sum, feed) => sum + feed.listed.objects, 0);
    // An occasional list of a live kind is nobody's concern.
    const isListing = listed > 0 && isSettling;
    this.status = advance(this.status, isListing ? { ...status, listed } : status);
    this.isSettling = isSettling;
    return [this.status, this.isSettling, this.plan].some((now, index) => now !== before[index]);
  }

  /** Its status for a request about these namespaces alone, which it may well cover in full. */
  statusWithin(namespaces: string[]): Status {
    const feeds = namespaces.map((name) => this.byNamespace.get(name));
    const isCovered = feeds.every(
      (feed) => feed?.status.state === 'live' && feed.skipped.size === 0,
    );
    return isCovered && feeds[0] ? feeds[0].status : this.status;
  }

  /** Gives up its rows and sends nothing more, until it is forgiven. */
  shed(message: string): void {
    this.shedBecause = message;
    this.discard();
    this.context.onChange();
  }

  /** Lets every refusal be tried again at once, and undoes shedding. */
  forgive(): void {
    this.shedBecause = undefined;
    for (const feed of this.feeds()) feed.forgive();
  }

  /** Stops every feed and removes the rows. It may be called again. */
  discard(): void {
    for (const feed of this.feeds()) feed.discard();
    this.whole = this.plan = undefined;
    this.byNamespace.clear();
  }

  private feeds(): Feed[] {
    return this.whole ? [this.whole, ...this.byNamespace.values()] : [];
  }

  /** New credentials keep the rows until a new list corrects them; another cluster does not. */
  private adopt(member: Member): void {
    if (member.incarnation !== this.incarnation && member === this.member) this.discard();
    this.incarnation = member.incarnation;
    if (member === this.member) return;
    const serverOf = (one?: Member): string | undefined => one?.config.connection?.endpoint.server;
    if (serverOf(member) !== serverOf(this.member) || member.pausedSince) this.discard();
    this.plan &&= { ...this.plan };
    this.member = member;
  }

  private steer(member: Member): [Status, isSettling: boolean] {
    const { contact, status } = member;
    if (this.shedBecause && !member.pausedSince)
      return [newStatus('uncached', this.shedBecause), false];
    if (!contact) {
      for (const feed of this.feeds()) feed.suspend(status);
      const kept = this.feeds().find((feed) => feed.status.state === 'stale');
      const state = status.state === 'stale' ? 'unreachable' : status.state;
      return [kept?.status ?? { ...status, state }, status.state === 'syncing'];
    }

    const served = contact.catalog.resources.get(kindId(this.kind));
    if (!served) {
      this.discard();
      const failure = contact.catalog.failedGroups.get(this.kind.group);
      if (failure) return [newStatus('unreachable', `discovery fails for ${failure}`), false];
      return [newStatus('absent', 'it does not serve this kind'), false];
    }
    const plan = this.planFor(served);
    if (!plan) return [newStatus('syncing', 'waiting for its CRDs'), true];

    const whole = (this.whole ??= this.newFeed(''));
    whole.ensure(contact, plan, this.context.timings.refusalRetryMs);
    if (whole.isRefused && served.namespaced) {
      return this.steerNamespaces(member, contact, plan, whole.status);
    }
    // The cluster-wide list has taken these rows over.
    for (const feed of this.byNamespace.values()) feed.stop();
    this.byNamespace.clear();
    return [withSkips(whole.status, [whole]), whole.isSettling];
  }

  private planFor(found: DiscoveredResource): FeedPlan | undefined {
    const { group, version, resource, kind, namespaced, watchable } = found;
    const served = { group, version, resource, kind, namespaced };
    const custom = this.facts.schemaOf(this.cluster, served);
    if (custom === 'pending') return this.plan;
    const plan: FeedPlan = { projection: { served, custom }, watchable };
    if (!isDeepStrictEqual(plan, this.plan)) this.plan = plan;
    return this.plan;
  }

  private steerNamespaces(
    member: Member,
    contact: Contact,
    plan: FeedPlan,
    refusal: Status,
  ): [Status, isSettling: boolean] {
    const candidates = this.facts.namespacesOf(member);
    const verdicts = candidates.names.map((name) => contact.rights.mayList(this.kind, name));
    // A feed that runs already carries on while its namespace is being reviewed again.
    const wanted = new Set(
      candidates.names.filter((name, index) => verdicts[index] ?? this.byNamespace.has(name)),
    );
    for (const [name, feed] of this.byNamespace) {
      if (wanted.has(name)) continue;
      feed.discard();
      this.byNamespace.delete(name);
    }
    const retryMs = this.context.timings.refusalRetryMs * retrySpacing(wanted.size);
    for (const name of wanted) {
      if (!this.byNamespace.has(name)) this.byNamespace.set(name, this.newFeed(name));
      this.byNamespace.get(name)!.ensure(contact, plan, retryMs);
    }

    const feeds = [...this.byNamespace.values()];
    const isSettling =
      candidates.isPending || verdicts.includes(undefined) || feeds.some((one) => one.isSettling);
    const troubled = feeds.find(({ status }) => ['stale', 'unreachable'].includes(status.state));
    if (troubled) return [troubled.status, isSettling];
    if (isSettling && !isCurrent(this.status.state) && this.status.state !== 'forbidden') {
      return [newStatus('syncing', 'finding the namespaces that it may be read in'), true];
    }
    const readable = [...wanted].filter(
      (name) => this.byNamespace.get(name)?.status.state === 'live',
    );
    if (readable.length === 0) return [refusal, false];
    return [withSkips(newStatus('partial', `only in ${listSome(readable, 5)}`), feeds), false];
  }

  private newFeed(namespace: string): Feed {
    const onFailure = ({ reason }: Failure): void => {
      // Only discovery may call a kind absent: a gateway that has lost its route says 404 too.
      if (reason === 'not-found') this.member?.rediscover();
      if (['unreachable', 'timeout', 'unauthorized'].includes(reason)) this.member?.probeNow();
    };
    return new Feed(
      { cluster: this.cluster, namespace },
      { ...this.context, onFailure, activity: this.activity },
    );
  }
}

/** An answer that lacks an object is not complete, however current the rest is. */
function withSkips(status: Status, feeds: Feed[]): Status {
  const reasons = feeds.flatMap((feed) => [...feed.skipped.values()]);
  if (reasons.length === 0 || !isCurrent(status.state)) return status;
  const parts = [status.message, `skipped: ${listSome(reasons)}`];
  return newStatus('partial', parts.filter(Boolean).join('; '));
}
