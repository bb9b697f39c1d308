import type { Clock } from './clock';

/** A callback with at most one call pending. No call is made after the signal has aborted. */
export class Timer {
  private pending: { dueAt: number; cancel(): void } | undefined;

  constructor(
    private readonly clock: Clock,
    private readonly signal: AbortSignal,
    private readonly callback: () => void,
  ) {}

  get isSet(): boolean {
    return this.pending !== undefined;
  }

  /** Replaces the pending call, if there is one. */
  set(delayMs: number): void {
    this.clear();
    const cancel = this.clock.after(delayMs, this.signal, () => {
      this.pending = undefined;
      this.callback();
    });
    this.pending = { dueAt: this.clock.elapsed() + delayMs, cancel };
  }

  /** Makes sure of a call within the delay. A call that is due sooner is kept. */
  setWithin(delayMs: number): void {
    if (!this.pending || this.pending.dueAt > this.clock.elapsed() + delayMs) this.set(delayMs);
  }

  clear(): void {
    this.pending?.cancel();
    this.pending = undefined;
  }
}
