import type { Cluster } from './cluster';

/** Whether a write to this cluster needs a typed confirmation, under whichever of its names. */
export function isProtected(cluster: Cluster, twins: Cluster[]): boolean {
  return [cluster, ...twins].some(
    ({ config: { name, labels = {}, isMarkedProtected } }) =>
      isMarkedProtected ||
      [name, ...Object.entries(labels).flat()].some((text) => /prod/i.test(text)),
  );
}
