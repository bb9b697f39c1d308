import type { Health } from '@/lib/api/window';
import { type Condition, conditionOf, trueCondition } from './conditions';
import type { WithMetadata } from './define';
import { degraded, healthy, progressing, suspended } from './health';

export interface Conventional extends WithMetadata {
  spec?: { suspend?: unknown; paused?: unknown };
  status?: { conditions?: Condition[]; observedGeneration?: unknown };
}

/** Some controllers write a sentence as the reason, and rows could not be grouped by that. */
function reasonOf({ reason }: Condition, fallback: string): string {
  return typeof reason === 'string' && /^[\w:,.-]{1,64}$/.test(reason) ? reason : fallback;
}

function readinessHealth(condition: Condition, type: string): Health | null {
  switch (condition.status) {
    case 'True':
      return healthy(reasonOf(condition, type));
    case 'False':
      return degraded(reasonOf(condition, `Not${type}`));
    case 'Unknown':
      return progressing(reasonOf(condition, 'Reconciling'));
    default:
      return null;
  }
}

/** The health of a kind without rules of its own, or null if it follows no convention. */
export function conventionalHealth(object: Conventional): Health | null {
  if (object.spec?.suspend === true) return suspended('Suspended');
  if (object.spec?.paused === true) return suspended('Paused');

  const readiness = conditionOf(object, 'Ready') ?? conditionOf(object, 'Available');
  const generation = object.metadata?.generation ?? 0;
  const isBehind = (observed: unknown) => typeof observed === 'number' && observed < generation;

  // A controller that fails on a new spec may say so in a condition and leave the status behind.
  const observed = readiness?.observedGeneration ?? object.status?.observedGeneration;
  if (isBehind(observed)) return progressing('SpecNotObserved');

  const stalled = trueCondition(object, 'Stalled');
  if (stalled) return degraded(reasonOf(stalled, 'Stalled'));

  // Flux stays Reconciling while it retries a failure, which Ready then describes.
  const reconciling = trueCondition(object, 'Reconciling');
  const isRetrying =
    reconciling?.reason === 'ProgressingWithRetry' && readiness?.status === 'False';
  if (reconciling && !isRetrying) return progressing(reasonOf(reconciling, 'Reconciling'));

  return readiness?.type ? readinessHealth(readiness, readiness.type) : null;
}
