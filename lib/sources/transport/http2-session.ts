import http2 from 'node:http2';
import type { Socket } from 'node:net';
import { onAbort } from '@/lib/async/lifetime';
import { SourceError } from '@/lib/sources/source-error';
import type { RawRequest, RawResponse } from './network';

/** A dead connection is detected within twice this time, even if all watches on it are quiet. */
const PING_MS = 15_000;

/** The default of 64 KiB would limit a list to that much for each round trip. A watch that is behind holds this much. */
const STREAM_WINDOW_BYTES = 1024 * 1024;
const SESSION_WINDOW_BYTES = 16 * 1024 * 1024;

/** The server did nothing with the request, as when it crosses a GOAWAY, so it can be sent again. */
export function isRefusedStream(error: unknown): boolean {
  return error instanceof Error && error.message.endsWith('NGHTTP2_REFUSED_STREAM');
}

/** One HTTP/2 connection, checked by pings. */
export class Http2Session {
  private streams = 0;

  private constructor(private readonly session: http2.ClientHttp2Session) {}

  /** Resolves once the server has said how many streams it allows. */
  static open(origin: string, socket: Socket): Promise<Http2Session> {
    const session = http2.connect(origin, {
      createConnection: () => socket,
      settings: { initialWindowSize: STREAM_WINDOW_BYTES, enablePush: false },
      maxSessionMemory: 64,
    });
    let answered = false;
    const timer = setInterval(() => {
      if (!answered) return session.destroy(new SourceError('timeout', 'the server went silent'));
      if (session.closed || session.destroyed) return;
      answered = false;
      session.ping((error) => (answered = !error));
    }, PING_MS);
    socket.once('close', () => {
      clearInterval(timer);
      session.destroy();
    });

    return new Promise((resolve, reject) => {
      // TLS 1.3 refuses a client certificate after the handshake, and the session then never closes.
      socket.once('error', (error) => {
        reject(error);
        socket.destroy();
      });
      session.on('error', reject);
      session.once('close', () => reject(new SourceError('unreachable', 'connection closed')));
      session.once('remoteSettings', () => {
        answered = true;
        session.setLocalWindowSize(SESSION_WINDOW_BYTES);
        resolve(new Http2Session(session));
      });
    });
  }

  get isOpen(): boolean {
    return !this.session.closed && !this.session.destroyed;
  }

  /** A stream past the server's limit would wait in silence until a watch ends. */
  get hasRoom(): boolean {
    const most = this.session.remoteSettings.maxConcurrentStreams ?? 100;
    return this.isOpen && this.streams < Math.max(most, 1);
  }

  send({ method, path, headers, body, signal }: RawRequest): Promise<RawResponse> {
    const stream = this.session.request(
      { ...headers, ':method': method, ':path': path },
      { endStream: body === undefined },
    );
    this.streams++;
    if (body !== undefined) stream.end(body);
    const forget = onAbort(signal, () => {
      stream.close(http2.constants.NGHTTP2_CANCEL);
      stream.destroy();
    });

    return new Promise((resolve, reject) => {
      let isAnswered = false;
      stream.on('error', (error) => reject(error.cause ?? error));
      stream.once('close', () => {
        this.streams--;
        forget();
        // Making an error for each request would add a tenth to the cost of an access review.
        if (!isAnswered) reject(new SourceError('unreachable', 'connection closed'));
      });
      stream.once('response', (answer) => {
        isAnswered = true;
        resolve({
          status: answer[':status'] ?? 0,
          headers: answer,
          body: stream,
          isComplete: () => !stream.rstCode,
        });
      });
    });
  }
}
