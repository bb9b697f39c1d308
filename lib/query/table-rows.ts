import type { Cell } from '@/lib/api/window';
import type { ObjectIdentity } from '@/lib/kube/reference';
import type { Body } from '@/lib/storage/bodies/block';
import type { BodyStore } from '@/lib/storage/bodies/body-store';
import type { Value, BaseRow, StoredRow, Storage } from '@/lib/storage/row';
import { NO_SLOT } from '@/lib/storage/slot-index';
import type { Table } from '@/lib/storage/table';
import type { Field } from './field';
import { matches, type Filter } from './filter';
import type { Order } from './order';
import type { SharedColumnReader, Rows, RowPlace, ColumnReader } from './reader';
import { countValues, sumWeights } from './select/aggregate';
import { type Coded, codedField } from './select/coded';
import { numbersOf } from './select/numbers';
import { pick } from './select/pick';
import { slotsAtRanks } from './select/sample';
import { scan, matchingSlots } from './select/scan';

const NO_VALUES: SharedColumnReader = { read: () => null, code: () => 0 };

/** The rows of a table that pass one filter, which may test only the fields of `RowPlace`. */
export class TableRows implements Rows {
  private visible: { among: Uint32Array; slots: Uint32Array } | undefined;

  constructor(
    protected readonly table: Table,
    private readonly bodies: Pick<BodyStore, 'get'>,
    private readonly visibility: Filter,
  ) {}

  get slotCount(): number {
    return this.table.capacity;
  }

  isVisible(row: RowPlace): boolean {
    return matches(this.visibility, row as StoredRow);
  }

  has(slot: number): boolean {
    const { table } = this;
    const cluster = table.cluster.read(slot);
    if (cluster === null) return false;
    return this.isVisible({
      cluster,
      namespace: table.namespace.read(slot) ?? '',
      // Only a sharded server tests it, and reading it makes a string.
      get uid() {
        return table.uid.read(slot);
      },
    });
  }

  select(...filters: Filter[]): Uint32Array {
    const { table } = this;
    // The table makes a new array whenever a row comes or goes, and only then can visibility change.
    const among = table.slots();
    if (this.visible?.among !== among) {
      this.visible = { among, slots: matchingSlots(table, this.visibility, among) };
    }
    const { slots } = this.visible;
    return filters.length === 0 ? slots : matchingSlots(table, { type: 'all', filters }, slots);
  }

  narrow(slots: Uint32Array, filter: Filter, into = slots): Uint32Array {
    return scan(this.table, filter, slots, into);
  }

  find(identity: ObjectIdentity): number | undefined {
    const slot = this.table.find(identity);
    return slot !== NO_SLOT && this.has(slot) ? slot : undefined;
  }

  pick(order: Order, slots: Uint32Array, from: number, to: number): number[] {
    return pick(this.table, order, slots, from, to);
  }

  pickRanks(order: Order, slots: Uint32Array, ranks: number[]): number[] {
    return slotsAtRanks(this.table, order, slots, ranks);
  }

  get(slot: number): StoredRow {
    return this.table.read(slot);
  }

  body(slot: number): Body {
    return this.bodies.get(slot);
  }

  column<Id extends keyof BaseRow>(field: Id): ColumnReader<BaseRow[Id]>;
  column(field: string): ColumnReader<Value>;
  column(field: string): ColumnReader<Value> {
    return this.table.column(field) ?? NO_VALUES;
  }

  sharedColumn(field: string): SharedColumnReader {
    return this.table.sharedColumn(field) ?? NO_VALUES;
  }

  storageOf(field: string): Storage | undefined {
    return this.table.column(field)?.storage;
  }

  coded(field: Field, slots: Uint32Array): Coded {
    return codedField(this.table, field, slots);
  }

  numbers(field: Field, slots: Uint32Array): Float64Array {
    return numbersOf(this.table, field, slots);
  }

  countBy(field: Field, slots: Uint32Array): [value: Cell, count: number][] {
    return countValues(this.table, field, slots);
  }

  sumBy(
    by: string,
    slots: Uint32Array,
    of: string,
    weigh: (value: string | null) => number,
  ): Map<string, number> {
    const groups = this.table.sharedColumn(by);
    const values = this.table.sharedColumn(of);
    return groups && values ? sumWeights(groups, slots, values, weigh) : new Map();
  }
}
