import type { IncomingMessage, Server } from 'node:http';
import type { Duplex } from 'node:stream';
import { isGatewayPath } from '@/lib/gateway/wire/route';
import { isLoopback } from '@/lib/sources/transport/address';

/*
 * A kubeconfig for plain HTTP names this server as its own proxy, with the token as the password.
 * Nothing is ever dialled: a request that comes this way is one for the gateway.
 */

/** The `Proxy-Authorization` of the CONNECT with which a connection began. */
const tunnelled = new WeakMap<Duplex, string>();

/** kubectl sends a CONNECT before an upgrade. What follows it is read as a new connection. */
export function acceptTunnels(server: Server): void {
  server.on('connect', ({ url, headers }: IncomingMessage, socket: Duplex, head: Buffer) => {
    const credentials = headers['proxy-authorization'];
    const isForUs = isLoopback(URL.parse(`http://${url}`)?.hostname ?? '');
    if (!credentials || !isForUs || tunnelled.has(socket)) return void socket.destroy();
    tunnelled.set(socket, credentials);
    socket.write('HTTP/1.1 200 OK\r\n\r\n');
    socket.unshift(head);
    server.emit('connection', socket);
  });
}

/** Makes a request that came through the proxy an ordinary one, with the proxy's credentials as its own. */
export function unwrapProxied(request: IncomingMessage): void {
  const { headers, socket, url = '' } = request;
  const origin = `http://${headers.host}`;
  const target = url.startsWith(`${origin}/`) ? url.slice(origin.length) : url;
  const credentials = headers['proxy-authorization'] ?? tunnelled.get(socket);
  if (!credentials || !isGatewayPath(target.split('?')[0]!)) return;
  request.url = target;
  headers.authorization ??= credentials;
}
