import { LRUCache } from 'lru-cache';
import type { Clock } from '@/lib/async/clock';
import { Timer } from '@/lib/async/timer';
import { Authorizers } from './authorizers';
import { ActionBits } from './kept-decisions';
import type { ClusterRbac } from './rbac/rbac-cache';
import type { ReviewedUser, Reviewer } from './reviewer';
import { KEPT_RENEWAL_MS, UserDecisions, type DecisionContext } from './user-decisions';

/** One kept decision is reviewed again this often, because a webhook gives no notice of a change. */
const SPOT_CHECK_MS = 250;
const SPOT_CHECK_WITHOUT_WEBHOOK_MS = 1000;
/** The other spot checks are of allowed decisions, since a revocation is the more urgent. */
const DENIAL_EVERY = 4;

/** The decisions of a user who has not read for this long are dropped. */
const IDLE_MS = 2 * KEPT_RENEWAL_MS;
const MOST_PRECEDENTS = 20_000;

export interface ClusterDecisionsOptions {
  reviewer: Reviewer;
  mayKeep: boolean;
  isRbacFirst: boolean;
  rbac(): ClusterRbac;
  hasWebhook(): Promise<boolean | undefined>;
  /** Called when a decision may have changed for another reason than a change of `rbac`. */
  onChange(): void;
  clock: Clock;
  signal: AbortSignal;
}

/** All users' decisions in one cluster, for as long as one connection to it lasts. */
export class ClusterDecisions {
  readonly reviewer: Reviewer;
  private readonly context: DecisionContext;
  private readonly users = new Map<string, UserDecisions>();
  /** The users in the order of their next spot check. */
  private readonly turns = { allowed: new Set<UserDecisions>(), denied: new Set<UserDecisions>() };
  private readonly timer: Timer;
  private spotChecks = 0;
  private isKeeping = false;

  constructor(private readonly options: ClusterDecisionsOptions) {
    const { reviewer, hasWebhook, isRbacFirst, onChange, clock, signal } = options;
    const onDoubt = (): void => {
      for (const user of this.users.values()) user.forgetAll();
    };
    this.reviewer = reviewer;
    this.timer = new Timer(clock, signal, () => this.spotCheck());
    this.context = {
      reviewer,
      onChange,
      clock,
      authorizers: new Authorizers({ hasWebhook, isRbacFirst, onDoubt, clock, signal }),
      bits: new ActionBits(),
      precedents: new LRUCache({ maxSize: MOST_PRECEDENTS, sizeCalculation: () => 1 }),
      rbac: options.rbac,
      isKeeping: () => this.checkKeeping(),
    };
  }

  /** The user's decisions, brought up to date with the cluster's roles and bindings. */
  of(user: ReviewedUser): UserDecisions {
    let own = this.users.get(user.key);
    if (!own) {
      own = new UserDecisions(user, this.context);
      this.users.set(user.key, own);
      this.turns.allowed.add(own);
      this.turns.denied.add(own);
      this.timer.setWithin(SPOT_CHECK_MS);
    }
    own.usedAt = this.options.clock.now();
    own.refresh();
    return own;
  }

  private checkKeeping(): boolean {
    const { mayKeep, rbac, onChange } = this.options;
    const { authorizers } = this.context;
    const isKeeping = mayKeep && rbac().isWatched && authorizers.isRbacReliable;
    if (isKeeping === this.isKeeping) return isKeeping;
    this.isKeeping = isKeeping;
    if (isKeeping) authorizers.startAsking();
    onChange();
    return isKeeping;
  }

  private spotCheck(): void {
    const idleSince = this.options.clock.now() - IDLE_MS;
    for (const [key, user] of this.users) {
      if (user.usedAt > idleSince) continue;
      this.users.delete(key);
      this.turns.allowed.delete(user);
      this.turns.denied.delete(user);
    }
    if (this.users.size === 0) return;
    const { hasNoWebhook } = this.context.authorizers;
    this.timer.set(hasNoWebhook ? SPOT_CHECK_WITHOUT_WEBHOOK_MS : SPOT_CHECK_MS);
    if (!this.checkKeeping()) return;
    const isAllowed = ++this.spotChecks % DENIAL_EVERY !== 0;
    if (!this.checkNextUser(isAllowed)) this.checkNextUser(!isAllowed);
  }

  private checkNextUser(isAllowed: boolean): boolean {
    const turns = isAllowed ? this.turns.allowed : this.turns.denied;
    // A user with nothing due keeps their place, so they need not wait for a whole further round.
    for (const user of turns) {
      if (!user.spotCheck(isAllowed)) continue;
      turns.delete(user);
      turns.add(user);
      return true;
    }
    return false;
  }
}
