import { type FleetObject, fleetObjectParameters } from '@/components/compare/links';
import { urlOf } from '@/components/data/http';
import type { Scope } from '@/components/fleet/use-scope';

/** The logs of a pod or a workload in the scope's clusters. `kind` is any name that kubectl takes. */
export function logsHref(
  scope: Partial<Scope>,
  object: FleetObject,
  { previous = false, unhealthy = false, container = '' } = {},
): string {
  const options = {
    container,
    previous: previous ? 'true' : '',
    unhealthy: unhealthy ? 'true' : '',
  };
  return urlOf('/logs', { ...scope, ...fleetObjectParameters(object), ...options });
}
