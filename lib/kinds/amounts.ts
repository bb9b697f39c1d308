import type { V1PodSpec } from '@kubernetes/client-node';
import { parseQuantity } from '@/lib/kube/values/quantity';
import type { Wire } from './define';

/** Cores and bytes. */
export interface Amounts {
  cpu: number;
  memory: number;
}

/**
 * Encodes amounts as a trait. Few values differ, so the store keeps one dictionary code for each
 * row.
 */
export function writeAmounts({ cpu, memory }: Amounts): string {
  return `${Math.round(cpu * 1000)} ${Math.round(memory)}`;
}

export function readAmounts(trait: string | null): Amounts {
  const [millis = 0, memory = 0] = trait?.split(' ').map(Number) ?? [];
  return { cpu: millis / 1000, memory };
}

export function amountOf(resources: Record<string, string> | undefined, name: string): number {
  const written = resources?.[name];
  return written === undefined ? 0 : (parseQuantity(`${written}`) ?? 0);
}

type Bound = 'requests' | 'limits';

/**
 * A pod's effective total, as the scheduler works it out. A sidecar runs beside all that starts
 * after it. A pod has no limit if one of its running containers has none.
 */
function totalOf(spec: Wire<V1PodSpec>, bound: Bound, name: keyof Amounts): number {
  let sidecars = 0;
  let peak = 0;
  let isBounded = true;
  for (const { resources, restartPolicy } of spec.initContainers ?? []) {
    const amount = amountOf(resources?.[bound], name);
    peak = Math.max(peak, sidecars + amount);
    if (restartPolicy !== 'Always') continue;
    sidecars += amount;
    isBounded &&= amount > 0;
  }
  let running = sidecars;
  for (const { resources } of spec.containers ?? []) {
    const amount = amountOf(resources?.[bound], name);
    running += amount;
    isBounded &&= amount > 0;
  }
  const ofWholePod = amountOf(spec.resources?.[bound], name);
  if (bound === 'limits' && !ofWholePod && !isBounded) return 0;
  return (ofWholePod || Math.max(peak, running)) + amountOf(spec.overhead, name);
}

export function totalsOf(spec: Wire<V1PodSpec>, bound: Bound): Amounts {
  return { cpu: totalOf(spec, bound, 'cpu'), memory: totalOf(spec, bound, 'memory') };
}

/** Encodes, as a trait, the memory limit of each container that has one. */
export function writeContainerLimits({
  initContainers = [],
  containers = [],
}: Wire<V1PodSpec>): string {
  let trait = '';
  for (const { name, resources } of initContainers.concat(containers)) {
    if (resources?.limits?.memory) trait += `${name}=${resources.limits.memory} `;
  }
  return trait;
}

/** In bytes, by container. */
export function readContainerLimits(trait: string | null): Map<string, number> {
  const entries = (trait ?? '').split(' ').map((entry) => entry.split('='));
  return new Map(entries.map(([name = '', limit = '']) => [name, parseQuantity(limit) ?? 0]));
}
