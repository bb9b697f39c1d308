import { coverageOf, type Coverage } from '@/lib/api/coverage';
import type { KindInfo } from '@/lib/api/features/fleet';
import type { Clock } from '@/lib/async/clock';
import { childController } from '@/lib/async/lifetime';
import { Timer } from '@/lib/async/timer';
import { newStatus, NOT_CACHED } from '@/lib/clusters/status';
import type { Timings } from '@/lib/clusters/timings';
import type { Ingest } from '@/lib/ingest/ingest';
import { holdsObject, isWhole, isWithin, WHOLE, type Share } from '@/lib/kube/share';
import { type Repacker } from '@/lib/storage/bodies/body-store';
import { KindStore } from '@/lib/storage/kind-store';
import { type Projection } from '@/lib/storage/projection';
import type { ClusterFacts } from './cluster-facts';
import { InformerSet } from './informer-set';
import { mergeSchemas, type KindSchema } from './kind-schema';
import type { Extent } from './registries/union';

const QUIET_PERIODS = 6;

export interface KindContext {
  ingest: Ingest;
  timings: Timings;
  clock: Clock;
  facts: ClusterFacts;
  share(): Share;
  noticeSleep(): void;
  /** Whether every replica keeps all of a kind, though each counts only its share. */
  isUnsharded(kind: string): boolean;
  /** Something about this cluster changed, so its informer sets should be reconciled. */
  invalidate(cluster: string): void;
  /** Has the cluster reconciled after the delay, even if nothing changes. */
  requeue(cluster: string, delayMs: number): void;
}

/** One kind across the fleet: one store, and an informer set for each cluster that it is cached from. */
export class CachedKind {
  readonly store = new KindStore();
  readonly informerSets = new Map<string, InformerSet>();
  /** When a request last asked for it, in any cluster or in none. */
  lastWantedAt = 0;
  private readonly lifetime: AbortController;
  private readonly tidyTimer: Timer;
  private readonly quietTimer: Timer;
  private readonly repack: Repacker = (...request) => this.context.ingest.repack(...request);
  private merged: { schema: KindSchema; inputs: unknown[] } | undefined;
  private served: Map<string, Projection> | undefined;
  private isTidying = false;
  /** How many sweeps for other shards' rows are under way. */
  private sweeps = 0;

  constructor(
    readonly info: Omit<KindInfo, 'clusters'>,
    /** Cached from every cluster even without a request for it, unless registries leave it out. */
    readonly isDefault: boolean,
    private readonly context: KindContext,
    signal: AbortSignal,
  ) {
    this.lifetime = childController(signal);
    this.tidyTimer = new Timer(context.clock, this.signal, () => void this.tidy());
    this.quietTimer = new Timer(context.clock, this.signal, () => void this.mergeNamesakes());
    this.store.log.changes.subscribe(() => this.tidySoon(), this.signal);
  }

  /** Aborts when the kind is no longer cached. */
  get signal(): AbortSignal {
    return this.lifetime.signal;
  }

  get share(): Share {
    return this.context.share();
  }

  /** Whether the store may have rows that another replica counts, reconciles and records. */
  get holdsOthers(): boolean {
    return !isWhole(this.share) && (this.sweeps > 0 || this.context.isUnsharded(this.info.id));
  }

  /** Whether an object in its store is this replica's. */
  owns(cluster: string, uid: string): boolean {
    return !this.holdsOthers || holdsObject(this.share, cluster, uid);
  }

  /** The replica's share has changed. Its informer sets must be reconciled next. */
  async reshare(before: Share): Promise<void> {
    const { share, store, signal } = this;
    if (this.context.isUnsharded(this.info.id)) return;
    if (share.by === 'uid') {
      for (const informerSet of this.informerSets.values())
        informerSet.reshare(!isWithin(share, before));
    }
    this.sweeps++;
    await store.retain((cluster, uid) => holdsObject(this.share, cluster, uid), signal);
    this.sweeps--;
  }

  /** The same object for as long as the columns cannot have changed. */
  get schema(): KindSchema {
    const added = this.store.enrichers.flatMap(({ columns }) => (columns ? [columns] : []));
    const inputs = [...added, this.projections];
    const known = this.merged?.inputs;
    if (known?.length !== inputs.length || inputs.some((one, index) => one !== known[index])) {
      const projections = [...this.projections.values()];
      const assumed = { served: { ...this.info, version: this.info.versions[0] ?? 'v1' } };
      this.merged = {
        schema: mergeSchemas(projections.length > 0 ? projections : [assumed], added.flat()),
        inputs,
      };
    }
    return this.merged!.schema;
  }

  /** True while some cluster may be about to add columns. */
  get isSchemaPending(): boolean {
    return [...this.informerSets.values()].some(({ plan, isSettling }) => !plan && isSettling);
  }

  /** Records a request for it in these clusters. Returns those in which it was not cached yet. */
  want(clusters: string[], at: number): string[] {
    const added = clusters.filter((name) => !this.informerSets.has(name));
    for (const name of clusters) {
      (this.informerSets.get(name) ?? this.addCluster(name)).lastWantedAt = at;
    }
    this.lastWantedAt = Math.max(this.lastWantedAt, at);
    return added;
  }

  /** Nobody could ask for it while the process was suspended, so that time does not make it idle. */
  discountIdleTime(sleptMs: number): void {
    const now = this.context.clock.now();
    for (const wanted of [this, ...this.informerSets.values()]) {
      wanted.lastWantedAt &&= Math.min(wanted.lastWantedAt + sleptMs, now);
    }
  }

  /** Whether a request has asked for it in this cluster within `idleMs`. */
  isWantedIn(cluster: string): boolean {
    const lastWantedAt = this.informerSets.get(cluster)?.lastWantedAt ?? 0;
    return this.context.clock.now() - lastWantedAt < this.context.timings.idleMs;
  }

  /** Starts it in a cluster where it is not cached yet. */
  addCluster(cluster: string): InformerSet {
    const { ingest, timings, clock, facts, isUnsharded, invalidate, requeue } = this.context;
    const informerSet = new InformerSet(this.info, cluster, facts, {
      ingest,
      timings,
      clock,
      store: this.store,
      signal: this.signal,
      share: () => (isUnsharded(this.info.id) ? WHOLE : this.share),
      clusterCount: () => this.informerSets.size,
      onPlanChange: () => (this.served = undefined),
      onChange: () => invalidate(cluster),
      requeue: (delayMs) => requeue(cluster, delayMs),
    });
    this.informerSets.set(cluster, informerSet);
    return informerSet;
  }

  release(cluster: string): void {
    this.informerSets.get(cluster)?.discard();
    this.informerSets.delete(cluster);
  }

  /** What the registries select in a cluster. Nothing is known to be left out before they load. */
  extentIn(cluster: string): Extent {
    const extent = this.informerSets.get(cluster)?.extent ?? 'none';
    return extent === 'pending' ? 'all' : extent;
  }

  coverage(clusters: string[], namespaces: string[] = []): Coverage {
    // A read may have begun before the process was suspended.
    this.context.noticeSleep();
    return coverageOf(
      clusters.map((name) => {
        const status =
          this.informerSets.get(name)?.statusWithin(namespaces) ??
          newStatus(NOT_CACHED, this.context.clock);
        return { name, ...status, ...(status.unselected && { unselectedKinds: [this.info.id] }) };
      }),
    );
  }

  /** Coverage for an answer that shows what enrichers add to the rows, such as their health. */
  rowCoverage(clusters: string[], namespaces: string[] = []): Coverage {
    return this.store.enrichers.reduce(
      (coverage, enricher) => enricher.qualify?.(coverage) ?? coverage,
      this.coverage(clusters, namespaces),
    );
  }

  /** How each cluster's objects are read, where that is known, by name. It is the same map until that changes. */
  get projections(): ReadonlyMap<string, Projection> {
    return (this.served ??= new Map(
      [...this.informerSets.keys()].sort().flatMap((name) => {
        const plan = this.informerSets.get(name)!.plan;
        return plan ? [[name, plan.projection]] : [];
      }),
    ));
  }

  stop(): void {
    this.lifetime.abort();
  }

  private tidySoon(): void {
    if (!this.tidyTimer.isSet) this.tidyTimer.set(this.context.timings.housekeepingMs);
  }

  /** It waits for a pause in the changes, so that all clusters' copies are in by then. */
  private mergeNamesakes(): Promise<void> {
    // If the thread ends, the blocks stay as they are.
    return this.store.mergeNamesakes(this.repack, this.signal).catch(() => undefined);
  }

  /** Gives back the memory that changes have left unused. Bodies are repacked on the ingest thread. */
  private async tidy(): Promise<void> {
    if (this.isTidying) return this.tidySoon();
    this.isTidying = true;
    try {
      await this.store.tidy(this.repack, this.signal);
      this.quietTimer.set(QUIET_PERIODS * this.context.timings.housekeepingMs);
      // Rows cannot be moved while a reader holds their slots.
      if (this.store.table.hasSlack || this.store.bodies.hasScattered) this.tidySoon();
    } catch {
      // The thread has ended. The blocks are as they were, and its successor gets the work.
      this.tidySoon();
    } finally {
      this.isTidying = false;
    }
  }
}
