import { compareText, naturalKey } from '@/lib/kube/text';

/** How groups, each named by a number, are put in order. */
export interface Ranking {
  /** The larger goes first. */
  sizeOf(group: number): number;
  valuesOf(group: number): (string | null)[];
}

/** In natural order, with no value last. */
function compareValues(left: (string | null)[], right: (string | null)[]): number {
  const at = left.findIndex((value, index) => value !== right[index]);
  if (at < 0) return 0;
  if (left[at] === null || right[at] === null) return left[at] === null ? 1 : -1;
  return compareText(naturalKey(left[at]!), naturalKey(right[at]!));
}

/** The first `most` of the groups below `count`, in order. It sorts only those that may be among them. */
export function largestOf(count: number, most: number, { sizeOf, valuesOf }: Ranking): number[] {
  const compare = (one: number, other: number): number =>
    sizeOf(other) - sizeOf(one) || compareValues(valuesOf(one), valuesOf(other));
  let best: number[] = [];
  let last: number | undefined;
  for (let group = 0; group < count; group++) {
    if (last !== undefined && compare(group, last) > 0) continue;
    if (best.push(group) < 2 * most) continue;
    best = best.sort(compare).slice(0, most);
    last = best.at(-1);
  }
  return best.sort(compare).slice(0, most);
}
