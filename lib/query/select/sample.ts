import type { Order } from '@/lib/query/order';
import type { Table } from '@/lib/storage/table';
import { digitsOf } from './digits';
import { scratch } from './scratch';

/** Ten times the usual count of ranks, so that a pass leaves about a fifth of the rows. */
const PIVOTS = 1024;

const workingBins = scratch(Uint32Array);

/** Rows that are equal up to a depth of one sort step. */
interface Place {
  step: number;
  depth: number;
}

/**
 * The slots of these ascending ranks. One pass deals the rows into bins around sampled pivots, and
 * only the bins that hold a wanted rank get a closer look.
 */
export function slotsAtRanks(
  table: Table,
  order: Order,
  slots: Uint32Array,
  ranks: number[],
  place: Place = { step: 0, depth: 0 },
): number[] {
  if (ranks.length === 0 || slots.length === 1) return ranks.map(() => slots[0]!);
  const step = order[place.step]!;
  const { values, depthAfter } = digitsOf(table, step, slots, place.depth);
  const pivots = pivotsOf(values);
  const { dealt, starts } = deal(slots, values, pivots);

  const found: number[] = [];
  const bins = starts.length - 1;
  for (let at = 0, before = 0; found.length < ranks.length && at < bins; at++) {
    const bin = step.descending ? bins - 1 - at : at;
    const size = starts[bin + 1]! - starts[bin]!;
    const within: number[] = [];
    for (let next = found.length; ranks[next]! < before + size; next++) {
      within.push(ranks[next]! - before);
    }
    before += size;
    if (within.length === 0) continue;
    const depth = bin % 2 === 0 ? place.depth : depthAfter(pivots[bin >> 1]!);
    const closer = depth === undefined ? { step: place.step + 1, depth: 0 } : { ...place, depth };
    const members = dealt.subarray(starts[bin], starts[bin + 1]);
    found.push(...slotsAtRanks(table, order, members, within, closer));
  }
  return found;
}

/** Some of the values, distinct and ascending. */
function pivotsOf(values: Float64Array): Float64Array {
  const sample =
    values.length <= PIVOTS
      ? values
      : Array.from({ length: PIVOTS }, () => values[Math.floor(Math.random() * values.length)]!);
  return Float64Array.from(new Set(sample)).sort();
}

/** Bin `2n + 1` has the rows that equal pivot `n`, and the even bins have those in between. */
function deal(slots: Uint32Array, values: Float64Array, pivots: Float64Array) {
  const bins = workingBins(slots.length);
  const starts = new Uint32Array(2 * pivots.length + 2);
  for (let index = 0; index < slots.length; index++) {
    const value = values[index]!;
    let at = 0;
    // A binary search by sums, since its branches could not be predicted.
    for (let left = pivots.length; left > 1; left -= left >> 1) {
      at += (left >> 1) * +(pivots[at + (left >> 1)]! <= value);
    }
    const bin = 2 * at + +(value >= pivots[at]!) + +(value > pivots[at]!);
    bins[index] = bin;
    starts[bin + 1]!++;
  }
  for (let bin = 1; bin < starts.length; bin++) starts[bin]! += starts[bin - 1]!;

  const dealt = new Uint32Array(slots.length);
  const ends = starts.slice();
  for (let index = 0; index < slots.length; index++) dealt[ends[bins[index]!]!++] = slots[index]!;
  return { dealt, starts };
}
