import { Backoff, jitter, type BackoffPolicy } from '@/lib/async/backoff';
import type { Clock } from '@/lib/async/clock';
import { childController } from '@/lib/async/lifetime';
import { toSourceError, type Failure, failureOf } from '@/lib/sources/source-error';
import type { EtcdClient } from './client';
import type { RangeReply } from './messages';
import type { StoreKey } from './store-layout';

export interface ProbeTimings {
  backoff: BackoffPolicy;
  reconnectMs: number;
  probeMs: number;
  probeTimeoutMs: number;
}

interface ProberOptions {
  client: EtcdClient;
  /** Any key that may be read. It need not exist. */
  key: StoreKey;
  /** The number of etcd members to try. */
  members: number;
  timings: ProbeTimings;
  /** Called when a different etcd cluster answers, or the same one after a restore. */
  onReplaced(): void;
  onOutcome(hasRecovered: boolean): void;
  clock: Clock;
  signal: AbortSignal;
}

/** However many informers fail together, they cause one probe. */
const SHORTEST_GAP_MS = 200;

/** The one probe for all clusters of an etcd: a read that only a member with a quorum can answer. */
export class Prober {
  /** After a timeout, `since` is the time of the last answer. */
  failure: (Failure & { since: string }) | undefined;
  /** Changes whenever etcd is replaced or restored. It is empty before the first answer. */
  generation = '';
  private clusterId = '';
  private replacements = 0;
  private highest = 0;
  private lastAnswerAt: number;
  private running: Promise<number> | undefined;
  private waiting: AbortController | undefined;

  constructor(private readonly options: ProberOptions) {
    this.lastAnswerAt = options.clock.now();
    void this.run();
  }

  /** Returns the latest revision. Concurrent callers share one probe. */
  probe(): Promise<number> {
    return (this.running ??= this.ask().finally(() => (this.running = undefined)));
  }

  probeNow(): void {
    this.waiting?.abort();
  }

  /** etcd has been seen at this revision, so a later answer below it reveals a restore. */
  noteRevision(revision: number): void {
    this.highest = Math.max(this.highest, revision);
  }

  private async run(): Promise<void> {
    const { timings, clock, signal } = this.options;
    const backoff = new Backoff(timings.backoff, clock);
    while (!signal.aborted) {
      this.waiting?.abort();
      this.waiting = childController(signal);
      let delay = timings.probeMs;
      await this.probe().then(
        () => backoff.reset(),
        () => (delay = Math.min(backoff.next(), jitter(timings.reconnectMs))),
      );
      await clock.sleep(Math.min(SHORTEST_GAP_MS, timings.probeMs), signal);
      await clock.sleep(Math.max(delay - SHORTEST_GAP_MS, 0), this.waiting.signal);
    }
  }

  private async ask(): Promise<number> {
    const seen = this.highest;
    const hadFailed = this.failure !== undefined;
    try {
      const { clusterId, revision } = await this.read();
      const isReplaced = this.clusterId !== '' && (clusterId !== this.clusterId || revision < seen);
      this.replacements += isReplaced ? 1 : 0;
      this.highest = isReplaced ? revision : Math.max(this.highest, revision);
      this.clusterId = clusterId;
      this.generation = `${clusterId} ${this.replacements}`;
      this.failure = undefined;
      this.lastAnswerAt = this.options.clock.now();
      if (isReplaced) this.options.onReplaced();
      this.options.onOutcome(hadFailed);
      return this.highest;
    } catch (thrown) {
      const error = toSourceError(thrown);
      const lostAt = error.code === 'timeout' ? this.lastAnswerAt : this.options.clock.now();
      const since = new Date(lostAt).toISOString();
      this.failure = { ...failureOf(error), since: this.failure?.since ?? since };
      this.options.onOutcome(false);
      if (!hadFailed) this.probeNow();
      throw error;
    }
  }

  /** A connection that turns out to be broken is no failure while there is another to try. */
  private async read(): Promise<RangeReply> {
    const { client, key, members, timings, signal } = this.options;
    const options = { limit: 1, keysOnly: true, timeoutMs: timings.probeTimeoutMs };
    for (let attempt = 0; ; attempt++) {
      try {
        return await client.range([[key, `${key}\0`]], options, signal);
      } catch (error) {
        if (toSourceError(error).code !== 'unreachable' || attempt >= members) throw error;
      }
    }
  }
}
