import { followPermission } from '@/lib/access/revocation';
import { childController } from '@/lib/async/lifetime';
import { kindId } from '@/lib/kube/reference';
import type { KubeRequest } from './request';
import { selectedName } from './wire/read-options';

/** The request's signal, which also aborts when the caller may no longer have this stream. */
export function whileAllowed(request: KubeRequest, cluster: string): AbortSignal {
  const { caller, route, query, signal } = request;
  if (!route.resource) return signal;
  const { subresource, namespace, name } = route.resource;
  const lifetime = childController(signal);
  const right = {
    cluster,
    subresource,
    namespace,
    name: name || selectedName(query),
    kind: kindId(route.resource),
    verb: subresource ? 'get' : 'watch',
  };
  followPermission(caller, right, () => lifetime.abort(), lifetime.signal);
  return lifetime.signal;
}
