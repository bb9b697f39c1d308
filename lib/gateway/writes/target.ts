import { requestAs } from '@/lib/access/as-caller';
import { userInfoIn } from '@/lib/access/user';
import { isKarmada } from '@/lib/clusters/providers/karmada/hub-templates';
import { listSome } from '@/lib/clusters/status';
import { VERBS } from '@/lib/gateway/audited';
import { contextFlag } from '@/lib/gateway/kubeconfig';
import { ambiguous, locate } from '@/lib/gateway/reads/get';
import { openRead } from '@/lib/gateway/reads/selection';
import type { KubeRequest } from '@/lib/gateway/request';
import { isStreaming } from '@/lib/gateway/tunnel';
import type { ResourceRoute } from '@/lib/gateway/wire/route';
import { StatusError } from '@/lib/gateway/wire/status';
import { kindId, resourcePath } from '@/lib/kube/reference';
import { reviewAccess } from '@/lib/sources/api-server/access-review';
import { toSourceError } from '@/lib/sources/source-error';
import { readBody } from '@/lib/sources/transport/client';

/** Only metadata is asked for, so that a Secret's values stay in their cluster. */
const METADATA_ONLY =
  'application/json;as=PartialObjectMetadata;g=meta.k8s.io;v=v1,application/json';

const SEARCH_TIMEOUT_MS = 5000;

/**
 * The cluster to which a write to the whole fleet's `/k8s` goes. It is not protected, and every
 * other cluster is known not to have the name. Anything else is refused with the context to use.
 */
export async function clusterForWrite(request: KubeRequest, route: ResourceRoute): Promise<string> {
  const { readers } = request;
  const read = await openRead(request, route, 'get');
  const { cached, completeness } = await locate(request, read, { isForWrite: true });
  const { cluster } = cached;
  const found = `${kindId(route)} "${route.name}" is in ${cluster}`;
  const advice = `to ${isStreaming(route) ? 'connect to' : 'change'} it there, use ${contextFlag(cluster)}`;

  const target = readers.clusters.get(cluster);
  if (request.isProtected(target)) {
    throw new StatusError(403, `${found}, which is protected; ${advice}`);
  }

  // If both a Karmada hub and a member cluster have the name, the hub's object is only the
  // template.
  const others = completeness
    .notWatched()
    .filter(
      (name) => name !== cluster && (isKarmada(readers, cluster) || !isKarmada(readers, name)),
    );
  const results = await Promise.all(others.map((name) => search(request, route, name)));
  const having = others.filter((_, index) => results[index] === 'found');
  if (having.length > 0) throw ambiguous(route, [cluster, ...having].sort());
  const unknown = others.filter((_, index) => results[index] === 'unknown');
  if (unknown.length > 0) {
    const doubt = `${listSome(unknown)} could not be searched for that name`;
    throw new StatusError(409, `${found}, but ${doubt}; ${advice}`);
  }
  return cluster;
}

/** An object that the caller may neither read nor write cannot be the one that they mean. */
async function search(
  { readers, caller, method, signal }: KubeRequest,
  route: ResourceRoute,
  cluster: string,
): Promise<'found' | 'none' | 'unknown'> {
  const { namespace, name, subresource } = route;
  const kind = kindId(route);
  const target = readers.clusters.find(cluster);
  const client = target?.connection?.client;
  const served = target?.connection?.catalog.resources.get(kind);
  if (!target || !client || !served) return 'unknown';
  try {
    const response = await requestAs(caller, target, {
      path: resourcePath(served, namespace, name),
      headers: { accept: METADATA_ONLY },
      silenceMs: SEARCH_TIMEOUT_MS,
      signal,
    });
    await readBody(response);
    return 'found';
  } catch (error) {
    const { status } = toSourceError(error);
    if (status !== 403) return status === 404 ? 'none' : 'unknown';
  }
  const userInfo = caller.user && userInfoIn(target.config, caller.user);
  const write = {
    verb: isStreaming(route) ? 'create' : VERBS[method]!,
    kind,
    subresource,
    namespace,
    name,
  };
  const { isAllowed, failure } = await reviewAccess(client, userInfo, write, signal);
  return isAllowed || failure ? 'unknown' : 'none';
}
