import { type FleetObject, fleetObjectParameters } from '@/components/compare/links';
import { urlOf } from '@/components/data/http';
import type { Scope } from '@/components/fleet/use-scope';

/** Apply, with a copy of the object. Without `from`, it is copied from a cluster that has its commonest variant. */
export function copyHref(
  scope: Partial<Scope>,
  object: FleetObject,
  from = '',
  to: string[] = [],
): string {
  return urlOf('/apply', { ...scope, ...fleetObjectParameters(object), from, to });
}

/** The same without the ignored paths, and with a dry run that also says what would still differ. */
export function alikeHref(
  scope: Partial<Scope>,
  object: FleetObject,
  copy: { from: string; to: string[]; ignore: string[] },
): string {
  return urlOf('/apply', { ...scope, ...fleetObjectParameters(object), ...copy, alike: 'true' });
}
