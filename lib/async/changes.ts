import type { Clock } from './clock';
import { childController, onAbort } from './lifetime';

/** Says that something may have changed, and not what. Whoever listens reads the present state. */
export interface ChangeSignal {
  /** Calls `listener` after each later change, until `signal` aborts. */
  subscribe(listener: () => void, signal: AbortSignal): void;
}

/**
 * A counter that its owner raises at each change. Listeners are called once the current task has
 * ended, and once for any number of raises, so a raise is cheap and nobody sees a change half made.
 */
export class Revision implements ChangeSignal {
  private count = 0;
  private isNotifying = false;
  private readonly subscriptions = new Set<{ listener(): void }>();

  get value(): number {
    return this.count;
  }

  raise(): void {
    this.count++;
    if (this.isNotifying || this.subscriptions.size === 0) return;
    this.isNotifying = true;
    queueMicrotask(() => {
      this.isNotifying = false;
      for (const { listener } of this.subscriptions) listener();
    });
  }

  subscribe(listener: () => void, signal: AbortSignal): void {
    const subscription = { listener };
    this.subscriptions.add(subscription);
    onAbort(signal, () => this.subscriptions.delete(subscription));
  }
}

/** Changes whenever one of these does. */
export function anyChange(...signals: ChangeSignal[]): ChangeSignal {
  return {
    subscribe(listener, signal) {
      for (const one of signals) one.subscribe(listener, signal);
    },
  };
}

export interface WaitOptions {
  /** The condition is tested again after each of these. */
  changes: ChangeSignal;
  /** Without one, only the signal ends the wait. */
  timeoutMs?: number;
  clock: Clock;
  signal?: AbortSignal;
}

/** Resolves with true once the condition holds, or with false at the timeout or the abort. */
export async function waitUntil(condition: () => boolean, options: WaitOptions): Promise<boolean> {
  const { changes, timeoutMs = Infinity, clock, signal } = options;
  if (condition()) return true;
  if (timeoutMs <= 0) return false;
  const waiting = signal ? childController(signal) : new AbortController();
  try {
    return await new Promise((resolve, reject) => {
      changes.subscribe(() => {
        try {
          if (condition()) resolve(true);
        } catch (error) {
          reject(error);
        }
      }, waiting.signal);
      onAbort(waiting.signal, () => resolve(false));
      if (timeoutMs < Infinity) clock.after(timeoutMs, waiting.signal, () => resolve(false));
    });
  } finally {
    waiting.abort();
  }
}

/**
 * Runs `work` after a change, at once unless it ran less than `gapMs` ago. Changes within the gap
 * share one run at its end. Without a change there is no timer.
 */
export function onChange(
  changes: ChangeSignal,
  { gapMs, clock, signal }: { gapMs: number; clock: Clock; signal: AbortSignal },
  work: () => void,
): void {
  let isInGap = false;
  let isDue = false;
  function run(): void {
    isDue = isInGap;
    if (isInGap) return;
    isInGap = true;
    clock.after(gapMs, signal, () => {
      isInGap = false;
      if (isDue) run();
    });
    work();
  }
  changes.subscribe(run, signal);
}
