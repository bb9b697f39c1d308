import { ApiError } from '@/lib/api/errors';
import type { TerminalSize } from '@/lib/api/features/terminals';
import {
  CHUNK_BYTES,
  HEARTBEAT_MS,
  WINDOW_BYTES,
  type ClientMessage,
  type EndMessage,
  type OpenMessage,
  type ServerMessage,
} from '@/lib/api/sockets';
import { CONNECTION_LOST, hasCode, postJson } from './http';

/** After this long without a heartbeat, the connection is taken to be lost. */
const SILENCE_MS = 6 * HEARTBEAT_MS;

const NOT_OPENED =
  'No WebSocket could be opened. Either Fleetglass cannot be reached, or a proxy in front of it passes none on.';

export interface SocketListener {
  onProgress?(message: string): void;
  onOpen?(message: OpenMessage): void;
  /** The container's bytes. More come only as fast as `done` is called. */
  onBytes?(bytes: Uint8Array, done: () => void): void;
  /** How many of the bytes that were sent have been passed to the container. */
  onDelivered?(total: number): void;
}

/** The page's side of a WebSocket of the API. */
export class ContainerSocket {
  /** Rejects with the server's error, or when the connection is lost or the signal aborts. */
  readonly ended: Promise<EndMessage>;
  private readonly socket: WebSocket;
  private readonly queue: Uint8Array<ArrayBuffer>[] = [];
  private onEmpty: (() => void) | undefined;
  private fail!: (error: unknown) => void;
  private sent = 0;
  private delivered = 0;
  private consumed = 0;

  constructor(
    path: string,
    private readonly listener: SocketListener,
    signal: AbortSignal,
  ) {
    const socket = new WebSocket(location.origin.replace(/^http/, 'ws') + path);
    socket.binaryType = 'arraybuffer';
    this.socket = socket;
    let silence: ReturnType<typeof setTimeout> | undefined;
    this.ended = new Promise<EndMessage>((resolve, reject) => {
      this.fail = reject;
      const hear = (): void => {
        clearTimeout(silence);
        silence = setTimeout(() => reject(new Error(CONNECTION_LOST)), SILENCE_MS);
      };
      hear();
      signal.addEventListener('abort', () => reject(signal.reason));
      socket.onclose = () => reject(new Error(NOT_OPENED));
      socket.onopen = () => {
        socket.onclose = () => reject(new Error(CONNECTION_LOST));
        this.flush();
      };
      socket.onmessage = ({ data }: MessageEvent<string | ArrayBuffer>) => {
        if (typeof data !== 'string') return this.receive(new Uint8Array(data));
        hear();
        this.obey(JSON.parse(data) as ServerMessage, resolve);
      };
    }).finally(() => {
      clearTimeout(silence);
      socket.onmessage = null;
      socket.onopen = () => socket.close();
      if (socket.readyState === WebSocket.OPEN) socket.close();
    });
  }

  /** Sends the bytes in order, as fast as the container takes them. */
  write(bytes: Uint8Array<ArrayBuffer>): void {
    this.queue.push(bytes);
    this.flush();
  }

  /** Reads the file as it is sent. If it cannot be read, the connection ends with that. */
  writeFile(file: Blob): void {
    const sending = new WritableStream<Uint8Array<ArrayBuffer>>({
      write: (bytes) =>
        new Promise((resolve) => {
          this.onEmpty = resolve;
          this.write(bytes);
        }),
    });
    const unreadable = new Error(
      'The file could not be read to its end. It may have been changed.',
    );
    file
      .stream()
      .pipeTo(sending)
      .catch(() => this.fail(unreadable));
  }

  resize(size: TerminalSize): void {
    this.tell({ type: 'resize', ...size });
  }

  private tell(message: ClientMessage): void {
    if (this.socket.readyState === WebSocket.OPEN) this.socket.send(JSON.stringify(message));
  }

  private flush(): void {
    const { queue, socket } = this;
    while (queue[0] && socket.readyState === WebSocket.OPEN) {
      const bytes = queue[0];
      const taken = Math.min(bytes.length, CHUNK_BYTES);
      if (this.sent + taken - this.delivered > WINDOW_BYTES) return;
      socket.send(bytes.subarray(0, taken));
      this.sent += taken;
      if (taken === bytes.length) queue.shift();
      else queue[0] = bytes.subarray(taken);
    }
    if (queue.length === 0) this.onEmpty?.();
  }

  private receive(bytes: Uint8Array): void {
    this.listener.onBytes?.(bytes, () => {
      this.consumed += bytes.length;
      if (this.consumed < CHUNK_BYTES) return;
      this.tell({ type: 'ack', bytes: this.consumed });
      this.consumed = 0;
    });
  }

  private obey(message: ServerMessage, end: (end: EndMessage) => void): void {
    const { listener } = this;
    switch (message.type) {
      case 'ack':
        this.delivered += message.bytes;
        listener.onDelivered?.(this.delivered);
        return this.flush();
      case 'heartbeat':
        if (!message.renew) return;
        // Any other failure is left to the next heartbeat.
        return void postJson('/api/terminal/renew', { id: message.renew })
          .then((response) => response.text())
          .catch((error: unknown) => hasCode(error, 'unauthenticated') && this.fail(error));
      case 'progress':
        return listener.onProgress?.(message.message);
      case 'open':
        return listener.onOpen?.(message);
      case 'end':
        return end(message);
      case 'error':
        return this.fail(new ApiError(message.error.code, message.error.message, message.error));
    }
  }
}
