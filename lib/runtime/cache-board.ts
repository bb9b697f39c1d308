import type { CacheReport } from '@/lib/api/cache';
import { reportCache } from '@/lib/fleet/cache-report';
import type { Fleet } from '@/lib/fleet/fleet';
import { Board } from './board';

/** A report has a line for each kind in each cluster, and costs a pass over every table. */
const PUBLISH_MS = 2000;

export class CacheBoard extends Board<CacheReport> {
  constructor(
    private readonly fleet: Fleet,
    private readonly budgetBytes: number,
    signal: AbortSignal,
  ) {
    super(PUBLISH_MS, signal);
  }

  get current(): CacheReport {
    const { fleet, budgetBytes } = this;
    return { residentBytes: process.memoryUsage.rss(), budgetBytes, items: reportCache(fleet) };
  }
}
