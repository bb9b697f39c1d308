import { performance } from 'node:perf_hooks';
import { onAbort } from '@/lib/sources/lifetime';
import type { Batch, Source } from '@/lib/sources/source';
import { SourceError } from '@/lib/sources/source-error';

/** A list is the dearest request that an API server answers. */
const LISTS_PER_MEMBER = 2;

/** Enough to keep the thread busy. More would only finish every cluster late instead of some early. */
const LISTS_WHEN_BUSY = 3;

/** While the thread has time to spare, the lists in flight are waiting on slow members. */
const BUSY_UTILIZATION = 0.75;
const REVIEW_MS = 50;
const EXTRA_LISTS_PER_REVIEW = 4;

/** How long a member that said 429 or timed out is spared, unless it names a time. */
const DEFAULT_REST_MS = 2000;

/** One member's share of the schedule. */
export class Lane {
  running = 0;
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
  private running = 0;
  /** Higher goes first. */
  private readonly preference = new Map<string, number>();
  private preferences = 0;
  private timer: NodeJS.Timeout | undefined;
  private lastReview = performance.eventLoopUtilization();

  prefer(kind: string): void {
    this.preference.set(kind, ++this.preferences);
  }

  /** The same source, whose lists wait their turn and whose overload slows its whole member. */
  pace<Change>(source: Source<Change>, lane: Lane, kind: string): Source<Change> {
    const turn = (signal: AbortSignal): Promise<() => void> => this.turn(lane, kind, signal);
    const noteOverload = (error: unknown, reasons: string[]): unknown => {
      if (error instanceof SourceError && reasons.includes(error.reason)) {
        const until = Date.now() + (error.retryAfterMs || DEFAULT_REST_MS);
        lane.restUntil = Math.max(lane.restUntil, until);
      }
      return error;
    };
    return {
      async *list(signal): AsyncGenerator<Batch<Change>> {
        const done = await turn(signal);
        try {
          yield* source.list(signal);
        } catch (error) {
          throw noteOverload(error, ['throttled', 'timeout']);
        } finally {
          done();
        }
      },
      async *watch(version, signal): AsyncGenerator<Batch<Change>> {
        try {
          yield* source.watch(version, signal);
        } catch (error) {
          throw noteOverload(error, ['throttled']);
        }
      },
      async latestVersion(signal) {
        const done = await turn(signal);
        try {
          return await source.latestVersion(signal);
        } catch (error) {
          throw noteOverload(error, ['throttled', 'timeout']);
        } finally {
          done();
        }
      },
    };
  }

  private turn(lane: Lane, kind: string, signal: AbortSignal): Promise<() => void> {
    return new Promise((resolve, reject) => {
      const start = (): void => {
        forget();
        resolve(() => {
          lane.running--;
          this.running--;
          this.admit(LISTS_WHEN_BUSY - this.running);
        });
      };
      const waiter = { lane, kind, start };
      this.waiting.push(waiter);
      const forget = onAbort(signal, () => {
        this.waiting = this.waiting.filter((other) => other !== waiter);
        reject(signal.reason);
      });
      this.admit(LISTS_WHEN_BUSY - this.running);
    });
  }

  private admit(most: number): void {
    for (let admitted = 0; admitted < most; admitted++) {
      const next = this.takeBest();
      if (!next) break;
      next.lane.running++;
      this.running++;
      next.start();
    }
    if (this.waiting.length > 0) this.timer ??= setTimeout(() => this.review(), REVIEW_MS).unref();
  }

  private review(): void {
    const now = performance.eventLoopUtilization();
    const { utilization } = performance.eventLoopUtilization(now, this.lastReview);
    this.lastReview = now;
    this.timer = undefined;
    const extra = utilization < BUSY_UTILIZATION ? EXTRA_LISTS_PER_REVIEW : 0;
    this.admit(Math.max(extra, LISTS_WHEN_BUSY - this.running));
  }

  private takeBest(): Waiter | undefined {
    const now = Date.now();
    let [best, bestRank] = [-1, -1];
    this.waiting.forEach(({ lane, kind }, index) => {
      const rank = this.preference.get(kind) ?? 0;
      const mayStart = lane.running < LISTS_PER_MEMBER && lane.restUntil <= now;
      if (mayStart && rank > bestRank) [best, bestRank] = [index, rank];
    });
    return best < 0 ? undefined : this.waiting.splice(best, 1)[0];
  }
}
