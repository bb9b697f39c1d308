import type { Fleet } from './fleet';

export interface Releasable {
  residentBytes(): number;
  /** Runs a full garbage collection in the main thread and in those that read lists. */
  collectGarbage(): void;
  /** Gives the memory that malloc holds free back to the system. */
  trim(): Promise<unknown>;
}

const CHECK_MS = 3000;

/** Pages that are given back must be faulted in again, so less than this is left alone. */
const WORTH_TRIMMING_BYTES = 32e6;

/** A collection holds up all requests, so it is only for lists that have brought this much. */
const WORTH_COLLECTING_BYTES = 200e6;

/**
 * Gives back the memory that bursts leave behind. V8 would keep the garbage of a first sync for
 * minutes, so that is collected as soon as the lists are in. Changes alone never cause a collection.
 */
export function releaseMemory(
  fleet: Pick<Fleet, 'caches' | 'clock'>,
  memory: Releasable,
  signal: AbortSignal,
): void {
  let afterTrim = memory.residentBytes();
  let beforeLists: number | undefined = afterTrim;
  let hasCollected = false;

  const isListing = (): boolean =>
    fleet.caches
      .all()
      .some(({ informerSets }) =>
        [...informerSets.values()].some((one) => one.isSettling && !one.hasList),
      );

  fleet.clock.every(CHECK_MS, signal, () => {
    const resident = memory.residentBytes();
    // Buffers are freed a moment after the collection, and by then the size has fallen.
    const isDue = hasCollected || Math.abs(resident - afterTrim) > WORTH_TRIMMING_BYTES;
    hasCollected = false;
    if (isDue) void memory.trim().then(() => (afterTrim = memory.residentBytes()));
    if (beforeLists === undefined) {
      if (isDue && isListing()) beforeLists = Math.min(afterTrim, resident);
    } else if (!isListing()) {
      hasCollected = resident - beforeLists > WORTH_COLLECTING_BYTES;
      beforeLists = undefined;
      if (hasCollected) memory.collectGarbage();
    }
  });
}
