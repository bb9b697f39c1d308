import { once } from 'node:events';
import { createSecureServer, type Http2ServerRequest, type Http2ServerResponse } from 'node:http2';
import { createServer, type AddressInfo, type Socket } from 'node:net';
import { Readable, pipeline } from 'node:stream';
import { text as readText } from 'node:stream/consumers';
import type { KeyPair } from '@/e2e/support/certificates';
import { DEFAULT_KINDS } from '@/lib/clusters/default-kinds';
import { withRoundTrip } from './latency';
import { DEAD, SLOW } from './model';
import { RBAC_KINDS, Tenancy } from './rbac';
import type { ServedKind } from './served-kind';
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
];

const TRICKLE_MS = 200;
const BOOKMARK_MS = 60_000;
const CHUNK_BYTES = 256 * 1024;

function discovery(kinds: ServedKind[], isCore: boolean): string {
  const groups = [...new Set(kinds.map(({ group }) => group))].filter((group) => !group === isCore);
  const items = groups.map((name) => {
    const resources = kinds
      .filter(({ group }) => group === name)
      .map((one) => ({
        resource: one.resource,
        shortNames: one.shortNames,
        responseKind: { kind: one.kind },
        scope: one.namespaced ? 'Namespaced' : 'Cluster',
        verbs: ['get', 'list', 'watch'],
      }));
    return { metadata: { name }, versions: [{ version: 'v1', resources }] };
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
  let text = `{"kind":"List","apiVersion":"v1","metadata":${JSON.stringify(metadata)},"items":[`;
  for (let place = from; place < to; place++) {
    text += (place > from ? ',' : '') + world.item(cluster, resource, place);
    if (text.length < CHUNK_BYTES) continue;
    yield Buffer.from(text, 'latin1');
    text = '';
  }
  yield Buffer.from(`${text}]}`, 'latin1');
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
    response.writeHead(200, { 'content-type': 'application/json' });
    if (last === 'version') response.end('{"gitVersion":"v1.34.3"}');
    else if (request.method === 'POST')
      readText(request).then(
        (text) => response.end(tenancy.review(cluster, text)),
        () => undefined,
      );
    else if (path.length === 1) response.end(last === 'api' ? catalogs.api : catalogs.apis);
    else if (prefix === SLOW) trickle(response);
    else if (!query.has('watch')) {
      const body = Readable.from(page(world, cluster, last, query), { objectMode: false });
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
