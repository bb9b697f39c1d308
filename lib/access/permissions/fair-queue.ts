import { TokenBucket } from 'limiter';
import type { Clock } from '@/lib/async/clock';
import { onAbort } from '@/lib/async/lifetime';
import { Timer } from '@/lib/async/timer';

export interface QueueLimits {
  perSecond: number;
  atOnce: number;
  /** How many tasks one owner may have waiting. */
  perOwner: number;
}

/** Starts tasks at a bounded rate. Their owners take turns, so one with many delays no other. */
export class FairQueue {
  private readonly waiting = new Map<string, (() => Promise<void>)[]>();
  private running = 0;
  private count = 0;
  private readonly bucket: TokenBucket;
  private readonly timer: Timer;

  constructor(
    private readonly limits: QueueLimits,
    clock: Clock,
    private readonly signal: AbortSignal,
  ) {
    const { perSecond } = limits;
    this.bucket = new TokenBucket({
      bucketSize: perSecond,
      tokensPerInterval: perSecond,
      interval: 'second',
    });
    this.bucket.content = perSecond;
    this.timer = new Timer(clock, signal, () => this.startSome());
    onAbort(signal, () => {
      // They fail at once, and whoever waits for them learns so.
      for (const task of [...this.waiting.values()].flat()) void task();
      this.waiting.clear();
    });
  }

  /** How many tasks are waiting. */
  get size(): number {
    return this.count;
  }

  sizeOf(owner: string): number {
    return this.waiting.get(owner)?.length ?? 0;
  }

  /** Returns whether there was room for it. The task must not throw. */
  add(owner: string, task: () => Promise<void>): boolean {
    const own = this.waiting.get(owner) ?? [];
    if (own.length >= this.limits.perOwner || this.signal.aborted) return false;
    own.push(task);
    this.count++;
    this.waiting.set(owner, own);
    this.startSome();
    return true;
  }

  private startSome(): void {
    const { perSecond, atOnce } = this.limits;
    for (const [owner, own] of this.waiting) {
      if (this.running >= atOnce) return;
      if (!this.bucket.tryRemoveTokens(1)) return this.timer.setWithin(1000 / perSecond);
      const task = own.shift()!;
      this.count--;
      this.waiting.delete(owner);
      if (own.length > 0) this.waiting.set(owner, own);
      this.running++;
      void task().finally(() => {
        this.running--;
        this.startSome();
      });
    }
  }
}
