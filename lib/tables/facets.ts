import { FACET_NAMES, type FacetName, type Facets } from '@/lib/api/window';
import type { StoredRow } from '@/lib/storage/row';
import type { Table } from '@/lib/storage/table';

/** Counts of rows by cluster, namespace and health, which can be kept up to date row by row. */
export class FacetCounts {
  private readonly counts = byFacet(() => new Map<string, number>());
  /** Reused while a facet is unchanged, since a fleet may have thousands of namespaces. */
  private readonly published: Partial<Facets> = {};

  static of(table: Table, slots: Uint32Array): FacetCounts {
    const facets = new FacetCounts();
    for (const name of FACET_NAMES) {
      const { codes, dictionary } = table[name];
      const counts =
        slots.length === table.size
          ? dictionary.values.map((_, code) => dictionary.usesOf(code))
          : countCodes(codes, dictionary.values.length, slots);
      counts.forEach((count, code) => facets.change(name, dictionary.values[code], count));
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

function countCodes(codes: Uint32Array, size: number, slots: Uint32Array): Uint32Array {
  const counts = new Uint32Array(size);
  for (let index = 0; index < slots.length; index++) counts[codes[slots[index]!]!]!++;
  return counts;
}
