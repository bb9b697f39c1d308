import type { Caller } from '@/lib/access/caller';
import { applyDelta, diffWindows, type WindowDelta } from '@/lib/api/delta';
import { ApiError, type ErrorDetail } from '@/lib/api/errors';
import type { WindowRequest } from '@/lib/api/requests';
import type { RowWindow } from '@/lib/api/window';
import { onAbort } from '@/lib/async/lifetime';
import type { LiveWindows } from './live-windows';

export type WindowFrame = { snapshot: RowWindow } | { delta: WindowDelta };

/** One shard's live part of a window. A slow reader skips frames, and never sees a gap. */
export async function* framesOf(
  windows: LiveWindows,
  request: WindowRequest,
  { permissions }: Caller,
  signal: AbortSignal,
): AsyncGenerator<WindowFrame> {
  const seen: { window?: RowWindow; failure?: ErrorDetail; wake?(): void } = {};
  const note = (news: typeof seen): void => Object.assign(seen, news).wake?.();
  const listener = {
    window: (window: RowWindow) => note({ window }),
    failure: (failure: ErrorDetail) => note({ failure }),
  };
  onAbort(signal, () => note({}));
  await windows.subscribe({ ...request, isKeyed: true }, permissions, listener, signal);

  for (let sent: RowWindow | undefined; !signal.aborted;) {
    const { window, failure } = seen;
    if (failure) throw new ApiError(failure.code, failure.message, failure);
    if (window === sent || !window) {
      await new Promise<void>((resolve) => (seen.wake = resolve));
      continue;
    }
    const before = sent;
    sent = window;
    if (JSON.stringify(before?.columns) !== JSON.stringify(window.columns)) {
      yield { snapshot: window };
    } else {
      const delta = diffWindows(before!, window);
      if (delta) yield { delta };
    }
  }
}

export function applyFrame(window: RowWindow | undefined, frame: WindowFrame): RowWindow {
  return 'snapshot' in frame ? frame.snapshot : applyDelta(window!, frame.delta);
}
