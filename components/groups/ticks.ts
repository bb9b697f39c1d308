import type { Unit } from '@/lib/api/window';

const MOST_STEPS = 5;

/** Round values from zero to at least the largest. Bytes are round in powers of two. */
export function ticksUpTo(largest: number, unit: Unit | undefined): number[] {
  if (!(largest > 0)) return [0, 1];
  const least = Math.max(largest / MOST_STEPS, unit === 'cores' ? 0.001 : 1);
  const power = 10 ** Math.floor(Math.log10(least));
  const step =
    unit === 'bytes'
      ? 2 ** Math.ceil(Math.log2(least))
      : [1, 2, 5, 10].map((factor) => factor * power).find((one) => one >= least)!;
  return Array.from({ length: Math.ceil(largest / step) + 1 }, (_, index) => index * step);
}
