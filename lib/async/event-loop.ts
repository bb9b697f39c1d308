/** Long work gives others a turn once it has held the thread for this long. */
export const TURN_MS = 10;

/** The queue for long work, such as exports and lists. */
const SHARED = '';

/** While others wait, long work gets this share of the time. */
const SHARE_OF_LONG_WORK = 0.2;

/** By owner, in the order in which the owners are next served. */
const queues = new Map<string, (() => void)[]>();
let isScheduled = false;
let longWorkDueAt = 0;

/**
 * Resolves in a turn of the event loop that is this caller's alone. With `setImmediate`, a hundred
 * waiting tasks would all run in one turn, and no socket would be read until the last had ended.
 * Owners are served in rotation, so one with many tasks delays another by one task at most.
 */
export function nextTurn(owner = SHARED): Promise<void> {
  return new Promise((resolve) => {
    if (!queues.get(owner)?.push(resolve)) queues.set(owner, [resolve]);
    schedule();
  });
}

/** How many of an owner's tasks wait for their turn. */
export function waitingTurns(owner: string): number {
  return queues.get(owner)?.length ?? 0;
}

function schedule(): void {
  if (isScheduled || queues.size === 0) return;
  isScheduled = true;
  setImmediate(() => {
    isScheduled = false;
    const start = performance.now();
    const [first, second] = queues;
    const isResting = first![0] === SHARED && start < longWorkDueAt;
    const [owner, queue] = isResting && second ? second : first!;
    queues.delete(owner);
    queue.shift()!();
    if (owner === SHARED) setImmediate(() => rest(start));
    if (queue.length > 0) queues.set(owner, queue);
    schedule();
  });
}

function rest(start: number): void {
  longWorkDueAt = start + (performance.now() - start) / SHARE_OF_LONG_WORK;
}
