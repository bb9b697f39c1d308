import { Backoff, jitter, type BackoffPolicy } from '@/lib/async/backoff';
import type { Clock } from '@/lib/async/clock';
import { Timer } from '@/lib/async/timer';
import { isOlderVersion } from '@/lib/kube/versions';
import type { Batch, Source } from '@/lib/sources/source';
import { SourceError, toSourceError, type Failure, failureOf } from '@/lib/sources/source-error';

/** Where a reflector puts what it reads. It waits for each promise, which is its backpressure. */
export interface Sink<Change> {
  /** A list begins. Anything that an earlier, unfinished list staged is discarded. */
  beginList(): void;
  stage(batch: Batch<Change>): Promise<void>;
  /** The list is complete, and replaces everything that this reflector delivered before. */
  commitList(version: string): Promise<void>;
  apply(batch: Batch<Change>): Promise<void>;
  /** The sink is in sync with the source. The note is empty unless the source is polled. */
  live(note: string): void;
  /** The source is polled, and the last poll, at `since`, is too old to count as live. */
  outdated(note: string, since: number): void;
  /** There has been no watch for a while, though nothing has failed. */
  behind(): void;
  /** The sink is no longer in sync. `isRoutine` is true if the source only requires a new list. */
  failed(failure: Failure, isRoutine: boolean): void;
}

export interface ReflectorOptions {
  /** The version that the sink already holds, if it holds any. */
  resumeFrom?: string;
  watchable: boolean;
  /** Where no watch works, it lists at most this often. */
  pollMs: number;
  /** How long the result of a poll counts as live. */
  pollMaxAgeMs: number;
  backoff: BackoffPolicy;
  clock: Clock;
  signal: AbortSignal;
}

/**
 * How a watch ended, if not in a failure.
 *
 * | Ending    | After a long watch     | After a brief one |
 * | --------- | ---------------------- | ----------------- |
 * | `closed`  | watch again            | a long one        |
 * | `flushed` | watch again            | another brief one |
 * | `cut`     | check the version, too | the same          |
 * | `silent`  | a brief one            | poll              |
 * | `refused` | poll                   | poll              |
 *
 * A quiet kind and a watch that something swallows look alike. A brief watch tells them apart,
 * because a working one is closed on time. `flushed` is a close that came with the first changes,
 * as from a proxy that holds an answer back until it ends.
 */
type Ending = 'closed' | 'flushed' | 'cut' | 'silent' | 'refused';

/**
 * A watch that ends sooner than this with nothing to show has failed, however it ended. It is
 * under the one second that is the least a watch can ask to last.
 */
const SHORTEST_WATCH_MS = 800;

/** A 410 comes inside a 200, so an accepted watch proves itself only by outliving this. */
const PROBATION_MS = 400;

/** Between two watches, rows pass as live for this long. */
const LONGEST_GAP_MS = 5000;

/** A restored etcd that has already passed our version is found by nothing but a list. */
const RELIST_MS = 12 * 3600_000;

/** Polling keeps a cluster busy for at most this share of the time. */
const POLLING_SHARE = 0.1;

const OUTDATED = Symbol('outdated');

/**
 * Keeps a sink equal to a source: one list, then watches from the list's version, and a new list
 * only when history is lost. It retries everything but a forbidden list, which it reports and
 * leaves to its owner. Nothing is left running once `run` has returned.
 */
export class Reflector<Change> {
  private version: string | undefined;
  /** True after a lost connection, during which the source may have been restored from a backup. */
  private mustCheckVersion = true;
  private isWatchBrief = false;
  /** The last watch failed, so a new list alone does not show that the sink can follow. */
  private hasWatchFailed = false;
  /** The note of the last call of `sink.live`, or undefined if a failure has followed it. */
  private liveNote: string | typeof OUTDATED | undefined;
  private pollingNote = '';
  private readonly clock: Clock;
  /** Fires when there has been no watch for too long. */
  private readonly gap: Timer;
  /** Fires when the last poll is too old to count as live. */
  private readonly expiry: Timer;
  /** When the sink was last known to equal the source. */
  private currentAt: number;
  private nextPollAt = 0;
  private relistAt: number;

  constructor(
    private readonly source: Source<Change>,
    private readonly sink: Sink<Change>,
    private readonly options: ReflectorOptions,
  ) {
    const { clock, signal } = options;
    this.clock = clock;
    this.currentAt = clock.now();
    this.relistAt = clock.now() + jitter(RELIST_MS);
    this.expiry = new Timer(clock, signal, () => this.markLive());
    this.gap = new Timer(clock, signal, () => {
      this.expiry.clear();
      this.liveNote = undefined;
      this.sink.behind();
    });
    this.version = options.watchable ? options.resumeFrom : undefined;
  }

  async run(): Promise<void> {
    const { signal } = this.options;
    const backoff = new Backoff(this.options.backoff, this.clock);
    while (!signal.aborted) {
      try {
        await this.cycle();
      } catch (thrown) {
        this.gap.clear();
        this.expiry.clear();
        if (signal.aborted) return;
        const error = toSourceError(thrown);
        const { code, retryAfterMs } = error;
        const delay = Math.max(backoff.next(), retryAfterMs);
        this.liveNote = undefined;
        this.mustCheckVersion = true;
        if (code === 'expired') this.version = undefined;
        this.sink.failed(failureOf(error), code === 'expired' && !backoff.isRepeating);
        if (code === 'forbidden') return;
        await this.clock.sleep(delay, signal);
      }
    }
  }

  private async cycle(): Promise<void> {
    if (this.version !== undefined && this.mustCheckVersion) {
      const latest = await this.source.latestVersion(this.options.signal);
      if (isOlderVersion(latest, this.version)) {
        throw new SourceError('expired', 'its versions went backwards, as after a restore');
      }
    }
    if (this.version === undefined || this.clock.now() > this.relistAt)
      this.version = await this.list();
    if (!this.options.watchable) return this.poll('this kind cannot be watched');

    const wasBrief = this.isWatchBrief;
    this.hasWatchFailed = true;
    const ending = await this.watch(this.version);
    this.hasWatchFailed = false;
    const isClean = ending === 'closed' || ending === 'flushed';
    this.mustCheckVersion = !isClean;
    this.isWatchBrief = ending === 'silent' || (wasBrief && ending === 'flushed');
    if (ending === 'refused') return this.poll('the user may not watch it');
    if (ending === 'silent' && wasBrief) return this.poll('its watches deliver nothing');
    if (isClean || !wasBrief) this.pollingNote = '';
    if (isClean) this.currentAt = this.clock.now();
    if (isClean) this.markLive();
    this.gap.set(LONGEST_GAP_MS);
  }

  private async poll(cause: string): Promise<void> {
    this.gap.clear();
    this.pollingNote = `listed at intervals, because ${cause}`;
    if (this.liveNote !== undefined) this.markLive();
    this.version = undefined;
    await this.clock.sleep(Math.max(this.nextPollAt - this.clock.now(), 0), this.options.signal);
  }

  private async list(): Promise<string> {
    let start = 0;
    let version = '';
    this.version = undefined;
    this.sink.beginList();
    for await (const batch of this.source.list(this.options.signal)) {
      // The first batch comes as the list is asked for, after any wait for its turn.
      start ||= this.clock.now();
      await this.sink.stage(batch);
      version = batch.version ?? version;
    }
    await this.sink.commitList(version);
    const now = this.clock.now();
    this.currentAt = start;
    this.relistAt = now + jitter(RELIST_MS);
    this.nextPollAt = now + Math.max(this.options.pollMs, (now - start) / POLLING_SHARE);
    if (!this.hasWatchFailed) this.markLive();
    if (this.options.watchable && !this.pollingNote) this.gap.set(LONGEST_GAP_MS);
    return version;
  }

  private async watch(from: string): Promise<Ending> {
    let acceptedAt = Infinity;
    let firstChangeAt = Infinity;
    let cancelProbation: (() => void) | undefined;
    let isOpen = true;
    // The server times a brief watch from its request, however late we see its answer begin.
    const askedAt = this.isWatchBrief ? this.clock.now() : undefined;
    const hasWorked = (): boolean =>
      this.version !== from ||
      (acceptedAt < Infinity && this.clock.now() - (askedAt ?? acceptedAt) >= SHORTEST_WATCH_MS);
    try {
      for await (const batch of this.source.watch(from, this.options.signal, this.isWatchBrief)) {
        this.gap.clear();
        acceptedAt = Math.min(acceptedAt, this.clock.now());
        cancelProbation ??= this.clock.after(
          PROBATION_MS,
          this.options.signal,
          () => void this.endProbation(() => isOpen),
        );
        await this.sink.apply(batch);
        if (batch.changes.length > 0) firstChangeAt = Math.min(firstChangeAt, this.clock.now());
        if (batch.version) this.currentAt = this.clock.now();
        this.version = batch.version ?? this.version;
      }
    } catch (error) {
      const { code } = toSourceError(error);
      // If listing is forbidden too, the next list will report it.
      if (code === 'forbidden') return 'refused';
      if ((code !== 'unreachable' && code !== 'timeout') || !hasWorked()) throw error;
      return code === 'timeout' ? 'silent' : 'cut';
    } finally {
      isOpen = false;
      cancelProbation?.();
    }
    if (!hasWorked()) throw new SourceError('server', 'the watch closed at once');
    const wasHeldBack = firstChangeAt < Infinity && this.clock.now() - firstChangeAt < PROBATION_MS;
    return wasHeldBack ? 'flushed' : 'closed';
  }

  /**
   * On a slow connection the 410 may be queued behind other responses. It cannot be queued behind
   * the response to a later request, so one is sent.
   */
  private async endProbation(isOpen: () => boolean): Promise<void> {
    if (this.liveNote === undefined) {
      await this.source.latestVersion(this.options.signal).catch(() => undefined);
    }
    if (!isOpen()) return;
    // A long watch is tried after a refusal, and this one has not been refused.
    if (!this.isWatchBrief) this.pollingNote = '';
    this.markLive();
  }

  private markLive(): void {
    this.expiry.clear();
    const { pollingNote, currentAt } = this;
    const leftMs = pollingNote
      ? currentAt + this.options.pollMaxAgeMs - this.clock.now()
      : Infinity;
    if (leftMs <= 0) {
      this.liveNote = OUTDATED;
      return this.sink.outdated(pollingNote, currentAt);
    }
    if (pollingNote) this.expiry.set(leftMs);
    if (this.liveNote !== pollingNote) this.sink.live((this.liveNote = pollingNote));
  }
}
