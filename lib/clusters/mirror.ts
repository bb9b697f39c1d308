import type { BackoffPolicy } from '@/lib/async/backoff';
import { Revision } from '@/lib/async/changes';
import type { Clock } from '@/lib/async/clock';
import type { KubeObject } from '@/lib/kube/object';
import type { Source, ObjectChange, Batch } from '@/lib/sources/source';
import type { Failure } from '@/lib/sources/source-error';
import { type Sink, Reflector } from '@/lib/storage/reflector';
import {
  advance,
  outdatedStatus,
  type Status,
  type StatusUpdate,
  liveStatus,
  newStatus,
} from './status';
import { DEFAULT_TIMINGS } from './timings';

/** Retries are quick because someone is usually waiting, as after installing a CRD. */
const BACKOFF: BackoffPolicy = { firstMs: 500, longestMs: 5000, forgetAfterMs: 60_000 };

type Objects = Map<string, KubeObject>;

export interface MirrorOptions {
  source: Source;
  /** Gets all objects after each change, and first when the first list has completed. */
  onObjects(objects: KubeObject[]): void;
  clock: Clock;
  signal: AbortSignal;
}

/** Keeps all objects of a small source, such as the rules, current on this thread. */
export class Mirror implements Sink<ObjectChange> {
  /** Raised when the objects or the status have changed. */
  readonly changes = new Revision();
  status: Status;
  private objects: Objects | undefined;
  private staged: Objects = new Map();

  constructor(private readonly options: MirrorOptions) {
    const message = 'waiting for its first list';
    this.status = newStatus({ state: 'syncing', reason: 'Listing', message }, options.clock);
    void this.follow();
  }

  beginList(): void {
    this.staged = new Map();
  }

  async stage(batch: Batch<ObjectChange>): Promise<void> {
    take(batch, this.staged);
  }

  async commitList(): Promise<void> {
    this.publish(this.staged);
  }

  async apply(batch: Batch<ObjectChange>): Promise<void> {
    if (!this.objects || batch.changes.length + batch.skipped.length === 0) return;
    take(batch, this.objects);
    this.publish(this.objects);
  }

  live(note: string): void {
    this.report(liveStatus(note));
  }

  outdated(note: string, since: number): void {
    this.report(outdatedStatus(note, since));
  }

  behind(): void {
    this.report({ state: 'stale', reason: 'WaitingForWatch', message: 'waiting for a watch' });
  }

  failed({ code, reason, message }: Failure, isRoutine: boolean): void {
    const unlisted = code === 'forbidden' ? code : code === 'not-found' ? 'absent' : 'unreachable';
    const state = isRoutine ? 'syncing' : this.objects ? 'stale' : unlisted;
    this.report({ state, reason, message });
  }

  private async follow(): Promise<void> {
    const { source, clock, signal } = this.options;
    const { pollMs, pollMaxAgeMs } = DEFAULT_TIMINGS;
    const options = { watchable: true, pollMs, pollMaxAgeMs, backoff: BACKOFF, clock, signal };
    // A reflector gives up after a 403, and the permission may yet be granted.
    while (!signal.aborted) {
      await new Reflector(source, this, options).run();
      await clock.sleep(pollMs, signal);
    }
  }

  private publish(objects: Objects): void {
    this.options.onObjects([...objects.values()]);
    this.objects = objects;
    this.changes.raise();
  }

  private report(update: StatusUpdate): void {
    const before = this.status;
    this.status = advance(before, update, this.options.clock);
    if (this.status !== before) this.changes.raise();
  }
}

function take({ changes, skipped }: Batch<ObjectChange>, into: Objects): void {
  for (const { type, key, object } of changes) {
    if (type === 'DELETED') into.delete(key);
    else into.set(key, object);
  }
  for (const { key } of skipped) if (key !== undefined) into.delete(key);
}
