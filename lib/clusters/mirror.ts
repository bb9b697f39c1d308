import type { BackoffPolicy } from '@/lib/async/backoff';
import { systemClock } from '@/lib/async/clock';
import { advance, newStatus, type Status } from './status';
import { DEFAULT_TIMINGS } from './timings';
import type { KubeObject } from '@/lib/kube/object';
import type { Batch, ObjectChange, Source } from '@/lib/sources/source';
import type { Failure } from '@/lib/sources/source-error';
import { Reflector, type Sink } from '@/lib/storage/reflector';

/** Someone is usually waiting, as after installing a CRD or granting a right. */
const BACKOFF: BackoffPolicy = { firstMs: 500, longestMs: 5000, forgetAfterMs: 60_000 };

type Objects = Map<string, KubeObject>;

/**
 * All objects of a small source, kept current on this thread. `onObjects` is never given a part of
 * a list, and is first called when the first list is whole, an empty one included.
 */
export class Mirror implements Sink<ObjectChange> {
  status: Status = newStatus('syncing', 'waiting for its first list');
  private objects: Objects | undefined;
  private staged: Objects = new Map();

  constructor(
    source: Source,
    private readonly onObjects: (objects: KubeObject[]) => void,
    private readonly onStatus: () => void,
    signal: AbortSignal,
  ) {
    void this.follow(source, signal);
  }

  beginList(): void {
    this.staged = new Map();
  }

  async stage(batch: Batch<ObjectChange>): Promise<void> {
    take(batch, this.staged);
  }

  async commitList(): Promise<void> {
    this.onObjects([...this.staged.values()]);
    this.objects = this.staged;
  }

  async apply(batch: Batch<ObjectChange>): Promise<void> {
    if (!this.objects || batch.changes.length + batch.skipped.length === 0) return;
    take(batch, this.objects);
    this.onObjects([...this.objects.values()]);
  }

  live(note: string): void {
    this.report(newStatus('live', note));
  }

  outdated(message: string, since: number): void {
    this.report({ state: 'stale', message, since: new Date(since).toISOString(), polled: true });
  }

  behind(): void {
    this.report(newStatus('stale', 'waiting for a watch'));
  }

  failed({ code, message }: Failure, isRoutine: boolean): void {
    const never = code === 'forbidden' ? code : code === 'not-found' ? 'absent' : 'unreachable';
    this.report(newStatus(isRoutine ? 'syncing' : this.objects ? 'stale' : never, message));
  }

  private async follow(source: Source, signal: AbortSignal): Promise<void> {
    const { pollMs, pollMaxAgeMs } = DEFAULT_TIMINGS;
    const options = { watchable: true, pollMs, pollMaxAgeMs, backoff: BACKOFF, signal };
    // A reflector gives up on a refusal, and permissions may yet be granted.
    while (!signal.aborted) {
      await new Reflector(source, this, options).run();
      await systemClock.sleep(pollMs, signal);
    }
  }

  private report(status: Status): void {
    this.status = advance(this.status, status);
    this.onStatus();
  }
}

function take({ changes, skipped }: Batch<ObjectChange>, into: Objects): void {
  for (const { type, key, object } of changes) {
    if (type === 'DELETED') into.delete(key);
    else into.set(key, object);
  }
  for (const { key } of skipped) if (key !== undefined) into.delete(key);
}
