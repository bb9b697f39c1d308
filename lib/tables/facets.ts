import { FACET_NAMES, type FacetName, type Facets } from '@/lib/api/window';
import type { Rows } from '@/lib/query/reader';
import type { StoredRow } from '@/lib/storage/row';

/** Counts of rows by cluster, namespace and health, which can be kept up to date row by row. */
export class FacetCounts {
  private readonly counts = byFacet(() => new Map<string, number>());
  /** Reused while a facet is unchanged, since a fleet may have thousands of namespaces. */
  private readonly published: Partial<Facets> = {};

  static of(rows: Rows, slots: Uint32Array): FacetCounts {
    const facets = new FacetCounts();
    for (const id of FACET_NAMES) {
      for (const [value, count] of rows.countBy({ id }, slots))
        facets.change(id, value as string | null, count);
    }
    return facets;
  }

  static sum(all: Facets[]): Facets {
    const sum = new FacetCounts();
    for (const facets of all) {
      for (const name of FACET_NAMES) {
        for (const [value, count] of Object.entries(facets[name])) sum.change(name, value, count);
      }
    }
    return sum.toFacets();
  }

  addRow(row: StoredRow, change: number): void {
    for (const name of FACET_NAMES) this.change(name, row[name], change);
  }

  /** A row that matches both before and after a change. */
  moveRow(before: StoredRow, after: StoredRow): void {
    if (before.health === after.health) return;
    this.change('health', before.health, -1);
    this.change('health', after.health, 1);
  }

  toFacets(): Facets {
    return byFacet((name) => (this.published[name] ??= Object.fromEntries(this.counts[name])));
  }

  private change(name: FacetName, value: string | null | undefined, change: number): void {
    if (!value || change === 0) return;
    const count = (this.counts[name].get(value) ?? 0) + change;
    if (count > 0) this.counts[name].set(value, count);
    else this.counts[name].delete(value);
    this.published[name] = undefined;
  }
}

function byFacet<Value>(make: (name: FacetName) => Value): Record<FacetName, Value> {
  return { cluster: make('cluster'), namespace: make('namespace'), health: make('health') };
}
