import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { createServer, type IncomingMessage, type Server, type ServerResponse } from 'node:http';
import { createServer as createSecureServer } from 'node:https';
import { isIPv6, type AddressInfo, type Socket } from 'node:net';
import type { Logger } from 'pino';
import { originProblem } from '@/lib/access/request-origin';
import { ApiError, messageOf } from '@/lib/api/errors';
import { nextTurn, waitingTurns } from '@/lib/async/event-loop';
import { onAbort } from '@/lib/async/lifetime';
import { isGatewayPath } from '@/lib/gateway/wire/route';
import type { Runtime } from '@/lib/runtime/runtime';
import type { Settings } from '@/lib/runtime/settings/definitions';
import { hasPeers } from '@/lib/runtime/settings/shard-definitions';
import { PEER_PATH } from '@/lib/shards/protocol';
import { isLoopback } from '@/lib/sources/transport/address';
import { admit, headersOf } from './auth-middleware';
import { refuseAsKubernetes, serveKubeApi } from './kube-api';
import { loadNextApp } from './next-app';
import { acceptTunnels, unwrapProxied } from './own-proxy';
import { servePeer } from './peer-api';
import { explainWrongMethod, refuse, refuseUnparsed } from './refusals';
import { traceRequest } from './request-log';
import { dropIfStalled } from './stalled-readers';
import type { ServingCertificate } from './tls';
import { isUpgrade, NEXT_PATH, Request, responseFor, serveSocket } from './upgrades';

export interface ServerOptions {
  settings: Settings;
  metricsToken: string | undefined;
  log: Logger;
  /** Where Next.js's files are. */
  appFolder: string;
  isDevelopment: boolean;
  certificate: ServingCertificate | undefined;
  /** Called once the port is ours, so that a clash is reported before any cluster is contacted. */
  startRuntime(): Promise<Runtime>;
  signal: AbortSignal;
}

/** Room for a query, both selectors and a long list of clusters, each percent-encoded. */
const MAX_HEADER_BYTES = 128 * 1024;

const LISTEN_CAUSES: Record<string, string> = {
  EADDRINUSE: 'the port is in use; choose another with --port',
  EADDRNOTAVAIL: 'this machine has no such address; check --host',
  ENOTFOUND: 'the name does not resolve; check --host',
  EAI_AGAIN: 'the name does not resolve; check --host',
  EACCES: 'permission is denied; choose a --port above 1023',
};

async function listen(
  { settings, certificate, signal }: ServerOptions,
  port: number,
): Promise<Server> {
  const limits = {
    maxHeaderSize: MAX_HEADER_BYTES,
    keepAliveTimeout: 65_000,
    IncomingMessage: Request,
  };
  const server = certificate
    ? createSecureServer({ ...limits, ...certificate })
    : createServer(limits);
  onAbort(signal, () => server.close().closeAllConnections());
  try {
    await once(server.listen(port, settings.host), 'listening');
    return server;
  } catch (error) {
    const cause = LISTEN_CAUSES[(error as NodeJS.ErrnoException).code ?? ''] ?? messageOf(error);
    throw new Error(`Cannot listen on ${settings.host}:${port}: ${cause}.`);
  }
}

/** Past this many, a user's next request would wait longer than it is worth. */
const MOST_WAITING = 500;

/** Requests begin one at a time, users in rotation, so that a probe is read between any two. */
function awaitTurn(user: string, response: ServerResponse): Promise<void> {
  if (waitingTurns(user) < MOST_WAITING) return nextTurn(user);
  response.setHeader('retry-after', '1');
  const message = `You are at the limit of ${MOST_WAITING} waiting requests. Try again in a moment.`;
  throw new ApiError('too-many-requests', message);
}

/** Serves Next.js behind the auth middleware, and returns the URL once requests are being answered. */
export async function startServer(options: ServerOptions): Promise<string> {
  const { settings, isDevelopment, certificate, metricsToken, log } = options;
  const server = await listen(options, settings.port);
  const { peerPort } = settings;
  const peerServer = peerPort === undefined ? server : await listen(options, peerPort);

  const allowedHosts = [...settings.allowedHost, settings.host.toLowerCase()];
  const addresses = { allowedHosts, publicUrl: settings.publicUrl };
  // It never listens: Next.js's own upgrades that pass the origin check are handed on through it.
  const upgrades = createServer();
  // Replicas that start together must not wait for one another.
  let running: Runtime | undefined;
  const started = options.startRuntime().then(async (runtime) => {
    running = runtime;
    return { runtime, app: await loadNextApp(options.appFolder, isDevelopment, upgrades) };
  });

  async function serve(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const { runtime, app } = await started;
    const arrivedAt = runtime.fleet.clock.elapsed();
    unwrapProxied(request);
    const requestId = traceRequest(request, response, runtime.requests, log);
    const policy = contentSecurityPolicy(isDevelopment);
    response.setHeaders(new Headers({ ...SECURITY_HEADERS, 'content-security-policy': policy }));
    // Next.js takes the nonce for its scripts from here.
    request.headers['content-security-policy'] = policy;
    // Compressing an answer would take longer than the query, and save a local browser nothing.
    // A stream goes on for hours, and what looks local may be a tunnel.
    const isLocal =
      isLoopback(request.socket.remoteAddress ?? '') && !request.headers['x-forwarded-for'];
    if (isLocal && request.url !== '/api/stream') delete request.headers['accept-encoding'];
    if (certificate) request.headers['x-forwarded-proto'] = 'https';
    const isForGateway = (): boolean => isGatewayPath(request.url?.split('?')[0] ?? '');
    try {
      const { auth, spreadSaved } = runtime;
      const admission = await admit(request, response, {
        ...addresses,
        ...auth,
        spreadSaved,
        metricsToken,
      });
      if (admission === 'answered' || response.destroyed) return;
      await awaitTurn(admission === 'public' ? 'public' : admission.caller.id, response);
      if (response.destroyed) return;
      if (admission !== 'public') {
        runtime.requests.set(requestId, { ...admission, arrivedAt });
        if (isForGateway()) return await serveKubeApi(request, response, admission.caller, runtime);
        if (isUpgrade(request))
          return serveSocket(request, response, admission, runtime, options.signal);
      }
      if (isUpgrade(request)) return void response.writeHead(404).end();
      explainWrongMethod(request, response);
      await app.handle(request, response);
    } catch (error) {
      if (isForGateway()) refuseAsKubernetes(response, error, runtime);
      else refuse(response, runtime.explain(error, requestId));
    }
  }

  const answerOn = (listener: Server) => (request: IncomingMessage, response: ServerResponse) => {
    running?.fleet.noticeSleep();
    dropIfStalled(response);
    const isCall = request.method === 'POST' && request.url?.startsWith(PEER_PATH);
    const isForPeers = listener === peerServer && isCall && hasPeers(settings);
    if (isForPeers) servePeer(request, response, running).catch(() => response.destroy());
    else if (listener === server) serve(request, response).catch(() => response.destroy());
    else response.writeHead(request.url === '/healthz' ? 200 : 404).end();
  };
  for (const listener of new Set([server, peerServer])) listener.on('request', answerOn(listener));
  server.on('clientError', refuseUnparsed);
  server.on('upgrade', (request, socket: Socket, head) => {
    if (!isDevelopment || !request.url?.startsWith(NEXT_PATH)) {
      socket.once(
        'close',
        onAbort(options.signal, () => socket.destroy()),
      );
      serve(request, responseFor(request, socket, head)).catch(() => socket.destroy());
    } else if (originProblem('GET', true, headersOf(request), addresses)) socket.destroy();
    else upgrades.emit('upgrade', request, socket, head);
  });
  if (!certificate) acceptTunnels(server);
  const { address, port } = server.address() as AddressInfo;
  await started;

  const host = address === '0.0.0.0' || address === '::' ? '127.0.0.1' : address;
  return `${certificate ? 'https' : 'http'}://${isIPv6(host) ? `[${host}]` : host}:${port}`;
}

/** Scripts run only with this response's nonce, and the page can reach no other origin. */
function contentSecurityPolicy(isDevelopment: boolean): string {
  const nonce = randomBytes(16).toString('base64');
  return [
    "default-src 'none'",
    `script-src 'self' 'nonce-${nonce}'${isDevelopment ? " 'unsafe-eval'" : ''}`,
    // The virtual table and the editor place their parts with style attributes and tags.
    "style-src 'self' 'unsafe-inline'",
    "img-src 'self' data:",
    "font-src 'self'",
    "connect-src 'self'",
    "form-action 'self'",
    "base-uri 'none'",
    "frame-ancestors 'none'",
  ].join('; ');
}

const SECURITY_HEADERS = {
  'x-content-type-options': 'nosniff',
  'x-frame-options': 'DENY',
  // With `no-referrer`, a browser would send `Origin: null` even with our own forms.
  'referrer-policy': 'same-origin',
  'cross-origin-opener-policy': 'same-origin',
  'cross-origin-resource-policy': 'same-origin',
};
