import { isKarmada } from '@/lib/clusters/providers/karmada/hub-templates';
import { contextFlag } from '@/lib/gateway/kubeconfig';
import type { KubeRequest } from '@/lib/gateway/request';
import { jsonAnswer, type Answer } from '@/lib/gateway/wire/answer';
import type { ResourceRoute } from '@/lib/gateway/wire/route';
import { StatusError } from '@/lib/gateway/wire/status';
import { kindId } from '@/lib/kube/reference';
import type { Completeness } from './completeness';
import { Copier } from './copier';
import type { Reading } from './reading';
import { presenterOf, readingOf } from './selection';
import type { Held } from './snapshot';

/** The one cached object of the route's name. Throws 404 for none, and 409 for several. */
export async function locate(
  { fleet, cache }: KubeRequest,
  reading: Reading,
  { version = '', isForWrite = false } = {},
): Promise<{ held: Held; completeness: Completeness }> {
  const { found: all, completeness } = await cache.find(reading, version);
  completeness.refuseUnlisted();
  // The name may yet turn up in a second cluster, and then the write would be ambiguous.
  if (isForWrite) completeness.refuseWhileListing();
  // What a Karmada hub has beside a member is the template of that member's object.
  const inMembers = all.filter(({ cluster }) => !isKarmada(fleet, cluster));
  const found = inMembers.length > 0 ? inMembers : all;
  const clusters = [...new Set(found.map(({ cluster }) => cluster))].sort();
  if (clusters.length > 1) throw ambiguous(reading.route, clusters);
  if (found[0]) return { held: found[0], completeness };
  completeness.refuseEmptiness();
  throw notFound(reading.route, completeness);
}

export async function get(request: KubeRequest, route: ResourceRoute): Promise<Answer> {
  const reading = await readingOf(request, route, 'get');
  const presenter = presenterOf(request, reading);
  const version = request.query.get('resourceVersion') ?? '';
  const { held, completeness } = await locate(request, reading, { version });
  if (!reading.includes(held.cluster)) {
    throw new StatusError(404, `"${held.cluster}" has it, but is not read at ${route.version}`);
  }
  const copier = new Copier(request, reading, presenter.form);
  const cached = copier.fromCache(held);
  if (!cached && !request.fleet.clusters.find(held.cluster)?.connection) {
    throw new StatusError(503, `"${held.cluster}" has it, but is out of contact`);
  }
  const copy = cached ?? (await copier.whole(held));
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
