import { coverageOf, type Coverage } from '@/lib/api/coverage';
import type { KindInfo } from '@/lib/api/fleet';
import { childController } from '@/lib/async/lifetime';
import { newStatus } from '@/lib/clusters/status';
import type { Timings } from '@/lib/clusters/timings';
import type { Ingest } from '@/lib/ingest/ingest';
import type { ServedResource } from '@/lib/kube/reference';
import { holdsObject, isWhole, isWithin, WHOLE, type Share } from '@/lib/kube/share';
import { KindStore } from '@/lib/storage/kind-store';
import type { ClusterFacts } from './cluster-facts';
import { InformerSet } from './informer-set';
import { mergeSchemas, type KindSchema } from './kind-schema';
import type { Extent } from './registries/union';

export interface KindContext {
  ingest: Ingest;
  timings: Timings;
  facts: ClusterFacts;
  share(): Share;
  noticeSleep(): void;
  /** Whether every replica keeps all of a kind, though each counts only its share. */
  isUnsharded(kind: string): boolean;
  /** Something about this cluster changed, so its informer sets should be reconciled. */
  invalidate(cluster: string): void;
}

/** One kind across the fleet: one store, and an informer set for each cluster that it is cached from. */
export class CachedKind {
  readonly store = new KindStore();
  readonly informerSets = new Map<string, InformerSet>();
  private readonly lifetime: AbortController;
  private merged: { schema: KindSchema; inputs: unknown[] } | undefined;
  private isTidying = false;
  /** How many sweeps for other shards' rows are under way. */
  private sweeps = 0;

  constructor(
    readonly info: Omit<KindInfo, 'clusters'>,
    /** Cached from every cluster whether or not anyone looks, unless registries leave it out. */
    readonly isDefault: boolean,
    private readonly context: KindContext,
    signal: AbortSignal,
  ) {
    this.lifetime = childController(signal);
  }

  /** Aborts when the kind is no longer cached. */
  get signal(): AbortSignal {
    return this.lifetime.signal;
  }

  get share(): Share {
    return this.context.share();
  }

  /** Its store may have rows that are another replica's to count, reconcile and record. */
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
    const names = [...this.informerSets.keys()].sort();
    const plans = names.flatMap((name) => this.informerSets.get(name)?.plan ?? []);
    const added = this.store.enrichers.map(({ columns }) => columns);
    const inputs = [...added, ...plans];
    const known = this.merged?.inputs;
    if (known?.length !== inputs.length || inputs.some((one, index) => one !== known[index])) {
      const projections = plans.map(({ projection }) => projection);
      const assumed = { served: { ...this.info, version: this.info.versions[0] ?? 'v1' } };
      this.merged = {
        schema: mergeSchemas(plans.length > 0 ? projections : [assumed], added.flat()),
        inputs,
      };
    }
    return this.merged!.schema;
  }

  /** Some cluster may be about to add columns. */
  get isSchemaPending(): boolean {
    return [...this.informerSets.values()].some(({ plan, isSettling }) => !plan && isSettling);
  }

  /** Keeps it cached from this cluster, and returns whether it was not before. */
  want(cluster: string): boolean {
    const existing = this.informerSets.get(cluster);
    (existing ?? this.addCluster(cluster)).lastWantedAt = Date.now();
    return !existing;
  }

  /** A request has asked for it lately. */
  isWantedIn(cluster: string): boolean {
    const lastWantedAt = this.informerSets.get(cluster)?.lastWantedAt ?? 0;
    return Date.now() - lastWantedAt <= this.context.timings.idleMs;
  }

  /** Starts it in a cluster where it is not cached yet. */
  addCluster(cluster: string): InformerSet {
    const { ingest, timings, facts, invalidate } = this.context;
    const { store, lifetime } = this;
    const onChange = (): void => invalidate(cluster);
    const share = (): Share => (this.context.isUnsharded(this.info.id) ? WHOLE : this.share);
    const context = { store, ingest, timings, signal: lifetime.signal, share, onChange };
    const informerSet = new InformerSet(this.info, cluster, context, facts);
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
    // A read may have begun before the sleep.
    this.context.noticeSleep();
    return coverageOf(
      clusters.map((name) => {
        const status =
          this.informerSets.get(name)?.statusWithin(namespaces) ??
          newStatus('uncached', 'not cached');
        return { name, ...status, ...(status.unselected && { unselectedKinds: [this.info.id] }) };
      }),
    );
  }

  /** Coverage for an answer that shows what enrichers add to the rows, such as their health. */
  rowCoverage(clusters: string[], namespaces: string[] = []): Coverage {
    return this.store.enrichers.reduce(
      (coverage, enricher) => enricher.qualify(coverage),
      this.coverage(clusters, namespaces),
    );
  }

  /** The resource as it is read from each cluster, where that is known. */
  *servedByCluster(): Generator<[cluster: string, served: ServedResource]> {
    for (const [cluster, { plan }] of this.informerSets) {
      if (plan) yield [cluster, plan.projection.served];
    }
  }

  /** Gives unused memory back. Blocks of bodies are merged on the ingest thread. */
  async tidy(): Promise<void> {
    if (this.isTidying) return;
    this.isTidying = true;
    try {
      await this.store.tidy((bodies) => this.context.ingest.repack(bodies), this.lifetime.signal);
    } catch {
      // The thread ended. The blocks are as they were, and its successor gets the work.
    } finally {
      this.isTidying = false;
    }
  }

  stop(): void {
    this.lifetime.abort();
  }
}
