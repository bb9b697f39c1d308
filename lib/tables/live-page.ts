import type { RowWindow } from '@/lib/api/window';
import { matches } from '@/lib/query/filter';
import { compareRow, type SortKey } from '@/lib/query/order';
import type { Plan } from '@/lib/query/plan';
import type { LiveReader, Rows } from '@/lib/query/reader';
import { revisionOf } from '@/lib/query/value-source';
import type { LogEntry } from '@/lib/storage/event-log';
import type { StoredRow } from '@/lib/storage/row';
import type { FacetCounts } from './facets';
import { PlacedRow, TablePart } from './table-part';

export type Page = Pick<RowWindow, 'total' | 'facets' | 'rows'>;

/** Rows kept on each side of the page, so that it can drift a little without a new query. */
const MARGIN = 200;

/** Following this many changes costs about as much as a query over a large table. */
const MOST_FOLLOWED = 4096;

/**
 * A page of a query that follows the store's log instead of running again.
 *
 * It holds the total, the facets, a sorted run of rows around the page and the number of rows
 * before that run. Every matching row between the run's bounds is in the run.
 */
export class LivePage {
  private sequence: number;
  private total: number;
  private readonly counts: FacetCounts;
  private readonly run: PlacedRow[];
  private before: number;
  /** Undefined where the run reaches the very start or end. */
  private low: SortKey | undefined;
  private high: SortKey | undefined;
  private readonly decisiveRevision: number;
  private shownRevision: number;
  /** The rows of the run that have been read from the table since `shownRevision`. */
  private fresh = new WeakSet<PlacedRow>();

  constructor(
    private readonly reader: Rows & Pick<LiveReader, 'rowLog' | 'isVisible'>,
    private readonly plan: Plan,
    private readonly offset: number,
    private readonly limit: number,
    private readonly margin = MARGIN,
  ) {
    const part = new TablePart(reader, plan);
    this.sequence = reader.rowLog.latest;
    this.decisiveRevision = revisionOf(plan.keys.decisive);
    this.shownRevision = revisionOf(plan.keys.sources);
    this.total = part.total;
    this.counts = part.counts;
    this.before = Math.max(0, Math.min(offset, part.total) - margin);
    this.run = part.slice(this.before, offset + limit + margin);
    if (this.before > 0) this.low = this.run[0]?.key;
    if (this.before + this.run.length < this.total) this.high = this.run.at(-1)?.key;
  }

  get isBehind(): boolean {
    const { reader, plan } = this;
    return (
      this.sequence < reader.rowLog.latest || this.shownRevision !== revisionOf(plan.keys.sources)
    );
  }

  /** Values that decide the rows or their order have changed, of which the log says nothing. */
  get hasLostItsValues(): boolean {
    return this.decisiveRevision !== revisionOf(this.plan.keys.decisive);
  }

  /**
   * Applies the changes since the last call. Returns false if it cannot, and the query must run
   * again.
   */
  catchUp(): boolean {
    const log = this.reader.rowLog;
    const entries = log.latest - this.sequence <= MOST_FOLLOWED && log.since(this.sequence);
    if (!entries || this.hasLostItsValues) return false;
    for (const entry of entries) this.follow(entry);
    this.sequence = log.latest;
    const from = this.offset;
    const to = Math.min(this.offset + this.limit, this.total);
    if (from < to && (from < this.before || to > this.before + this.run.length)) return false;
    this.trim();
    if (this.plan.keys.sources.size > 0) this.rereadPage();
    return true;
  }

  page(isKeyed = false): Page {
    const start = Math.max(0, this.offset - this.before);
    const placed = this.offset < this.total ? this.run.slice(start, start + this.limit) : [];
    return {
      total: this.total,
      facets: this.counts.toFacets(),
      rows: placed.map((one) => (isKeyed ? one.keyed : one.row)),
    };
  }

  /** Values that are only shown change no row's place, so reading the page's own rows again is enough. */
  private rereadPage(): void {
    const { reader, plan, run } = this;
    const revision = revisionOf(plan.keys.sources);
    if (revision !== this.shownRevision) this.fresh = new WeakSet();
    this.shownRevision = revision;
    const start = Math.max(0, this.offset - this.before);
    for (let index = start; index < Math.min(start + this.limit, run.length); index++) {
      if (this.fresh.has(run[index]!)) continue;
      run[index] = new PlacedRow(plan, reader.get(reader.find(run[index]!.stored)!));
      this.fresh.add(run[index]!);
    }
  }

  private follow({ before, after }: LogEntry): void {
    const left = before && this.isMatch(before.row) ? before.row : undefined;
    const entered = after && this.isMatch(after.row) ? after.row : undefined;
    if (left && entered) this.counts.moveRow(left, entered);
    else if (left) this.counts.addRow(left, -1);
    else if (entered) this.counts.addRow(entered, 1);

    if (left) {
      const index = this.count(left, -1);
      if (index !== undefined) this.run.splice(index, 1);
    }
    if (entered) {
      const index = this.count(entered, 1);
      if (index !== undefined) this.run.splice(index, 0, new PlacedRow(this.plan, entered));
    }
  }

  private isMatch(row: StoredRow): boolean {
    return matches(this.plan.filter, row) && this.reader.isVisible(row);
  }

  /** Counts a row in or out, and returns its index in the run if it falls within the run. */
  private count(row: StoredRow, change: number): number | undefined {
    const { order } = this.plan;
    this.total += change;
    if (this.high && compareRow(order, row, this.high) > 0) return undefined;
    if (this.low && compareRow(order, row, this.low) < 0) {
      this.before += change;
      return undefined;
    }
    let from = 0;
    let to = this.run.length;
    while (from < to) {
      const middle = (from + to) >> 1;
      if (compareRow(order, row, this.run[middle]!.key) > 0) from = middle + 1;
      else to = middle;
    }
    return from;
  }

  private trim(): void {
    const end = Math.max(this.offset + this.limit - this.before, 1) + 2 * this.margin;
    if (this.run.length > end) {
      this.run.length = end;
      this.high = this.run.at(-1)!.key;
    }
    const surplus = Math.min(this.offset - this.before, this.run.length) - 2 * this.margin;
    if (surplus > 0) {
      this.run.splice(0, surplus);
      this.before += surplus;
      this.low = this.run[0]!.key;
    }
  }
}
