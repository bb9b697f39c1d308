import type { Scope } from '@/lib/access/scope';
import { type Coverage, type ClusterCoverage, coverageOf } from '@/lib/api/coverage';
import type { KindInfo } from '@/lib/api/features/fleet';
import type { CachedKind } from '@/lib/cache/cached-kind';
import { mergeSchemas, type KindSchema } from '@/lib/cache/kind-schema';
import type { Extent } from '@/lib/cache/registries/union';
import { NOT_CACHED } from '@/lib/clusters/status';
import { type Share, holdsObject } from '@/lib/kube/share';
import { KindStore } from '@/lib/storage/kind-store';
import type { Projection } from '@/lib/storage/projection';
import { oneOf, testOf, type Filter } from './filter';
import { ListSnapshot } from './list-snapshot';
import type { LiveReader, ChangeLog } from './reader';
import { TableRows } from './table-rows';

/** What a read is about, and where its caller may read. */
export interface ReadTarget {
  kind: Omit<KindInfo, 'clusters'>;
  clusters: string[];
  /** None means all. They mean nothing for a cluster-scoped kind. */
  namespaces: string[];
  scope: Scope;
  /** For a watch, whose clusters come and go: only the scope and its own filter restrict them. */
  withLaterClusters?: boolean;
  /** Also the rows that this replica keeps though another shard counts them, such as all CRDs. */
  withOtherShards?: boolean;
}

/** The one place that decides which rows a read may return. `share` leaves out other shards' rows. */
export function visibilityOf(
  { clusters, namespaces, scope, withLaterClusters }: Omit<ReadTarget, 'kind'>,
  share?: Share,
): Filter {
  const filters: Filter[] = [{ type: 'scope', scope }];
  if (!withLaterClusters) filters.push(oneOf('cluster', clusters));
  if (namespaces.length > 0) filters.unshift(oneOf('namespace', namespaces));
  if (share) {
    // The share goes by one of the two, so the other does not matter.
    const isOwn = (key: unknown): boolean => holdsObject(share, `${key ?? ''}`, `${key ?? ''}`);
    filters.push(testOf(share.by, isOwn));
  }
  return { type: 'all', filters };
}

const NOTHING_CACHED = new KindStore();

/** Reads one kind from the cache. If the kind is not cached, it has no rows and its coverage says so. */
export class CacheReader extends TableRows implements LiveReader {
  readonly kind: ReadTarget['kind'];
  readonly schema: KindSchema;
  readonly clusters: string[];
  readonly namespaces: string[];
  readonly scope: Scope;
  private readonly store: KindStore;
  private readonly share: Share | undefined;

  constructor(
    private readonly cached: CachedKind | undefined,
    target: ReadTarget,
    readonly openedAt: number,
  ) {
    const store = cached?.store ?? NOTHING_CACHED;
    const schema = cached?.schema ?? assumedSchema(target.kind);
    const namespaces = schema.namespaced ? target.namespaces : [];
    const share = cached?.holdsOthers && !target.withOtherShards ? cached.share : undefined;
    super(store.table, store.bodies, visibilityOf({ ...target, namespaces }, share));
    this.kind = target.kind;
    this.schema = schema;
    this.clusters = target.clusters;
    this.scope = target.scope;
    this.store = store;
    this.namespaces = namespaces;
    this.share = share;
  }

  get isCachedByDefault(): boolean {
    return this.cached?.isDefault ?? false;
  }

  get key(): string {
    const { store, clusters, namespaces, scope, share } = this;
    return JSON.stringify([store.log.epoch, clusters, namespaces, scope.key, share]);
  }

  get moves(): number {
    return this.table.moves;
  }

  get objectLog(): ChangeLog {
    return this.store.log;
  }

  get rowLog(): ChangeLog {
    return this.store.rowLog;
  }

  coverage(): Coverage {
    return this.qualified(this.cached?.rowCoverage(this.clusters, this.namespaces));
  }

  objectCoverage(): Coverage {
    return this.qualified(this.cached?.coverage(this.clusters, this.namespaces));
  }

  holdSlots(): () => void {
    return this.store.holdSlots();
  }

  sequenceOf(slot: number): number {
    return this.table.sequences[slot]!;
  }

  inBlockOrder(isWanted: (slot: number) => boolean): Uint32Array {
    return this.store.bodies.slotsByBlock((slot) => isWanted(slot) && this.has(slot));
  }

  snapshot(filter: Filter): ListSnapshot {
    return new ListSnapshot(this.store, this.select(filter));
  }

  hasList(cluster: string): boolean {
    return this.cached?.informerSets.get(cluster)?.hasList ?? false;
  }

  hasListOfNamespaces(cluster: string): boolean {
    return this.cached?.informerSets.get(cluster)?.hasListWithin(this.namespaces) ?? false;
  }

  extentIn(cluster: string): Extent {
    return this.cached?.extentIn(cluster) ?? 'none';
  }

  projectionOf(cluster: string): Projection | undefined {
    return this.cached?.informerSets.get(cluster)?.plan?.projection;
  }

  isSchemaPending(): boolean {
    return !this.isCachedByDefault && (this.cached?.isSchemaPending ?? false);
  }

  private qualified(coverage: Coverage | undefined): Coverage {
    const uncached = (name: string): ClusterCoverage => ({
      name,
      ...NOT_CACHED,
      since: new Date(this.openedAt).toISOString(),
    });
    return this.scope.qualify(coverage ?? coverageOf(this.clusters.map(uncached)));
  }
}

function assumedSchema(kind: ReadTarget['kind']): KindSchema {
  return mergeSchemas([{ served: { ...kind, version: kind.versions[0] ?? 'v1' } }]);
}
