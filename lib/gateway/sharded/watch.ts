import { describeShard } from '@/lib/api/coverage';
import type { Clock } from '@/lib/async/clock';
import type { Changes, WatchOptions, WatchEvent } from '@/lib/gateway/reads/cache';
import type { ResourceRead } from '@/lib/gateway/reads/resource-read';
import { StatusError } from '@/lib/gateway/wire/status';
import { shardsOf, type Share } from '@/lib/kube/share';
import type { ScatterGather } from '@/lib/scatter/scatter-gather';
import { asShardError } from '@/lib/scatter/shard-error';
import { unlessRefused, type Key, type GatewayParts } from './parts';
import { positionOf, vectorOf, type Vector } from './vector';

const RETRY_MS = 1000;

/**
 * A watch cannot send a warning once it has begun, so it ends when a shard has been missing for
 * this long.
 */
const LONGEST_OUTAGE_MS = 10_000;

/**
 * The shards' watches as one. Each event's version has the place of every shard. A shard that is
 * lost is asked again from its place, so it either goes on without a gap or ends the watch with 410.
 */
export class MergedWatch {
  private readonly clock: Clock;
  private readonly share: Share;
  private readonly vector: Vector;
  private readonly endsAt: number;
  private readonly arrived: (() => Promise<Changes | undefined>)[] = [];
  private wake: (() => void) | undefined;

  constructor(
    private readonly parts: GatewayParts,
    private readonly shards: ScatterGather,
    private readonly read: ResourceRead,
    private readonly options: WatchOptions,
    private readonly signal: AbortSignal,
  ) {
    this.clock = read.readers.clock;
    this.share = shards.share;
    this.vector = vectorOf(options.from, this.share.total);
    this.endsAt = this.clock.now() + options.lifeMs;
    for (const shard of shardsOf(this.share)) this.await(shard, this.follow(shard));
  }

  async *changes(): AsyncGenerator<Changes> {
    for (let open = this.share.total; open > 0;) {
      if (this.arrived.length === 0) await new Promise<void>((resolve) => (this.wake = resolve));
      const changes = await this.arrived.shift()!();
      if (changes) yield changes;
      else open--;
    }
  }

  /** A shard is read no further until what it has sent is taken. */
  private await(shard: number, frames: AsyncIterator<Changes>): void {
    const next = frames.next();
    const take = async (): Promise<Changes | undefined> => {
      const { done, value } = await next;
      if (done) return undefined;
      const changes = await this.merge(shard, value);
      this.await(shard, frames);
      return changes;
    };
    const arrive = (): void => {
      this.arrived.push(take);
      this.wake?.();
    };
    next.then(arrive, arrive);
  }

  private async *follow(shard: number): AsyncGenerator<Changes> {
    const { read, options, signal } = this;
    // If a shard was missing from the start, the client has had a warning.
    let isExpected = this.vector[shard] !== undefined;
    let lostAt: number | undefined;
    while (!signal.aborted && this.clock.now() < this.endsAt) {
      if (this.shards.share !== this.share)
        throw new StatusError(410, 'the shards have changed; list again');
      // No log has an empty epoch, so a shard that was missing from the client's list answers 410
      // when it is back.
      const from = this.vector[shard] ?? { epoch: '', sequence: 0 };
      const request = {
        ...options,
        from,
        spec: read.spec,
        lifeMs: this.endsAt - this.clock.now(),
      };
      try {
        for await (const frame of this.parts.watch(shard, request, read.caller, signal)) {
          yield unlessRefused(frame);
          isExpected = true;
          lostAt = undefined;
        }
      } catch (error) {
        const cause = describeShard(asShardError(error).coverage, this.share.total);
        lostAt ??= this.clock.now();
        if (isExpected && this.clock.now() - lostAt > LONGEST_OUTAGE_MS)
          throw new StatusError(503, cause);
        await this.clock.sleep(Math.min(RETRY_MS, this.endsAt - this.clock.now()), signal);
      }
    }
  }

  private async merge(shard: number, { events, bookmarkAt }: Changes): Promise<Changes> {
    if (!this.vector[shard]) throw new StatusError(410, `shard ${shard} is back; list again`);
    const successors = await this.successorsOf(shard, events);
    const merged = events.flatMap((event): WatchEvent[] => {
      const before = positionOf(this.vector);
      this.vector[shard] = { epoch: event.epoch, sequence: event.sequence };
      const successor = event.type === 'DELETED' && successors.get(idOf(event));
      const after = positionOf(this.vector);
      if (!successor) return [{ ...event, ...after }];
      // A client that resumes between the two gets both again.
      return [
        { ...event, ...before },
        { ...successor, ...after },
      ];
    });
    if (bookmarkAt) this.vector[shard] = bookmarkAt;
    return { events: merged, bookmarkAt: positionOf(this.vector) };
  }

  /**
   * An object that is made again under its name has a new uid, and mostly another shard. If that
   * shard's event came first, the late deletion would take the new object from the client.
   */
  private async successorsOf(
    shard: number,
    events: WatchEvent[],
  ): Promise<Map<string, WatchEvent>> {
    const { read, options, share } = this;
    const deleted = events.filter(({ type }) => type === 'DELETED');
    if (deleted.length === 0 || share.by === 'cluster') return new Map();
    const keys = deleted.map(({ cluster, key }): Key => [cluster, key]);
    const asked = await this.parts.present({ ...options, spec: read.spec, keys }, read.caller);
    const results = asked.map(unlessRefused);
    const others = shardsOf(share).filter((other) => other !== shard);
    // The client may now lack an object of a shard that did not answer, so that shard's watch
    // cannot go on.
    for (const other of others) if (!results.partOf(other)) this.vector[other] = undefined;
    const told = others.flatMap((other) => {
      const sent = this.vector[other]?.sequence ?? 0;
      return results.partOf(other)?.found.filter(({ sequence }) => sequence <= sent) ?? [];
    });
    return new Map(told.map((cached) => [idOf(cached), { ...cached, type: 'ADDED' }]));
  }
}

function idOf({ cluster, key }: Pick<WatchEvent, 'cluster' | 'key'>): string {
  return JSON.stringify([cluster, key]);
}
