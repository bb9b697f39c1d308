import { onAbort } from './lifetime';

/**
 * The time, and every wait. Code that depends on either is given a clock, so that a unit test can
 * pass a `ManualClock` and need not wait. A wait ends with its signal and leaves no timer behind.
 */
export abstract class Clock {
  /** Milliseconds since the epoch. */
  abstract now(): number;

  /** Calls `callback` once after the delay. Returns a function that cancels the call. */
  protected abstract schedule(delayMs: number, callback: () => void): () => void;

  /** Calls `callback` once after the delay, unless the signal aborts first. */
  after(delayMs: number, signal: AbortSignal, callback: () => void): void {
    const cancel = this.schedule(delayMs, () => {
      forget();
      callback();
    });
    const forget = onAbort(signal, cancel);
  }

  /** Calls `tick` at each interval until the signal aborts. */
  every(intervalMs: number, signal: AbortSignal, tick: () => void): void {
    let cancel: () => void;
    const scheduleNext = (): void => {
      cancel = this.schedule(intervalMs, () => {
        scheduleNext();
        tick();
      });
    };
    scheduleNext();
    onAbort(signal, () => cancel());
  }

  /** Resolves after the delay, or as soon as the signal aborts. */
  sleep(delayMs: number, signal: AbortSignal): Promise<void> {
    return new Promise((resolve) => {
      const cancel = this.schedule(delayMs, () => {
        forget();
        resolve();
      });
      const forget = onAbort(signal, () => {
        cancel();
        resolve();
      });
    });
  }
}

class SystemClock extends Clock {
  now(): number {
    return Date.now();
  }

  protected schedule(delayMs: number, callback: () => void): () => void {
    const timer = setTimeout(callback, delayMs);
    return () => clearTimeout(timer);
  }
}

export const systemClock: Clock = new SystemClock();
