import { IncomingMessage, ServerResponse } from 'node:http';
import type { Socket } from 'node:net';
import { WebSocketServer } from 'ws';
import { CHUNK_BYTES } from '@/lib/api/sockets';
import { isGatewayPath } from '@/lib/gateway/wire/route';
import type { Outputs, RequestContext } from '@/lib/operations/operation';
import { SocketChannel } from '@/lib/operations/socket-channel';
import type { OperationName } from '@/lib/runtime/operations';
import type { Runtime } from '@/lib/runtime/runtime';
import { parametersOf } from './body';
import { BASE } from './signin-paths';

/** Next.js serves no WebSockets, so these routes' operations are named here too. */
const SOCKET_ROUTES = new Map<string, OperationName>([
  ['/api/terminal', 'terminal'],
  ['/api/files/upload', 'uploadFile'],
]);

/** Where Next.js listens for hot reloads in development. */
export const NEXT_PATH = '/_next/';

const asksForUpgrade = new WeakSet<IncomingMessage>();
const upgrades = new WeakSet<IncomingMessage>();

/**
 * Node hands every request with an Upgrade header to the `upgrade` listener, and many clients offer
 * HTTP/2 that way. With this class only the upgrades that we take go there.
 */
export class Request extends IncomingMessage {
  set upgrade(asks: boolean) {
    if (asks) asksForUpgrade.add(this);
    else asksForUpgrade.delete(this);
  }

  get upgrade(): boolean {
    if (!asksForUpgrade.has(this)) return false;
    if (this.method === 'CONNECT') return true;
    const [path = ''] = this.url!.split('?');
    const isOfPod = isGatewayPath(path) && /\/pods\/[^/]+\/(exec|attach|portforward)$/.test(path);
    const isOurs = isOfPod || SOCKET_ROUTES.has(path) || path.startsWith(NEXT_PATH);
    return isOurs && /^(websocket|spdy\/)/i.test(this.headers.upgrade ?? '');
  }
}

/** Whether Node has let go of the request's socket. */
export function isUpgrade(request: IncomingMessage): boolean {
  return upgrades.has(request);
}

/** Node makes no response for an upgrade. With this one it passes the same middleware as any request. */
export function responseFor(
  request: IncomingMessage,
  socket: Socket,
  head: Buffer,
): ServerResponse {
  upgrades.add(request);
  socket.on('error', () => undefined).unshift(head);
  const response = new ServerResponse(request);
  response.shouldKeepAlive = false;
  response.assignSocket(socket);
  return response.once('finish', () => socket.destroySoon());
}

const webSockets = new WebSocketServer({
  noServer: true,
  clientTracking: false,
  maxPayload: CHUNK_BYTES,
});

/**
 * Serves a WebSocket of the API, which has passed the auth middleware. A browser cannot read why a
 * handshake was refused, so even a mistake in the request is sent as a message.
 */
export function serveSocket(
  request: IncomingMessage,
  response: ServerResponse,
  context: Pick<RequestContext, 'caller' | 'exchange'>,
  { operations, fleet, explain }: Runtime,
  signal: AbortSignal,
): void {
  const { pathname, searchParams } = new URL(request.url!, BASE);
  const name = SOCKET_ROUTES.get(pathname);
  if (!name) return void response.writeHead(404).end();
  response.statusCode = 101;
  webSockets.handleUpgrade(request, request.socket, Buffer.alloc(0), (socket) => {
    const channel = new SocketChannel(socket, fleet.clock, signal);
    const operation = operations[name];
    const serve = async (): Promise<void> => {
      const input = operation.parse(parametersOf(searchParams));
      const call = { ...context, signal: channel.signal, body: async () => '' };
      await ((await operation.run(input, call)) as Outputs['websocket'])(channel);
    };
    // Whatever is thrown after the client has left comes of that.
    serve().catch((error: unknown) => channel.signal.aborted || channel.fail(explain(error)));
  });
}
