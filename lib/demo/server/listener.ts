import { once } from 'node:events';
import { createServer as createHttpServer, type IncomingMessage } from 'node:http';
import { createSecureServer } from 'node:http2';
import { createServer as createHttpsServer } from 'node:https';
import { connect, createServer, type AddressInfo, type Server, type Socket } from 'node:net';
import type { Duplex } from 'node:stream';
import { Exchange, type Request, type Response } from './exchange';

const LOOPBACK = '127.0.0.1';

/** What kube-apiserver allows on one HTTP/2 connection unless told otherwise. */
const DEFAULT_MAX_STREAMS = 100;

export interface TransportOptions {
  tls?: { cert: string; key: string };
  /** Offers h2 beside HTTP/1.1. Needs `tls`. */
  http2?: boolean;
  maxStreams?: number;
}

function createWebServer(options: TransportOptions, handle: (exchange: Exchange) => void): Server {
  const { tls, http2, maxStreams = DEFAULT_MAX_STREAMS } = options;
  const onRequest = (request: Request, response: Response) =>
    handle(new Exchange(request, response));
  // Only the client or an injected fault ends a connection.
  const timeout = { keepAliveTimeout: 0, headersTimeout: 0, requestTimeout: 0 };
  if (!tls && http2) throw new Error('A simulated cluster needs `tls` to speak HTTP/2.');
  if (!tls) return createHttpServer(timeout, onRequest);
  if (!http2) return createHttpsServer({ ...tls, ...timeout }, onRequest);
  const settings = { maxConcurrentStreams: maxStreams };
  // Node refuses new streams once unsent data passes this many megabytes; its default is 10.
  const maxSessionMemory = 1024;
  return createSecureServer({ ...tls, allowHTTP1: true, settings, maxSessionMemory }, onRequest);
}

async function listen(server: Server): Promise<number> {
  await once(server.listen(0, LOOPBACK), 'listening');
  return (server.address() as AddressInfo).port;
}

/**
 * A web server behind a TCP relay. Faults of the network happen in the relay, below TLS and
 * HTTP/2, so a frozen connection answers neither a handshake nor a PING. The port stays bound while the
 * cluster is down, so nothing else can take it.
 */
export class Listener {
  private readonly web: Server;
  private readonly relay = createServer({ noDelay: true }, (client) => this.accept(client));
  /** Each client's socket, and the relay's socket to the web server. */
  private readonly links = new Map<Socket, Socket>();
  private readonly accepted = new Set<Socket>();
  private webPort = 0;
  private down = false;
  private frozen = false;

  constructor(
    options: TransportOptions,
    handle: (exchange: Exchange) => void,
    upgrade: (request: IncomingMessage, socket: Duplex, head: Buffer) => void,
  ) {
    this.web = createWebServer(options, handle).on('upgrade', upgrade);
    this.web.on('connection', (socket) => {
      this.accepted.add(socket.setNoDelay());
      socket.once('close', () => this.accepted.delete(socket));
    });
  }

  get openConnections(): number {
    return this.links.size;
  }

  /** Resolves to the host and port that clients use. */
  async start(): Promise<string> {
    this.webPort = await listen(this.web);
    return `${LOOPBACK}:${await listen(this.relay)}`;
  }

  goDown(): void {
    this.down = true;
    for (const [client, upstream] of this.links) {
      client.destroy();
      upstream.destroy();
    }
    this.links.clear();
    for (const socket of this.accepted) socket.destroy();
  }

  comeBack(): void {
    this.down = false;
  }

  freeze(): void {
    this.frozen = true;
    for (const [client, upstream] of this.links) {
      client.unpipe(upstream);
      upstream.unpipe(client);
    }
  }

  thaw(): void {
    if (!this.frozen) return;
    this.frozen = false;
    for (const [client, upstream] of this.links) this.join(client, upstream);
  }

  close(): void {
    this.goDown();
    this.relay.close();
    this.web.close();
  }

  private accept(client: Socket): void {
    // A peer's reset is ordinary here, and 'close' follows every error.
    client.on('error', () => {});
    if (this.down) {
      client.resetAndDestroy();
      return;
    }
    const upstream = connect({ host: LOOPBACK, port: this.webPort, noDelay: true });
    this.links.set(client, upstream);
    upstream.on('error', () => {});
    upstream.once('close', () => {
      if (!this.frozen) client.destroySoon();
    });
    client.once('close', () => {
      this.links.delete(client);
      upstream.destroy();
    });
    if (!this.frozen) this.join(client, upstream);
  }

  private join(client: Socket, upstream: Socket): void {
    if (upstream.destroyed) client.destroy();
    else client.pipe(upstream).pipe(client);
  }
}
