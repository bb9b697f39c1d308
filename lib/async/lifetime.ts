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

/** Resolves when the signal aborts. */
export function whenAborted(signal: AbortSignal): Promise<undefined> {
  return new Promise((resolve) => onAbort(signal, () => resolve(undefined)));
}

/** Every request ends with an abort. A new error for each would cost a stack trace, which keeps its frames alive. */
const ABORTED = new DOMException('This operation was aborted', 'AbortError');

class ChildController extends AbortController {
  override abort(reason: unknown = ABORTED): void {
    super.abort(reason);
  }
}

/**
 * A controller that also aborts with its parent. Unlike `AbortSignal.any`, it leaves nothing on a
 * long-lived parent once it has aborted.
 */
export function childController(parent: AbortSignal): AbortController {
  const child = new ChildController();
  setMaxListeners(0, child.signal);
  onAbort(
    child.signal,
    onAbort(parent, () => child.abort()),
  );
  return child;
}
