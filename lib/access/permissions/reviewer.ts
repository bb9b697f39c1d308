import type { Clock } from '@/lib/async/clock';
import { Timer } from '@/lib/async/timer';
import type { Attempt, Decision } from '@/lib/sources/api-server/access-review';
import type { UserInfo } from '@/lib/sources/cluster-config';
import { FairQueue } from './fair-queue';

/** How long a decision is used, counted from when its review was sent. */
export const DECISION_MS = 20_000;

/** A decision that is still in use is renewed this far before it expires, as a share of its life. */
const LEAST_LEAD = 0.1;
const MOST_LEAD = 0.25;

export const RETRY_MS = 3000;
const AT_ONCE = 16;
const PER_USER = 2000;

/** With this many reviews waiting, a user has room for only a few of those that can be put off. */
const CROWDED = 1000;
const PER_USER_WHEN_CROWDED = 4;

export interface ReviewerOptions {
  review(user: UserInfo, attempt: Attempt): Promise<Decision>;
  perSecond: number;
  decisionMs: number;
  clock: Clock;
  signal: AbortSignal;
}

/** A user as one cluster knows them, with a short key for looking up their decisions. */
export interface ReviewedUser extends UserInfo {
  key: string;
}

/** A decision, or else the wait for one. There is neither while the user's queue is full. */
export interface Lookup {
  decision?: Decision;
  review?: Promise<Decision>;
  /** The review that will replace the decision. */
  renewal?: Promise<Decision>;
  /** When it should be looked up again: to renew it, or because it expires. */
  dueAt: number;
}

interface Entry extends Pick<Lookup, 'decision' | 'review'> {
  renewAt: number;
  expiresAt: number;
}

/** One cluster's decisions. It renews only those that are looked up, so an absent user costs no review. */
export class Reviewer {
  private readonly entries = new Map<string, Entry>();
  private readonly queue: FairQueue;
  private readonly sweepTimer: Timer;

  constructor(private readonly options: ReviewerOptions) {
    const { perSecond, clock, signal } = options;
    this.queue = new FairQueue({ perSecond, atOnce: AT_ONCE, perOwner: PER_USER }, clock, signal);
    this.sweepTimer = new Timer(clock, signal, () => this.dropExpired());
  }

  /**
   * With `canWait`, a first review is not queued behind a long queue, and the caller asks again later.
   * Hundreds of first views would otherwise queue millions of reviews.
   */
  lookUp(user: ReviewedUser, attempt: Attempt, { canWait = false } = {}): Lookup {
    const key = keyOf(user, attempt);
    const entry = this.entries.get(key) ?? { renewAt: 0, expiresAt: 0 };
    const now = this.options.clock.now();
    const isPutOff = canWait && !entry.decision && this.isCrowdedFor(user);
    if (now >= entry.renewAt && !entry.review && !isPutOff) {
      entry.review = this.enqueue(entry, user, attempt);
      if (entry.review) this.entries.set(key, entry);
      this.sweepTimer.setWithin(this.options.decisionMs);
    }
    const { decision, review, renewAt, expiresAt } = entry;
    if (now >= expiresAt) return { review, dueAt: now + RETRY_MS };
    return { decision, renewal: review, dueAt: now < renewAt ? renewAt : expiresAt };
  }

  /** Has a decision renewed within the delay, if it is still in use then. */
  renewWithin(user: ReviewedUser, attempt: Attempt, delayMs: number): void {
    const entry = this.entries.get(keyOf(user, attempt));
    if (entry) entry.renewAt = Math.min(entry.renewAt, this.options.clock.now() + delayMs);
  }

  private isCrowdedFor({ key }: ReviewedUser): boolean {
    return this.queue.size >= CROWDED && this.queue.sizeOf(key) >= PER_USER_WHEN_CROWDED;
  }

  private dropExpired(): void {
    const { clock, decisionMs } = this.options;
    for (const [key, { review, expiresAt }] of this.entries) {
      if (!review && expiresAt <= clock.now()) this.entries.delete(key);
    }
    if (this.entries.size > 0) this.sweepTimer.set(decisionMs);
  }

  private enqueue(entry: Entry, user: ReviewedUser, attempt: Attempt): Lookup['review'] {
    const { review, decisionMs, clock } = this.options;
    let resolve: (decision: Decision) => void;
    const decided = new Promise<Decision>((given) => (resolve = given));
    const isQueued = this.queue.add(user.key, async () => {
      const sentAt = clock.now();
      const decision = await review(user, attempt);
      const lead = decisionMs * (LEAST_LEAD + Math.random() * (MOST_LEAD - LEAST_LEAD));
      const expiresAt = (decision.failure ? clock.now() : sentAt) + decisionMs;
      const renewAt = decision.failure ? clock.now() + RETRY_MS : expiresAt - lead;
      Object.assign(entry, { decision, expiresAt, renewAt, review: undefined });
      resolve(decision);
    });
    return isQueued ? decided : undefined;
  }
}

function keyOf(user: ReviewedUser, attempt: Attempt): string {
  const { verb, kind, subresource = '', namespace = '', name = '' } = attempt;
  return JSON.stringify([user.key, verb, kind, subresource, namespace, name]);
}
