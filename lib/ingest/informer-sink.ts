import type { Channel } from '@/lib/async/channel';
import type { Batch, SkippedObject } from '@/lib/sources/source';
import type { Failure } from '@/lib/sources/source-error';
import { buffersOf } from '@/lib/storage/bodies/block';
import type { IncomingEnvelope } from '@/lib/storage/identity';
import { BatchBuilder, type Projection } from '@/lib/storage/projection';
import type { Sink } from '@/lib/storage/reflector';
import type { CacheCalls, IngestCalls } from './protocol';
import type { WatchBatcher } from './watch-batcher';

export type CacheChannel = Channel<CacheCalls, IngestCalls>;

/** One more than an informer keeps, so that the informer can tell that there are others. */
const MOST_SKIPS_REPORTED = 101;

/** A whole number of blocks. */
export const ROWS_PER_BATCH = 512;

/** Turns what one reflector reads into finished batches for the main thread, keeping its order. */
export class InformerSink implements Sink<IncomingEnvelope> {
  private list: { builder: BatchBuilder; skipped: SkippedObject[] } | undefined;
  /** One batch travels while the next is being built. */
  private lastStaged: Promise<void> = Promise.resolve();

  constructor(
    private readonly informer: number,
    private readonly projection: Projection,
    private readonly cache: CacheChannel,
    private readonly watched: WatchBatcher,
  ) {}

  beginList(): void {
    this.list = undefined;
    this.watched.flush();
    this.cache.tell('beginList', this.informer);
  }

  async stage({ changes, skipped }: Batch<IncomingEnvelope>): Promise<void> {
    const list = (this.list ??= { builder: new BatchBuilder(this.projection), skipped: [] });
    if (list.skipped.length < MOST_SKIPS_REPORTED) list.skipped.push(...skipped);
    for (const change of changes) {
      list.builder.add(change);
      if (list.builder.size >= ROWS_PER_BATCH) await this.send(list.builder);
    }
  }

  async commitList(version: string): Promise<void> {
    const { list } = this;
    this.list = undefined;
    if (list?.builder.size) await this.send(list.builder);
    await this.cache.ask('commitList', [this.informer, version, list?.skipped ?? []]);
  }

  apply(batch: Batch<IncomingEnvelope>): Promise<void> {
    return this.watched.add(this.informer, batch);
  }

  live(note: string): void {
    this.watched.flush();
    this.cache.tell('live', this.informer, note);
  }

  outdated(note: string, since: number): void {
    this.cache.tell('outdated', this.informer, note, since);
  }

  behind(): void {
    this.cache.tell('behind', this.informer);
  }

  failed(failure: Failure, isRoutine: boolean): void {
    this.list = undefined;
    this.watched.flush();
    this.cache.tell('failed', this.informer, failure, isRoutine);
  }

  private async send(builder: BatchBuilder): Promise<void> {
    await this.lastStaged;
    const batch = builder.finish();
    this.lastStaged = this.cache.ask('stage', [this.informer, batch], buffersOf(batch.blocks));
  }
}
