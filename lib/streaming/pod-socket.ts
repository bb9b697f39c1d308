import type { Duplex, Readable, Writable } from 'node:stream';
import type { WebSocketInterface } from '@kubernetes/client-node/dist/web-socket-handler.js';
import type { WebSocket } from 'ws';
import { requestAs } from '@/lib/access/as-caller';
import type { Caller } from '@/lib/access/caller';
import { hasStatus } from '@/lib/actions/refusals';
import type { Clock } from '@/lib/async/clock';
import { childController } from '@/lib/async/lifetime';
import type { Cluster } from '@/lib/clusters/cluster';
import { SourceError, toSourceError } from '@/lib/sources/source-error';
import { SWITCHING_PROTOCOLS } from '@/lib/sources/transport/client';
import { webSocketHandshake } from '@/lib/sources/transport/handshakes';

/**
 * Every supported server has this version, and passes it to the kubelet as it is. The next one adds
 * only an end of standard input, which nothing here needs.
 */
const PROTOCOL = 'v4.channel.k8s.io';

const PING_MS = 5000;
const MOST_UNANSWERED_PINGS = 5;

/** The API server dials the kubelet, and that the container runtime, before the upgrade is answered. */
export const HANDSHAKE_MS = 35_000;

/** Whose connection to which pod. */
export interface PodAddress {
  caller: Caller;
  cluster: Cluster;
  namespace: string;
  pod: string;
  clock: Clock;
}

export interface SocketStreams {
  /** What client-node sends. It is paused while the connection is full. */
  input: Readable;
  /** Where client-node writes. The connection is not read while one of these is full. */
  outputs: Writable[];
  /** Sees each frame first, and returns false to keep it from client-node. */
  onFrame?(channel: number, bytes: Buffer): boolean;
  onClose(): void;
}

/**
 * What client-node's Exec, Attach and PortForward connect through: our transport, as the caller,
 * and with the backpressure that they lack. The signal breaks the connection.
 */
export function podSocket(
  { caller, cluster, clock }: PodAddress,
  streams: SocketStreams,
  signal: AbortSignal,
): WebSocketInterface {
  return {
    async connect(path, _, onFrame) {
      const lifetime = childController(signal);
      let opened: WebSocket | undefined;
      const handshake = webSocketHandshake(PROTOCOL, (webSocket, socket) => {
        opened = webSocket;
        webSocket.on('message', (frame: Buffer) => {
          const channel = frame[0];
          const bytes = frame.subarray(1);
          if (channel === undefined || streams.onFrame?.(channel, bytes) === false) return;
          onFrame?.(channel, bytes);
        });
        webSocket.once('close', () => {
          lifetime.abort();
          streams.onClose();
        });
        applyBackpressure(webSocket, socket, streams);
        keepAlive(webSocket, clock, lifetime.signal);
      });
      try {
        // A kubelet refuses a client that accepts only JSON.
        const headers = { accept: '*/*' };
        const request = {
          path,
          headers,
          handshake,
          silenceMs: HANDSHAKE_MS,
          signal: lifetime.signal,
        };
        const { status } = await requestAs(caller, cluster, request);
        if (status === SWITCHING_PROTOCOLS) return opened!;
        throw new SourceError('server', 'a proxy in front of the cluster passes no WebSockets on');
      } catch (error) {
        lifetime.abort();
        throw explainRefusal(error);
      }
    },
  };
}

/** `create` has been reviewed by now. */
function explainRefusal(error: unknown): unknown {
  const { message } = toSourceError(error);
  if (!hasStatus(error, 403) || !message.includes('cannot get resource')) return error;
  const advice = 'a WebSocket opens with a GET, so the role needs get as well as create';
  return new SourceError('forbidden', `${message}; ${advice}`, { status: 403 });
}

function applyBackpressure(
  webSocket: WebSocket,
  socket: Duplex,
  { input, outputs }: SocketStreams,
): void {
  const follow = (): void => {
    if (outputs.some((output) => output.writableNeedDrain)) webSocket.pause();
    else if (webSocket.isPaused) webSocket.resume();
  };
  webSocket.on('message', follow);
  for (const output of outputs) output.on('drain', follow).on('close', follow);

  // client-node's listener is the one that starts the flow.
  input.once('resume', () => input.on('data', () => socket.writableNeedDrain && input.pause()));
  socket.on('drain', () => input.resume());
}

/**
 * Pings only a quiet connection. A ping that reaches a runtime after it has closed its end resets
 * the connection, and output that was still on its way would be lost.
 */
function keepAlive(webSocket: WebSocket, clock: Clock, signal: AbortSignal): void {
  let quietTicks = 0;
  const hear = (): void => void (quietTicks = 0);
  webSocket.on('message', hear).on('pong', hear);
  clock.every(PING_MS, signal, () => {
    // A pong can be neither read while we pause, nor sent while the pod takes no input.
    if (webSocket.isPaused || webSocket.bufferedAmount > 0) hear();
    if (quietTicks > MOST_UNANSWERED_PINGS) webSocket.terminate();
    else if (quietTicks++ > 0) webSocket.ping();
  });
}
