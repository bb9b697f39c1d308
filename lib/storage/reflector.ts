import { isOlderVersion } from '@/lib/kube/versions';
import { Backoff, jitter, pause, type BackoffPolicy } from '@/lib/sources/backoff';
import type { Batch, Source } from '@/lib/sources/source';
import { SourceError, toSourceError, type Failure } from '@/lib/sources/source-error';

/** Where a reflector puts what it reads. It waits for each promise, which is its backpressure. */
export interface Sink<Change> {
  /** A list begins. Whatever an earlier, unfinished list staged is void. */
  beginList(): void;
  stage(batch: Batch<Change>): Promise<void>;
  /** The list is whole: it replaces all that this reflector gave before. */
  commitList(version: string): Promise<void>;
  apply(batch: Batch<Change>): Promise<void>;
  /** What the sink holds now follows the source. */
  live(): void;
  /** It does not any more. `isRoutine` if the source merely wants a new list. */
  failed(failure: Failure, isRoutine: boolean): void;
}

export interface ReflectorOptions {
  /** The version that the sink already holds, if it holds any. */
  resumeFrom?: string;
  /** For a source that cannot be watched: list this often. */
  pollMs?: number;
  backoff: BackoffPolicy;
  signal: AbortSignal;
}

/** A watch that ends sooner than this with nothing to show has failed, however it ended. */
const SHORTEST_WATCH_MS = 1000;

/** A 410 comes inside a 200, so an accepted watch proves itself only by outliving this. */
const PROBATION_MS = 400;

/** A restored etcd that has already passed our version is found by nothing but a list. */
const RELIST_MS = 12 * 3600_000;

/**
 * Keeps a sink equal to a source: one list, then watches from the list's version, and a new list
 * only when history is lost. It retries everything but a refusal (403 or 404), which it reports
 * and leaves to its owner. Nothing is left running once `run` has returned.
 */
export class Reflector<Change> {
  private version: string | undefined;
  /** Contact was broken, so the source may have been restored to older versions meanwhile. */
  private isInDoubt = true;
  private isLive = false;
  /** The last watch failed, so a new list alone does not show that the sink can follow. */
  private cannotWatch = false;
  private relistAt = Date.now() + jitter(RELIST_MS);

  constructor(
    private readonly source: Source<Change>,
    private readonly sink: Sink<Change>,
    private readonly options: ReflectorOptions,
  ) {
    this.version = options.pollMs === undefined ? options.resumeFrom : undefined;
  }

  async run(): Promise<void> {
    const { signal } = this.options;
    const backoff = new Backoff(this.options.backoff);
    while (!signal.aborted) {
      try {
        await this.cycle();
      } catch (thrown) {
        if (signal.aborted) return;
        const { reason, message, retryAfterMs } = toSourceError(thrown);
        const delay = Math.max(backoff.next(), retryAfterMs);
        this.isLive = false;
        this.isInDoubt = true;
        if (reason === 'expired') this.version = undefined;
        this.sink.failed({ reason, message }, reason === 'expired' && !backoff.isRepeating);
        if (reason === 'forbidden' || reason === 'not-found') return;
        await pause(delay, signal);
      }
    }
  }

  private async cycle(): Promise<void> {
    const { signal, pollMs } = this.options;
    if (this.version !== undefined && this.isInDoubt) {
      const latest = await this.source.latestVersion(signal);
      if (isOlderVersion(latest, this.version)) {
        throw new SourceError('expired', 'its versions went backwards, as after a restore');
      }
    }
    this.isInDoubt = false;
    if (this.version === undefined || Date.now() > this.relistAt) this.version = await this.list();
    if (pollMs === undefined) return this.watch(this.version).catch((error) => this.lose(error));
    this.version = undefined;
    await pause(pollMs, signal);
  }

  private async list(): Promise<string> {
    let version = '';
    this.version = undefined;
    this.sink.beginList();
    for await (const batch of this.source.list(this.options.signal)) {
      await this.sink.stage(batch);
      version = batch.version ?? version;
    }
    await this.sink.commitList(version);
    this.relistAt = Date.now() + jitter(RELIST_MS);
    if (!this.cannotWatch) this.markLive();
    return version;
  }

  private async watch(from: string): Promise<void> {
    let acceptedAt = Infinity;
    let hasProgressed = false;
    let probation: NodeJS.Timeout | undefined;
    const hasWorked = (): boolean => hasProgressed || Date.now() - acceptedAt >= SHORTEST_WATCH_MS;
    try {
      for await (const batch of this.source.watch(from, this.options.signal)) {
        acceptedAt = Math.min(acceptedAt, Date.now());
        probation ??= setTimeout(() => this.markLive(), PROBATION_MS);
        await this.sink.apply(batch);
        if (batch.version === undefined || batch.version === this.version) continue;
        this.version = batch.version;
        hasProgressed = true;
      }
    } catch (error) {
      // Load balancers cut quiet watches and quiet kinds go silent. Neither is a failure unless
      // the next attempt, which follows at once, fails too.
      const { reason } = toSourceError(error);
      if ((reason !== 'unreachable' && reason !== 'timeout') || !hasWorked()) throw error;
      this.isInDoubt = true;
    } finally {
      clearTimeout(probation);
    }
    if (!hasWorked()) throw new SourceError('server', 'the watch closed at once');
    if (!this.isInDoubt) this.markLive();
  }

  private lose(thrown: unknown): never {
    const error = toSourceError(thrown);
    this.cannotWatch = true;
    if (error.reason !== 'forbidden') throw error;
    // Someone may list and not watch. If they may not even list, the next list will say so.
    this.version = undefined;
    throw new SourceError('server', error.message);
  }

  private markLive(): void {
    this.cannotWatch = false;
    if (!this.isLive) this.sink.live();
    this.isLive = true;
  }
}
