/** Long work gives others a turn once it has held the thread for this long. */
export const TURN_MS = 10;

/** The owners of long work. Someone waits for a search, so it does not queue behind exports and lists. */
const BULK = Symbol('exports and lists');
export const SEARCHES = Symbol('searches');

/** While users wait, each owner of long work gets this share of the time. */
const SHARE_OF_LONG_WORK = 0.2;

/** A turn's time includes whatever else held the thread just then, such as a garbage collection. */
const LONGEST_PERIOD_MS = 1000;

/** A user's id, or an owner of long work. */
type Owner = string | symbol;

/** By owner, in the order in which the owners are next served. */
const queues = new Map<Owner, (() => void)[]>();
const restsUntil = new Map<Owner, number>();
let isScheduled = false;

/**
 * Resolves in a turn of the event loop that is this caller's alone. With `setImmediate`, a hundred
 * waiting tasks would all run in one turn, and no socket would be read until the last had ended.
 * Owners are served in rotation, so one with many tasks delays another by one task at most.
 */
export function nextTurn(owner: Owner = BULK): Promise<void> {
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
    const owner = nextOwner(start);
    const queue = queues.get(owner)!;
    queues.delete(owner);
    queue.shift()!();
    if (queue.length > 0) queues.set(owner, queue);
    if (typeof owner === 'symbol') setImmediate(rest, owner, start);
    schedule();
  });
}

function nextOwner(now: number): Owner {
  for (const owner of queues.keys()) if (now >= (restsUntil.get(owner) ?? 0)) return owner;
  return queues.keys().next().value!;
}

function rest(owner: Owner, start: number): void {
  const periodMs = (performance.now() - start) / SHARE_OF_LONG_WORK;
  restsUntil.set(owner, start + Math.min(periodMs, LONGEST_PERIOD_MS));
}
