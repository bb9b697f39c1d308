import { setImmediate } from 'node:timers/promises';
import { Clock } from './clock';

interface PendingCall {
  dueAt: number;
  callback(): void;
}

/** A clock for tests, whose time moves only in `advance`. */
export class ManualClock extends Clock {
  private readonly timers = new Set<PendingCall>();
  private time = 0;

  constructor(private startedAt = Date.UTC(2026, 0, 1)) {
    super();
  }

  get pendingTimers(): number {
    return this.timers.size;
  }

  now(): number {
    return this.startedAt + this.time;
  }

  elapsed(): number {
    return this.time;
  }

  /** As when the machine sleeps: the time of day moves on, and no timer does. */
  suspend(milliseconds: number): void {
    this.startedAt += milliseconds;
  }

  /** Fires the timers that fall due, in order. What one of them sets off runs before the next fires. */
  async advance(milliseconds: number): Promise<void> {
    const end = this.time + milliseconds;
    for (;;) {
      await setImmediate();
      const [next] = [...this.timers].sort((left, right) => left.dueAt - right.dueAt);
      if (!next || next.dueAt > end) break;
      this.timers.delete(next);
      this.time = next.dueAt;
      next.callback();
    }
    this.time = end;
  }

  protected schedule(delayMs: number, callback: () => void): () => void {
    // Whole milliseconds, as with real timers. A tiny delay would be rounded away, and time stand still.
    const timer = { dueAt: this.time + Math.max(Math.ceil(delayMs), 0), callback };
    this.timers.add(timer);
    return () => this.timers.delete(timer);
  }
}
