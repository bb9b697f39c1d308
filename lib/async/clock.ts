import { onAbort } from './lifetime';

/**
 * The time, and every wait. Code that depends on either is given a clock, so that a unit test can
 * pass a `ManualClock` and need not wait. A wait ends with its signal and leaves no timer behind.
 */
export abstract class Clock {
  /** Milliseconds since the epoch. */
  abstract now(): number;

  /** Milliseconds as timers count them: from any start, and without the time that a machine sleeps. */
  abstract elapsed(): number;

  /** Calls `callback` once after the delay. Returns a function that cancels the call. */
  protected abstract schedule(delayMs: number, callback: () => void): () => void;

  /** Calls `callback` once after the delay, unless the signal aborts or the result is called first. */
  after(delayMs: number, signal: AbortSignal, callback: () => void): () => void {
    const cancel = this.schedule(delayMs, () => {
      forget();
      callback();
    });
    const forget = onAbort(signal, cancel);
    return () => {
      forget();
      cancel();
    };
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

/** Node fires a timer with a longer delay, such as Infinity, at once. This is almost 25 days. */
const LONGEST_DELAY_MS = 2 ** 31 - 1;

class SystemClock extends Clock {
  now(): number {
    return Date.now();
  }

  elapsed(): number {
    return performance.now();
  }

  protected schedule(delayMs: number, callback: () => void): () => void {
    const timer = setTimeout(callback, Math.min(delayMs, LONGEST_DELAY_MS));
    return () => clearTimeout(timer);
  }
}

export const systemClock: Clock = new SystemClock();
