import { once } from 'node:events';
import http from 'node:http';
import https from 'node:https';
import net from 'node:net';
import type { Duplex } from 'node:stream';
import { onAbort } from '@/lib/async/lifetime';
import type { KeyPair } from '@/e2e/support/certificates';

const LOOPBACK = '127.0.0.1';

export interface ProxyOptions {
  /** `user:password`, which it then demands. */
  login?: string;
  /** Makes an HTTP proxy an HTTPS one. */
  tls?: KeyPair;
}

/** The proxy resolves every name to loopback, so a test can use names that only it can reach. */
export interface Proxy {
  /** Without the login. */
  url: string;
  /** Each `host:port` that it was asked for and served. */
  targets: string[];
}

/** Listens on loopback until the signal aborts, and returns the host and port. */
export async function listenUntil(server: net.Server, signal: AbortSignal): Promise<string> {
  const sockets = new Set<net.Socket>();
  server.on('connection', (socket) => sockets.add(socket.on('error', () => undefined)));
  await once(server.listen(0, LOOPBACK), 'listening');
  onAbort(signal, () => {
    server.close();
    sockets.forEach((socket) => socket.destroy());
  });
  return `${LOOPBACK}:${(server.address() as net.AddressInfo).port}`;
}

function tunnel(client: Duplex, port: number, greeting: string | Buffer): void {
  const upstream = net.connect(port, LOOPBACK, () => {
    client.write(greeting);
    client.pipe(upstream).pipe(client);
  });
  upstream.on('error', () => undefined).on('close', () => client.destroy());
  client.on('error', () => undefined).on('close', () => upstream.destroy());
}

export async function startHttpProxy(options: ProxyOptions, signal: AbortSignal): Promise<Proxy> {
  const { login, tls } = options;
  const targets: string[] = [];
  const expected = login && `Basic ${Buffer.from(login).toString('base64')}`;
  const server: http.Server = tls ? https.createServer(tls) : http.createServer();

  server.on('connect', ({ url = '', headers }, client) => {
    if (headers['proxy-authorization'] !== expected) return client.end('HTTP/1.1 407 No\r\n\r\n');
    targets.push(url);
    tunnel(client, Number(url.split(':').at(-1)), 'HTTP/1.1 200 OK\r\n\r\n');
  });
  server.on('request', (request, response) => {
    const { 'proxy-authorization': given, ...headers } = request.headers;
    if (given !== expected) return response.writeHead(407).end();
    const { host, port, pathname, search } = new URL(request.url ?? '');
    targets.push(host);
    const target = { host: LOOPBACK, port, path: pathname + search, method: request.method };
    const upstream = http.request({ ...target, headers, agent: false }, (answer) => {
      response.writeHead(answer.statusCode ?? 502, answer.headers).flushHeaders();
      answer.on('error', () => response.destroy()).pipe(response);
    });
    request.pipe(upstream.on('error', () => response.destroy()));
    response.on('close', () => upstream.destroy());
  });
  return { url: `${tls ? 'https' : 'http'}://${await listenUntil(server, signal)}`, targets };
}

/** Serves only targets that are given by name. */
export async function startSocksProxy(options: ProxyOptions, signal: AbortSignal): Promise<Proxy> {
  const targets: string[] = [];

  // The client waits for each reply, so each of its small messages arrives alone.
  async function negotiate(client: net.Socket): Promise<unknown> {
    const next = async (): Promise<Buffer> => (await once(client, 'data'))[0];
    await next();
    client.write(Buffer.from([5, options.login ? 2 : 0]));
    if (options.login) {
      const message = await next();
      const userEnd = 2 + message.readUInt8(1);
      const given = `${message.subarray(2, userEnd)}:${message.subarray(userEnd + 1)}`;
      if (given !== options.login) return client.end(Buffer.from([1, 1]));
      client.write(Buffer.from([1, 0]));
    }
    const request = await next();
    if (request[3] !== 3) return client.destroy();
    const port = request.readUInt16BE(request.length - 2);
    targets.push(`${request.subarray(5, -2)}:${port}`);
    return tunnel(client, port, Buffer.from([5, 0, 0, 1, 127, 0, 0, 1, 0, 0]));
  }

  const server = net.createServer((client) => void negotiate(client).catch(() => client.destroy()));
  return { url: `socks5://${await listenUntil(server, signal)}`, targets };
}
