import { clustersKnownTo, isKnownTo } from '@/lib/access/cluster-view';
import { EVERYTHING } from '@/lib/access/scope';
import { kindId } from '@/lib/kube/reference';
import { isSecretKind } from '@/lib/kube/secrets/secret';
import { SELF_REVIEWS } from './audited';
import { DescribeSessions, refuseHazard } from './compound-commands';
import { discoveryDocument, versionDocument } from './discovery';
import { passThrough } from './pass-through';
import { get, locate } from './reads/get';
import { list } from './reads/list';
import { NOT_ALL_CACHED } from './reads/resource-read';
import { openRead } from './reads/selection';
import { watch } from './reads/watch';
import type { KubeRequest, GatewayServices } from './request';
import { isStreaming, tunnel } from './tunnel';
import { jsonAnswer, type Answer } from './wire/answer';
import { flagOf } from './wire/read-options';
import { isUpstreamVersion } from './wire/resource-version';
import { type ResourceRoute, parseRoute } from './wire/route';
import { StatusError } from './wire/status';
import { clusterForWrite } from './writes/target';

const METHODS = ['GET', 'POST', 'PUT', 'PATCH', 'DELETE'];

const CONNECT_TIMEOUT_MS = 3000;

/**
 * The Kubernetes API for the fleet and for each cluster. Reads come from the cache, and the rest
 * goes to the clusters.
 */
export class Gateway {
  private readonly describes = new DescribeSessions();

  constructor(private readonly options: GatewayServices & { isReadOnly: boolean }) {}

  /** Throws a StatusError or an ApiError for a refusal. */
  answer(
    url: string,
    request: Omit<KubeRequest, keyof GatewayServices | 'route' | 'query'>,
  ): Promise<Answer> {
    const [path = '', search] = url.split(/\?(.*)/s);
    const route = parseRoute(path, (name) => this.options.readers.clusters.has(name));
    return this.dispatch({
      ...this.options,
      ...request,
      route,
      query: new URLSearchParams(search),
    });
  }

  private async dispatch(request: KubeRequest): Promise<Answer> {
    this.refuseUnfit(request);
    const { readers, route } = request;
    const { cluster, resource } = route;
    if (cluster === undefined)
      return resource ? this.ofFleet(request, resource) : describeFleet(request);
    const target = readers.clusters.get(cluster);
    if (!isKnownTo(request.caller, target)) {
      throw new StatusError(403, `"${cluster}" is for the admins of Fleetglass`);
    }
    await readers.waitUntil(() => target.status.state !== 'syncing', CONNECT_TIMEOUT_MS);
    if (resource && isStreaming(resource)) return tunnel(request, resource, cluster);
    if (resource && (await isForCache(request, resource, cluster)))
      return this.read(request, resource);
    // Without discovery, kubectl would not even ask for what the cache still has.
    const isRemembered = !resource && !target.connection?.client && target.catalog !== undefined;
    return isRemembered ? describeFleet(request) : passThrough(request, cluster);
  }

  private refuseUnfit({ method, route, header, canUpgrade }: KubeRequest): void {
    const { resource, isSearch } = route;
    if (['user', 'group', 'uid'].some((part) => header(`impersonate-${part}`) !== undefined)) {
      throw new StatusError(
        403,
        'impersonation is not passed on; use the cluster directly for --as',
      );
    }
    // A proxy would serve a workload's own pages from our origin.
    const isPodStream =
      resource && isStreaming(resource) && kindId(resource) === 'pods' && !isSearch;
    if (resource && !isPodStream && (isStreaming(resource) || resource.subresource === 'proxy')) {
      const message = `Fleetglass does not carry ${resource.subresource}; use the cluster's own context for it`;
      throw new StatusError(405, message);
    }
    if (isPodStream && !canUpgrade) {
      const advice = 'a proxy in front of Fleetglass must pass the Upgrade header on';
      throw new StatusError(400, `${resource.subresource} needs an upgraded connection; ${advice}`);
    }
    if (method === 'GET' && !isPodStream) return;
    if (!METHODS.includes(method) || !resource || isSearch) {
      throw new StatusError(405, `this path does not take ${method}`);
    }
    if (this.options.isReadOnly && !SELF_REVIEWS.test(kindId(resource))) {
      throw new StatusError(403, 'Fleetglass runs with --read-only, and refuses every write');
    }
  }

  private async ofFleet(request: KubeRequest, route: ResourceRoute): Promise<Answer> {
    const { method } = request;
    await refuseHazard(request, route);
    const cluster = await this.describes.clusterFor(request, route);
    if (cluster) return this.dispatch({ ...request, route: { ...request.route, cluster } });
    if (method === 'GET' && !route.subresource) return this.read(request, route);
    if (!route.name || (method === 'POST' && !route.subresource)) {
      const verb = SELF_REVIEWS.test(kindId(route))
        ? 'ask this'
        : method === 'POST'
          ? 'create'
          : 'change a collection';
      throw new StatusError(
        405,
        `to ${verb}, choose one cluster with --context, or at /k8s/clusters/NAME`,
      );
    }
    if (isStreaming(route)) return tunnel(request, route, await clusterForWrite(request, route));
    if (method !== 'GET') return passThrough(request, await clusterForWrite(request, route));
    const { cached, completeness } = await locate(request, await openRead(request, route, 'get'));
    return passThrough(request, cached.cluster, completeness.warnings({ withPaused: true }));
  }

  private read(request: KubeRequest, route: ResourceRoute): Promise<Answer> {
    const { isSearch } = request.route;
    if (route.isWatch || (flagOf(request.query, 'watch') && (!route.name || isSearch)))
      return watch(request, route);
    return route.name && !isSearch ? get(request, route) : list(request, route);
  }
}

/** Whether a request to `/k8s/clusters/NAME` is answered from the cache. */
async function isForCache(
  { readers, cache, caller, method, query }: KubeRequest,
  route: ResourceRoute,
  cluster: string,
): Promise<boolean> {
  const { connection, catalog, capabilities } = readers.clusters.get(cluster);
  const served = catalog?.resources.get(kindId(route));
  const isCacheable =
    served?.version === route.version && (capabilities.wholeSecrets || !isSecretKind(route));
  if (method !== 'GET' || route.subresource || !isCacheable) return false;
  if (!connection?.client) return true;
  if (isUpstreamVersion(query.get('resourceVersion') ?? '')) return false;
  // A get is often followed by a write, as in `kubectl apply`, so it goes to the cluster and starts
  // no cache.
  if (route.name && !route.isWatch) return false;
  const info = readers.directory.resolve(kindId(route));
  // The cluster words a refusal best, and knows what a permission for only some names allows.
  const verb = route.isWatch || flagOf(query, 'watch') ? 'watch' : 'list';
  const attempt = { verb, kind: info.id, namespace: route.namespace };
  if (!(await caller.permissions.check(cluster, attempt)).isAllowed) return false;
  const namespaces = route.namespace ? [route.namespace] : [];
  const target = { kind: info, clusters: [cluster], namespaces, scope: EVERYTHING };
  readers.start(target);
  const [status] = readers.open(target).objectCoverage().clusters;
  if (NOT_ALL_CACHED.includes(status!.state)) return false;
  return cache.hasAllShards({ cluster, route, verb }, caller);
}

async function describeFleet(request: KubeRequest): Promise<Answer> {
  const { readers, route, header } = request;
  const clusters =
    route.cluster === undefined ? clustersKnownTo(request.caller, readers) : [route.cluster];
  const chosen = clusters.map((name) => readers.clusters.get(name));
  const isConnecting = (): boolean => chosen.some(({ status }) => status.state === 'syncing');
  // kubectl remembers discovery for hours, so one from before any cluster has answered would linger.
  await readers.waitUntil(
    () => !isConnecting() || chosen.some(({ catalog }) => catalog),
    CONNECT_TIMEOUT_MS,
  );
  if (!chosen.some(({ catalog }) => catalog)) {
    throw new StatusError(
      503,
      'no cluster has answered yet',
      isConnecting() ? { retryAfterSeconds: 1 } : undefined,
    );
  }

  const [root] = route.segments;
  const document = discoveryDocument(readers, clusters, route.segments, header('accept') ?? '');
  if (document)
    return {
      status: 200,
      headers: { 'content-type': document.type },
      body: JSON.stringify(document.value),
    };
  if (root === 'version')
    return jsonAnswer(JSON.stringify(versionDocument(readers, clusters) ?? {}));
  if (root === 'healthz' || root === 'livez' || root === 'readyz') {
    return { status: 200, headers: { 'content-type': 'text/plain' }, body: 'ok' };
  }
  // Schemas are not merged. Those of the cluster with the most kinds serve `explain` and `edit` best.
  const sizeOf = ({ connection }: (typeof chosen)[number]): number =>
    connection?.client ? connection.catalog.resources.size : -1;
  const [richest] = chosen.toSorted((left, right) => sizeOf(right) - sizeOf(left));
  if (root === 'openapi') return passThrough(request, richest!.name);
  throw new StatusError(404, `nothing is served at /${route.segments.join('/')}`);
}
