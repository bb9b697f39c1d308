import type { ObjectIdentity } from '@/lib/kube/reference';
import { resized, type Column, type Writer } from './columns/column';
import { ListColumn } from './columns/list-column';
import { NumberColumn } from './columns/number-column';
import type { Packed } from './columns/packed';
import { SharedColumn } from './columns/shared-column';
import { TextColumn } from './columns/text-column';
import type { StoredRow, Value } from './row';
import { SlotIndex } from './slot-index';

export type AnyColumn = NumberColumn | TextColumn | SharedColumn | ListColumn;

const COLUMN_OF_STORAGE = {
  number: NumberColumn,
  text: TextColumn,
  shared: SharedColumn,
  list: ListColumn,
};

const FIRST_CAPACITY = 64;
const GROWTH = 1.5;

/**
 * The rows of one kind, in columns. A row is a slot number, and a free slot has no cluster.
 * Rows are in no order: a query selects its page afresh, so a change costs the same at any size.
 */
export class Table {
  readonly cluster = new SharedColumn();
  readonly namespace = new SharedColumn();
  readonly name = new TextColumn();
  readonly uid = new TextColumn();
  readonly resourceVersion = new TextColumn();
  readonly labels = new ListColumn();
  readonly health = new SharedColumn();

  /** A number for each row that its owner may set, to tell which rows a list has confirmed. */
  stamps = new Uint32Array(0);

  private readonly columns = new Map<string, AnyColumn>(
    (['cluster', 'namespace', 'name', 'uid', 'resourceVersion', 'labels', 'health'] as const).map(
      (id) => [id, this[id]],
    ),
  );
  private readonly index = new SlotIndex(
    (slot, { cluster, namespace, name }) =>
      this.cluster.read(slot) === cluster &&
      this.namespace.read(slot) === namespace &&
      this.name.read(slot) === name,
  );
  private readonly freeSlots: number[] = [];
  /** Slots from here on have never been used. */
  private end = 0;

  get size(): number {
    return this.end - this.freeSlots.length;
  }

  get capacity(): number {
    return this.stamps.length;
  }

  column(id: string): AnyColumn | undefined {
    return this.columns.get(id);
  }

  find(identity: ObjectIdentity): number {
    return this.index.find(identity);
  }

  /** The slots in use, ascending, in a new array. */
  slots(): Uint32Array {
    const slots = new Uint32Array(this.size);
    const { codes } = this.cluster;
    for (let slot = 0, count = 0; slot < this.end; slot++) if (codes[slot]) slots[count++] = slot;
    return slots;
  }

  /** A slot for a new row, which must be written before anything else happens. */
  add(identity: ObjectIdentity): number {
    const slot = this.freeSlots.pop() ?? this.end++;
    if (slot === this.capacity) this.resize(Math.max(FIRST_CAPACITY, Math.ceil(slot * GROWTH)));
    this.index.add(identity, slot);
    return slot;
  }

  /** Writes whole rows from these fields. Any other field of a written row is left without value. */
  writer(fields: Record<string, Packed>): Writer {
    const writers = Object.entries(fields).map(([id, packed]) =>
      this.ensure(id, packed).writer(packed),
    );
    for (const [id, column] of this.columns) {
      if (!Object.hasOwn(fields, id)) writers.push((slot) => column.clear(slot));
    }
    return (slot, index) => {
      for (const write of writers) write(slot, index);
    };
  }

  remove(slot: number): void {
    this.index.remove(slot);
    for (const column of this.columns.values()) column.clear(slot);
    this.freeSlots.push(slot);
  }

  read(slot: number): StoredRow {
    const row: Record<string, Value> = {};
    for (const [id, column] of this.columns) row[id] = column.read(slot);
    return row as StoredRow;
  }

  private ensure(id: string, { storage }: Packed): Column<Packed> {
    let column = this.columns.get(id);
    if (!column) {
      column = new COLUMN_OF_STORAGE[storage]();
      column.resize(this.capacity);
      this.columns.set(id, column);
    }
    if (column.storage !== storage) throw new Error(`The field ${id} is not held as ${storage}.`);
    return column as Column<Packed>;
  }

  private resize(capacity: number): void {
    this.stamps = resized(this.stamps, capacity);
    this.index.resize(capacity);
    for (const column of this.columns.values()) column.resize(capacity);
  }
}
