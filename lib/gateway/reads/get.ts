import { isKarmada } from '@/lib/clusters/providers/karmada/hub-templates';
import { contextFlag } from '@/lib/gateway/kubeconfig';
import type { KubeRequest } from '@/lib/gateway/request';
import { jsonAnswer, type Answer } from '@/lib/gateway/wire/answer';
import type { ResourceRoute } from '@/lib/gateway/wire/route';
import { StatusError } from '@/lib/gateway/wire/status';
import { kindId } from '@/lib/kube/reference';
import type { CachedObject } from './cache';
import type { Completeness } from './completeness';
import { Copier } from './copier';
import type { ResourceRead } from './resource-read';
import { presenterOf, openRead } from './selection';

/** The one cached object of the route's name. Throws 404 for none, and 409 for several. */
export async function locate(
  { readers, cache }: KubeRequest,
  read: ResourceRead,
  { version = '', isForWrite = false } = {},
): Promise<{ cached: CachedObject; completeness: Completeness }> {
  const { found: all, completeness } = await cache.find(read, version);
  completeness.refuseUnlisted();
  // The name may yet turn up in a second cluster, and then the write would be ambiguous.
  if (isForWrite) completeness.refuseWhileListing();
  // If both a Karmada hub and a member cluster have the name, the hub's object is only the
  // template.
  const inMembers = all.filter(({ cluster }) => !isKarmada(readers, cluster));
  const found = inMembers.length > 0 ? inMembers : all;
  const clusters = [...new Set(found.map(({ cluster }) => cluster))].sort();
  if (clusters.length > 1) throw ambiguous(read.route, clusters);
  if (found[0]) return { cached: found[0], completeness };
  completeness.refuseEmptiness();
  throw notFound(read.route, completeness);
}

export async function get(request: KubeRequest, route: ResourceRoute): Promise<Answer> {
  const read = await openRead(request, route, 'get');
  const presenter = presenterOf(request, read);
  const version = request.query.get('resourceVersion') ?? '';
  const { cached, completeness } = await locate(request, read, { version });
  if (!read.includes(cached.cluster)) {
    throw new StatusError(404, `"${cached.cluster}" has it, but is not read at ${route.version}`);
  }
  const copier = new Copier(request, read, presenter.form);
  const ready = copier.fromCache(cached);
  if (!ready && !request.readers.clusters.find(cached.cluster)?.connection) {
    throw new StatusError(503, `"${cached.cluster}" has it, but is out of contact`);
  }
  const copy = ready ?? (await copier.whole(cached));
  if (!copy) throw notFound(route, completeness);
  return jsonAnswer(presenter.single(copy), completeness.warnings());
}

export function ambiguous(route: ResourceRoute, clusters: string[]): StatusError {
  const advice = `choose one, as with ${contextFlag(clusters[0]!)}, or at /k8s/clusters/NAME`;
  const message = `${kindId(route)} "${route.name}" is ambiguous: it is in ${clusters.join(', ')}; ${advice}`;
  return new StatusError(409, message, detailsOf(route));
}

function notFound(route: ResourceRoute, completeness: Completeness): StatusError {
  const error = new StatusError(
    404,
    `${kindId(route)} "${route.name}" not found`,
    detailsOf(route),
  );
  error.warnings = completeness.warnings({ withPaused: true });
  return error;
}

function detailsOf({ name, group, resource }: ResourceRoute): object {
  return { name, group: group || undefined, kind: resource };
}
