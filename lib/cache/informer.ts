import type { ClusterState } from '@/lib/api/coverage';
import type { Clock } from '@/lib/async/clock';
import { childController } from '@/lib/async/lifetime';
import type { Connection } from '@/lib/clusters/backend';
import { listOrderOf, RBAC_KINDS } from '@/lib/clusters/default-kinds';
import {
  advance,
  newStatus,
  type Status,
  outdatedStatus,
  type StatusUpdate,
  liveStatus,
} from '@/lib/clusters/status';
import type { Timings } from '@/lib/clusters/timings';
import type { Ingest } from '@/lib/ingest/ingest';
import type { InformerReceiver } from '@/lib/ingest/ingest-thread';
import type { InformerProgress, InformerSpec } from '@/lib/ingest/protocol';
import { kindId } from '@/lib/kube/reference';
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
  clock: Clock;
  activity: Activity;
  /** The part of the kind that this replica keeps. */
  share(): Share;
  /** How many clusters the kind is cached from. */
  clusterCount(): number;
  /** Aborts when the kind is no longer cached. */
  signal: AbortSignal;
  onChange(): void;
  /** Has its informer set reconciled after the delay, even if nothing changes. */
  requeue(delayMs: number): void;
  onFailure(failure: Failure): void;
}

/** What an informer reads, and how. It is the same object for as long as neither changes. */
export interface InformerPlan {
  projection: Projection;
  watchable: boolean;
}

const MOST_SKIPS_KEPT = 100;

const CATCHING_UP: StatusUpdate = {
  state: 'syncing',
  reason: 'CatchingUp',
  message: 'catching up',
};

/**
 * One partition of the cache and the reflector that fills it. It outlives its reflector: when the
 * connection is lost it keeps the rows and the version, and resumes from there.
 */
export class Informer implements InformerReceiver {
  status: Status;
  /** True from its start until it has caught up or failed. */
  isSettling = true;
  /** What a list that is under way has brought so far. */
  listed = { objects: 0, bytes: 0 };
  /** True once it has written rows to the partition, which it must then correct or remove. */
  hasRows = false;
  /** True once a list has completed, even if it is now stale. */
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
  /** When the cluster last answered 403, unless a list has succeeded since. */
  private refusedAt: number | undefined;
  private isReset = false;
  /** The next list brings objects from another shard, which must not be logged as new. */
  private isInheriting = false;

  constructor(
    private readonly partition: Partition,
    private readonly context: InformerContext,
  ) {
    const message = 'waiting for its first list';
    this.status = newStatus({ state: 'syncing', reason: 'Listing', message }, context.clock);
  }

  get isRefused(): boolean {
    return this.refusedAt !== undefined;
  }

  get store(): KindStore {
    return this.context.store;
  }

  private get stateWhileListing(): ClusterState {
    return this.status.state === 'stale' ? 'stale' : 'syncing';
  }

  /** Starts it unless it runs already, or was refused less than `retryMs` ago. */
  ensure(connection: Connection, plan: InformerPlan, retryMs: number): void {
    const isSamePlan = this.plan === plan;
    if (isSamePlan && this.running?.connection === connection) return;
    const waitMs = (this.refusedAt ?? -Infinity) + retryMs - this.context.clock.now();
    if (isSamePlan && waitMs > 0 && !this.isReset) return this.context.requeue(waitMs);
    this.stop();
    if (!isSamePlan) this.version = undefined;
    this.plan = plan;
    if (!this.isRefused) {
      this.report({ ...CATCHING_UP, state: this.stateWhileListing }, true);
    }
    this.running = { connection, lifetime: childController(connection.signal) };
    this.context.ingest.openInformer(connection.ingestClient, this, this.running.lifetime.signal);
  }

  /** The connection is lost. The rows are kept and marked as stale. */
  suspend({ reason, message, since }: StatusUpdate): void {
    this.stop();
    if (this.isRefused) return;
    this.report({ state: this.hasRows ? 'stale' : 'unreachable', reason, message, since }, false);
  }

  /** Lets a forbidden list be tried again at once. */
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
  handOver(successors: Informer[]): void {
    this.stop();
    if (!this.hasRows) return;
    const { plan, hasList, rowsMadeBy } = this;
    // Only a new list says which namespace lacks an object.
    const version = this.skipped.size === 0 ? this.version : undefined;
    for (const successor of successors) {
      successor.stop();
      Object.assign(successor, { plan, hasList, rowsMadeBy, version, hasRows: true });
      if (this.status.state === 'stale') successor.status = this.status;
    }
    const spared = new Set(successors.map(({ partition }) => partition.namespace));
    void this.store.drop(this.partition, this.context.signal, spared);
  }

  spec(): InformerSpec {
    const { projection, watchable } = this.plan!;
    const { backoff, watchSilenceMs, rbacSilenceMs, pollMs, pollMaxAgeMs } = this.context.timings;
    const isRbac = RBAC_KINDS.includes(kindId(projection.served));
    const { partition, version: resumeFrom } = this;
    const share = this.context.share();
    return {
      partition,
      projection,
      share,
      listOrder: listOrderOf(projection.served),
      resumeFrom,
      watchable,
      pollMs,
      pollMaxAgeMs,
      watchSilenceMs: isRbac ? rbacSilenceMs : watchSilenceMs,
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
    if (this.isRefused) this.report(CATCHING_UP, true);
    this.refusedAt = undefined;
    if (rewrite) this.rowsMadeBy = '';
    await this.store.replace(this.partition, this.staged.splice(0), {
      origin,
      rewrite,
      clusters: this.context.clusterCount(),
      signal,
    });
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
      // Only a new list can show that those beyond the limit have gone.
      else if (!this.skipped.has(key)) this.skipped.set(undefined, message);
    }
    this.context.onChange();
  }

  live(note: string): void {
    this.report(liveStatus(note), false);
  }

  outdated(note: string, since: number): void {
    this.report(outdatedStatus(note, since), false);
  }

  behind(): void {
    if (this.status.state !== 'live') return;
    this.report(
      { state: 'syncing', reason: 'WaitingForWatch', message: 'waiting for a watch' },
      true,
    );
  }

  failed(failure: Failure, isRoutine: boolean): void {
    const { code, reason, message } = failure;
    this.unstage();
    if (code === 'forbidden') {
      this.discard();
      this.refusedAt = this.context.clock.now();
      this.isReset = false;
      this.report({ state: 'forbidden', reason, message }, false);
      // A repeated 403 changes no status, and the next try must still be planned.
      this.context.requeue(0);
    } else if (this.isRefused) {
      // Only a list that succeeds lifts a refusal.
    } else if (isRoutine) {
      const state = this.stateWhileListing;
      this.report({ state, reason, message: `listing again: ${message}` }, true);
    } else {
      this.report({ state: this.hasRows ? 'stale' : 'unreachable', reason, message }, false);
    }
    this.context.onFailure(failure);
  }

  /** A commit that outlived its thread would otherwise discard its successor's pages. */
  private unstage(): void {
    this.committing?.abort();
    this.staged = [];
    this.listed = { objects: 0, bytes: 0 };
  }

  private report(update: StatusUpdate, isSettling: boolean): void {
    const next = advance(this.status, update, this.context.clock);
    if (next === this.status && isSettling === this.isSettling) return;
    this.status = next;
    this.isSettling = isSettling;
    this.context.onChange();
  }
}
