import { randomInt } from 'node:crypto';
import { Revision } from '@/lib/async/changes';
import { type Block, type Body } from './bodies/block';
import type { ObjectState } from './object-state';

/**
 * What caused a change: a first list (`sync`), a later list or a watch. With `removal` the row left
 * the cache, though the object may well still exist. With `enricher` only the row changed.
 */
export type Origin = 'sync' | 'relist' | 'watch' | 'removal' | 'enricher';

/** One change to the cache. An addition has no `before`, and a deletion no `after`. */
export interface LogEntry {
  sequence: number;
  origin: Origin;
  before: ObjectState | undefined;
  after: ObjectState | undefined;
}

/** Four seconds at 2,000 changes a second. */
const CAPACITY = 8192;

/** Entries keep old blocks alive, so large objects get a shorter history. */
const MOST_PINNED_BYTES = 96 * 1024 * 1024;

/** The latest changes of one kind, without gaps. A reader that falls behind must start afresh. */
export class EventLog {
  /** Tells its sequence numbers from those of any other log, in this process or an earlier one. */
  readonly epoch = `e${randomInt(36 ** 7).toString(36)}`;
  /** Raised for each entry, so its value is the sequence number of the latest. */
  readonly changes = new Revision();
  private oldest = 1;
  private pinnedBytes = 0;
  private readonly ring: (LogEntry | undefined)[] = [];

  /** The sequence number of the latest entry. */
  get latest(): number {
    return this.changes.value;
  }

  append(origin: Origin, before: ObjectState | undefined, after: ObjectState | undefined): void {
    if (this.latest - this.oldest + 1 === CAPACITY) this.dropOldest();
    this.changes.raise();
    const entry = { sequence: this.latest, origin, before, after };
    this.ring[this.latest % CAPACITY] = entry;
    this.pinnedBytes += weightOf(entry);
    while (this.pinnedBytes > MOST_PINNED_BYTES) this.dropOldest();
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

  /** Lets go of blocks of one body each, whose bodies now lie elsewhere. */
  moveBodies(moved: ReadonlyMap<Block, Body>): void {
    for (const entry of this.ring) {
      const body = entry?.after && moved.get(entry.after.body.block);
      if (body) entry.after = { row: entry.after!.row, body };
    }
  }

  private dropOldest(): void {
    this.pinnedBytes -= weightOf(this.ring[this.oldest % CAPACITY]!);
    this.ring[this.oldest++ % CAPACITY] = undefined;
  }
}

function weightOf({ origin, before }: LogEntry): number {
  return origin === 'enricher' ? 0 : (before?.body.block.bytes.length ?? 0);
}
