import pLimit from 'p-limit';
import { performance } from 'node:perf_hooks';
import type { Clock } from '@/lib/async/clock';
import { onAbort } from '@/lib/async/lifetime';
import { Timer } from '@/lib/async/timer';
import type { SourceError } from '@/lib/sources/source-error';

/** A list is the most expensive request that an API server answers. */
const LISTS_PER_CLUSTER = 2;

/** A request for the latest version is a list of one object. A watch waits for it, so it waits for no list. */
const VERSIONS_PER_CLUSTER = 4;

/**
 * How many quick pages are asked for at once: as few as keep the thread busy, since more would
 * finish every cluster late instead of some early. The further away the clusters are, the more that takes.
 */
const FEWEST_PAGES = 3;
const MOST_PAGES = 32;

/** Where this much arrives the network may be the limit, and more pages would only share it. */
const FLOWING_BYTES_PER_MS = 16_000;
const MOST_PAGES_WHEN_FLOWING = 8;

/** A kind goes first for this long after a request for it. An open page repeats its request. */
const PREFERRED_MS = 5000;

/** A page that has brought nothing for this long costs nothing, and is not counted. */
const SILENT_PAGE_MS = 1000;

/** A page that brings less in that time leaves the thread free for another. */
const QUICK_PAGE_BYTES = 512 * 1024;

/** After so many pages a list goes to the back of the queue, so a large cluster delays no other. */
const PAGES_PER_PLACE = 40;

/** Below this, the thread is waiting for clusters, and more pages may start. */
const BUSY_UTILIZATION = 0.9;

const REVIEW_MS = 50;
const EXTRA_LISTS_PER_REVIEW = 4;

/** The scheduler's state for one cluster. */
export class ClusterLoad {
  running = 0;
  readonly limitVersions = pLimit(VERSIONS_PER_CLUSTER);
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

/** More than the order of any list. */
const ORDERS = 1000;

export interface FirstList {
  kind: string;
  order: number;
}

/**
 * First lists go first, with the kinds on screen before the others. Relists go in order of
 * arrival, so that polling one kind cannot starve the rest.
 */
type Purpose = FirstList | 'relist';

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
  private readonly waiting = new Set<Waiter>();
  private readonly running = new Map<Waiter, Pace>();
  private readonly preferredUntil = new Map<string, number>();
  private width = FEWEST_PAGES;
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
    this.preferredUntil.set(kind, this.clock.now() + PREFERRED_MS);
  }

  ticket(load: ClusterLoad, purpose: Purpose, signal: AbortSignal): Ticket {
    const waiter: Waiter = { load, purpose, place: 0, start: () => undefined };
    let pages = 0;
    const leave = (): boolean => {
      this.waiting.delete(waiter);
      const wasRunning = this.running.delete(waiter);
      if (wasRunning) load.running--;
      return wasRunning;
    };
    return {
      nextPage: () =>
        new Promise((resolve, reject) => {
          const wasRunning = leave();
          if (pages++ % PAGES_PER_PLACE === 0) waiter.place = this.places++;
          this.waiting.add(waiter);
          const forget = onAbort(signal, () => reject(signal.reason));
          waiter.start = () => {
            forget();
            resolve();
          };
          // Informers open in bursts. Waiting for the next review lets the preferred ones go first.
          if (wasRunning) this.admit();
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
      end: () => void (leave() && this.admit()),
    };
  }

  private admit(): void {
    const now = this.clock.now();
    const paces = [...this.running.values()];
    const receiving = paces.filter(({ heardAt }) => now - heardAt < SILENT_PAGE_MS).length;
    const quick = paces.filter(({ quickAt }) => now - quickAt < SILENT_PAGE_MS).length;
    const room = Math.min(this.width - quick, MOST_PAGES - receiving);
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
    if (this.waiting.size > 0) this.reviewTimer.setWithin(REVIEW_MS);
  }

  private review(): void {
    const now = performance.eventLoopUtilization();
    const { utilization, idle, active } = performance.eventLoopUtilization(now, this.lastReview);
    const isFlowing = this.bytesSinceReview > FLOWING_BYTES_PER_MS * (idle + active);
    const isHeldBack = utilization < BUSY_UTILIZATION && this.running.size >= this.width;
    const wanted = this.width + (isHeldBack ? EXTRA_LISTS_PER_REVIEW : -1);
    this.width = Math.max(
      FEWEST_PAGES,
      Math.min(wanted, isFlowing ? MOST_PAGES_WHEN_FLOWING : MOST_PAGES),
    );
    this.lastReview = now;
    this.bytesSinceReview = 0;
    this.admit();
  }

  private takeBest(now: number): Waiter | undefined {
    const rankOf = ({ purpose }: Waiter): number => {
      if (purpose === 'relist') return 2 * ORDERS;
      const isPreferred = (this.preferredUntil.get(purpose.kind) ?? 0) > now;
      return purpose.order + (isPreferred ? 0 : ORDERS);
    };
    let best: Waiter | undefined;
    let bestRank = Infinity;
    for (const waiter of this.waiting) {
      const { load, place } = waiter;
      if (load.running >= LISTS_PER_CLUSTER || load.backoffUntil > now) continue;
      const rank = rankOf(waiter);
      if (rank > bestRank || (rank === bestRank && place > best!.place)) continue;
      best = waiter;
      bestRank = rank;
    }
    if (best) this.waiting.delete(best);
    return best;
  }
}
