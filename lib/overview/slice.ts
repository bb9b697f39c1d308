import { isAccountedFor } from '@/lib/api/coverage';
import { parseQuery } from '@/lib/api/query-syntax';
import type { ObjectIdentity } from '@/lib/kube/reference';
import type { CachedView } from '@/lib/query/cached-views';
import { termFilter } from '@/lib/query/compile-terms';
import { matches, type Filter } from '@/lib/query/filter';
import { matchingSlots, scan } from '@/lib/query/select/scan';
import { viewColumnOf } from '@/lib/query/view-column';
import type { NumberColumn } from '@/lib/storage/columns/number-column';
import { SharedColumn } from '@/lib/storage/columns/shared-column';
import { NO_SLOT } from '@/lib/storage/slot-index';
import type { Table } from '@/lib/storage/table';

const NO_VALUES = new SharedColumn();

/** The rows of one kind that a request may see. It is good until the table next changes. */
export class Slice {
  readonly table: Table;
  /** A kind works its schema out at each asking. */
  private readonly columns: CachedView['kind']['schema']['columns'];
  private inView: Uint32Array | undefined;
  private readonly narrowed = new Map<string, Uint32Array>();

  constructor(readonly view: CachedView) {
    this.table = view.kind.store.table;
    this.columns = view.kind.schema.columns;
  }

  get slots(): Uint32Array {
    return (this.inView ??= matchingSlots(this.table, this.view.within));
  }

  select(filter: Filter): Uint32Array {
    return matchingSlots(this.table, { type: 'all', filters: [filter, this.view.within] });
  }

  find(identity: ObjectIdentity): number | undefined {
    const slot = this.table.find(identity);
    return slot !== NO_SLOT && matches(this.view.within, this.table.read(slot)) ? slot : undefined;
  }

  get id(): string {
    return this.view.kind.info.id;
  }

  /** Counting by the query that a number links to keeps the two equal. */
  where(q: string): Uint32Array {
    if (!this.narrowed.has(q)) {
      const now = Date.now();
      const columns = this.columns.map((one) => viewColumnOf(one, now));
      const filters = parseQuery(q).map((term) => termFilter(term, columns, now));
      this.narrowed.set(q, scan(this.table, { type: 'all', filters }, this.slots.slice()));
    }
    return this.narrowed.get(q)!;
  }

  /** A table has no columns before its first row. */
  shared(field: string): SharedColumn {
    return (this.table.column(field) as SharedColumn | undefined) ?? NO_VALUES;
  }

  numbers(field: string): Float64Array {
    return (this.table.column(field) as NumberColumn | undefined)?.numbers ?? new Float64Array(0);
  }

  /** The field that holds a column's cells. */
  fieldOf(column: string): string {
    return this.columns.find((one) => one.column.id === column)?.field ?? '';
  }

  /** For each cluster, the sum of `weights` by the code in `codes`, or else the number of rows. */
  sumByCluster(
    slots: Uint32Array,
    codes?: Uint32Array,
    weights?: Float64Array,
  ): Map<string, number> {
    const { codes: clusters, dictionary } = this.table.cluster;
    const sums = new Float64Array(dictionary.values.length);
    for (let index = 0; index < slots.length; index++) {
      const slot = slots[index]!;
      sums[clusters[slot]!]! += codes && weights ? weights[codes[slot]!]! : 1;
    }
    return new Map(dictionary.values.flatMap((name, code) => (name ? [[name, sums[code]!]] : [])));
  }

  /** The clusters of which it has every row, as they are now. */
  get knownClusters(): Set<string> {
    const { clusters } = this.view.coverage;
    const known = clusters.filter(({ state }) => isAccountedFor(state) && state !== 'paused');
    return new Set(known.map(({ name }) => name));
  }
}
