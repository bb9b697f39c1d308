import type { V1Container, V1PodSpec } from '@kubernetes/client-node';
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

/** What the scheduler sets aside for a pod. A sidecar runs beside all that starts after it. */
export function requestOf(spec: Wire<V1PodSpec>, name: keyof Amounts): number {
  const asked = ({ resources }: Wire<V1Container>): number => amountOf(resources?.requests, name);
  let sidecars = 0;
  let peak = 0;
  for (const container of spec.initContainers ?? []) {
    peak = Math.max(peak, sidecars + asked(container));
    if (container.restartPolicy === 'Always') sidecars += asked(container);
  }
  const running = (spec.containers ?? []).reduce((sum, one) => sum + asked(one), sidecars);
  const ofWholePod = amountOf(spec.resources?.requests, name);
  return (ofWholePod || Math.max(peak, running)) + amountOf(spec.overhead, name);
}
