import { urlOf } from '@/components/data/http';
import type { Scope } from '@/components/fleet/use-scope';

/** Identifies an object across clusters: the same kind, namespace and name in each. */
export interface FleetObject {
  kind: string;
  namespace: string;
  name: string;
}

/** The object's namespace goes in the parameter `in`, because `namespace` belongs to the scope. */
export const FLEET_OBJECT_URL_KEYS = { namespace: 'in' } as const;

export function fleetObjectParameters({
  kind,
  namespace,
  name,
}: FleetObject): Record<string, string> {
  return { kind, [FLEET_OBJECT_URL_KEYS.namespace]: namespace, name };
}

/** `right` is the cluster whose variant is shown beside the most common one. */
export function compareHref(scope: Partial<Scope>, object: FleetObject, right = ''): string {
  return urlOf('/compare', { ...scope, ...fleetObjectParameters(object), right });
}

/** The release grid, narrowed to the workloads that match the words. */
export function releasesHref(scope: Partial<Scope>, search = ''): string {
  return urlOf('/compare', { ...scope, search });
}
