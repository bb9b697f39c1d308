import type { IncomingHttpHeaders } from 'node:http';
import { pipeline } from 'node:stream';
import { createGunzip } from 'node:zlib';
import { childController } from '@/lib/async/lifetime';
import { Timer } from '@/lib/async/timer';
import type { Endpoint, UserInfo } from '@/lib/sources/cluster-config';
import type { CredentialProvider, Credentials } from '@/lib/sources/credentials/credentials';
import { impersonating } from '@/lib/sources/credentials/impersonation';
import { SourceError, statusError, toSourceError } from '@/lib/sources/source-error';
import manifest from '@/package.json';
import { systemNetwork } from './connection-pool';
import type { Handshake, RawResponse, Transport } from './network';

export interface ClusterRequest {
  path: string;
  query?: Record<string, string> | URLSearchParams;
  /** Defaults to GET. */
  method?: string;
  headers?: Record<string, string>;
  body?: string | Buffer;
  /** Whom to impersonate. */
  as?: UserInfo;
  /** Return the response whatever its status, instead of throwing for an error status. */
  returnsRefusals?: boolean;
  /**
   * The answer comes from something other than an API server, such as a proxied Service. It is
   * returned whatever its status, and a 401 says nothing about our credentials.
   */
  isForeign?: boolean;
  /** How long the server may leave us waiting, for the answer and then for each part of it. */
  silenceMs?: number;
  /** Upgrades the connection. After a 101 there is no body, and the signal alone ends the request. */
  handshake?: Handshake;
  signal: AbortSignal;
}

export interface ClusterResponse {
  status: number;
  headers: IncomingHttpHeaders;
  /** Must be read, at least in part: the request ends when the reading does. */
  body: AsyncIterable<Buffer>;
  /** Replaces the request's `silenceMs` for the rest of the body. */
  allowSilence(milliseconds: number): void;
}

export const SWITCHING_PROTOCOLS = 101;

const USER_AGENT = `fleetglass/${manifest.version} (${process.platform}/${process.arch})`;
const DEFAULT_SILENCE_MS = 15_000;

/** Room for the discovery document of a cluster with thousands of CRDs. */
const LARGEST_BODY_MIB = 64;

/** zlib's default of 16 KiB would cost a trip through the thread pool for every two pods. */
const GUNZIP_CHUNK_BYTES = 256 * 1024;

/** HTTP to one API server. Every failure, a refusal included, is a SourceError. */
export class ClusterClient {
  private readonly prefix: string;
  private connected:
    { transport: Transport; lifetime: AbortController; identity: string } | undefined;

  /** All connections close when the signal aborts. */
  constructor(
    private readonly endpoint: Endpoint,
    private readonly credentials: CredentialProvider,
    private readonly signal: AbortSignal,
    private readonly network = systemNetwork,
  ) {
    this.prefix = endpoint.server.slice(new URL(endpoint.server).origin.length);
  }

  /** Resolves for a 101, 2xx or 304 answer. A 401 is tried once more with fresh credentials. */
  async request(request: ClusterRequest): Promise<ClusterResponse> {
    for (let attempt = 1; ; attempt++) {
      const credentials = await this.credentials.get();
      const response = await this.send(request, credentials);
      if (request.isForeign) return response;
      const { status, headers } = response;
      if (status === 401) this.credentials.rejected(credentials.generation);
      else this.credentials.accepted();
      const isFinal = status !== 401 || attempt > 1;
      if (status < 300 || status === 304 || (isFinal && request.returnsRefusals)) return response;
      const refusal = await readJson(response).catch(() => undefined);
      if (isFinal) throw statusError(status, refusal, headers['retry-after']);
    }
  }

  async json(request: ClusterRequest): Promise<unknown> {
    return readJson(await this.request(request));
  }

  /** Drops every connection, because one that has gone silent would take later requests too. */
  disconnect(): void {
    this.connected?.lifetime.abort();
    this.connected = undefined;
  }

  private async send(request: ClusterRequest, credentials: Credentials): Promise<ClusterResponse> {
    let { silenceMs = DEFAULT_SILENCE_MS } = request;
    const exchange = childController(request.signal);
    let wentSilent = false;
    const { clock } = this.network;
    /** Undefined while the reader has a chunk, since the time that it takes is not the server's silence. */
    let waitingSince: number | undefined = clock.elapsed();
    // Setting the timer anew for each chunk would take a twentieth of the time of a list.
    const timer = new Timer(clock, exchange.signal, () => {
      const leftMs = silenceMs - (clock.elapsed() - (waitingSince ?? clock.elapsed()));
      wentSilent = leftMs <= 0;
      if (wentSilent) exchange.abort();
      else timer.set(leftMs);
    });
    timer.set(silenceMs);
    const allowSilence = (milliseconds: number): void => {
      silenceMs = milliseconds;
      if (waitingSince !== undefined) waitingSince = clock.elapsed();
      timer.set(silenceMs);
    };
    const explain = (error: unknown): SourceError =>
      wentSilent
        ? new SourceError(
            'timeout',
            `the server sent nothing for ${Math.round(silenceMs / 1000)} s`,
          )
        : toSourceError(error, 'unreachable');

    async function* read(raw: RawResponse): AsyncGenerator<Buffer> {
      try {
        for await (const chunk of decoded(raw)) {
          waitingSince = undefined;
          yield chunk;
          waitingSince = clock.elapsed();
        }
        if (!raw.isComplete() || wentSilent) throw new Error('connection closed early');
      } catch (error) {
        throw explain(error);
      } finally {
        exchange.abort();
      }
    }

    try {
      const query = new URLSearchParams(request.query).toString();
      const raw = await this.transportFor(credentials).send({
        method: request.method ?? 'GET',
        path: this.prefix + request.path + (query && `?${query}`),
        headers: {
          accept: 'application/json',
          'user-agent': USER_AGENT,
          ...(!this.endpoint.disableCompression && { 'accept-encoding': 'gzip' }),
          ...(request.as ? impersonating(credentials.headers, request.as) : credentials.headers),
          // Node sends the body of a DELETE only if it is told the length.
          ...(request.body && { 'content-length': `${Buffer.byteLength(request.body)}` }),
          ...request.headers,
        },
        body: request.body,
        handshake: request.handshake,
        signal: exchange.signal,
      });
      if (raw.status === SWITCHING_PROTOCOLS) timer.clear();
      waitingSince = clock.elapsed();
      return { status: raw.status, headers: raw.headers, body: read(raw), allowSilence };
    } catch (error) {
      exchange.abort();
      throw explain(error);
    }
  }

  /** A client certificate belongs to a connection, so a new one needs new connections. */
  private transportFor(credentials: Credentials): Transport {
    const identity = credentials.certificate ?? '';
    if (this.connected?.identity !== identity) {
      this.disconnect();
      const lifetime = childController(this.signal);
      const transport = this.network.connect(this.endpoint, credentials, lifetime.signal);
      this.connected = { transport, lifetime, identity };
    }
    return this.connected.transport;
  }
}

function decoded({ headers, body }: RawResponse): AsyncIterable<Buffer> {
  if (headers['content-encoding'] !== 'gzip') return body;
  return pipeline(body, createGunzip({ chunkSize: GUNZIP_CHUNK_BYTES }), () => undefined);
}

export async function readBody(
  { body }: ClusterResponse,
  mostMib = LARGEST_BODY_MIB,
): Promise<Buffer> {
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of body) {
    size += chunk.length;
    if (size > mostMib * 2 ** 20)
      throw new SourceError('server', `the answer is over ${mostMib} MiB`);
    chunks.push(chunk);
  }
  return Buffer.concat(chunks);
}

export async function readJson(response: ClusterResponse): Promise<unknown> {
  return parseAnswer(await readBody(response));
}

/** JSON.parse quotes the text in its errors, and that text may be a Secret. */
export function parseAnswer(bytes: Buffer | string): unknown {
  try {
    return JSON.parse(bytes.toString());
  } catch {
    const message = 'the answer is not JSON; is this a Kubernetes API server?';
    throw new SourceError('server', message, { reason: 'NotKubernetes' });
  }
}
