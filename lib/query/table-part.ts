import type { Facets, Row } from '@/lib/api/window';
import type { StoredRow } from '@/lib/storage/row';
import type { Table } from '@/lib/storage/table';
import { FacetCounts } from './facets';
import { compareKeys, sortKeyOf, type SortKey } from './order';
import type { KeyedRow, Part } from './part';
import type { Plan } from './plan';
import { pick } from './select/pick';
import { matchingSlots } from './select/scan';
import { toRow } from './view-column';

/** A row with its place in a plan's order. Its cells are worked out only if it is ever shown. */
export class PlacedRow implements KeyedRow {
  readonly key: SortKey;
  private shown: Row | undefined;

  constructor(
    private readonly plan: Plan,
    private readonly stored: StoredRow,
  ) {
    this.key = sortKeyOf(plan.order, stored);
  }

  get row(): Row {
    return (this.shown ??= toRow(this.stored, this.plan.columns));
  }
}

/** These slots as rows in the plan's order. */
export function placeRows(table: Table, plan: Plan, slots: number[]): PlacedRow[] {
  return slots
    .map((slot) => new PlacedRow(plan, table.read(slot)))
    .sort((left, right) => compareKeys(plan.order, left.key, right.key));
}

/** A plan run against one table. It is good until the table next changes. */
export class TablePart implements Part {
  readonly counts: FacetCounts;
  private readonly slots: Uint32Array;

  constructor(
    private readonly table: Table,
    private readonly plan: Plan,
  ) {
    this.slots = matchingSlots(table, plan.filter);
    this.counts = FacetCounts.of(table, this.slots);
  }

  get total(): number {
    return this.slots.length;
  }

  get facets(): Facets {
    return this.counts.toFacets();
  }

  slice(from: number, to: number): PlacedRow[] {
    const { table, plan } = this;
    return placeRows(table, plan, pick(table, plan.order, this.slots, from, to));
  }

  countBefore(key: SortKey): number {
    let [low, high] = [0, this.total];
    while (low < high) {
      const middle = Math.floor((low + high) / 2);
      const isBefore =
        compareKeys(this.plan.order, this.slice(middle, middle + 1)[0]!.key, key) < 0;
      if (isBefore) low = middle + 1;
      else high = middle;
    }
    return low;
  }
}
