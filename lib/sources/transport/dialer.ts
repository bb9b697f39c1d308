import { once } from 'node:events';
import { existsSync, readFileSync } from 'node:fs';
import http from 'node:http';
import net from 'node:net';
import type { Duplex } from 'node:stream';
import tls from 'node:tls';
import { SocksClient } from 'socks';
import { childController } from '@/lib/async/lifetime';
import type { Endpoint } from '@/lib/sources/cluster-config';
import type { Credentials } from '@/lib/sources/credentials/credentials';
import { SourceError, toSourceError } from '@/lib/sources/source-error';
import { bareHost, basicAuthorization, portOf, userInfoOf } from './address';
import { chooseProxy } from './proxy-choice';

const CONNECT_TIMEOUT_MS = 10_000;
const KEEPALIVE_MS = 15_000;

/** Opens sockets to one API server: through its proxy if it has one, and with TLS if it uses it. */
export class Dialer {
  readonly server: URL;
  private readonly proxy: URL | undefined;
  private secureContext: tls.SecureContext | undefined;

  /** Every socket is destroyed when the signal aborts. */
  constructor(
    readonly endpoint: Endpoint,
    private readonly identity: Pick<Credentials, 'certificate' | 'key'>,
    private readonly signal: AbortSignal,
  ) {
    this.server = new URL(endpoint.server);
    this.proxy = chooseProxy(endpoint, process.env);
  }

  /**
   * Plain HTTP is not tunnelled: the proxy gets a request for the absolute URL, with these headers.
   */
  get forwardingHeaders(): Record<string, string> | undefined {
    if (this.endpoint.isHttp2Only) return undefined;
    const forwards = this.server.protocol === 'http:' && this.proxy?.protocol.startsWith('http');
    return forwards && this.proxy ? proxyHeaders(this.proxy) : undefined;
  }

  dial(protocols: string[]): Promise<net.Socket> {
    return this.open(protocols, !this.forwardingHeaders, this.signal);
  }

  /** A proxy cannot forward an upgrade, so this always tunnels. The socket outlives the others. */
  dialForUpgrade(until: AbortSignal): Promise<net.Socket> {
    return this.open(['http/1.1'], true, until);
  }

  private async open(
    protocols: string[],
    tunnels: boolean,
    until: AbortSignal,
  ): Promise<net.Socket> {
    const lifetime = childController(until);
    const { signal } = lifetime;
    const timer = setTimeout(() => lifetime.abort(), CONNECT_TIMEOUT_MS);
    try {
      const plain = await this.reach(tunnels, signal);
      const socket =
        this.server.protocol === 'https:' ? await this.secure(plain, protocols, signal) : plain;
      return socket.once('close', () => lifetime.abort());
    } catch (error) {
      const timedOut = signal.aborted && !until.aborted;
      lifetime.abort();
      if (!timedOut) throw toSourceError(error, 'unreachable');
      throw new SourceError('unreachable', `no connection within ${CONNECT_TIMEOUT_MS / 1000} s`);
    } finally {
      clearTimeout(timer);
    }
  }

  private async reach(tunnels: boolean, signal: AbortSignal): Promise<net.Socket> {
    const { server, proxy } = this;
    if (!proxy) return connect(server, signal);
    try {
      let socket = await connect(proxy, signal);
      if (proxy.protocol.startsWith('socks')) return await socksTunnel(socket, proxy, server);
      if (proxy.protocol === 'https:') {
        const ca = [...systemCas(), this.endpoint.certificateAuthority ?? ''];
        const rejectUnauthorized = !this.endpoint.insecure;
        socket = await handshake(bareHost(proxy), { socket, ca, rejectUnauthorized }, signal);
      }
      return tunnels ? await httpTunnel(socket, proxy, server, signal) : socket;
    } catch (error) {
      const message = `proxy ${proxy.host}: ${toSourceError(error).message}`;
      throw new SourceError('unreachable', message, { reason: 'ProxyFailed' });
    }
  }

  private secure(
    socket: net.Socket,
    ALPNProtocols: string[],
    signal: AbortSignal,
  ): Promise<tls.TLSSocket> {
    const { certificateAuthority, insecure, tlsServerName } = this.endpoint;
    const options = {
      ca: insecure ? undefined : (certificateAuthority ?? systemCas()),
      cert: this.identity.certificate,
      key: this.identity.key,
      // Go trusts any certificate in the bundle, not only one that signed itself.
      allowPartialTrustChain: true,
    };
    try {
      this.secureContext ??= tls.createSecureContext(options);
    } catch (error) {
      const cause = toSourceError(error).message;
      throw new SourceError('unauthorized', `the client certificate cannot be used (${cause})`);
    }
    return handshake(
      tlsServerName ?? bareHost(this.server),
      { socket, ALPNProtocols, secureContext: this.secureContext, rejectUnauthorized: !insecure },
      signal,
    );
  }
}

/**
 * Sockets that carry a TLS socket, which closes them. If one were destroyed first, Node would free
 * the TLS state at once, even under a read that still uses it, and the process could crash.
 */
const carriers = new WeakSet<Duplex>();

/**
 * Destroys the socket at the abort. An error that comes while nobody is using it must not end the
 * process.
 */
function own<Socket extends net.Socket>(socket: Socket, signal: AbortSignal): Socket {
  signal.addEventListener('abort', () => carriers.has(socket) || socket.destroy(), { once: true });
  return socket.on('error', () => undefined);
}

async function connect(url: URL, signal: AbortSignal): Promise<net.Socket> {
  signal.throwIfAborted();
  const socket = net.connect({
    host: bareHost(url),
    port: portOf(url),
    noDelay: true,
    keepAlive: true,
    keepAliveInitialDelay: KEEPALIVE_MS,
    // Node's default of 250 ms gives up on each address of a distant host before it can answer.
    autoSelectFamilyAttemptTimeout: 2000,
  });
  await once(own(socket, signal), 'connect', { signal });
  return socket;
}

async function handshake(
  name: string,
  options: tls.ConnectionOptions & { socket: Duplex },
  signal: AbortSignal,
): Promise<tls.TLSSocket> {
  const socket = tls.connect({ ...options, host: name, servername: net.isIP(name) ? '' : name });
  carriers.add(options.socket);
  await once(own(socket, signal), 'secureConnect', { signal });
  return socket;
}

function proxyHeaders(proxy: URL): Record<string, string> {
  const user = userInfoOf(proxy);
  return user ? { 'proxy-authorization': basicAuthorization(user) } : {};
}

async function httpTunnel(
  socket: net.Socket,
  proxy: URL,
  server: URL,
  signal: AbortSignal,
): Promise<net.Socket> {
  const target = `${server.hostname}:${portOf(server)}`;
  const request = http.request({
    createConnection: () => socket,
    method: 'CONNECT',
    path: target,
    headers: { host: target, connection: 'keep-alive', ...proxyHeaders(proxy) },
  });
  request.on('error', () => undefined).end();
  const [response] = (await once(request, 'connect', { signal })) as [http.IncomingMessage];
  if (response.statusCode !== 200) throw new Error(`CONNECT got HTTP ${response.statusCode}`);
  return socket;
}

/** The server's name goes to the proxy unresolved, since often only the proxy can resolve it. */
async function socksTunnel(socket: net.Socket, proxy: URL, server: URL): Promise<net.Socket> {
  const user = userInfoOf(proxy);
  const tunnel = await SocksClient.createConnection({
    command: 'connect',
    existing_socket: socket,
    destination: { host: bareHost(server), port: portOf(server) },
    proxy: {
      type: 5,
      host: bareHost(proxy),
      port: portOf(proxy),
      userId: user?.username,
      password: user?.password,
    },
  });
  return tunnel.socket;
}

/** Where Debian, Red Hat, SUSE and Alpine keep their bundles. */
const BUNDLES = [
  '/etc/ssl/certs/ca-certificates.crt',
  '/etc/pki/tls/certs/ca-bundle.crt',
  '/etc/ssl/ca-bundle.pem',
  '/etc/ssl/cert.pem',
];

let cas: string[] | undefined;

/**
 * The system's CAs. kubectl trusts them, and companies add their own CA there, but Node ignores
 * them.
 */
export function systemCas(): string[] {
  if (cas) return cas;
  const { SSL_CERT_FILE, NODE_EXTRA_CA_CERTS } = process.env;
  const files = [SSL_CERT_FILE || BUNDLES.find((path) => existsSync(path)), NODE_EXTRA_CA_CERTS];
  const bundles = files.flatMap((file) =>
    file && existsSync(file) ? [readFileSync(file, 'utf8')] : [],
  );
  // From Node 22.15 on, this also reads the stores of macOS and Windows.
  const { getCACertificates } = tls as { getCACertificates?: (type: 'system') => string[] };
  cas = [...tls.rootCertificates, ...bundles, ...(getCACertificates?.('system') ?? [])];
  return cas;
}
