import { Random } from '@/lib/demo/random';
import { faultNamed, type FaultName } from './faults';

/** One fault. Its seed decides its details, such as where an object is torn. */
export interface Step {
  name: FaultName;
  seed: string;
}

/**
 * Picks each kind once, as far as the count allows, and then whichever is furthest below its share.
 */
function apportion(kinds: FaultName[], count: number): FaultName[] {
  const dealt = kinds.map((name) => ({ name, times: 0 }));
  const saturation = ({ name, times }: (typeof dealt)[number]): number =>
    times / faultNamed(name).weight;
  return Array.from({ length: count }, () => {
    const next = dealt.reduce((least, one) => (saturation(one) < saturation(least) ? one : least));
    next.times++;
    return next.name;
  });
}

/**
 * Plans the faults of a run, in rounds. No fault is active between two rounds, so usage can be
 * measured.
 */
export function planOf(seed: string, kinds: FaultName[], count: number, rounds: number): Step[][] {
  const random = new Random(seed);
  const plan = Array.from({ length: rounds }, (): Step[] => []);
  for (const [index, name] of apportion(kinds, count).entries()) {
    const allowed = Math.ceil(rounds * (faultNamed(name).within ?? 1));
    const round = plan[random.between(0, allowed - 1)]!;
    round.splice(random.between(0, round.length), 0, { name, seed: `${seed} ${index}` });
  }
  const rankOf = ({ name }: Step): number => ('isSlow' in faultNamed(name) ? 0 : 1);
  return plan.map((round) => round.toSorted((a, b) => rankOf(a) - rankOf(b)));
}
