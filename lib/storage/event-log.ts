import { randomInt } from 'node:crypto';
import { onAbort } from '@/lib/async/lifetime';
import type { Body } from './bodies/block';
import type { StoredRow } from './row';

/**
 * `removal`: the rows left the cache, though the objects may well still exist. `verdict`: the row
 * changed, and the object did not.
 */
export type Origin = 'sync' | 'relist' | 'watch' | 'removal' | 'verdict';

/** An object at one moment. */
export interface ObjectState {
  readonly row: StoredRow;
  readonly body: Body;
}

/** One change to the cache. An addition has no `before`, and a deletion no `after`. */
export interface LogEntry {
  sequence: number;
  origin: Origin;
  before: ObjectState | undefined;
  after: ObjectState | undefined;
}

/** Four seconds of the heaviest churn that the cache is built for. */
const CAPACITY = 8192;

/** Entries keep old blocks alive, so large objects get a shorter history. */
const MOST_PINNED_BYTES = 96 * 1024 * 1024;

/** The latest changes of one kind, without gaps. A reader that falls behind must start afresh. */
export class EventLog {
  /** Tells its sequence numbers from those of any other log, in this process or an earlier one. */
  readonly epoch = `e${randomInt(36 ** 7).toString(36)}`;
  /** The sequence number of the latest entry. */
  latest = 0;
  private oldest = 1;
  private pinnedBytes = 0;
  private readonly ring: (LogEntry | undefined)[] = [];
  private readonly followers = new Set<() => void>();
  private isTellingFollowers = false;

  /** Calls `read` at the end of each task that has appended anything. */
  follow(read: () => void, signal: AbortSignal): void {
    this.followers.add(read);
    onAbort(signal, () => this.followers.delete(read));
  }

  append(origin: Origin, before: ObjectState | undefined, after: ObjectState | undefined): void {
    if (this.latest - this.oldest + 1 === CAPACITY) this.dropOldest();
    const entry = { sequence: ++this.latest, origin, before, after };
    this.ring[this.latest % CAPACITY] = entry;
    this.pinnedBytes += weightOf(entry);
    while (this.pinnedBytes > MOST_PINNED_BYTES) this.dropOldest();
    if (this.followers.size === 0 || this.isTellingFollowers) return;
    this.isTellingFollowers = true;
    queueMicrotask(() => {
      this.isTellingFollowers = false;
      for (const read of this.followers) read();
    });
  }

  /** The entries after this sequence number, or undefined if some of them are gone. */
  since(sequence: number): LogEntry[] | undefined {
    if (sequence + 1 < this.oldest) return undefined;
    const entries: LogEntry[] = [];
    for (let next = sequence + 1; next <= this.latest; next++) {
      entries.push(this.ring[next % CAPACITY]!);
    }
    return entries;
  }

  private dropOldest(): void {
    this.pinnedBytes -= weightOf(this.ring[this.oldest % CAPACITY]!);
    this.ring[this.oldest++ % CAPACITY] = undefined;
  }
}

function weightOf({ origin, before }: LogEntry): number {
  return origin === 'verdict' ? 0 : (before?.body.block.bytes.length ?? 0);
}
