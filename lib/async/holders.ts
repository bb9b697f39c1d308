import type { Clock } from './clock';
import { onAbort } from './lifetime';
import { Timer } from './timer';

/** A tab reopens its stream whenever a subscription changes, and should find the others still running. */
export const LINGER_MS = 2000;

/** Counts who uses something shared, and aborts its lifetime `LINGER_MS` after the last has left. */
export class Holders {
  private count = 0;
  private readonly linger: Timer;

  constructor(clock: Clock, lifetime: AbortController) {
    this.linger = new Timer(clock, lifetime.signal, () => lifetime.abort());
  }

  get isLingering(): boolean {
    return this.linger.isSet;
  }

  /** Counts one more holder, until the signal aborts. */
  hold(signal: AbortSignal): void {
    this.count++;
    this.linger.clear();
    onAbort(signal, () => {
      if (--this.count === 0) this.linger.set(LINGER_MS);
    });
  }
}
