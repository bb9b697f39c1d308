import type { Facets, Row } from '@/lib/api/window';
import { FacetCounts } from './facets';
import { compareKeys, type Order, type SortKey } from './order';

export interface KeyedRow {
  readonly key: SortKey;
  readonly row: Row;
}

/** The result of a query over some of the rows. Parts over different rows merge into the whole. */
export interface Part {
  readonly total: number;
  readonly facets: Facets;
  /** The rows of these ranks, in order. */
  slice(from: number, to: number): KeyedRow[];
  /** How many of its rows come before this key. */
  countBefore(key: SortKey): number;
}

export interface Page {
  total: number;
  facets: Facets;
  rows: Row[];
}

/** One page of the whole. No part gives more than a page of rows, however deep the page is. */
export function mergeParts(parts: Part[], order: Order, offset: number, limit: number): Page {
  const total = parts.reduce((sum, part) => sum + part.total, 0);
  const facets = new FacetCounts();
  for (const part of parts) facets.addAll(part.facets);
  const starts = findStarts(parts, Math.min(offset, total), total);
  const rows = parts
    .flatMap((part, index) => part.slice(starts[index]!, starts[index]! + limit))
    .sort((left, right) => compareKeys(order, left.key, right.key))
    .slice(0, limit)
    .map(({ row }) => row);
  return { total, facets: facets.toFacets(), rows };
}

/** How many rows of each part come before the offset, by halving the widest range still open. */
function findStarts(parts: Part[], offset: number, total: number): number[] {
  const ranges = parts.map((part) => ({
    part,
    low: Math.max(0, offset - (total - part.total)),
    high: Math.min(part.total, offset),
  }));
  for (;;) {
    const [widest] = ranges.toSorted((a, b) => b.high - b.low - (a.high - a.low));
    if (!widest || widest.low >= widest.high) return ranges.map(({ low }) => low);
    const middle = Math.floor((widest.low + widest.high) / 2);
    const { key } = widest.part.slice(middle, middle + 1)[0]!;
    const counts = ranges.map((range) => (range === widest ? middle : range.part.countBefore(key)));
    const isBeforeOffset = counts.reduce((sum, count) => sum + count) < offset;
    ranges.forEach((range, index) => {
      if (!isBeforeOffset) range.high = Math.min(range.high, counts[index]!);
      else range.low = Math.max(range.low, counts[index]! + (range === widest ? 1 : 0));
    });
  }
}
