import type { Socket } from 'node:net';
import { PassThrough, Writable } from 'node:stream';
import { PortForward } from '@kubernetes/client-node/dist/portforward.js';
import { childController, onAbort, whenAborted } from '@/lib/async/lifetime';
import { podSocket, type PodAddress } from '@/lib/streaming/pod-socket';
import { NO_KUBECONFIG } from '@/lib/streaming/process';

/**
 * The protocol cannot pass on the end of the client's input, and closing would lose the reply. So
 * the connection stays until the pod has been quiet for this long.
 */
const LINGER_MS = 5000;

const LONGEST_ERROR = 1000;

/** Each channel begins with the port's number. */
const PORT_BYTES = 2;

/**
 * Carries one TCP connection to a pod's port, and calls `onReply` at the pod's first byte. If none
 * came, it resolves with what the kubelet complained of, and otherwise with ''.
 */
export async function carry(
  client: Socket,
  address: PodAddress,
  { port, onReply }: { port: number; onReply(): void },
  until: AbortSignal,
): Promise<string> {
  const lifetime = childController(until);
  const { signal } = lifetime;
  let complaint = '';
  const errors = new Writable({
    write(chunk: Buffer, _, done) {
      complaint = (complaint + chunk.toString()).slice(0, LONGEST_ERROR);
      done();
    },
  });
  // client-node would close the WebSocket at the end of its input, so it never sees that.
  const input = new PassThrough();
  let isQuiet = false;
  let received = -PORT_BYTES;
  const onFrame = (channel: number, { length }: Buffer): boolean => {
    if (channel !== 0) return true;
    if (received <= 0 && received + length > 0) onReply();
    received += length;
    isQuiet = false;
    return client.writable;
  };
  const streams = { input, outputs: [client], onFrame, onClose: () => lifetime.abort() };
  client.once('close', () => lifetime.abort());
  onAbort(signal, () => client.unpipe(input).resume());
  try {
    if (client.destroyed) return '';
    const forward = new PortForward(NO_KUBECONFIG, true, podSocket(address, streams, signal));
    const [namespace, pod] = [address.namespace, address.pod].map(encodeURIComponent);
    await forward.portForward(namespace!, pod!, [port], client, errors, input);
    if (!signal.aborted) client.pipe(input, { end: false });
    address.clock.every(LINGER_MS, signal, () => {
      const isBusy = client.writableNeedDrain || input.isPaused();
      if (isQuiet && !isBusy) lifetime.abort();
      isQuiet = client.readableEnded;
    });
    await whenAborted(signal);
    return received > 0 ? '' : complaint;
  } finally {
    lifetime.abort();
  }
}
