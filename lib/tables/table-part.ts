import type { Facets, Row } from '@/lib/api/window';
import { compareKeys, directionsOf, sortKeyOf, type SortKey } from '@/lib/query/order';
import type { Plan } from '@/lib/query/plan';
import type { Rows } from '@/lib/query/reader';
import { ranksBetween } from '@/lib/query/slots';
import { toRow } from '@/lib/query/view-column';
import { ranksOf, type Run, type Span } from '@/lib/scatter/runs';
import type { StoredRow } from '@/lib/storage/row';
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
    readonly stored: StoredRow,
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
export function placeRows(rows: Rows, plan: Plan, slots: number[]): PlacedRow[] {
  return slots
    .map((slot) => new PlacedRow(plan, rows.get(slot)))
    .sort((left, right) => compareKeys(plan.order, left.key, right.key));
}

/** A plan run against one table. It is valid until the table next changes. */
export class TablePart {
  readonly counts: FacetCounts;
  private readonly slots: Uint32Array;

  constructor(
    private readonly rows: Rows,
    private readonly plan: Plan,
  ) {
    this.slots = rows.select(plan.filter);
    this.counts = FacetCounts.of(rows, this.slots);
  }

  get total(): number {
    return this.slots.length;
  }

  get facets(): Facets {
    return this.counts.toFacets();
  }

  slice(from: number, to: number): PlacedRow[] {
    const { rows, plan } = this;
    return placeRows(rows, plan, rows.pick(plan.order, this.slots, from, to));
  }

  run(span: Span): Run<Row> {
    const { rows, plan, total } = this;
    const { from, to, stride } = ranksOf(span, total);
    const run = { total, from, stride, directions: directionsOf(plan.order) };
    if (span.samples) {
      const slots = rows.pickRanks(plan.order, this.slots, ranksBetween(from, to, stride));
      return {
        ...run,
        items: [],
        keys: slots.map((one) => sortKeyOf(plan.order, rows.get(one))),
      };
    }
    const placed = this.slice(from, to);
    return { ...run, keys: placed.map(({ key }) => key), items: placed.map(({ row }) => row) };
  }
}
