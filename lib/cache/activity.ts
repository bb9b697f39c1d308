/** The rate forgets a change with this time constant. */
const MEMORY_SECONDS = 10;

/** What one kind in one cluster has been doing. */
export class Activity {
  changes = 0;
  relists = 0;
  lastEventAt: number | undefined;
  private rateAtLastEvent = 0;

  get changesPerSecond(): number {
    const idleSeconds = (Date.now() - (this.lastEventAt ?? 0)) / 1000;
    return this.rateAtLastEvent * Math.exp(-idleSeconds / MEMORY_SECONDS);
  }

  countChanges(count: number): void {
    if (count === 0) return;
    this.changes += count;
    this.rateAtLastEvent = this.changesPerSecond + count / MEMORY_SECONDS;
    this.lastEventAt = Date.now();
  }
}
