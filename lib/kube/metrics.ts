import { listAt, textAt } from './object';
import { parseQuantity } from './values/quantity';

export const METRICS_GROUP = 'metrics.k8s.io';

/** The id of the kind that holds the usage of pods or of nodes. */
export function metricsKindOf(kind: string): string {
  return `${kind}.${METRICS_GROUP}`;
}

/** In cores and bytes. Null is not zero: nothing was measured. */
export interface Usage {
  cpu: number | null;
  memory: number | null;
}

export interface Sample extends Usage {
  /** When it was measured, in milliseconds. */
  at: number;
  /** None for a node. */
  containers: (Usage & { name: string })[];
}

function usageOf(holder: unknown): Usage {
  const amount = (name: string): number | null =>
    parseQuantity(textAt(holder, 'usage', name)) ?? null;
  return { cpu: amount('cpu'), memory: amount('memory') };
}

/** Reads a PodMetrics or a NodeMetrics. A pod uses what its containers do. Undefined if it has no time. */
export function sampleOf(metrics: unknown): Sample | undefined {
  const at = Date.parse(textAt(metrics, 'timestamp'));
  if (Number.isNaN(at)) return undefined;
  const containers = listAt(metrics, 'containers').map((container) => ({
    name: textAt(container, 'name'),
    ...usageOf(container),
  }));
  if (containers.length === 0) return { at, containers, ...usageOf(metrics) };
  const total = (name: keyof Usage): number | null =>
    containers.some((one) => one[name] === null)
      ? null
      : containers.reduce((sum, one) => sum + one[name]!, 0);
  const cpu = total('cpu');
  // Nanocores add up exactly, and their fractions do not.
  return { at, containers, cpu: cpu && Math.round(cpu * 1e9) / 1e9, memory: total('memory') };
}
