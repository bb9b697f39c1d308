import { createHash } from 'node:crypto';
import { setTimeout } from 'node:timers/promises';
import type { Permissions, Scope, Within } from '@/lib/access/scope';
import { userInfoIn, type User } from '@/lib/access/user';
import type { Fleet } from '@/lib/cache/fleet';
import type { Connection } from '@/lib/clusters/backend';
import type { Cluster } from '@/lib/clusters/cluster';
import {
  AUTHORIZER_FAILED,
  type Attempt,
  type Decision,
} from '@/lib/sources/api-server/access-review';
import type { ClusterConfig } from '@/lib/sources/cluster-config';
import { READING_VERBS } from '@/lib/sources/etcd/custom-kinds';
import type { Bindings } from './bindings';
import type { ReviewedUser, Lookup, Reviewer } from './reviewer';
import { scopeOf, type ClusterAccess } from './cluster-access';

export interface PermissionsContext {
  fleet: Fleet;
  bindings: Bindings;
  reviewerOf(cluster: string, connection: Connection): Reviewer;
}

/** A read waits so long for a review. After that it answers, and its coverage names the cluster. */
const TIMEOUT_MS = 2000;

/** Cluster-wide, then by namespace, then for the kinds that the first answers lead to. */
const MOST_ROUNDS = 5;

/** Of the namespaces that a request names itself. */
const MOST_ASKED = 100;

const digest = (value: unknown): string =>
  createHash('sha256').update(JSON.stringify(value)).digest('base64url');

/** One user's permissions. It holds no decision: each call reads them afresh from the clusters' reviewers. */
export class UserPermissions implements Permissions {
  readonly key: string;
  private readonly since = new Date().toISOString();
  private readonly askers = new WeakMap<ClusterConfig, ReviewedUser>();
  /** The reviews that a scope has lacked, each with the time until which it is waited for. */
  private readonly awaited = new Map<Promise<Decision>, number>();
  private misses = 0;

  constructor(
    private readonly user: User,
    private readonly context: PermissionsContext,
    /** A cluster that is read from etcd has nobody to ask, and is shown to admins alone. */
    private readonly isAdmin: boolean,
  ) {
    this.key = digest(user);
  }

  of(kind: string, within: Within = {}): Scope {
    const { clusters } = this.context.fleet;
    const names = within.clusters ?? clusters.names();
    const standings = names.flatMap((name): [string, ClusterAccess][] => {
      const member = clusters.find(name);
      return member ? [[name, this.standingIn(member, kind, within)]] : [];
    });
    return scopeOf(new Map(standings), clusters.size, this.since);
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

  async check(cluster: string, attempt: Attempt): Promise<Decision> {
    const member = this.context.fleet.clusters.find(cluster);
    if (!member) return { isAllowed: false, failure: 'the cluster has left the fleet' };
    if (!member.capabilities.accessReviews) return { isAllowed: this.isAdmin };
    if (!member.connection) return { isAllowed: false, failure: causeOf(member) };
    const { decision, review } = this.lookUp(member, attempt);
    return decision ?? review ?? { isAllowed: false, failure: 'too many reviews are waiting' };
  }

  private standingIn(member: Cluster, kind: string, within: Within): ClusterAccess {
    const { connection, status } = member;
    if (!member.capabilities.accessReviews) {
      if (!this.isAdmin) return { isHidden: true };
      return READING_VERBS.includes(within.verb ?? 'list') && !within.subresource
        ? { grant: 'all' }
        : {};
    }
    if (status.state === 'paused') return { moot: 'paused' };
    if (status.state === 'syncing') return { isUndecided: true };
    if (!connection) return { failure: causeOf(member) };

    const { verb = 'list', namespaces: asked = [], mentioned = [], name, subresource } = within;
    const served = connection.catalog.resources.get(kind);
    const [namespace = ''] = name ? asked : [];
    const whole = this.decisionOn(member, { verb, kind, subresource, namespace, name });
    if (whole?.isAllowed)
      return name ? { grant: new Set([namespace]), isEnough: true } : { grant: 'all' };
    if (!served && !connection.catalog.failedGroups.has(kind.replace(/^[^.]*\.?/, ''))) {
      return { moot: 'absent' };
    }
    if (!whole) return { isUndecided: true };
    const isUnanswered = whole.failure && whole.failure !== AUTHORIZER_FAILED;
    if (isUnanswered || name || served?.namespaced === false) return { failure: whole.failure };

    const bound = asked.length > 0 ? undefined : this.context.bindings.of(this.user, member.name);
    const named = (bound ? mentioned : asked).filter(Boolean).slice(0, MOST_ASKED);
    const candidates = [...new Set([...named, ...(bound?.namespaces ?? [])])];
    const decisions = candidates.map((one) =>
      this.decisionOn(member, { verb, kind, subresource, namespace: one }),
    );
    const allowed = new Set(candidates.filter((_, index) => decisions[index]?.isAllowed));
    return {
      grant: allowed.size > 0 ? allowed : undefined,
      isEnough: !bound && asked.every((one) => allowed.has(one)),
      isUndecided: bound?.state === 'listing' || decisions.includes(undefined),
      isUnexplored: bound?.state === 'unreadable',
      failure: [...decisions, bound && whole].find((decision) => decision?.failure)?.failure,
    };
  }

  private decisionOn(member: Cluster, attempt: Attempt): Decision | undefined {
    const { decision, review } = this.lookUp(member, attempt);
    if (review && !this.awaited.has(review)) {
      this.awaited.set(review, Date.now() + TIMEOUT_MS);
      void review.then(() => this.awaited.delete(review));
    }
    if (review && this.awaited.get(review)! > Date.now()) this.misses++;
    return decision;
  }

  private lookUp({ config, connection }: Cluster, attempt: Attempt): Lookup {
    if (!this.askers.has(config)) {
      const subject = userInfoIn(config, this.user);
      this.askers.set(config, { ...subject, key: digest(subject) });
    }
    return this.context
      .reviewerOf(config.name, connection!)
      .lookUp(this.askers.get(config)!, attempt);
  }

  private async settle(): Promise<void> {
    const now = Date.now();
    const fresh = [...this.awaited].filter(([, until]) => until > now);
    const latest = fresh.reduce((most, [, until]) => Math.max(most, until), now);
    const timeUp = setTimeout(latest - now, undefined, { ref: false });
    await Promise.race([Promise.all(fresh.map(([review]) => review)), timeUp]);
  }
}

function causeOf({ status }: Cluster): string {
  return `the cluster is ${status.state}`;
}
