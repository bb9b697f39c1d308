import { WebSocket } from 'ws';
import type { ExecLine, ExecResult } from '@/lib/api/features/exec';
import { CHUNK_BYTES, WINDOW_BYTES, type ServerMessage } from '@/lib/api/sockets';
import type { Product } from './product';

type Client = Pick<Product, 'url' | 'headers' | 'fetch'>;

/** A WebSocket of the API, used as the page uses it. */
export interface TestSocket {
  socket: WebSocket;
  /** The container's bytes so far, as text. */
  output(): string;
  received: number;
  /** While false, nothing is acknowledged. */
  reads: boolean;
  /** While false, no heartbeat is answered. */
  renews: boolean;
  /** Resolves with the `open` message, or with the last one if there is none. */
  opened: Promise<ServerMessage>;
  /** Resolves with the last message. */
  ended: Promise<ServerMessage>;
  /** Resolves once all has been sent, within the window. */
  send(bytes: string | Buffer): Promise<void>;
  acknowledge(): void;
}

export function openSocket(
  client: Client,
  path: string,
  parameters: object,
  headers = {},
): TestSocket {
  const query = new URLSearchParams(
    Object.entries(parameters).map(([key, value]) => [key, `${value}`]),
  );
  const socket = new WebSocket(`${client.url.replace('http', 'ws')}${path}?${query}`, {
    headers: { ...client.headers, ...headers },
  });
  const chunks: Buffer[] = [];
  let acknowledged = 0;
  let inFlight = 0;
  let onRoom = (): void => undefined;
  let last: ServerMessage;
  let onOpen!: (message: ServerMessage) => void;
  const ended = new Promise<ServerMessage>((resolve, reject) =>
    socket.on('error', reject).on('close', () => resolve(last)),
  );
  const opened = Promise.race([new Promise<ServerMessage>((resolve) => (onOpen = resolve)), ended]);
  opened.catch(() => undefined);
  const self: TestSocket = {
    socket,
    opened,
    ended,
    received: 0,
    reads: true,
    renews: true,
    output: () => Buffer.concat(chunks).toString(),
    async send(given) {
      await opened;
      const bytes = Buffer.from(given);
      for (let at = 0; at < bytes.length && socket.readyState === socket.OPEN; at += CHUNK_BYTES) {
        const chunk = bytes.subarray(at, at + CHUNK_BYTES);
        while (inFlight + chunk.length > WINDOW_BYTES && socket.readyState === socket.OPEN) {
          await new Promise<void>((resolve) => (onRoom = resolve));
        }
        inFlight += chunk.length;
        socket.send(chunk);
      }
    },
    acknowledge() {
      socket.send(JSON.stringify({ type: 'ack', bytes: self.received - acknowledged }));
      acknowledged = self.received;
    },
  };
  socket.on('close', () => onRoom());
  socket.on('message', (data: Buffer, isBinary) => {
    if (isBinary) {
      chunks.push(data);
      self.received += data.length;
      if (self.reads && self.received - acknowledged >= CHUNK_BYTES) self.acknowledge();
      return;
    }
    last = JSON.parse(data.toString());
    if (last.type === 'open') onOpen(last);
    if (last.type === 'ack') {
      inFlight -= last.bytes;
      onRoom();
    }
    if (last.type === 'heartbeat' && last.renew && self.renews) {
      const body = JSON.stringify({ id: last.renew });
      client.fetch('/api/terminal/renew', { method: 'POST', body }).then(
        (response) => response.text(),
        () => undefined,
      );
    }
  });
  return self;
}

/** The results of a command, which must not be refused. */
export async function execIn(client: Client, request: object): Promise<ExecResult[]> {
  const response = await client.fetch('/api/exec', {
    method: 'POST',
    body: JSON.stringify(request),
  });
  const text = await response.text();
  if (!response.ok) throw new Error(text);
  const lines = text
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line) as ExecLine);
  return lines.filter((line) => 'target' in line);
}
