import { resized, type Column } from '@/lib/storage/columns/column';
import { NumberColumn } from '@/lib/storage/columns/number-column';
import { type Packed } from '@/lib/storage/columns/packed';
import { pack } from '@/lib/storage/columns/packer';
import { SharedColumn } from '@/lib/storage/columns/shared-column';
import { TextColumn } from '@/lib/storage/columns/text-column';
import type { Value } from '@/lib/storage/row';
import { AMONG, type SqlValue, type Statements } from './statements';

/** This many are read in about 10 ms. */
const ROWS_AT_ONCE = 2000;

const HEADROOM = 1.1;

const COUNT = 'SELECT count(*) AS count FROM entries';

const newColumns = () => ({
  id: new NumberColumn(),
  at: new NumberColumn(),
  firstAt: new NumberColumn(),
  type: new SharedColumn(),
  cluster: new SharedColumn(),
  kind: new SharedColumn(),
  namespace: new SharedColumn(),
  /** What the entry's title has before its name, such as `Pod/`. */
  prefix: new SharedColumn(),
  name: new TextColumn(),
  workload: new SharedColumn(),
  manager: new SharedColumn(),
  guardKind: new SharedColumn(),
  guardNamespace: new SharedColumn(),
});

export type EntryColumns = ReturnType<typeof newColumns>;

/** The columns above, in their order. */
const SELECTED = `id, at, first_at, type, cluster, kind, namespace,
  substr(title, 1, instr(title, '/')), name, workload, manager, guard_kind, guard_namespace`;

/** How many of the slots, which are oldest first, lie before a time. */
export function rankOf(slots: Uint32Array, times: Float64Array, time: number): number {
  let low = 0;
  for (let high = slots.length; low < high;) {
    const middle = (low + high) >>> 1;
    if (times[slots[middle]!]! < time) low = middle + 1;
    else high = middle;
  }
  return low;
}

/**
 * What a query can ask of the stored entries, in typed-array columns. Each answer counts all that
 * match, for which SQLite needs a second where a scan of columns needs a hundredth.
 *
 * It copies committed rows from the file and is told only which ones to read again, so a rollback
 * cannot make it wrong. It takes about 100 bytes for each entry.
 */
export class EntryIndex {
  readonly columns = newColumns();
  private order = new Uint32Array(0);
  private size = 0;
  private readonly freeSlots: number[] = [];
  private lastId = 0;
  private readonly changedIds = new Set<number>();

  constructor(private readonly sql: Statements) {}

  /** The slots of the entries from this time on, oldest first and then by id. */
  since(from: number): Uint32Array {
    const all = this.order.subarray(0, this.size);
    return all.subarray(rankOf(all, this.columns.at.numbers, from));
  }

  /** The entry may have been updated or deleted. */
  invalidate(id: number): void {
    if (id <= this.lastId) this.changedIds.add(id);
  }

  /** The entries before this time have been deleted. */
  expire(horizon: number): void {
    const expired = this.size - this.since(horizon).length;
    for (const slot of this.order.subarray(0, expired)) this.release(slot);
    this.order.copyWithin(0, expired, this.size);
    this.size -= expired;
  }

  /** Reads some of what it lacks, and says whether there may be more. Not for use in a transaction. */
  catchUp(): boolean {
    if (this.changedIds.size > 0) {
      const changed = this.select(`id ${AMONG}`, JSON.stringify([...this.changedIds]));
      this.removeChanged();
      this.add(changed);
    }
    const rows = this.select(`id > ? ORDER BY id LIMIT ${ROWS_AT_ONCE}`, this.lastId);
    this.add(rows);
    this.lastId = (rows.at(-1)?.[0] as number | undefined) ?? this.lastId;
    return rows.length === ROWS_AT_ONCE;
  }

  /** One text of JSON crosses from the driver more quickly than its values would one by one. */
  private select(condition: string, value: SqlValue): Value[][] {
    const query = `SELECT json_group_array(json_array(${SELECTED})) AS json
      FROM (SELECT * FROM entries WHERE ${condition})`;
    return JSON.parse(this.sql.all<{ json: string }>(query, value)[0]!.json) as Value[][];
  }

  private add(rows: Value[][]): void {
    if (rows.length === 0) return;
    const columns: (Column<Packed> & Pick<Packed, 'storage'>)[] = Object.values(this.columns);
    if (this.size + rows.length > this.order.length) {
      // At the start, making room for the whole file at once saves copying every column many times.
      const stored = this.size === 0 ? this.sql.all<{ count: number }>(COUNT)[0]!.count : 0;
      const needed = Math.max(stored, this.size + rows.length);
      this.order = resized(this.order, Math.ceil(needed * HEADROOM));
      for (const column of columns) column.resize(this.order.length);
    }
    const slots = rows.map((_, index) => this.freeSlots.pop() ?? this.size + index);
    columns.forEach((column, place) => {
      const values = rows.map((row) => row[place] as Value);
      const write = column.writer(pack(column.storage, values));
      slots.forEach((slot, index) => write(slot, index));
    });
    this.mergeIntoOrder(slots);
  }

  /** It works from the newest end, where nearly every entry belongs. */
  private mergeIntoOrder(slots: number[]): void {
    const { order } = this;
    const times = this.columns.at.numbers;
    const ids = this.columns.id.numbers;
    const compare = (a: number, b: number): number => times[a]! - times[b]! || ids[a]! - ids[b]!;
    slots.sort(compare);
    let old = this.size - 1;
    for (let added = slots.length - 1; added >= 0;) {
      const isOldLater = old >= 0 && compare(order[old]!, slots[added]!) > 0;
      order[old + added + 1] = isOldLater ? order[old--]! : slots[added--]!;
    }
    this.size += slots.length;
  }

  private removeChanged(): void {
    const { order, changedIds, size } = this;
    const ids = this.columns.id.numbers;
    let kept = size;
    // Repeats are recent, so the search usually ends near the newest end.
    for (let left = changedIds.size; left > 0 && kept > 0;) {
      if (changedIds.has(ids[order[--kept]!]!)) left--;
    }
    for (let rank = kept; rank < size; rank++) {
      const slot = order[rank]!;
      if (changedIds.has(ids[slot]!)) this.release(slot);
      else order[kept++] = slot;
    }
    this.size = kept;
    changedIds.clear();
  }

  private release(slot: number): void {
    for (const column of Object.values(this.columns)) column.clear(slot);
    this.freeSlots.push(slot);
  }
}
