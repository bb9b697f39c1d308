import { scratch } from './scratch';

/** Below this, sorting is quicker than narrowing. */
const SORTED_WHOLE = 4096;
const SAMPLE = 1024;

/** About four standard deviations of a sampled rank, so the bracket nearly always holds. */
const MARGIN = 64;

const workingValues = scratch(Float64Array);

/**
 * The values that would stand at these two ranks if all were sorted. A sorted sample brackets
 * them, one pass keeps what lies inside the bracket, and the same is done to that.
 */
export function valuesAtRanks(values: Float64Array, low: number, high: number): [number, number] {
  if (values.length <= SORTED_WHOLE) return bySorting(values, low, high);
  const sample = new Float64Array(SAMPLE);
  for (let index = 0; index < SAMPLE; index++) {
    sample[index] = values[Math.floor(Math.random() * values.length)]!;
  }
  sample.sort();
  const scale = SAMPLE / values.length;
  const floor = sample[Math.floor(low * scale) - MARGIN] ?? -Infinity;
  const ceiling = sample[Math.ceil(high * scale) + MARGIN] ?? Infinity;

  const { below, atFloor, atCeiling, inside } = bracket(values, floor, ceiling);
  const between = inside.length;
  const start = below + atFloor;
  const end = below + atFloor + between;
  const missed = low < below || high >= end + atCeiling;
  if (missed || between === values.length) return bySorting(values, low, high);
  const clamp = (rank: number): number => Math.min(Math.max(rank, start), end - 1) - start;
  const isInside = between > 0 && high >= start && low < end;
  const found = isInside ? valuesAtRanks(inside, clamp(low), clamp(high)) : [];
  const at = (rank: number, inner: number | undefined): number =>
    rank < start ? floor : rank >= end ? ceiling : inner!;
  return [at(low, found[0]), at(high, found[1])];
}

/** Values equal to an end of the bracket are only counted, so heavy ties cost nothing. */
function bracket(values: Float64Array, floor: number, ceiling: number) {
  const inside = workingValues(values.length);
  let below = 0;
  let atFloor = 0;
  let atCeiling = 0;
  let between = 0;
  for (let index = 0; index < values.length; index++) {
    const value = values[index]!;
    // Sums instead of branches, which in the middle of the order could not be predicted.
    below += +(value < floor);
    if (+(value < floor) | +(value > ceiling)) continue;
    if (value === floor) atFloor++;
    else if (value === ceiling) atCeiling++;
    else inside[between++] = value;
  }
  return { below, atFloor, atCeiling, inside: inside.slice(0, between) };
}

function bySorting(values: Float64Array, low: number, high: number): [number, number] {
  const sorted = values.toSorted();
  return [sorted[low]!, sorted[high]!];
}
