import type { Waves } from '@/lib/api/features/actions';
import { WAVE_STEADY_SECONDS, WAVE_TIMEOUT_SECONDS } from '@/lib/api/values/actions';
import { compareText } from '@/lib/kube/text';
import { isSettled, type Line } from './lines';

export type WavePlan = Required<Omit<Waves, 'alsoAwait'>>;

/** The clusters that a run would write to, or whose objects it would check. */
export function clustersInPlay(lines: Line[]): string[] {
  const inPlay = lines.filter((line) => line.state === 'ready' || isSettled(line));
  return [...new Set(inPlay.map(({ target }) => target.cluster))].sort(compareText);
}

/** Unprotected clusters, one protected cluster, and the rest. Where none is protected, one goes first. */
export function suggestPlan(clusters: string[], isProtected: (name: string) => boolean): WavePlan {
  const guarded = clusters.filter(isProtected);
  const [first, ...rest] = guarded.length > 0 ? guarded : clusters;
  const open = guarded.length > 0 ? clusters.filter((name) => !isProtected(name)) : [];
  return {
    order: [open, first ? [first] : [], rest].filter(({ length }) => length > 0),
    timeoutSeconds: WAVE_TIMEOUT_SECONDS,
    steadySeconds: WAVE_STEADY_SECONDS,
  };
}

/** The order for just these clusters. One that the plan has not seen joins the last wave. */
export function orderOf({ order }: WavePlan, clusters: string[]): string[][] {
  const unplaced = clusters.filter((name) => !order.flat().includes(name));
  return order
    .map((wave, at) => [
      ...wave.filter((name) => clusters.includes(name)),
      ...(at === order.length - 1 ? unplaced : []),
    ])
    .filter(({ length }) => length > 0);
}

/** The order with a cluster in another wave. One past the last is a new wave, and so is -1. */
export function moved(order: string[][], cluster: string, to: number): string[][] {
  return [[], ...order, []]
    .map((wave, at) =>
      [...wave.filter((name) => name !== cluster), ...(at === to + 1 ? [cluster] : [])].sort(
        compareText,
      ),
    )
    .filter(({ length }) => length > 0);
}

/** The places to which `moved` can take a cluster, without those that would change nothing. */
export function placesFor(order: string[][], cluster: string): number[] {
  const from = order.findIndex((wave) => wave.includes(cluster));
  const isAlone = order[from]!.length === 1;
  const first = isAlone && from === 0 ? [] : [-1];
  const last = isAlone && from === order.length - 1 ? [] : [order.length];
  return [...first, ...order.keys(), ...last].filter((to) => to !== from);
}

/** Objects that need no write are awaited too, so that a retry does not pass a wave that halted. */
export function wavesFor(plan: WavePlan, lines: Line[]): Waves {
  const alsoAwait = lines.filter(isSettled).map(({ target }) => target);
  return { ...plan, order: orderOf(plan, clustersInPlay(lines)), alsoAwait };
}
