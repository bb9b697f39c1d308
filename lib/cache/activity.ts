import type { Clock } from '@/lib/async/clock';

/** The time constant of the moving average of the rate. */
const AVERAGE_SECONDS = 10;

/** Counts the changes and relists of one kind in one cluster. */
export class Activity {
  changes = 0;
  relists = 0;
  lastEventAt: number | undefined;
  private rateAtLastEvent = 0;

  constructor(private readonly clock: Clock) {}

  get changesPerSecond(): number {
    const idleSeconds = (this.clock.now() - (this.lastEventAt ?? 0)) / 1000;
    return this.rateAtLastEvent * Math.exp(-idleSeconds / AVERAGE_SECONDS);
  }

  countChanges(count: number): void {
    if (count === 0) return;
    this.changes += count;
    this.rateAtLastEvent = this.changesPerSecond + count / AVERAGE_SECONDS;
    this.lastEventAt = this.clock.now();
  }
}
