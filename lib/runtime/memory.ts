import { totalmem } from 'node:os';
import { getHeapStatistics } from 'node:v8';
import { collectGarbage } from '@/lib/async/garbage';
import type { MemoryGauge } from '@/lib/cache/memory-budget';

/** The rest is left for bursts, and for whatever else runs there. */
const DEFAULT_SHARE = 0.8;

/** Node's own limit on the heap ends the process, whatever the budget. */
const MOST_OF_HEAP = 0.85;

/** This process's memory, against a budget that is by default most of the machine's or container's. */
export function processMemory(budget: number | undefined): MemoryGauge {
  const available = Math.min(totalmem(), process.constrainedMemory() || Infinity);
  const budgetBytes = budget ?? Math.floor(available * DEFAULT_SHARE);
  return {
    budgetBytes,
    usedBytes() {
      const heap = getHeapStatistics();
      const heapExcess = heap.used_heap_size - heap.heap_size_limit * MOST_OF_HEAP;
      return Math.max(process.memoryUsage.rss(), heapExcess > 0 ? budgetBytes + heapExcess : 0);
    },
    collectGarbage,
  };
}
