import { NO_RANK, type SortStep } from '@/lib/query/order';
import type { Table } from '@/lib/storage/table';
import { leadingDigitsOf, type LeadingDigits } from './leading-digits';
import { valuesAtRanks } from './nth';
import { scratch } from './scratch';

/** Below this many rows, preparing for the pass would take longer than it saves. */
const FEWEST_ROWS = 20_000;
const SAMPLE = 2048;
/** In standard deviations of a sampled rank, so that the bracket nearly always holds. */
const MARGIN = 4;

const workingSlots = scratch(Uint32Array);

/** Some of the rows, which are neighbours in an order, and how many rows come before them. */
export interface Narrowed {
  slots: Uint32Array;
  skipped: number;
}

/**
 * Drops most of the rows that cannot have the ranks `first` up to `end`, in one pass over one column.
 * A sample says between which two digits those ranks probably lie, and the counts of the pass prove it.
 */
export function narrowToRanks(
  table: Table,
  step: SortStep,
  slots: Uint32Array,
  first: number,
  end: number,
): Narrowed {
  const from = Math.max(first, 0);
  const to = Math.min(end, slots.length);
  const isWorthwhile =
    from < to && slots.length >= Math.max(FEWEST_ROWS, table.size / 8, 4 * (to - from));
  const digits = isWorthwhile ? leadingDigitsOf(table, step) : undefined;
  if (!digits) return { slots, skipped: 0 };
  const sample = new Float64Array(SAMPLE);
  for (let index = 0; index < SAMPLE; index++) {
    sample[index] = digitAt(digits, slots[Math.floor(Math.random() * slots.length)]!);
  }
  sample.sort();
  const [low, high] = step.descending ? [slots.length - to, slots.length - from] : [from, to];
  const placeOf = (rank: number, side: number): number => {
    const share = rank / slots.length;
    const deviation = Math.sqrt(SAMPLE * Math.max(0, share * (1 - share))) + 2;
    return Math.round(share * SAMPLE + side * MARGIN * deviation);
  };
  const floor = sample[placeOf(low, -1)] ?? NO_RANK;
  const ceiling = sample[placeOf(high, 1)] ?? Infinity;
  const { below, inside } = bracket(digits, slots, floor, ceiling);
  if (below > low || below + inside.length < high) return { slots, skipped: 0 };
  // The bracket is wide, and what follows has to make each row's digit anew.
  const values = new Float64Array(inside.length);
  for (let index = 0; index < inside.length; index++)
    values[index] = digitAt(digits, inside[index]!);
  const exact = bracket(digits, inside, ...valuesAtRanks(values, low - below, high - 1 - below));
  const lower = below + exact.below;
  return {
    slots: exact.inside,
    skipped: step.descending ? slots.length - lower - exact.inside.length : lower,
  };
}

function digitAt({ values, codes }: LeadingDigits, slot: number): number {
  const value = values[codes ? codes[slot]! : slot]!;
  return Number.isNaN(value) ? NO_RANK : value;
}

/** NaN is a cell without a value, which comes before all others. */
function bracket(
  { values, codes }: LeadingDigits,
  slots: Uint32Array,
  floor: number,
  ceiling: number,
) {
  const inside = workingSlots(slots.length);
  const hasFloor = +(floor > NO_RANK);
  let below = 0;
  let kept = 0;
  for (let index = 0; index < slots.length; index++) {
    const slot = slots[index]!;
    const value = values[codes ? codes[slot]! : slot]!;
    const isBelow = hasFloor & (1 - +(value >= floor));
    below += isBelow;
    inside[kept] = slot;
    kept += 1 - (isBelow | +(value > ceiling));
  }
  return { below, inside: inside.slice(0, kept) };
}
