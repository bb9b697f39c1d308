import type { Clock } from './clock';

export interface BackoffPolicy {
  firstMs: number;
  longestMs: number;
  /** Failures further apart than this are unrelated. */
  forgetAfterMs: number;
}

/** client-go's figures, which API servers are sized to bear. */
export const DEFAULT_BACKOFF: BackoffPolicy = {
  firstMs: 800,
  longestMs: 30_000,
  forgetAfterMs: 120_000,
};

/** Delays that double, each cut by up to half at random so that clients do not retry in step. */
export class Backoff {
  private failures = 0;
  private lastFailureAt = 0;

  constructor(
    private readonly policy: BackoffPolicy,
    private readonly clock: Clock,
  ) {}

  get isRepeating(): boolean {
    return this.failures > 1;
  }

  /** Counts a failure, and returns how long to wait. */
  next(): number {
    const { firstMs, longestMs, forgetAfterMs } = this.policy;
    if (this.clock.now() - this.lastFailureAt > forgetAfterMs) this.failures = 0;
    this.lastFailureAt = this.clock.now();
    return jitter(Math.min(firstMs * 2 ** this.failures++, longestMs));
  }

  reset(): void {
    this.failures = 0;
  }
}

/** Between half of the value and all of it. */
export function jitter(value: number): number {
  return value * (0.5 + Math.random() / 2);
}
