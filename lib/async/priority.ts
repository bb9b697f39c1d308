import { getPriority, setPriority } from 'node:os';

const LOWEST = 19;

/** This halves a thread's share. With much less, history would fall behind on a busy machine. */
const NICENESS = 3;

/**
 * Lets the main thread go before the calling one where cores are scarce, so that requests are
 * answered during a burst. Only on Linux does a thread have a priority of its own.
 */
export function yieldToMainThread(): void {
  if (process.platform === 'linux') setPriority(Math.min(getPriority() + NICENESS, LOWEST));
}
