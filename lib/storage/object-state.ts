import type { Body } from './bodies/block';
import type { StoredRow, Value } from './row';
import { rowAt, type BatchRows } from './row-batch';

/** An object at one moment. */
export interface ObjectState {
  readonly row: StoredRow;
  readonly body: Body;
}

/** Every reader of a log that keeps up has had an entry by then. */
const KEPT_MS = 120;

/**
 * A state whose row is made on demand, and let go again soon after. The log holds an entry for
 * seconds, and rows that live so long are freed only by full garbage collections.
 */
abstract class CompactState implements ObjectState {
  private static recent: CompactState[] = [];
  private static older: CompactState[] = [];
  private static recentSince = 0;
  private made: StoredRow | undefined;

  constructor(readonly body: Body) {}

  get row(): StoredRow {
    return this.made ?? this.keep(this.make());
  }

  protected abstract make(): StoredRow;

  protected keep(row: StoredRow): StoredRow {
    const now = performance.now();
    if (now - CompactState.recentSince > KEPT_MS) {
      for (const state of CompactState.older) state.made = undefined;
      CompactState.older = CompactState.recent;
      CompactState.recent = [];
      CompactState.recentSince = now;
    }
    CompactState.recent.push(this);
    return (this.made = row);
  }
}

/** An object as a batch brings it. Hardly any row of a first sync is ever read. */
export class IncomingState extends CompactState {
  constructor(
    /** Without its blocks, which it would keep alive. */
    readonly batch: BatchRows,
    readonly index: number,
    body: Body,
  ) {
    super(body);
  }

  protected make(): StoredRow {
    return rowAt(this.batch, this.index);
  }
}

/** An object before a change, held as the few fields in which its row differs from the next. */
export class EarlierState extends CompactState {
  /** Ids and values in turn. */
  private readonly differences: (Value | undefined)[] = [];

  constructor(
    { row, body }: ObjectState,
    private readonly next: ObjectState,
  ) {
    super(body);
    const later = next.row;
    for (const id in row) if (!isSame(row[id], later[id])) this.differences.push(id, row[id]);
    this.keep(row);
  }

  protected make(): StoredRow {
    const { differences } = this;
    const row: Record<string, Value | undefined> = { ...this.next.row };
    for (let at = 0; at < differences.length; at += 2)
      row[differences[at] as string] = differences[at + 1];
    return row as StoredRow;
  }
}

function isSame(one: Value | undefined, other: Value | undefined): boolean {
  if (!Array.isArray(one) || !Array.isArray(other)) return one === other;
  return one.length === other.length && one.every((value, at) => value === other[at]);
}
