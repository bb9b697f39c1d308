/** Long work gives others a turn once it has held the thread for this long. */
export const TURN_MS = 10;

/** The queue for work that has no owner. */
const SHARED = '';

/** By owner, in the order in which the owners are next served. */
const queues = new Map<string, (() => void)[]>();
let isScheduled = false;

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
    const [owner, queue] = queues.entries().next().value!;
    queues.delete(owner);
    queue.shift()!();
    if (queue.length > 0) queues.set(owner, queue);
    schedule();
  });
}
