import { systemClock } from '@/lib/async/clock';
import type { Attempt, Decision } from '@/lib/sources/api-server/access-review';
import type { UserInfo } from '@/lib/sources/cluster-config';
import { FairQueue } from './fair-queue';

/** Counted from when the review was sent, so no answer rests on anything older. */
export const DECISION_MS = 20_000;

/** One that is still in use is renewed in this last part of its life, and so never lapses. */
const LEAST_LEAD = 0.1;
const MOST_LEAD = 0.25;

const RETRY_MS = 3000;
const AT_ONCE = 16;
const PER_USER = 2000;

export interface ReviewerOptions {
  review(subject: UserInfo, attempt: Attempt): Promise<Decision>;
  perSecond: number;
  decisionMs: number;
  signal: AbortSignal;
}

/** A subject, and a short key that stands for it. */
export interface ReviewedUser extends UserInfo {
  key: string;
}

/** A decision, or else the wait for one. There is neither while the user's queue is full. */
export interface Lookup {
  decision?: Decision;
  review?: Promise<Decision>;
}

interface Entry extends Lookup {
  renewAt: number;
  expiresAt: number;
}

/** One cluster's decisions. It renews only what is looked up, so nobody's absence costs a review. */
export class Reviewer {
  private readonly entries = new Map<string, Entry>();
  private readonly queue: FairQueue;

  constructor(private readonly options: ReviewerOptions) {
    const { perSecond, decisionMs, signal } = options;
    this.queue = new FairQueue({ perSecond, atOnce: AT_ONCE, perOwner: PER_USER }, signal);
    systemClock.every(decisionMs, signal, () => {
      for (const [key, { review, expiresAt }] of this.entries) {
        if (!review && expiresAt <= Date.now()) this.entries.delete(key);
      }
    });
  }

  lookUp(asker: ReviewedUser, attempt: Attempt): Lookup {
    const { verb, kind, subresource = '', namespace = '', name = '' } = attempt;
    const key = JSON.stringify([asker.key, verb, kind, subresource, namespace, name]);
    const entry = this.entries.get(key) ?? { renewAt: 0, expiresAt: 0 };
    const now = Date.now();
    if (now >= entry.renewAt && !entry.review) {
      entry.review = this.enqueue(entry, asker, attempt);
      if (entry.review) this.entries.set(key, entry);
    }
    return now < entry.expiresAt ? { decision: entry.decision } : { review: entry.review };
  }

  private enqueue(entry: Entry, asker: ReviewedUser, attempt: Attempt): Lookup['review'] {
    const { review, decisionMs } = this.options;
    let resolve: (decision: Decision) => void;
    const decided = new Promise<Decision>((given) => (resolve = given));
    const isQueued = this.queue.add(asker.key, async () => {
      const sentAt = Date.now();
      const decision = await review(asker, attempt);
      const lead = decisionMs * (LEAST_LEAD + Math.random() * (MOST_LEAD - LEAST_LEAD));
      const expiresAt = (decision.failure ? Date.now() : sentAt) + decisionMs;
      const renewAt = decision.failure ? Date.now() + RETRY_MS : expiresAt - lead;
      Object.assign(entry, { decision, expiresAt, renewAt, review: undefined });
      resolve(decision);
    });
    return isQueued ? decided : undefined;
  }
}
