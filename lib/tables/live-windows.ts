import type { Permissions } from '@/lib/access/scope';
import { systemClock } from '@/lib/async/clock';
import { nextTurn } from '@/lib/async/event-loop';
import { onAbort } from '@/lib/async/lifetime';
import type { Fleet } from '@/lib/cache/fleet';
import { openView } from '@/lib/query/view';
import { LiveWindow, type LiveRequest, type WindowListener } from './live-window';

export const FRAME_MS = 100;

/** A tab reopens its stream whenever it scrolls, and finds its other windows still here. */
export const LINGER_MS = 2000;

/** The share of the time that repeated queries may take, so that cheap deltas never wait long. */
const REFILL_SHARE = 0.2;

/** Every open window on this replica's share. Equal requests with equal scopes share one, and all move in one frame. */
export class LiveWindows {
  private readonly windows = new Map<string, { window: LiveWindow; lastUsedAt: number }>();
  /** Milliseconds that repeated queries may still take. It may be overdrawn by one query. */
  private allowance = 0;

  constructor(
    private readonly fleet: Fleet,
    signal: AbortSignal,
  ) {
    systemClock.every(FRAME_MS, signal, () => this.frame());
  }

  get size(): number {
    return this.windows.size;
  }

  /** Tells the listener the window now and at each change. Throws if the request is at fault. */
  async subscribe(
    request: LiveRequest,
    permissions: Permissions,
    listener: WindowListener,
    signal: AbortSignal,
  ): Promise<void> {
    const bind = await openView(this.fleet, request, permissions);
    const key = JSON.stringify([this.fleet.wakings, permissions.key, request]);
    if (!this.windows.has(key)) await nextTurn(permissions.key);
    if (signal.aborted) return;
    const shared = this.windows.get(key)?.window;
    const window = shared && !shared.hasFailed ? shared : new LiveWindow(this.fleet, bind, request);
    this.windows.set(key, { window, lastUsedAt: Date.now() });
    window.listeners.add(listener);
    onAbort(signal, () => window.listeners.delete(listener));
    listener.window(window.current);
  }

  private frame(): void {
    const stale: LiveWindow[] = [];
    for (const [key, entry] of this.windows) {
      const { window } = entry;
      const isWatched = window.listeners.size > 0;
      if (isWatched) entry.lastUsedAt = Date.now();
      window.advance();
      const isOver = window.staleSince !== undefined || Date.now() - entry.lastUsedAt > LINGER_MS;
      if (window.hasFailed || (!isWatched && isOver)) this.windows.delete(key);
      else if (window.staleSince !== undefined) stale.push(window);
    }

    this.allowance = Math.min(this.allowance + FRAME_MS * REFILL_SHARE, FRAME_MS * REFILL_SHARE);
    for (const window of stale.sort((a, b) => a.staleSince! - b.staleSince!)) {
      if (this.allowance <= 0) return;
      const start = performance.now();
      window.refill();
      this.allowance -= performance.now() - start;
    }
  }
}
