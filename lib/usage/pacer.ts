import type { Clock } from '@/lib/async/clock';

const SHORTEST_GAP_MS = 5;

/** Spreads polls over time by their size, so that together they bring only so many samples a second. */
export class Pacer {
  private freeAt = 0;

  constructor(
    private readonly clock: Clock,
    private readonly samplesPerSecond: number,
  ) {}

  /** Resolves when a poll of this many samples may start. No poll waits for another's answer. */
  async turn(samples: number, signal: AbortSignal): Promise<void> {
    const now = this.clock.elapsed();
    const startAt = Math.max(now, this.freeAt);
    this.freeAt = startAt + Math.max(SHORTEST_GAP_MS, (samples / this.samplesPerSecond) * 1000);
    if (startAt > now) await this.clock.sleep(startAt - now, signal);
  }
}
