import { compareKeys, type Directions, type SortKey } from '@/lib/query/order';
import { sumOf } from './aggregate';

/**
 * A range of positions in one part's order. With `samples`, only about that many of its keys are
 * wanted.
 */
export interface Span {
  from: number;
  to: number;
  samples?: number;
}

/** A part's sorted keys and items within a span. */
export interface Run<Item> {
  /** The number of items in the whole part. */
  total: number;
  directions: Directions;
  /** The rank of the first key. Each next one is `stride` further. */
  from: number;
  stride: number;
  keys: SortKey[];
  /** One item for each key, or none if only samples were asked for. */
  items: Item[];
}

/** The positions that a part of this size gives for a span. */
export function ranksOf(
  { from, to, samples }: Span,
  total: number,
): { from: number; to: number; stride: number } {
  const end = Math.min(to, total);
  const start = Math.min(from, end);
  const stride = samples ? Math.max(1, Math.ceil((end - start) / samples)) : 1;
  return { from: start, to: end, stride };
}

export interface MergedPage<Item> {
  items: Item[];
  /**
   * If false, the items are in the right order and without gaps, but not at the offset that was
   * asked for.
   */
  isExact: boolean;
}

/**
 * Merges the runs into one page. Positions are known only between the last start and the first end
 * of the runs, since whatever a run leaves out lies outside those. Equal keys go by the order of
 * the runs.
 */
export function mergeRuns<Item>(
  runs: Run<Item>[],
  offset: number,
  limit: number,
): MergedPage<Item> {
  const count = Math.min(limit, sumOf(runs, ({ total }) => total) - offset);
  if (count <= 0) return { items: [], isExact: true };
  const { directions } = runs[0]!;
  const entries = runs
    .flatMap((run) => run.keys.map((key, index) => ({ run, key, index })))
    .sort((left, right) => compareKeys(directions, left.key, right.key));

  let first = 0;
  let end = entries.length;
  entries.forEach(({ run, index }, at) => {
    if (index === 0 && run.from > 0) first = at;
    if (index === run.keys.length - 1 && run.from + index + 1 < run.total)
      end = Math.min(end, at + 1);
  });
  const wanted = offset - sumOf(runs, ({ from }) => from);
  const start = Math.max(first, Math.min(wanted, end - count));
  const page = entries.slice(start, Math.min(start + count, end));
  const isBlind = runs.some(({ keys, total }) => keys.length === 0 && total > 0);
  return {
    items: page.map(({ run, index }) => run.items[index]!),
    isExact: !isBlind && start === wanted && page.length === count,
  };
}

/** The run of a list that is newest first, from its keys at the ranks that `ranksOf` gives. */
export function newestFirst<Item>(
  span: Span,
  total: number,
  keys: [at: number, id: number][],
  items: Item[],
): Run<Item> {
  const { from, stride } = ranksOf(span, total);
  const directions = [{ descending: true }, { descending: true }];
  return { total, directions, from, stride, items, keys };
}
