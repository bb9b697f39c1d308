import { setFlagsFromString } from 'node:v8';
import { runInNewContext } from 'node:vm';

let collect: (() => void) | undefined;

/** Runs a full collection of this thread's heap, which holds the thread until it is done. */
export function collectGarbage(): void {
  if (!collect) setFlagsFromString('--expose-gc');
  (collect ??= runInNewContext('gc') as () => void)();
}

const { port1: closedPort } = new MessageChannel();
closedPort.close();

/**
 * Frees the memory behind a view at once, which empties every view of it. V8 answers each 64 MB of
 * buffers that it has yet to free with a full collection. Node 20 has no `ArrayBuffer.transfer`, but
 * what is transferred to a closed port is dropped.
 */
export function free({ buffer }: Uint8Array): void {
  // A small Buffer is cut from a pool that others use.
  if (buffer.byteLength > Buffer.poolSize) closedPort.postMessage(null, [buffer as ArrayBuffer]);
}
