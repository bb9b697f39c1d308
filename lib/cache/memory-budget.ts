import type { CacheEntry } from '@/lib/api/features/cache';
import { anyChange } from '@/lib/async/changes';
import { Timer } from '@/lib/async/timer';
import { CRDS, NAMESPACES } from '@/lib/clusters/default-kinds';
import { reportCache } from './cache-report';
import type { Fleet } from './fleet';
import type { InformerSet } from './informer-set';

export interface MemoryGauge {
  budgetBytes: number;
  usedBytes(): number;
  collectGarbage(): void;
}

export interface BudgetTimings {
  /** How soon memory is measured after a change of the cache, and how often while it is over the budget. */
  checkMs: number;
  /** Requests use memory too, and nothing signals that, so it is measured at least this often. */
  idleCheckMs: number;
  /**
   * Rows are removed in slices and memory falls later, so nothing more is evicted for this long.
   */
  graceMs: number;
  /** The first wait before an evicted cache may return. It doubles each time that it is evicted again. */
  returnMs: number;
  /** If memory is still over the budget after this long, more is evicted. */
  lastingExcessMs: number;
}

export const BUDGET_TIMINGS: BudgetTimings = {
  checkMs: 250,
  idleCheckMs: 5000,
  graceMs: 1500,
  returnMs: 60_000,
  lastingExcessMs: 30_000,
};

/** Eviction aims this far under the budget, and a return must fit under the lower share. */
const SHARE_AFTER_EVICTION = 0.95;
const SHARE_FOR_RETURN = 0.8;

/** A cache smaller than this frees nothing worth the loss of its rows. */
const SMALLEST_WORTH_EVICTION = 64 * 1024;

/**
 * Keeps the process under its budget by giving up the largest cache of one kind in one cluster,
 * which coverage then reports. A cache that was evicted returns when there is room for it again.
 *
 * Resident size swings by tens of megabytes during a sync, and falls slowly after eviction. So an
 * excess lowers a ceiling on the caches' own size just once. Only a greater or a
 * lasting excess lowers it further.
 */
export class MemoryBudget {
  private readonly history = new WeakMap<
    InformerSet,
    { bytes: number; waitMs: number; at: number }
  >();
  private quietUntil = 0;
  private ceilingBytes = Infinity;
  /** The greatest use of memory that the ceiling has been lowered for. */
  private answeredBytes = 0;
  private overSince: number | undefined;

  constructor(
    private readonly fleet: Fleet,
    private readonly gauge: MemoryGauge,
    private readonly onEvicted: (kind: string, cluster: string) => void,
    private readonly timings: BudgetTimings,
    signal: AbortSignal,
  ) {
    const timer = new Timer(fleet.clock, signal, () => {
      this.check();
      const isUnsettled = this.overSince !== undefined || fleet.clock.now() < this.quietUntil;
      timer.set(isUnsettled ? timings.checkMs : timings.idleCheckMs);
    });
    const checkSoon = (): void => timer.setWithin(timings.checkMs);
    anyChange(fleet.changes, fleet.rowChanges).subscribe(checkSoon, signal);
    checkSoon();
  }

  private check(): void {
    const { budgetBytes } = this.gauge;
    if (this.fleet.clock.now() < this.quietUntil) return;
    const used = this.gauge.usedBytes();
    if (used <= budgetBytes) {
      this.overSince = undefined;
      return this.bringOneBack(budgetBytes * SHARE_FOR_RETURN - used);
    }
    this.quietUntil = this.fleet.clock.now() + this.timings.graceMs;
    this.gauge.collectGarbage();
    const remaining = this.gauge.usedBytes();
    if (remaining > budgetBytes) this.lowerCeiling(remaining);
  }

  private lowerCeiling(usedBytes: number): void {
    const candidates = reportCache(this.fleet)
      // Other kinds cannot be cached without these two.
      .filter(({ kind }) => kind !== CRDS && kind !== NAMESPACES)
      .filter(({ bytes, state }) => bytes >= SMALLEST_WORTH_EVICTION && state !== 'uncached')
      .sort((a, b) => b.bytes - a.bytes);
    const heldBytes = candidates.reduce((sum, { bytes }) => sum + bytes, 0);

    this.overSince ??= this.fleet.clock.now();
    if (this.fleet.clock.now() - this.overSince > this.timings.lastingExcessMs) {
      this.overSince = this.fleet.clock.now();
      this.answeredBytes = 0;
    }
    const aim = Math.max(this.gauge.budgetBytes * SHARE_AFTER_EVICTION, this.answeredBytes);
    if (usedBytes > aim) {
      this.ceilingBytes = Math.min(this.ceilingBytes, heldBytes - (usedBytes - aim));
      this.answeredBytes = usedBytes;
    }
    this.evict(candidates, heldBytes - this.ceilingBytes);
  }

  private evict(candidates: CacheEntry[], wantedBytes: number): void {
    let freed = 0;
    for (const { kind, cluster, bytes } of candidates) {
      if (freed >= wantedBytes) return;
      const informerSet = this.fleet.caches.find(kind)!.informerSets.get(cluster)!;
      const waitMs = 2 * (this.history.get(informerSet)?.waitMs ?? this.timings.returnMs / 2);
      this.history.set(informerSet, { bytes, waitMs, at: this.fleet.clock.now() });
      const budget = `${Math.round(this.gauge.budgetBytes / 1e6)} MB`;
      informerSet.evict(
        `evicted to stay within the memory budget of ${budget}; see --memory-budget`,
      );
      this.onEvicted(kind, cluster);
      freed += bytes;
    }
  }

  private bringOneBack(roomBytes: number): void {
    if (roomBytes <= 0) return;
    this.ceilingBytes = Infinity;
    this.answeredBytes = 0;
    for (const { informerSets } of this.fleet.caches.all()) {
      for (const informerSet of informerSets.values()) {
        const evicted = informerSet.isEvicted ? this.history.get(informerSet) : undefined;
        if (
          !evicted ||
          evicted.bytes > roomBytes ||
          this.fleet.clock.now() < evicted.at + evicted.waitMs
        )
          continue;
        this.quietUntil = this.fleet.clock.now() + this.timings.graceMs;
        return informerSet.reset();
      }
    }
  }
}
