import type { Gauge, Threshold } from '@/lib/api/features/charts';
import { listAt, textAt, valueAt } from '@/lib/kube/object';
import { parseQuantity } from '@/lib/kube/values/quantity';
import { podSpecPath } from '@/lib/kube/workloads';
import type { Subject } from './subject';

type Resource = 'cpu' | 'memory';
type Bounds = Omit<Gauge, 'used'>;

/** A container or a node, with what it is measured against. */
export type Bounded = { name: string } & Record<Resource, Bounds>;

function amountAt(holder: unknown, ...path: string[]): number | null {
  // A request or limit of zero means that there is none.
  return parseQuantity(textAt(holder, ...path)) || null;
}

export function boundedContainer(container: unknown): Bounded {
  const boundsOf = (resource: Resource): Bounds => ({
    request: amountAt(container, 'resources', 'requests', resource),
    limit: amountAt(container, 'resources', 'limits', resource),
    allocatable: null,
  });
  return { name: textAt(container, 'name'), cpu: boundsOf('cpu'), memory: boundsOf('memory') };
}

/** A node, or the containers that run for as long as their pod does, sidecars included. */
export function boundedParts({ kind, name, object }: Subject): Bounded[] {
  if (kind === 'namespaces') return [];
  if (kind === 'nodes') {
    const boundsOf = (resource: Resource): Bounds => ({
      request: null,
      limit: null,
      allocatable: amountAt(object, 'status', 'allocatable', resource),
    });
    return [{ name, cpu: boundsOf('cpu'), memory: boundsOf('memory') }];
  }
  const spec = valueAt(object, ...podSpecPath(kind));
  const sidecars = listAt(spec, 'initContainers').filter(
    (container) => textAt(container, 'restartPolicy') === 'Always',
  );
  return [...listAt(spec, 'containers'), ...sidecars].map(boundedContainer);
}

function thresholdsOf(bounds: Bounds, series?: string): Threshold[] {
  return (['request', 'limit', 'allocatable'] as const).flatMap((type) => {
    const value = bounds[type];
    return value === null ? [] : [{ type, value, series }];
  });
}

/** For a chart with a series for each part. */
export function thresholdsOfEach(parts: Bounded[], resource: Resource): Threshold[] {
  return parts.flatMap((part) =>
    thresholdsOf(part[resource], parts.length > 1 ? part.name : undefined),
  );
}

/** For a chart of the parts' sum. A pod has a limit only if each of its containers has one. */
export function thresholdsOfSum(parts: Bounded[], resource: Resource): Threshold[] {
  const sum = (type: keyof Bounds): number | null =>
    parts.reduce((total, part) => total + (part[resource][type] ?? 0), 0) || null;
  const isLimited = parts.every((part) => part[resource].limit !== null);
  return thresholdsOf({
    request: sum('request'),
    limit: isLimited ? sum('limit') : null,
    allocatable: sum('allocatable'),
  });
}
