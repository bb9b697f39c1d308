import { randomUUID } from 'node:crypto';
import type { IncomingHttpHeaders, OutgoingHttpHeaders } from 'node:http';
import http2 from 'node:http2';
import https from 'node:https';
import type { Writable } from 'node:stream';
import type { KeyPair } from '@/e2e/support/certificates';
import { listenUntil } from '@/e2e/support/servers/proxies';
import type { RealCluster } from '@/e2e/support/servers/real-fleet';
import { onAbort } from '@/lib/async/lifetime';

type Request = { url?: string; headers: IncomingHttpHeaders };
type Response = Writable & { writeHead(status: number, headers: OutgoingHttpHeaders): unknown };

/**
 * An error that the proxy returns instead of the server's response. A 410 applies to watches, and
 * is sent as their last event.
 */
export interface Storm {
  status: 410 | 429 | 500;
  retryAfterSeconds?: number;
}

const REASONS = { 410: 'Expired', 429: 'TooManyRequests', 500: 'InternalError' };

/**
 * The HTTP proxy in front of a cluster. It relays reads, and can corrupt or replace the responses.
 */
export class FaultProxy {
  /** The only token that the proxy exchanges for the admin's. The API server refuses any other. */
  token = randomUUID();
  storm: Storm | undefined;
  /** Faults read these counts to prove that they took effect. */
  readonly counts = { stormed: 0, unauthorized: 0, expiredTokens: 0, streamedLists: 0, torn: 0 };
  /** Called when the API server is lost, so that clients can be given a closed socket. */
  onServerLost = (): void => undefined;
  private tear: { share: number; cut(response: Response): void } | undefined;
  private readonly watches = new Set<() => void>();
  private session: http2.ClientHttp2Session | undefined;

  constructor(private readonly apiServer: RealCluster) {}

  /** Returns the port. */
  async listen(keys: KeyPair, speaksHttp2: boolean, signal: AbortSignal): Promise<number> {
    const serve = (request: Request, response: Response): void => this.serve(request, response);
    const server = speaksHttp2
      ? http2.createSecureServer(keys, serve)
      : https.createServer({ ...keys, keepAliveTimeout: 0 }, serve);
    onAbort(signal, () => this.session?.destroy());
    return Number((await listenUntil(server, signal)).split(':')[1]);
  }

  /** Ends every watch cleanly, as an API server does at its timeout. */
  endWatches(): void {
    for (const end of this.watches) end();
  }

  /**
   * Sends only this fraction of the next changed object, then calls `cut` and sends nothing more.
   */
  tearNextObject(share: number, cut: (response: Response) => void): void {
    this.tear = { share, cut };
  }

  private serve({ url = '', headers }: Request, response: Response): void {
    response.on('error', () => undefined);
    const isWatch = url.includes('watch=true');
    if (this.storm && (isWatch || this.storm.status !== 410)) {
      return this.refuse(this.storm, response);
    }

    const isCurrent = headers.authorization === `Bearer ${this.token}`;
    const stream = this.upstream().request({
      ':path': url,
      accept: headers.accept,
      'accept-encoding': headers['accept-encoding'],
      'if-none-match': headers['if-none-match'],
      authorization: isCurrent ? `Bearer ${this.apiServer.token}` : headers.authorization,
    });
    const end = (): void => {
      stream.removeAllListeners('data');
      response.end();
    };
    response.once('close', () => {
      this.watches.delete(end);
      stream.close(http2.constants.NGHTTP2_CANCEL);
      stream.resume();
    });
    stream.on('error', () => response.destroy());
    stream.once('close', () => stream.rstCode && response.destroy());
    stream.once('response', ({ ':status': status = 502, ...answered }) => {
      // A watch that was being opened when a storm began would otherwise be unaffected by it.
      if (isWatch && this.storm) return this.refuse(this.storm, response);
      if (status === 401) this.counts.unauthorized++;
      if (status === 410 && url.includes('continue=')) this.counts.expiredTokens++;
      if (url.includes('sendInitialEvents=true')) this.counts.streamedLists++;
      response.writeHead(status, answered);
      response.write('');
      if (isWatch) this.watches.add(end);
      stream.once('end', end).on('data', (chunk: Buffer) => {
        const { tear } = this;
        if (!tear || !isWatch || !chunk.includes('"MODIFIED"')) return response.write(chunk);
        this.tear = undefined;
        this.counts.torn++;
        stream.removeAllListeners('data').off('end', end);
        response.write(chunk.subarray(0, chunk.length * tear.share), () => tear.cut(response));
      });
    });
  }

  private refuse({ status: code, retryAfterSeconds }: Storm, response: Response): void {
    this.counts.stormed++;
    const reason = REASONS[code];
    const message = 'a storm';
    const object = { kind: 'Status', apiVersion: 'v1', status: 'Failure', code, reason, message };
    response.writeHead(code === 410 ? 200 : code, {
      'content-type': 'application/json',
      ...(retryAfterSeconds && { 'retry-after': `${retryAfterSeconds}` }),
    });
    response.end(`${JSON.stringify(code === 410 ? { type: 'ERROR', object } : object)}\n`);
  }

  private upstream(): http2.ClientHttp2Session {
    if (!this.session || this.session.closed || this.session.destroyed) {
      this.session = http2.connect(this.apiServer.url, { ca: this.apiServer.ca });
      this.session.on('error', () => undefined).once('close', () => this.onServerLost());
    }
    return this.session;
  }
}
