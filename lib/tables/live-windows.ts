import type { Permissions } from '@/lib/access/scope';
import { nextTurn } from '@/lib/async/event-loop';
import { Holders } from '@/lib/async/holders';
import { onAbort, childController } from '@/lib/async/lifetime';
import { Timer } from '@/lib/async/timer';
import type { Readers } from '@/lib/query/readers';
import { LiveWindow, type LiveRequest, type WindowListener } from './live-window';
import { prepareQuery } from './table-query';

/** The time between two updates of a window, where updating all windows takes long. */
export const FRAME_MS = 100;

/** Frames that take little of the time come sooner, but no sooner than this. */
const SHORTEST_FRAME_MS = 40;
const FRAME_SHARE = 0.15;

/** The share of the time that repeated queries may take, so that cheap deltas never wait long. */
const REFILL_SHARE = 0.2;

interface Entry {
  window: LiveWindow;
  holders: Holders;
  lifetime: AbortController;
}

/**
 * Every open window on this replica's share. Equal requests with equal permissions share one. All
 * are updated together, in a frame that follows a change, so an idle server runs none.
 */
export class LiveWindows {
  private readonly windows = new Map<string, Entry>();
  /** Milliseconds that repeated queries may still take. One query may overdraw it. */
  private allowance = 0;
  private lastFrameAt = 0;
  private frameMs = SHORTEST_FRAME_MS;
  private hasStateChanged = false;
  private readonly refresh: Timer;
  private readonly nextFrame: Timer;

  constructor(
    private readonly readers: Readers,
    private readonly signal: AbortSignal,
  ) {
    this.refresh = new Timer(readers.clock, signal, () => this.scheduleFrame());
    this.nextFrame = new Timer(readers.clock, signal, () => this.frame());
    readers.stateChanges.subscribe(() => this.followState(), signal);
    readers.changes.subscribe(() => this.scheduleFrame(), signal);
  }

  get size(): number {
    return this.windows.size;
  }

  /** Gives the listener the window now and after each change. Throws if the request is invalid. */
  async subscribe(
    request: LiveRequest,
    permissions: Permissions,
    listener: WindowListener,
    signal: AbortSignal,
  ): Promise<void> {
    const { readers } = this;
    const compile = await prepareQuery(readers, request, permissions);
    const key = JSON.stringify([readers.suspensions, permissions.key, request]);
    if (!this.windows.has(key)) await nextTurn(permissions.key);
    if (signal.aborted) return;
    let entry = this.windows.get(key);
    if (!entry || entry.window.hasFailed) {
      const window = new LiveWindow(compile, request, readers.clock, readers.refreshMs);
      entry?.lifetime.abort();
      const lifetime = childController(this.signal);
      entry = { window, lifetime, holders: new Holders(readers.clock, lifetime) };
      this.windows.set(key, entry);
      onAbort(entry.lifetime.signal, () => this.windows.delete(key));
      permissions.changes.subscribe(() => this.followState(), entry.lifetime.signal);
      this.scheduleFrame();
    }
    const { window } = entry;
    window.listeners.add(listener);
    entry.holders.hold(signal);
    onAbort(signal, () => window.listeners.delete(listener));
    listener.window(window.current);
  }

  private followState(): void {
    this.hasStateChanged = true;
    this.scheduleFrame();
  }

  private scheduleFrame(): void {
    if (this.nextFrame.isSet || this.windows.size === 0) return;
    const { clock } = this.readers;
    const sinceLastMs = Math.max(0, clock.now() - this.lastFrameAt);
    this.nextFrame.set(Math.max(0, this.frameMs - sinceLastMs));
  }

  private frame(): void {
    const now = this.readers.clock.now();
    const earned = Math.max(this.frameMs, now - this.lastFrameAt) * REFILL_SHARE;
    this.allowance = Math.min(this.allowance + earned, FRAME_MS * REFILL_SHARE);
    this.lastFrameAt = now;
    const { hasStateChanged } = this;
    this.hasStateChanged = false;

    const stale: LiveWindow[] = [];
    const frameStart = performance.now();
    for (const { window, holders, lifetime } of this.windows.values()) {
      window.advance(hasStateChanged);
      // Its query is not run again for nobody.
      const isUnwanted = holders.isLingering && window.staleSince !== undefined;
      if (window.hasFailed || isUnwanted) lifetime.abort();
      else if (window.staleSince !== undefined) stale.push(window);
    }
    const affordableMs = (performance.now() - frameStart) / FRAME_SHARE;
    this.frameMs = Math.min(Math.max(SHORTEST_FRAME_MS, affordableMs), FRAME_MS);
    for (const window of stale.sort((a, b) => a.staleSince! - b.staleSince!)) {
      if (this.allowance <= 0) return this.scheduleFrame();
      const start = performance.now();
      window.refill();
      this.allowance -= performance.now() - start;
    }
    this.scheduleRefresh();
  }

  /** Asks for a frame at the first time at which a window needs one without any change. */
  private scheduleRefresh(): void {
    this.refresh.clear();
    if (this.windows.size === 0) return;
    let at = Infinity;
    for (const { window } of this.windows.values()) at = Math.min(at, window.refreshAt);
    this.refresh.set(Math.max(0, at - this.readers.clock.now()));
  }
}
