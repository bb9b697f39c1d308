import { isDeepStrictEqual } from 'node:util';
import type { LRUCache } from 'lru-cache';
import type { Clock } from '@/lib/async/clock';
import type { Attempt, Decision } from '@/lib/sources/api-server/access-review';
import type { Catalog } from '@/lib/sources/catalog';
import type { Authorizers } from './authorizers';
import type { ClusterAccess } from './cluster-access';
import { KeptDecisions, type ActionBits } from './kept-decisions';
import type { BoundRoles } from './rbac/bound-roles';
import type { ClusterRbac } from './rbac/rbac-cache';
import type { Action } from './rbac/role';
import { DECISION_MS, RETRY_MS, type ReviewedUser, type Reviewer } from './reviewer';

/** A reader looks up a kept decision at least this often, which shows that it is still in use. */
export const KEPT_RENEWAL_MS = 60_000;

/** Each API server authorizes from its own informers, which may be this far from Fleetglass's. */
const LAG_MS = 5000;
const LAG_RETRY_MS = 1000;

/** A user's kept decisions are gone through for spot checks at most this often. */
const ROUND_GAP_MS = 5000;

/** Nothing is inferred for a user for this long after a review has differed from their roles. */
const DIFFERING_MS = 3 * DECISION_MS;

const MOST_REMEMBERED = 200;

/** What the users of one cluster share. */
export interface DecisionContext {
  reviewer: Reviewer;
  authorizers: Authorizers;
  bits: ActionBits;
  /** The pairs of roles and action on which a review has agreed with those roles, or is under way. */
  precedents: LRUCache<string, true | Promise<unknown>>;
  rbac(): ClusterRbac;
  /** Whether kept decisions may be used. */
  isKeeping(): boolean;
  onChange(): void;
  clock: Clock;
}

export interface Answer {
  decision?: Decision;
  /** A review after which there may be a newer answer. */
  pending?: Promise<unknown>;
  /** When it should be looked up again. A kept decision has no such time. */
  dueAt?: number;
}

interface BoundNamespaces {
  namespaces: string[];
  isListing: boolean;
  /** The user may be allowed something in another namespace. */
  mayLackSome: boolean;
}

const KEPT_ALLOWED: Answer = { decision: { isAllowed: true } };
const KEPT_DENIED: Answer = { decision: { isAllowed: false } };

/** The reviews whose result will be learned from. */
const observed = new WeakSet<Promise<Decision>>();

/**
 * One user's decisions in one cluster. A decision is kept if the cluster gave the same answer as the
 * user's watched roles do, and only for as long as the roles go on giving it. That holds in whatever
 * order a review and a change of a binding arrive. Any other decision expires in the reviewer.
 */
export class UserDecisions {
  usedAt = 0;
  private readonly allowed: KeptDecisions;
  private readonly denied: KeptDecisions;
  private rbac: ClusterRbac;
  private roles: BoundRoles;
  private wasKeeping = false;
  /** When the user's roles last changed, or a review showed that they may have. */
  private changedAt: number;
  private differsUntil = 0;
  /** The first reviews under way: of something allowed in a namespace, and under `false`, of anything denied. */
  private readonly firstReviews = new Map<string | false, Promise<unknown>>();
  private readonly rounds = new Map<
    boolean,
    { at: number; rest: Iterator<[action: Action, namespace: string]> }
  >();
  private readonly remembered = new Map<string, ClusterAccess>();
  private catalog: Catalog | undefined;
  /** How many lookups have had another answer than a kept decision. */
  private timedLookups = 0;

  constructor(
    private readonly user: ReviewedUser,
    private readonly context: DecisionContext,
  ) {
    this.allowed = new KeptDecisions(context.bits);
    this.denied = new KeptDecisions(context.bits);
    this.rbac = context.rbac();
    this.roles = this.rbac.rolesOf(user);
    this.changedAt = context.clock.now();
  }

  /** Only a decision says what is allowed in these. */
  get boundNamespaces(): BoundNamespaces {
    const { bindings } = this.rbac;
    return {
      namespaces: this.roles.namespaces,
      isListing: bindings === 'listing',
      mayLackSome: bindings === 'unreadable' || this.context.authorizers.hasOtherThanRbac,
    };
  }

  /** Drops the kept decisions that the user's roles no longer give. */
  refresh(): void {
    const rbac = this.context.rbac();
    const isKeeping = this.context.isKeeping();
    if (rbac === this.rbac && isKeeping === this.wasKeeping) return;
    const roles = rbac.rolesOf(this.user);
    const haveChanged = roles.key !== this.roles.key;
    const isSameState = rbac.bindings === this.rbac.bindings && isKeeping === this.wasKeeping;
    this.rbac = rbac;
    this.roles = roles;
    this.wasKeeping = isKeeping;
    if (isSameState && !haveChanged) return;
    this.remembered.clear();
    if (haveChanged) this.changedAt = this.context.clock.now();
    // While a watch is lost the cache may lack roles, and the decisions are not used anyway.
    if (!isKeeping) return;
    for (const isAllowed of [true, false]) {
      for (const [action, namespace] of this.kept(isAllowed).diagonally()) {
        if (roles.allow(action, namespace) !== isAllowed) this.forget(isAllowed, action, namespace);
      }
    }
  }

  /** The result of `decide`, which is run again unless all that it looked up is still kept. */
  remember(key: string, catalog: Catalog, decide: () => ClusterAccess): ClusterAccess {
    const { remembered, timedLookups } = this;
    if (catalog !== this.catalog || remembered.size > MOST_REMEMBERED) remembered.clear();
    this.catalog = catalog;
    const known = remembered.get(key);
    if (known) return known;
    const access = decide();
    if (this.timedLookups !== timedLookups) return access;
    // Most kinds are allowed in the same namespaces, and can share one object.
    const alike = [...new Set(remembered.values())].find((one) => isDeepStrictEqual(one, access));
    remembered.set(key, alike ?? access);
    return alike ?? access;
  }

  lookUp(attempt: Attempt): Answer {
    const isKeepable = this.wasKeeping && !attempt.name;
    const answer =
      (isKeepable && (this.keptAnswer(attempt) ?? this.infer(attempt))) || this.review(attempt);
    if (answer.dueAt !== undefined) this.timedLookups++;
    return answer;
  }

  /** Has the next of the user's kept decisions reviewed again. Returns false if none is due. */
  spotCheck(isAllowed: boolean): boolean {
    const now = this.context.clock.now();
    this.refresh();
    for (;;) {
      const round = this.rounds.get(isAllowed);
      const next = round?.rest.next();
      if (next && !next.done) {
        const [action, namespace] = next.value;
        if (this.review({ ...action, namespace }, false).pending) return true;
      } else if (round && now < round.at + ROUND_GAP_MS) {
        return false;
      } else {
        this.rounds.set(isAllowed, { at: now, rest: this.kept(isAllowed).diagonally() });
      }
    }
  }

  forgetAll(): void {
    this.forgetEvery(true);
    this.forgetEvery(false);
  }

  private kept(isAllowed: boolean): KeptDecisions {
    return isAllowed ? this.allowed : this.denied;
  }

  private keptAnswer(attempt: Attempt): Answer | undefined {
    const { namespace = '' } = attempt;
    if (this.allowed.has(attempt, namespace)) return KEPT_ALLOWED;
    return this.denied.has(attempt, namespace) ? KEPT_DENIED : undefined;
  }

  /**
   * Without a webhook, an answer depends on nothing but the roles and the action. So it needs no review
   * of its own once the cluster has given it for the same roles and action, and has also allowed this
   * user something in this namespace or, for a denial, has denied them something. That first denial
   * also shows whether the cluster has ABAC, which can allow what the roles do not.
   */
  private infer(attempt: Attempt): Answer | undefined {
    const { authorizers, precedents, clock } = this.context;
    const { namespace = '' } = attempt;
    const dueAt = clock.now() + RETRY_MS;
    if (authorizers.firstAnswer) return { pending: authorizers.firstAnswer, dueAt };
    if (!authorizers.hasNoWebhook || clock.now() < this.differsUntil) return undefined;

    const isAllowed = this.roles.allow(attempt, namespace);
    if (!isAllowed && authorizers.hasOtherThanRbac) return undefined;
    const ownKey = isAllowed && namespace;
    const isConfirmed = isAllowed ? this.allowed.hasAnyIn(namespace) : !this.denied.isEmpty;
    const own = isConfirmed || this.firstReviews.get(ownKey);
    const precedentKey = this.precedentKey(attempt);
    const precedent = precedents.get(precedentKey);
    if (own === true && precedent === true) {
      this.kept(isAllowed).add(attempt, namespace);
      return this.keptAnswer(attempt);
    }
    if (own && precedent) return { pending: [own, precedent].find((one) => one !== true), dueAt };

    const answer = this.review(attempt);
    const { pending } = answer;
    if (!pending) return answer;
    if (!own) this.firstReviews.set(ownKey, pending);
    if (!precedent) precedents.set(precedentKey, pending);
    void pending.then(() => {
      if (!own) this.firstReviews.delete(ownKey);
      if (precedents.peek(precedentKey) === pending) precedents.delete(precedentKey);
    });
    return answer;
  }

  private precedentKey({ verb, kind, subresource = '', namespace = '' }: Attempt): string {
    return `${this.roles.keyIn(namespace)} ${verb} ${kind} ${subresource}`;
  }

  private review(attempt: Attempt, canWait = true): Answer {
    const lookup = this.context.reviewer.lookUp(this.user, attempt, { canWait });
    const pending = lookup.review ?? lookup.renewal;
    if (pending && !attempt.name && !observed.has(pending)) {
      observed.add(pending);
      void pending.then((decision) => this.learn(attempt, decision));
    }
    return { decision: lookup.decision, pending, dueAt: lookup.dueAt };
  }

  private learn(attempt: Attempt, decision: Decision): void {
    const { authorizers, precedents, clock } = this.context;
    const { isAllowed, failure, hasAuthorizerFailed } = decision;
    const { namespace = '' } = attempt;
    authorizers.observe(decision);
    this.refresh();
    if (failure && !hasAuthorizerFailed) return;
    if (this.kept(!isAllowed).has(attempt, namespace)) {
      // Whatever changed this decision may have changed others.
      this.changedAt = clock.now();
      this.forgetEvery(!isAllowed);
    }
    if (!this.rbac.isWatched) return;

    if (this.roles.allow(attempt, namespace) !== isAllowed) {
      this.noteDifference(attempt, decision);
    } else if (isAllowed ? authorizers.attributeToRbac(decision) : !failure) {
      this.kept(isAllowed).add(attempt, namespace);
      precedents.set(this.precedentKey(attempt), true);
    } else if (isAllowed) {
      this.differsUntil = clock.now() + DIFFERING_MS;
      if (this.allowed.has(attempt, namespace)) this.forgetEvery(true);
    }
  }

  /** Either the API server's informers and Fleetglass's are not in step, or another authorizer decided. */
  private noteDifference(attempt: Attempt, { isAllowed, allowedBy, isDenied }: Decision): void {
    const { reviewer, authorizers, clock } = this.context;
    const ageMs = clock.now() - this.changedAt;
    const mayBeRbac = !isAllowed || allowedBy === 'rbac';
    const hasInferred = authorizers.hasNoWebhook && clock.now() >= this.differsUntil;
    this.differsUntil = clock.now() + DIFFERING_MS;
    if (mayBeRbac && ageMs < LAG_MS) {
      reviewer.renewWithin(this.user, attempt, Math.max(ageMs, LAG_RETRY_MS));
    } else if (isDenied) {
      authorizers.noteOverruling();
    } else if (hasInferred) {
      this.forgetEvery(!isAllowed);
    }
  }

  private forgetEvery(isAllowed: boolean): void {
    for (const [action, namespace] of this.kept(isAllowed).diagonally()) {
      this.forget(isAllowed, action, namespace);
    }
    this.remembered.clear();
    this.context.onChange();
  }

  private forget(isAllowed: boolean, action: Action, namespace: string): void {
    this.kept(isAllowed).delete(action, namespace);
    this.context.reviewer.renewWithin(this.user, { ...action, namespace }, 0);
  }
}
