import { once } from 'node:events';
import { createSecureServer, type Http2ServerRequest, type Http2ServerResponse } from 'node:http2';
import { createServer, type AddressInfo, type Socket } from 'node:net';
import { Readable, pipeline } from 'node:stream';
import { text as readText } from 'node:stream/consumers';
import type { KeyPair } from '@/e2e/support/certificates';
import { DEFAULT_KINDS } from '@/lib/clusters/default-kinds';
import { METRICS_GROUP } from '@/lib/kube/metrics';
import { withRoundTrip } from './latency';
import { DEAD, nodeName, SLOW } from './model';
import { RBAC_KINDS, Tenancy } from './rbac';
import type { ServedKind } from './served-kind';
import { renderNodeMetrics, renderPodMetrics, sampledAt, type MeasuredPod } from './usage';
import type { Watches } from './watches';

export interface ServedWorld {
  readonly watches: Watches;
  /** What it serves beside the usual kinds. */
  readonly kinds: ServedKind[];
  readonly roundTripMs: number;
  /** What answers its reviews. By default there are no tenants. */
  readonly tenancy?: Tenancy;
  count(cluster: number, resource: string): number;
  item(cluster: number, resource: string, place: number): string;
  /** A pod, as metrics.k8s.io needs it. */
  measured(cluster: number, place: number): MeasuredPod;
}

export interface WorldServer {
  port: number;
  /** How many it has answered. */
  requests: number;
  /** While it is down, it resets every connection. */
  setDown(isDown: boolean): void;
}

const KINDS = [
  ...DEFAULT_KINDS,
  { group: '', resource: 'configmaps', kind: 'ConfigMap', namespaced: true },
  ...RBAC_KINDS,
  { group: METRICS_GROUP, resource: 'pods', kind: 'PodMetrics', namespaced: true },
  { group: METRICS_GROUP, resource: 'nodes', kind: 'NodeMetrics', namespaced: false },
];

const DISCOVERY_TYPE = 'application/json;g=apidiscovery.k8s.io;v=v2;as=APIGroupDiscoveryList';
const TRICKLE_MS = 200;
const BOOKMARK_MS = 60_000;
const CHUNK_BYTES = 256 * 1024;

function discovery(kinds: ServedKind[], isCore: boolean): string {
  const groups = [...new Set(kinds.map(({ group }) => group))].filter((group) => !group === isCore);
  const items = groups.map((name) => {
    const isMetrics = name === METRICS_GROUP;
    const resources = kinds
      .filter(({ group }) => group === name)
      .map((one) => ({
        resource: one.resource,
        shortNames: one.shortNames,
        responseKind: { kind: one.kind },
        scope: one.namespaced ? 'Namespaced' : 'Cluster',
        verbs: isMetrics ? ['get', 'list'] : ['get', 'list', 'watch'],
      }));
    return { metadata: { name }, versions: [{ version: isMetrics ? 'v1beta1' : 'v1', resources }] };
  });
  return JSON.stringify({ kind: 'APIGroupDiscoveryList', items });
}

function* page(
  world: ServedWorld,
  cluster: number,
  resource: string,
  query: URLSearchParams,
): Iterable<Buffer> {
  const count = world.count(cluster, resource);
  const from = Number(query.get('continue'));
  const to = Math.min(count, from + (Number(query.get('limit')) || count));
  const metadata = {
    resourceVersion: `${world.watches.version}`,
    continue: to < count ? `${to}` : undefined,
  };
  let text = `{"kind":"${resource === 'pods' ? 'Pod' : ''}List","apiVersion":"v1","metadata":${JSON.stringify(metadata)},"items":[`;
  for (let place = from; place < to; place++) {
    text += (place > from ? ',' : '') + world.item(cluster, resource, place);
    if (text.length < CHUNK_BYTES) continue;
    yield Buffer.from(text, 'latin1');
    text = '';
  }
  yield Buffer.from(`${text}]}`, 'latin1');
}

/** A list from metrics.k8s.io, or one item of it. `path` is what follows the group's version. */
function* usage(world: ServedWorld, cluster: number, path: string[]): Iterable<Buffer> {
  const namespace = path[0] === 'namespaces' ? path[1] : undefined;
  const [resource = '', name] = path.slice(namespace ? 2 : 0);
  const count = world.count(cluster, resource);
  const at = sampledAt();
  const itemAt = (place: number): string | undefined => {
    if (resource === 'nodes') {
      const node = cluster * count + place;
      const isAsked = !name || name === nodeName(node);
      return isAsked ? renderNodeMetrics(node, nodeName(node), at) : undefined;
    }
    const pod = world.measured(cluster, place);
    const isAsked = (!namespace || pod.namespace === namespace) && (!name || pod.name === name);
    return isAsked ? renderPodMetrics(pod, at) : undefined;
  };
  const kind = resource === 'nodes' ? 'NodeMetricsList' : 'PodMetricsList';
  const head = `{"kind":"${kind}","apiVersion":"${METRICS_GROUP}/v1beta1","metadata":{},"items":[`;
  let text = name ? '' : head;
  let separator = '';
  for (let place = 0; place < count; place++) {
    const item = itemAt(place);
    if (!item) continue;
    text += separator + item;
    separator = ',';
    if (text.length < CHUNK_BYTES) continue;
    yield Buffer.from(text, 'latin1');
    text = '';
  }
  yield Buffer.from(name ? text : `${text}]}`, 'latin1');
}

/** Answers with a list that keeps sending and never ends. */
function trickle(response: Http2ServerResponse): void {
  response.write('{"items":[');
  const timer = setInterval(() => response.write(' '), TRICKLE_MS);
  response.once('close', () => clearInterval(timer));
}

/**
 * Serves cluster N of the world under the prefix `/N`, over HTTP/2 and HTTP/1.1. It
 * has every kind that is cached by default, so each cluster costs all its watches. It
 * offers no gzip, which would take most of a core from what is being measured.
 */
export async function serveWorld(world: ServedWorld, tls: KeyPair): Promise<WorldServer> {
  const { tenancy = new Tenancy() } = world;
  const kinds = [...KINDS, ...world.kinds];
  const catalogs = { api: discovery(kinds, true), apis: discovery(kinds, false) };
  const answer = (request: Http2ServerRequest, response: Http2ServerResponse): void => {
    const { pathname, searchParams: query } = new URL(request.url, 'https://127.0.0.1');
    const [, prefix, ...path] = pathname.split('/');
    const cluster = Number(prefix);
    const last = path.at(-1) ?? '';
    served.requests++;
    if (prefix === DEAD) return void request.socket.destroy();
    const isDiscovery = path.length === 1 && last !== 'version';
    response.writeHead(200, { 'content-type': isDiscovery ? DISCOVERY_TYPE : 'application/json' });
    if (last === 'version') response.end('{"gitVersion":"v1.34.3"}');
    else if (request.method === 'POST')
      readText(request).then(
        (text) => response.end(tenancy.review(cluster, text)),
        () => undefined,
      );
    else if (isDiscovery) response.end(last === 'api' ? catalogs.api : catalogs.apis);
    else if (prefix === SLOW) trickle(response);
    else if (!query.has('watch')) {
      const chunks =
        path[1] === METRICS_GROUP
          ? usage(world, cluster, path.slice(3))
          : page(world, cluster, last, query);
      const body = Readable.from(chunks, { objectMode: false });
      pipeline(body, response, () => undefined);
    } else {
      response.write('');
      const timer = setTimeout(
        () => response.end(),
        Number(query.get('timeoutSeconds') ?? 600) * 1000,
      );
      response.once('close', () => clearTimeout(timer));
      world.watches.open(
        cluster,
        last,
        Number(query.get('resourceVersion')),
        response.stream ?? response,
      );
    }
  };
  const server = createSecureServer({ ...tls, allowHTTP1: true, maxSessionMemory: 256 }, answer);
  setInterval(() => world.watches.sendBookmarks(), BOOKMARK_MS);
  const sockets = new Set<Socket>();
  let isRefusing = false;
  const listener = createServer((socket) => {
    if (isRefusing) return void socket.resetAndDestroy();
    sockets.add(socket.once('close', () => sockets.delete(socket)));
    server.emit(
      'connection',
      world.roundTripMs ? withRoundTrip(socket, world.roundTripMs) : socket.setNoDelay(),
    );
  });
  await once(listener.listen(0, '127.0.0.1'), 'listening');
  const served: WorldServer = {
    port: (listener.address() as AddressInfo).port,
    requests: 0,
    setDown(isDown) {
      isRefusing = isDown;
      if (isDown) for (const socket of sockets) socket.destroy();
    },
  };
  return served;
}
