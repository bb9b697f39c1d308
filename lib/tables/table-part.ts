import type { Facets, Row } from '@/lib/api/window';
import { compareKeys, directionsOf, sortKeyOf, type SortKey } from '@/lib/query/order';
import type { Plan } from '@/lib/query/plan';
import { pick } from '@/lib/query/select/pick';
import { ranksBetween, slotsAtRanks } from '@/lib/query/select/sample';
import { matchingSlots } from '@/lib/query/select/scan';
import { toRow } from '@/lib/query/view-column';
import { ranksOf, type Run, type Span } from '@/lib/scatter/runs';
import type { StoredRow } from '@/lib/storage/row';
import type { Table } from '@/lib/storage/table';
import { FacetCounts } from './facets';

/** A row as it goes to the replica that merges it with others. */
export type KeyedRow = Row & { key: SortKey };

/** A row with its place in a plan's order. Its cells are worked out only if it is ever shown. */
export class PlacedRow {
  readonly key: SortKey;
  private shown: Row | undefined;
  private sent: KeyedRow | undefined;

  constructor(
    private readonly plan: Plan,
    private readonly stored: StoredRow,
  ) {
    this.key = sortKeyOf(plan.order, stored);
  }

  get row(): Row {
    return (this.shown ??= toRow(this.stored, this.plan.columns));
  }

  get keyed(): KeyedRow {
    return (this.sent ??= { ...this.row, key: this.key });
  }
}

/** These slots as rows in the plan's order. */
export function placeRows(table: Table, plan: Plan, slots: number[]): PlacedRow[] {
  return slots
    .map((slot) => new PlacedRow(plan, table.read(slot)))
    .sort((left, right) => compareKeys(plan.order, left.key, right.key));
}

/** A plan run against one table. It is good until the table next changes. */
export class TablePart {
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

  run(span: Span): Run<Row> {
    const { table, plan, total } = this;
    const { from, to, stride } = ranksOf(span, total);
    const run = { total, from, stride, directions: directionsOf(plan.order) };
    if (span.samples) {
      const slots = slotsAtRanks(table, plan.order, this.slots, ranksBetween(from, to, stride));
      return {
        ...run,
        items: [],
        keys: slots.map((one) => sortKeyOf(plan.order, table.read(one))),
      };
    }
    const rows = this.slice(from, to);
    return { ...run, keys: rows.map(({ key }) => key), items: rows.map(({ row }) => row) };
  }
}
