import type { Clock } from '@/lib/async/clock';
import { Timer } from '@/lib/async/timer';
import type { Batch } from '@/lib/sources/source';
import type { IncomingEnvelope } from '@/lib/storage/identity';
import { BatchBuilder, type Projection } from '@/lib/storage/projection';
import type { RowBatch } from '@/lib/storage/row-batch';
import type { InformerProgress } from './protocol';

/** Long enough to fill a block under heavy churn, and short beside a frame. */
const GATHER_MS = 15;

/** A whole number of blocks. */
export const ROWS_PER_BATCH = 512;

/** Past this many batches that the main thread has not yet taken, watches stop reading. */
const MOST_UNANSWERED = 8;

type Send = (batch: RowBatch, informers: number[], progress: InformerProgress[]) => Promise<void>;

/** Gathers what all clusters' watches of one kind report, so they share messages and blocks. */
export class WatchBatcher {
  private readonly builder: BatchBuilder;
  private informers: number[] = [];
  private progress: InformerProgress[] = [];
  private readonly timer: Timer;
  private readonly unanswered: Promise<void>[] = [];

  constructor(
    projection: Projection,
    private readonly send: Send,
    clock: Clock,
    signal: AbortSignal,
  ) {
    this.timer = new Timer(clock, signal, () => this.flush());
    this.builder = new BatchBuilder(projection);
  }

  async add(
    informer: number,
    { changes, version, skipped }: Batch<IncomingEnvelope>,
  ): Promise<void> {
    if (changes.length === 0 && skipped.length === 0 && version === undefined) return;
    for (const change of changes) {
      this.builder.add(change);
      this.informers.push(informer);
    }
    this.progress.push({ informer, changes: changes.length, version, skipped });
    // A skip removes a row after the batch is applied, so no later change may share the batch.
    if (this.builder.size >= ROWS_PER_BATCH || skipped.length > 0) this.flush();
    else if (!this.timer.isSet) this.timer.set(GATHER_MS);
    if (this.unanswered.length > MOST_UNANSWERED) await this.unanswered.at(-MOST_UNANSWERED);
  }

  flush(): void {
    this.timer.clear();
    if (this.progress.length === 0) return;
    const sent = this.send(
      this.builder.finish(),
      this.informers.splice(0),
      this.progress.splice(0),
    );
    this.unanswered.push(sent.then(() => void this.unanswered.shift()));
  }
}
