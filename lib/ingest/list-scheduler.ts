import { performance } from 'node:perf_hooks';
import { onAbort } from '@/lib/sources/lifetime';

/** A list is the dearest request that an API server answers. */
const LISTS_PER_MEMBER = 2;

/** Enough to keep the thread busy. More would finish every cluster late instead of some early. */
const LISTS_WHEN_BUSY = 3;

/** A list that has run this long lets another start beside it, so a large cluster delays no other. */
const LONG_LIST_MS = 4000;
const MOST_LONG_LISTS = 5;

/** Below both of these, the lists in flight are waiting on slow members, and more may start. */
const BUSY_UTILIZATION = 0.6;
const BUSY_BYTES_PER_MS = 16_000;

const REVIEW_MS = 50;
const EXTRA_LISTS_PER_REVIEW = 4;

/** One member's share of the schedule. */
export class Lane {
  running = 0;
  /** The member is overloaded, and is sent no new list or watch before this time. */
  restUntil = 0;
}

interface Waiter {
  lane: Lane;
  kind: string;
  start(): void;
}

/** Decides when each list may start: kind to the members, and quickest for what is on screen. */
export class ListScheduler {
  private waiting: Waiter[] = [];
  private readonly running = new Map<Waiter, number>();
  /** Higher goes first. */
  private readonly preference = new Map<string, number>();
  private preferences = 0;
  private timer: NodeJS.Timeout | undefined;
  private lastReview = performance.eventLoopUtilization();
  private bytesSinceReview = 0;

  prefer(kind: string): void {
    this.preference.set(kind, ++this.preferences);
  }

  noteProgress(bytes: number): void {
    this.bytesSinceReview += bytes;
  }

  /** Resolves when the list may start, with a function to call when it has ended. */
  turn(lane: Lane, kind: string, signal: AbortSignal): Promise<() => void> {
    return new Promise((resolve, reject) => {
      const start = (): void => {
        forget();
        resolve(() => {
          lane.running--;
          this.running.delete(waiter);
          this.admit(0);
        });
      };
      const waiter = { lane, kind, start };
      this.waiting.push(waiter);
      const forget = onAbort(signal, () => {
        this.waiting = this.waiting.filter((other) => other !== waiter);
        reject(signal.reason);
      });
      // Feeds open in bursts. Waiting for the next review lets the preferred ones go first.
      this.scheduleReview();
    });
  }

  private admit(atLeast: number): void {
    const now = Date.now();
    const long = [...this.running.values()].filter((since) => now - since > LONG_LIST_MS).length;
    const room = LISTS_WHEN_BUSY + Math.min(long, MOST_LONG_LISTS) - this.running.size;
    for (let admitted = 0; admitted < Math.max(room, atLeast); admitted++) {
      const next = this.takeBest(now);
      if (!next) break;
      next.lane.running++;
      this.running.set(next, now);
      next.start();
    }
    this.scheduleReview();
  }

  private scheduleReview(): void {
    if (this.waiting.length > 0) this.timer ??= setTimeout(() => this.review(), REVIEW_MS).unref();
  }

  private review(): void {
    const now = performance.eventLoopUtilization();
    const { utilization, idle, active } = performance.eventLoopUtilization(now, this.lastReview);
    const isBusy =
      utilization > BUSY_UTILIZATION || this.bytesSinceReview > BUSY_BYTES_PER_MS * (idle + active);
    this.lastReview = now;
    this.bytesSinceReview = 0;
    this.timer = undefined;
    this.admit(isBusy ? 0 : EXTRA_LISTS_PER_REVIEW);
  }

  private takeBest(now: number): Waiter | undefined {
    let [best, bestRank] = [-1, -1];
    this.waiting.forEach(({ lane, kind }, index) => {
      const rank = this.preference.get(kind) ?? 0;
      const mayStart = lane.running < LISTS_PER_MEMBER && lane.restUntil <= now;
      if (mayStart && rank > bestRank) [best, bestRank] = [index, rank];
    });
    return best < 0 ? undefined : this.waiting.splice(best, 1)[0];
  }
}
