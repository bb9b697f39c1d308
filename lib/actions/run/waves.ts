import { withCause } from '@/lib/actions/cancellation';
import { ApiError } from '@/lib/api/errors';
import type { ActionTarget, WaveProgress, Waves } from '@/lib/api/features/actions';
import { WAVE_STEADY_SECONDS, WAVE_TIMEOUT_SECONDS } from '@/lib/api/values/actions';
import type { Clock } from '@/lib/async/clock';
import { groupByKey } from '@/lib/kube/group-by';

/** Health is polled, since neither a cluster's answer nor another shard's rows give notice. */
const POLL_MS = 1000;

const MOST_NAMED = 3;

export interface Wave {
  /** Its place in the request's `order`. */
  index: number;
  targets: ActionTarget[];
  /** The targets, and the objects that must be healthy though they are not written. */
  awaited: ActionTarget[];
}

/** One look at a wave's objects. */
export interface WaveHealth {
  /** One sentence for each object that is not healthy. */
  problems: string[];
  /** The targets that have those problems. */
  unhealthy: ActionTarget[];
  /** Says what was found, if there is no problem. */
  summary: string;
}

/** The waves up to the last that has a target. Throws if a target is in none. */
export function wavesOf(targets: ActionTarget[], { order, alsoAwait = [] }: Waves): Wave[] {
  const indexes = new Map(order.flatMap((names, index) => names.map((name) => [name, index])));
  const stray = [...targets, ...alsoAwait].find(({ cluster }) => !indexes.has(cluster));
  if (stray) throw new ApiError('bad-request', `The cluster "${stray.cluster}" is in no wave.`);
  const written = groupByKey(targets, ({ cluster }) => indexes.get(cluster)!);
  const unwritten = groupByKey(alsoAwait, ({ cluster }) => indexes.get(cluster)!);
  return order
    .slice(0, Math.max(...written.keys()) + 1)
    .map((_, index) => {
      const own = written.get(index) ?? [];
      return { index, targets: own, awaited: [...own, ...(unwritten.get(index) ?? [])] };
    })
    .filter(({ awaited }) => awaited.length > 0);
}

interface Wait {
  look(): Promise<WaveHealth>;
  /** Called whenever there is something new to say. */
  report(message: string): void;
  clock: Clock;
  signal: AbortSignal;
}

/**
 * Waits until every look has found the wave healthy for `steadySeconds`. A wave that is healthy at
 * the timeout may still see that time out.
 */
export async function awaitHealthy(
  { timeoutSeconds = WAVE_TIMEOUT_SECONDS, steadySeconds = WAVE_STEADY_SECONDS }: Partial<Waves>,
  { look, report, clock, signal }: Wait,
): Promise<Omit<WaveProgress, 'index'>> {
  const deadline = clock.elapsed() + timeoutSeconds * 1000;
  let healthySince: number | undefined;
  let said = '';
  while (!signal.aborted) {
    const { problems, unhealthy, summary } = await look();
    const now = clock.elapsed();
    healthySince = problems.length > 0 ? undefined : (healthySince ?? now);
    if (healthySince !== undefined && now - healthySince >= steadySeconds * 1000) {
      return { state: 'healthy', message: summary };
    }
    const message =
      healthySince === undefined
        ? describe(problems)
        : `${summary} That must hold for ${steadySeconds} s.`;
    if (healthySince === undefined && now >= deadline) {
      return {
        state: 'halted',
        message: `It was not healthy after ${timeoutSeconds} s: ${message}`,
        unhealthy,
      };
    }
    if (message !== said) report(message);
    said = message;
    await clock.sleep(POLL_MS, signal);
  }
  return { state: 'halted', message: withCause('The run was cancelled.', signal) };
}

function describe(problems: string[]): string {
  const rest = problems.length - MOST_NAMED;
  const more = rest > 0 ? [`${rest} more ${rest > 1 ? 'are' : 'is'} not healthy.`] : [];
  return [...problems.slice(0, MOST_NAMED), ...more].join(' ');
}
