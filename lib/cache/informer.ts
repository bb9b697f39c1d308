import { childController } from '@/lib/async/lifetime';
import type { Connection } from '@/lib/clusters/backend';
import { advance, newStatus, type Status } from '@/lib/clusters/status';
import type { Timings } from '@/lib/clusters/timings';
import type { InformerReceiver, Ingest } from '@/lib/ingest/ingest';
import type { InformerProgress, InformerSpec } from '@/lib/ingest/protocol';
import type { Share } from '@/lib/kube/share';
import type { SkippedObject } from '@/lib/sources/source';
import type { Failure } from '@/lib/sources/source-error';
import { keyLayout } from '@/lib/storage/key-layout';
import type { KindStore, Partition } from '@/lib/storage/kind-store';
import type { Projection } from '@/lib/storage/projection';
import type { RowBatch } from '@/lib/storage/row-batch';
import type { Activity } from './activity';

export interface InformerContext {
  store: KindStore;
  ingest: Ingest;
  timings: Timings;
  activity: Activity;
  /** What is kept of the kind. */
  share(): Share;
  /** The life of the store. */
  signal: AbortSignal;
  onChange(): void;
  onFailure(failure: Failure): void;
}

/** What an informer reads, and how. The same object stands for as long as neither changes. */
export interface InformerPlan {
  projection: Projection;
  watchable: boolean;
}

const MOST_SKIPS_KEPT = 100;

/**
 * One partition of the cache and the reflector that fills it. It outlives its reflector: when
 * contact is lost it keeps the rows and the version, and resumes from there.
 */
export class Informer implements InformerReceiver {
  status = newStatus('syncing', 'waiting for its first list');
  /** It was started, and has neither caught up nor failed yet. */
  isSettling = true;
  /** What a list that is under way has brought so far. */
  listed = { objects: 0, bytes: 0 };
  /** The partition's rows are its own to correct or remove. */
  hasRows = false;
  /** Its rows are those of a whole list, however old. */
  hasList = false;
  /** Why objects are missing from its rows, by key. */
  readonly skipped = new Map<string | undefined, string>();

  private running: { connection: Connection; lifetime: AbortController } | undefined;
  private plan: InformerPlan | undefined;
  /** The projection under which all its rows were made, as JSON, or '' while they are a mixture. */
  private rowsMadeBy = '';
  private version: string | undefined;
  private staged: RowBatch[] = [];
  private committing: AbortController | undefined;
  /** When the member last said 403, unless a list has succeeded since. */
  private refusedAt: number | undefined;
  private isReset = false;
  /** Its next list brings objects that were another shard's, and are not new. */
  private isInheriting = false;

  constructor(
    private readonly partition: Partition,
    private readonly context: InformerContext,
  ) {}

  get isRefused(): boolean {
    return this.refusedAt !== undefined;
  }

  get store(): KindStore {
    return this.context.store;
  }

  /** Starts it unless it runs already, or was refused less than `retryMs` ago. */
  ensure(connection: Connection, plan: InformerPlan, retryMs: number): void {
    const isSamePlan = this.plan === plan;
    if (isSamePlan && this.running?.connection === connection) return;
    const isResting = Date.now() - (this.refusedAt ?? 0) < retryMs && !this.isReset;
    if (isSamePlan && isResting) return;
    this.stop();
    if (!isSamePlan) this.version = undefined;
    this.plan = plan;
    if (!this.isRefused) {
      const { state } = this.status;
      this.report(newStatus(state === 'stale' ? state : 'syncing', 'catching up'), true);
    }
    this.running = { connection, lifetime: childController(connection.signal) };
    this.context.ingest.openInformer(connection.ingestClient, this, this.running.lifetime.signal);
  }

  /** Contact is lost. The rows stay, marked. */
  suspend({ message, since }: Status): void {
    this.stop();
    if (this.isRefused) return;
    this.report({ state: this.hasRows ? 'stale' : 'unreachable', message, since }, false);
  }

  /** Lets a refusal be tried again at once. */
  reset(): void {
    this.isReset = true;
  }

  stop(): void {
    this.running?.lifetime.abort();
    this.running = undefined;
    this.unstage();
  }

  /** The share has changed. Only one that has grown needs a new list. */
  reshare(hasGrown: boolean): void {
    this.stop();
    if (!hasGrown) return;
    this.version = undefined;
    this.hasList = false;
    this.isInheriting = true;
  }

  /** Stops it and removes its rows. */
  discard(): void {
    this.stop();
    if (this.hasRows) void this.store.drop(this.partition, this.context.signal);
    this.hasRows = this.hasList = false;
    this.version = undefined;
    this.skipped.clear();
  }

  /** Stops it. Informers of single namespaces go on from its rows and version; all other rows go. */
  handOver(heirs: Informer[]): void {
    this.stop();
    if (!this.hasRows) return;
    const { plan, hasList, rowsMadeBy } = this;
    // Only a new list says which namespace lacks an object.
    const version = this.skipped.size === 0 ? this.version : undefined;
    for (const heir of heirs) {
      heir.stop();
      Object.assign(heir, { plan, hasList, rowsMadeBy, version, hasRows: true });
      if (this.status.state === 'stale') heir.status = this.status;
    }
    const spared = new Set(heirs.map(({ partition }) => partition.namespace));
    void this.store.drop(this.partition, this.context.signal, spared);
  }

  spec(): InformerSpec {
    const { projection, watchable } = this.plan!;
    const { backoff, watchSilenceMs, pollMs, pollMaxAgeMs } = this.context.timings;
    const { partition, version: resumeFrom } = this;
    const share = this.context.share();
    return {
      partition,
      projection,
      share,
      resumeFrom,
      watchable,
      pollMs,
      pollMaxAgeMs,
      watchSilenceMs,
      backoff,
    };
  }

  beginList(): void {
    this.unstage();
    this.version = undefined;
  }

  stage(batch: RowBatch): void {
    this.staged.push(batch);
    this.listed.objects += batch.deleted.length;
    this.listed.bytes += batch.bytes;
    this.context.onChange();
  }

  async commitList(version: string, skipped: SkippedObject[]): Promise<void> {
    const { signal } = (this.committing = childController(this.running!.lifetime.signal));
    const projection = JSON.stringify(this.plan!.projection);
    const origin = this.hasRows && !this.isInheriting ? 'relist' : 'sync';
    const rewrite = this.rowsMadeBy !== projection;
    if (this.hasRows) this.context.activity.relists++;
    this.hasRows = true;
    if (this.isRefused) this.report(newStatus('syncing', 'catching up'), true);
    this.refusedAt = undefined;
    if (rewrite) this.rowsMadeBy = '';
    await this.store.replace(this.partition, this.staged.splice(0), { origin, rewrite, signal });
    if (signal.aborted) return;
    this.rowsMadeBy = projection;
    this.hasList = true;
    this.isInheriting = false;
    this.unstage();
    this.skipped.clear();
    this.version = version;
    this.noteSkips(skipped);
    this.context.onChange();
  }

  progressed({ changes, version, skipped }: InformerProgress): void {
    this.version = version ?? this.version;
    this.context.activity.countChanges(changes);
    this.noteSkips(skipped);
  }

  private noteSkips(skipped: SkippedObject[]): void {
    if (skipped.length === 0 && this.skipped.size === 0) return;
    const layout = keyLayout(this.plan!.projection.served);
    for (const key of this.skipped.keys()) {
      const identity = key === undefined ? undefined : layout.identityOf(key);
      if (identity && this.store.get(identity)) this.skipped.delete(key);
    }
    for (const { key, message, isDeleted } of skipped) {
      const identity = key === undefined ? undefined : layout.identityOf(key);
      if (identity) this.store.delete(identity, isDeleted ? 'watch' : 'removal');
      if (isDeleted) this.skipped.delete(key);
      else if (this.skipped.size < MOST_SKIPS_KEPT) this.skipped.set(key, message);
      // Nothing tells when those beyond the limit have gone, but for a new list.
      else if (!this.skipped.has(key)) this.skipped.set(undefined, message);
    }
    this.context.onChange();
  }

  live(note: string): void {
    this.report(newStatus('live', note), false);
  }

  outdated(message: string, since: number): void {
    const status: Status = { state: 'stale', message, since: new Date(since).toISOString() };
    this.report({ ...status, polled: true }, false);
  }

  behind(): void {
    if (this.status.state === 'live')
      this.report(newStatus('syncing', 'waiting for a watch'), true);
  }

  failed(failure: Failure, isRoutine: boolean): void {
    const { code, message } = failure;
    this.unstage();
    if (code === 'forbidden') {
      this.discard();
      this.refusedAt = Date.now();
      this.isReset = false;
      this.report(newStatus(code, message), false);
    } else if (this.isRefused) {
      // Only a list that succeeds lifts a refusal.
    } else if (isRoutine) {
      const state = this.status.state === 'stale' ? 'stale' : 'syncing';
      this.report(newStatus(state, `listing again: ${message}`), true);
    } else {
      this.report(newStatus(this.hasRows ? 'stale' : 'unreachable', message), false);
    }
    this.context.onFailure(failure);
  }

  /** A commit that outlived its thread would otherwise discard its successor's pages. */
  private unstage(): void {
    this.committing?.abort();
    this.staged = [];
    this.listed = { objects: 0, bytes: 0 };
  }

  private report(status: Status, isSettling: boolean): void {
    const next = advance(this.status, status);
    if (next === this.status && isSettling === this.isSettling) return;
    this.status = next;
    this.isSettling = isSettling;
    this.context.onChange();
  }
}
