import { performance } from 'node:perf_hooks';
import type { Clock } from '@/lib/async/clock';
import { onAbort } from '@/lib/async/lifetime';
import { Timer } from '@/lib/async/timer';
import type { SourceError } from '@/lib/sources/source-error';

/** A list is the most expensive request that an API server answers. */
const LISTS_PER_CLUSTER = 2;

/** Enough to keep the thread busy. More would finish every cluster late instead of some early. */
const LISTS_WHEN_BUSY = 3;

/** A page that has brought nothing for this long costs nothing, and is not counted. */
const SILENT_PAGE_MS = 1000;

/** A page that brings less in that time leaves the thread free for another. */
const QUICK_PAGE_BYTES = 512 * 1024;

/** However slow the clusters are, at most this many pages are received at once. */
const MOST_RECEIVING = 32;

/** After so many pages a list goes to the back of the queue, so a large cluster delays no other. */
const PAGES_PER_PLACE = 40;

/**
 * Below both of these limits, the running lists are waiting for slow clusters, and more may start.
 */
const BUSY_UTILIZATION = 0.6;
const BUSY_BYTES_PER_MS = 16_000;

const REVIEW_MS = 50;
const EXTRA_LISTS_PER_REVIEW = 4;

/** The scheduler's state for one cluster. */
export class ClusterLoad {
  running = 0;
  /** The cluster is overloaded, and is sent no new list or watch before this time. */
  backoffUntil = 0;

  backOff(until: number): void {
    this.backoffUntil = Math.max(this.backoffUntil, until);
  }
}

/** The backoff after a 429 or a timeout, unless the cluster sends Retry-After. */
const DEFAULT_BACKOFF_MS = 2000;

export function endOfBackoff({ retryAfterMs }: SourceError, clock: Clock): number {
  return clock.now() + (retryAfterMs || DEFAULT_BACKOFF_MS);
}

/**
 * A request for the latest version goes first, because a watch is waiting for it. First lists
 * follow, with the kind on screen before the others. Relists go in order of arrival, so that
 * polling one kind cannot starve the rest.
 */
type Purpose = 'version' | { kind: string } | 'relist';

interface Waiter {
  load: ClusterLoad;
  purpose: Purpose;
  /** Lower goes first. */
  place: number;
  start(): void;
}

/** How fast a page is arriving. Both times are at first the start of the page. */
interface Pace {
  heardAt: number;
  /** When it last completed another `QUICK_PAGE_BYTES`. */
  quickAt: number;
  bytes: number;
}

/** One list's place in the schedule. */
export interface Ticket {
  /** Ends the previous page, and resolves when the next one may be requested. */
  nextPage(): Promise<void>;
  noteProgress(bytes: number): void;
  end(): void;
}

/**
 * Decides when each page of a list may start. It limits the load on each cluster, and favours the
 * kind on screen.
 */
export class ListScheduler {
  private waiting: Waiter[] = [];
  private readonly running = new Map<Waiter, Pace>();
  /** Higher goes first. */
  private readonly preference = new Map<string, number>();
  private preferences = 0;
  private places = 0;
  private readonly reviewTimer: Timer;
  private lastReview = performance.eventLoopUtilization();
  private bytesSinceReview = 0;

  constructor(
    readonly clock: Clock,
    signal: AbortSignal,
  ) {
    this.reviewTimer = new Timer(clock, signal, () => this.review());
  }

  prefer(kind: string): void {
    this.preference.set(kind, ++this.preferences);
  }

  ticket(load: ClusterLoad, purpose: Purpose, signal: AbortSignal): Ticket {
    const waiter: Waiter = { load, purpose, place: 0, start: () => undefined };
    let pages = 0;
    const leave = (): boolean => {
      this.waiting = this.waiting.filter((other) => other !== waiter);
      const wasRunning = this.running.delete(waiter);
      if (wasRunning) load.running--;
      return wasRunning;
    };
    return {
      nextPage: () =>
        new Promise((resolve, reject) => {
          const wasRunning = leave();
          if (pages++ % PAGES_PER_PLACE === 0) waiter.place = this.places++;
          this.waiting.push(waiter);
          const forget = onAbort(signal, () => reject(signal.reason));
          waiter.start = () => {
            forget();
            resolve();
          };
          // Informers open in bursts. Waiting for the next review lets the preferred ones go first.
          if (wasRunning) this.admit(0);
          else this.scheduleReview();
        }),
      noteProgress: (bytes) => {
        this.bytesSinceReview += bytes;
        const pace = this.running.get(waiter);
        if (!pace) return;
        pace.heardAt = this.clock.now();
        pace.bytes += bytes;
        if (pace.bytes >= QUICK_PAGE_BYTES)
          Object.assign(pace, { quickAt: pace.heardAt, bytes: 0 });
      },
      end: () => void (leave() && this.admit(0)),
    };
  }

  private admit(atLeast: number): void {
    const now = this.clock.now();
    const paces = [...this.running.values()];
    const receiving = paces.filter(({ heardAt }) => now - heardAt < SILENT_PAGE_MS).length;
    const quick = paces.filter(({ quickAt }) => now - quickAt < SILENT_PAGE_MS).length;
    const room = Math.min(Math.max(LISTS_WHEN_BUSY - quick, atLeast), MOST_RECEIVING - receiving);
    for (let admitted = 0; admitted < room; admitted++) {
      const next = this.takeBest(now);
      if (!next) break;
      next.load.running++;
      this.running.set(next, { heardAt: now, quickAt: now, bytes: 0 });
      next.start();
    }
    this.scheduleReview();
  }

  private scheduleReview(): void {
    if (this.waiting.length > 0) this.reviewTimer.setWithin(REVIEW_MS);
  }

  private review(): void {
    const now = performance.eventLoopUtilization();
    const { utilization, idle, active } = performance.eventLoopUtilization(now, this.lastReview);
    const isBusy =
      utilization > BUSY_UTILIZATION || this.bytesSinceReview > BUSY_BYTES_PER_MS * (idle + active);
    this.lastReview = now;
    this.bytesSinceReview = 0;
    this.admit(isBusy ? 0 : EXTRA_LISTS_PER_REVIEW);
  }

  private takeBest(now: number): Waiter | undefined {
    const rankOf = ({ purpose }: Waiter): number => {
      if (purpose === 'version') return this.preferences + 1;
      return purpose === 'relist' ? -1 : (this.preference.get(purpose.kind) ?? 0);
    };
    let best: Waiter | undefined;
    for (const waiter of this.waiting) {
      const { load, place } = waiter;
      if (load.running >= LISTS_PER_CLUSTER || load.backoffUntil > now) continue;
      if (!best || (rankOf(waiter) - rankOf(best) || best.place - place) > 0) best = waiter;
    }
    if (best) this.waiting.splice(this.waiting.indexOf(best), 1);
    return best;
  }
}
