import { setMaxListeners } from 'node:events';

/**
 * Runs `cleanup` when the signal aborts, or now if it has. Returns a function that cancels that.
 */
export function onAbort(signal: AbortSignal, cleanup: () => void): () => void {
  setMaxListeners(0, signal);
  if (signal.aborted) cleanup();
  else signal.addEventListener('abort', cleanup, { once: true });
  return () => signal.removeEventListener('abort', cleanup);
}

/**
 * A controller that also aborts with its parent. Unlike `AbortSignal.any`, it leaves nothing on a
 * long-lived parent once it has aborted.
 */
export function childController(parent: AbortSignal): AbortController {
  const child = new AbortController();
  setMaxListeners(0, child.signal);
  onAbort(
    child.signal,
    onAbort(parent, () => child.abort()),
  );
  return child;
}
