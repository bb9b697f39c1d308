import type { ObjectIdentity } from '@/lib/kube/reference';
import { resized, type Column, type Writer } from './columns/column';
import { ListColumn } from './columns/list-column';
import { NameColumn } from './columns/name-column';
import { NumberColumn } from './columns/number-column';
import type { Packed } from './columns/packed';
import { SharedColumn } from './columns/shared-column';
import { TextColumn } from './columns/text-column';
import { blankRow, type StoredRow, type Value } from './row';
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
 * Towards an expected size it grows in larger steps. Each step leaves the old arrays behind as
 * holes that malloc keeps, whereas room that is never written to takes no memory.
 */
const MOST_GROWTH = 8;
const ROOM_FOR_CHANGES = 1.1;
const GROWN_AT_ONCE = 4096;
const SMALLEST_SLACK = 1000;
const SLACK_SHARE = 0.08;

/**
 * The rows of one kind, in columns. A row is a slot number, and a free slot has no cluster.
 * Rows are in no order: a query selects its page afresh, so a change costs the same at any size.
 */
export class Table {
  readonly cluster = new SharedColumn();
  readonly namespace = new SharedColumn();
  readonly name = new NameColumn();
  readonly uid = new TextColumn();
  readonly resourceVersion = new TextColumn();
  readonly labels = new ListColumn();
  readonly health = new SharedColumn();

  /** A number for each row, which the store sets to tell which rows a list has confirmed. */
  writeEpochs = new Uint32Array(0);
  /** The sequence number of each object's last change, which the store sets too. */
  sequences = new Float64Array(0);
  /** How many rows have been moved to another slot. */
  moves = 0;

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
  private blank: Record<string, Value> | undefined;
  private freeSlots: number[] = [];
  private slotsInUse: Uint32Array | undefined;
  /** Slots from here on are not in use. */
  private end = 0;

  get size(): number {
    return this.end - this.freeSlots.length;
  }

  get capacity(): number {
    return this.writeEpochs.length;
  }

  /** About how much memory a row takes. Free slots are not counted. */
  get bytesPerRow(): number {
    const own = this.index.bytes + this.writeEpochs.byteLength + this.sequences.byteLength;
    const columns = [...this.columns.values()];
    const ofSlots = columns.reduce((sum, column) => sum + column.slotBytes, own);
    const ofValues = columns.reduce((sum, column) => sum + column.valueBytes, 0);
    return ofSlots / this.capacity + ofValues / this.size;
  }

  column(id: string): AnyColumn | undefined {
    return this.columns.get(id);
  }

  /** Undefined until a row has the field, and for a field that is stored in another way. */
  sharedColumn(id: string): SharedColumn | undefined {
    const column = this.columns.get(id);
    return column?.storage === 'shared' ? column : undefined;
  }

  dropColumn(id: string): void {
    this.columns.delete(id);
    this.blank = undefined;
  }

  find(identity: ObjectIdentity): number {
    return this.index.find(identity);
  }

  /** The slots in use, ascending. Queries share the array, so none may change it. */
  slots(): Uint32Array {
    if (this.slotsInUse) return this.slotsInUse;
    const slots = new Uint32Array(this.size);
    const { codes } = this.cluster;
    for (let slot = 0, count = 0; slot < this.end; slot++) if (codes[slot]) slots[count++] = slot;
    return (this.slotsInUse = slots);
  }

  /** Whether enough slots are free for `closeGaps` and `shrink` to be worth their time. */
  get hasSlack(): boolean {
    return this.freeSlots.length > Math.max(SMALLEST_SLACK, this.end * SLACK_SHARE);
  }

  /** Moves up to `most` of the last rows into free slots, and returns whether gaps remain. */
  closeGaps(most: number, onMove: (from: number, to: number) => void): boolean {
    const { codes } = this.cluster;
    const { size } = this;
    const gaps = this.freeSlots.filter((slot) => slot < size);
    for (const to of gaps.splice(0, most)) {
      while (codes[this.end - 1] === 0) this.end--;
      const from = --this.end;
      this.index.move(from, to);
      this.writeEpochs[to] = this.writeEpochs[from]!;
      this.sequences[to] = this.sequences[from]!;
      for (const column of this.columns.values()) column.move(from, to);
      onMove(from, to);
      this.moves++;
    }
    while (this.end > 0 && codes[this.end - 1] === 0) this.end--;
    for (let slot = size; slot < this.end; slot++) if (codes[slot] === 0) gaps.push(slot);
    this.freeSlots = gaps;
    this.slotsInUse = undefined;
    return gaps.length > 0;
  }

  /** Gives back the room beyond the last row. */
  shrink(): void {
    this.resize(Math.min(this.capacity, this.end + FIRST_CAPACITY));
  }

  /**
   * Makes room for this many new rows, a column at each step. `add` would grow all columns at once,
   * which for a large table holds requests up for a quarter of a second.
   */
  *makeRoom(rows: number, expected = 0): Generator<void> {
    if (this.size + rows <= this.capacity || this.capacity < GROWN_AT_ONCE) return;
    const hoped = Math.min(Math.ceil(expected * ROOM_FOR_CHANGES), this.capacity * MOST_GROWTH);
    const target = Math.max(this.nextCapacity, hoped);
    for (const column of this.columns.values()) {
      column.resize(target);
      yield;
      if (this.capacity >= target) return;
    }
    this.resize(target);
  }

  /** A slot for a new row, which must be written before anything else happens. */
  add(identity: ObjectIdentity): number {
    const slot = this.freeSlots.pop() ?? this.end++;
    if (slot === this.capacity) this.resize(this.nextCapacity);
    this.index.add(identity, slot);
    this.slotsInUse = undefined;
    return slot;
  }

  /** Writes whole rows from these fields. Any other field of a written row is left without value. */
  writer(fields: Record<string, Packed>): Writer {
    const writers = [this.patcher(fields)];
    for (const [id, column] of this.columns) {
      if (!Object.hasOwn(fields, id)) writers.push((slot) => column.clear(slot));
    }
    return (slot, index) => {
      for (const write of writers) write(slot, index);
    };
  }

  /** Writes just these fields. */
  patcher(fields: Record<string, Packed>): Writer {
    const writers = Object.entries(fields).map(([id, packed]) =>
      this.ensure(id, packed).writer(packed),
    );
    return (slot, index) => {
      for (const write of writers) write(slot, index);
    };
  }

  remove(slot: number): void {
    this.index.remove(slot);
    for (const column of this.columns.values()) column.clear(slot);
    this.freeSlots.push(slot);
    this.slotsInUse = undefined;
  }

  read(slot: number): StoredRow {
    const row = { ...(this.blank ??= blankRow(this.columns.keys())) };
    this.columns.forEach((column, id) => (row[id] = column.read(slot)));
    return row as StoredRow;
  }

  private get nextCapacity(): number {
    return Math.max(FIRST_CAPACITY, Math.ceil(this.capacity * GROWTH));
  }

  private ensure(id: string, { storage }: Packed): Column<Packed> {
    let column = this.columns.get(id);
    if (!column) {
      column = new COLUMN_OF_STORAGE[storage]();
      column.resize(this.capacity);
      this.columns.set(id, column);
      this.blank = undefined;
    }
    if (column.storage !== storage) throw new Error(`The field ${id} is not held as ${storage}.`);
    return column as Column<Packed>;
  }

  private resize(capacity: number): void {
    this.writeEpochs = resized(this.writeEpochs, capacity);
    this.sequences = resized(this.sequences, capacity);
    this.index.resize(capacity);
    for (const column of this.columns.values()) column.resize(capacity);
  }
}
