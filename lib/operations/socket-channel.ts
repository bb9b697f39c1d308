import { PassThrough, Writable } from 'node:stream';
import type { WebSocket } from 'ws';
import * as z from 'zod';
import { ApiError } from '@/lib/api/errors';
import { terminalSize, type TerminalSize } from '@/lib/api/features/terminals';
import {
  CHUNK_BYTES,
  HEARTBEAT_MS,
  WINDOW_BYTES,
  type ClientMessage,
  type ServerMessage,
} from '@/lib/api/sockets';
import type { Clock } from '@/lib/async/clock';
import { childController, onAbort } from '@/lib/async/lifetime';

const clientMessage: z.ZodType<ClientMessage> = z.discriminatedUnion('type', [
  z.object({ type: z.literal('ack'), bytes: z.int().min(0) }),
  terminalSize.extend({ type: z.literal('resize') }),
]);

const MOST_UNANSWERED_PINGS = 5;

/** A tiny message takes more memory than its bytes do. */
const MOST_WAITING_MESSAGES = 65_536;

/**
 * The server's side of a WebSocket of the API. A browser cannot stop reading a WebSocket, so each
 * side acknowledges the bytes that it has dealt with, and the other stays within a window of that.
 */
export class SocketChannel {
  /** The client's bytes. */
  readonly input = new PassThrough();
  /** Bytes for the client. */
  readonly output = new Writable({ write: (chunk: Buffer, _, done) => this.write(chunk, done) });
  /** Aborts when the client has left, or has been sent the last message. */
  readonly signal: AbortSignal;
  /** The client's last size, if it has sent one. */
  size: TerminalSize | undefined;
  onResize: ((size: TerminalSize) => void) | undefined;
  /** Goes with each heartbeat. */
  renewId: string | undefined;

  private readonly lifetime: AbortController;
  private unacknowledged = 0;
  private waitingMessages = 0;
  private passedOn = 0;
  private resumeOutput: (() => void) | undefined;

  constructor(
    private readonly socket: WebSocket,
    clock: Clock,
    until: AbortSignal,
  ) {
    this.lifetime = childController(until);
    this.signal = this.lifetime.signal;
    onAbort(this.signal, () => socket.close());
    socket.on('error', () => this.lifetime.abort()).once('close', () => this.lifetime.abort());
    socket.on('message', (data: Buffer, isBinary) => {
      if (this.signal.aborted) return;
      if (isBinary) this.take(data);
      else this.obey(data.toString());
    });

    let unanswered = 0;
    socket.on('pong', () => (unanswered = 0));
    clock.every(HEARTBEAT_MS, this.signal, () => {
      if (unanswered++ === MOST_UNANSWERED_PINGS) return socket.terminate();
      socket.ping();
      this.send({ type: 'heartbeat', renew: this.renewId });
    });
  }

  send(message: ServerMessage): void {
    if (!this.signal.aborted) this.socket.send(JSON.stringify(message));
  }

  /** Sends the last message, unless one has been sent. */
  finish(message: ServerMessage): void {
    this.send(message);
    this.lifetime.abort();
  }

  fail({ detail }: ApiError): void {
    this.finish({ type: 'error', error: detail });
  }

  private write(chunk: Buffer, done: () => void): void {
    if (this.signal.aborted) return done();
    this.unacknowledged += chunk.length;
    this.socket.send(chunk, () => {
      if (this.unacknowledged < WINDOW_BYTES) done();
      else this.resumeOutput = done;
    });
  }

  private take(chunk: Buffer): void {
    if (
      this.input.writableLength > WINDOW_BYTES ||
      ++this.waitingMessages > MOST_WAITING_MESSAGES
    ) {
      const message = 'More was sent than the container has taken, past the limit of 1 MiB.';
      return this.fail(new ApiError('limit-exceeded', message));
    }
    this.input.write(chunk, () => {
      this.waitingMessages--;
      this.passedOn += chunk.length;
      if (this.passedOn < CHUNK_BYTES) return;
      this.send({ type: 'ack', bytes: this.passedOn });
      this.passedOn = 0;
    });
  }

  private obey(text: string): void {
    let message: ClientMessage;
    try {
      message = clientMessage.parse(JSON.parse(text));
    } catch {
      return this.fail(new ApiError('bad-request', 'A text message must be an ack or a resize.'));
    }
    if (message.type === 'resize') {
      this.size = { columns: message.columns, rows: message.rows };
      return this.onResize?.(this.size);
    }
    this.unacknowledged = Math.max(this.unacknowledged - message.bytes, 0);
    if (this.unacknowledged >= WINDOW_BYTES) return;
    const resume = this.resumeOutput;
    this.resumeOutput = undefined;
    resume?.();
  }
}
