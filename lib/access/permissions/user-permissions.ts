import { createHash } from 'node:crypto';
import type { Permissions, Scope, Within } from '@/lib/access/scope';
import { userInfoIn, type User } from '@/lib/access/user';
import { type ChangeSignal, anyChange, Revision } from '@/lib/async/changes';
import type { Clock } from '@/lib/async/clock';
import { childController } from '@/lib/async/lifetime';
import { Timer } from '@/lib/async/timer';
import type { Fleet } from '@/lib/cache/fleet';
import type { Connection } from '@/lib/clusters/backend';
import type { Cluster } from '@/lib/clusters/cluster';
import type { Attempt, Decision } from '@/lib/sources/api-server/access-review';
import type { Catalog } from '@/lib/sources/catalog';
import type { ClusterConfig } from '@/lib/sources/cluster-config';
import { READING_VERBS } from '@/lib/sources/etcd/custom-kinds';
import { scopeOf, type ClusterAccess } from './cluster-access';
import type { ClusterDecisions } from './cluster-decisions';
import type { ReviewedUser } from './reviewer';
import { KEPT_RENEWAL_MS, type UserDecisions } from './user-decisions';

export interface PermissionsContext {
  fleet: Fleet;
  /** Raised when roles, bindings or kept decisions have changed. */
  changes: ChangeSignal;
  decisionsIn(cluster: string, connection: Connection): ClusterDecisions;
  signal: AbortSignal;
}

/** A read waits this long for a review. After that it answers, and its coverage names the cluster. */
const REVIEW_WAIT_MS = 2000;

/** Reviews come in rounds: cluster-wide, by namespace, and for the kinds that earlier answers lead to. */
const MOST_ROUNDS = 5;

/** Decisions that fall due within this time are renewed together. */
const RENEWAL_GAP_MS = 500;

/** How many of the namespaces that a request names are reviewed. */
const MOST_ASKED = 100;

const digest = (value: unknown): string =>
  createHash('sha256').update(JSON.stringify(value)).digest('base64url');

/** One user's permissions. It holds no decision: each call reads them afresh from the clusters' decisions. */
export class UserPermissions implements Permissions {
  readonly key: string;
  readonly changes: ChangeSignal;
  private readonly clock: Clock;
  private readonly since: string;
  private readonly decisions = new Revision();
  private readonly renewalTimer: Timer;
  /** The reviews at whose end `decisions` is raised. */
  private readonly followed = new WeakSet<Promise<unknown>>();
  private readonly reviewedAs = new WeakMap<ClusterConfig, ReviewedUser>();
  /** The reviews that a scope has lacked, each with the time until which it is waited for. */
  private readonly awaited = new Map<Promise<unknown>, number>();
  private misses = 0;

  constructor(
    private readonly user: User,
    private readonly context: PermissionsContext,
    /** Only admins may read a cluster that cannot review access. */
    private readonly isAdmin: boolean,
  ) {
    const { fleet, changes, signal } = context;
    this.key = digest(user);
    this.clock = fleet.clock;
    this.since = new Date(this.clock.now()).toISOString();
    this.changes = anyChange(this.decisions, changes, fleet.changes);
    this.renewalTimer = new Timer(this.clock, signal, () => this.decisions.raise());
  }

  of(kind: string, within: Within = {}): Scope {
    const { fleet } = this.context;
    const { clusters } = fleet;
    // No watch has reported anything while the process was suspended.
    fleet.noticeSleep();
    this.renewalTimer.setWithin(KEPT_RENEWAL_MS);
    const names = within.clusters ?? clusters.names();
    const { verb, namespaces, mentioned, name: object, subresource } = within;
    const key = JSON.stringify([kind, verb, namespaces, mentioned, object, subresource]);
    const access = names.flatMap((name): [string, ClusterAccess][] => {
      const cluster = clusters.find(name);
      return cluster ? [[name, this.accessIn(cluster, kind, within, key)]] : [];
    });
    return scopeOf(new Map(access), clusters.size, this.since);
  }

  async whenDecided<Result>(read: () => Result | Promise<Result>): Promise<Result> {
    for (let round = 1; ; round++) {
      const misses = this.misses;
      const outcome = (async () => read())();
      await outcome.catch(() => undefined);
      if (this.misses === misses || round === MOST_ROUNDS) return outcome;
      await this.settle();
    }
  }

  async check(name: string, attempt: Attempt): Promise<Decision> {
    const cluster = this.context.fleet.clusters.find(name);
    if (!cluster) return { isAllowed: false, failure: 'the cluster has left the fleet' };
    if (!cluster.capabilities.accessReviews) return { isAllowed: this.isAdmin };
    if (!cluster.connection) return { isAllowed: false, failure: causeOf(cluster) };
    const { reviewer } = this.context.decisionsIn(name, cluster.connection);
    const { decision, review, renewal, dueAt } = reviewer.lookUp(this.knownIn(cluster), attempt);
    this.follow(review ?? renewal, dueAt);
    return decision ?? review ?? { isAllowed: false, failure: 'too many reviews are waiting' };
  }

  private accessIn(cluster: Cluster, kind: string, within: Within, key: string): ClusterAccess {
    const { connection, status } = cluster;
    if (!cluster.capabilities.accessReviews) {
      if (!this.isAdmin) return { isHidden: true };
      return READING_VERBS.includes(within.verb ?? 'list') && !within.subresource
        ? { grant: 'all' }
        : {};
    }
    if (status.state === 'paused') return { unavailable: 'paused' };
    if (status.state === 'syncing') return { isUndecided: true };
    if (!connection) return { failure: causeOf(cluster) };
    const { catalog } = connection;
    const decisions = this.context.decisionsIn(cluster.name, connection).of(this.knownIn(cluster));
    return decisions.remember(key, catalog, () => this.decide(decisions, catalog, kind, within));
  }

  private decide(
    own: UserDecisions,
    catalog: Catalog,
    kind: string,
    within: Within,
  ): ClusterAccess {
    const { verb = 'list', namespaces: asked = [], mentioned = [], name, subresource } = within;
    const served = catalog.resources.get(kind);
    const [namespace = ''] = name ? asked : [];
    const clusterWide = this.decisionOn(own, { verb, kind, subresource, namespace, name });
    if (clusterWide?.isAllowed)
      return name ? { grant: new Set([namespace]), isEnough: true } : { grant: 'all' };
    if (!served && !catalog.failedGroups.has(kind.replace(/^[^.]*\.?/, ''))) {
      return { unavailable: 'absent' };
    }
    if (!clusterWide) return { isUndecided: true };
    const isUnanswered = clusterWide.failure && !clusterWide.hasAuthorizerFailed;
    if (isUnanswered || name || served?.namespaced === false)
      return { failure: clusterWide.failure };

    const bound = asked.length > 0 ? undefined : own.boundNamespaces;
    const named = (bound ? mentioned : asked).filter(Boolean).slice(0, MOST_ASKED);
    const candidates = [...new Set([...named, ...(bound?.namespaces ?? [])])];
    const decisions = candidates.map((one) =>
      this.decisionOn(own, { verb, kind, subresource, namespace: one }),
    );
    const allowed = new Set(candidates.filter((_, index) => decisions[index]?.isAllowed));
    return {
      grant: allowed.size > 0 ? allowed : undefined,
      isEnough: !bound && asked.every((one) => allowed.has(one)),
      isUndecided: bound?.isListing || decisions.includes(undefined),
      isUnexplored: bound?.mayLackSome,
      failure: [...decisions, bound && clusterWide].find((decision) => decision?.failure)?.failure,
    };
  }

  private decisionOn(own: UserDecisions, attempt: Attempt): Decision | undefined {
    const { decision, pending, dueAt } = own.lookUp(attempt);
    this.follow(pending, dueAt);
    if (decision || !pending) return decision;
    if (!this.awaited.has(pending)) {
      this.awaited.set(pending, this.clock.now() + REVIEW_WAIT_MS);
      void pending.then(() => this.awaited.delete(pending));
    }
    if (this.awaited.get(pending)! > this.clock.now()) this.misses++;
    return undefined;
  }

  /** Raises `decisions` when the review ends, and when the lookup should be repeated. */
  private follow(pending: Promise<unknown> | undefined, dueAt: number | undefined): void {
    if (pending && !this.followed.has(pending)) {
      this.followed.add(pending);
      void pending.then(() => this.decisions.raise());
    }
    if (dueAt === undefined) return;
    this.renewalTimer.setWithin(Math.max(dueAt - this.clock.now(), RENEWAL_GAP_MS));
  }

  private knownIn({ config }: Cluster): ReviewedUser {
    let known = this.reviewedAs.get(config);
    if (!known) {
      const userInfo = userInfoIn(config, this.user);
      known = { ...userInfo, key: digest(userInfo) };
      this.reviewedAs.set(config, known);
    }
    return known;
  }

  private async settle(): Promise<void> {
    const now = this.clock.now();
    const fresh = [...this.awaited].filter(([, until]) => until > now);
    const latest = fresh.reduce((most, [, until]) => Math.max(most, until), now);
    const waiting = childController(this.context.signal);
    const timeUp = this.clock.sleep(latest - now, waiting.signal);
    await Promise.race([Promise.all(fresh.map(([review]) => review)), timeUp]);
    waiting.abort();
  }
}

function causeOf({ status }: Cluster): string {
  return `the cluster is ${status.state}`;
}
