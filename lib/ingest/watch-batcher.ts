import type { Clock } from '@/lib/async/clock';
import { Timer } from '@/lib/async/timer';
import type { Batch } from '@/lib/sources/source';
import type { IncomingEnvelope } from '@/lib/storage/identity';
import { BatchBuilder, type Projection } from '@/lib/storage/projection';
import type { RowBatch } from '@/lib/storage/row-batch';
import type { InformerProgress } from './protocol';

/**
 * A change after a quiet time goes at once. Later ones wait until they fill two blocks, or this long
 * after the last batch: each batch has a fixed cost on both threads, and small blocks must be merged again.
 */
const GATHER_MS = 40;
const SHORTEST_GATHER_MS = 2;
const ROWS_WORTH_SENDING = 64;

/** These two bound how long the main thread spends on one kind before it reads its sockets again. */
const MOST_ROWS = 256;
const MOST_UNANSWERED = 2;

type Send = (batch: RowBatch, informers: number[], progress: InformerProgress[]) => Promise<void>;

/** Gathers what all clusters' watches of one kind report, so they share messages and blocks. */
export class WatchBatcher {
  private readonly builder: BatchBuilder;
  private informers: number[] = [];
  private progress: InformerProgress[] = [];
  private readonly timer: Timer;
  private readonly unanswered: Promise<void>[] = [];
  private sentAt = -Infinity;

  constructor(
    projection: Projection,
    private readonly send: Send,
    private readonly clock: Clock,
    signal: AbortSignal,
  ) {
    this.timer = new Timer(clock, signal, () => this.flushIfDue());
    this.builder = new BatchBuilder(projection);
  }

  async add(
    informer: number,
    { changes, version, skipped }: Batch<IncomingEnvelope>,
  ): Promise<void> {
    if (changes.length === 0 && skipped.length === 0 && version === undefined) return;
    while (this.builder.size >= MOST_ROWS) await this.unanswered[0];
    for (const change of changes) {
      this.builder.add(change);
      this.informers.push(informer);
    }
    this.progress.push({ informer, changes: changes.length, version, skipped });
    // A skip removes a row after the batch is applied, so no later change may share the batch.
    if (skipped.length > 0) this.flush();
    else if (this.builder.size >= ROWS_WORTH_SENDING) this.flushIfDue();
    else if (!this.timer.isSet)
      this.timer.set(Math.max(SHORTEST_GATHER_MS, this.sentAt + GATHER_MS - this.clock.elapsed()));
  }

  flush(): void {
    this.timer.clear();
    if (this.progress.length === 0) return;
    const sent = this.send(
      this.builder.finish(),
      this.informers.splice(0),
      this.progress.splice(0),
    );
    this.sentAt = this.clock.elapsed();
    this.unanswered.push(
      sent.then(() => {
        void this.unanswered.shift();
        if (!this.timer.isSet) this.flushIfDue();
      }),
    );
  }

  /** While the main thread is behind, the batch grows instead, and goes with its next answer. */
  private flushIfDue(): void {
    if (this.unanswered.length < MOST_UNANSWERED) this.flush();
    else this.timer.clear();
  }
}
