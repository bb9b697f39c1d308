import { ApiError } from '@/lib/api/errors';
import { didYouMean } from '@/lib/api/suggest';
import type { ClusterRecords } from '@/lib/database/cluster-records';
import { compareText } from '@/lib/kube/text';
import type { Catalog } from '@/lib/sources/catalog';
import type { ClusterConfig } from '@/lib/sources/cluster-config';
import { Cluster, type ClusterContext } from './cluster';
import { KindDirectory } from './kind-directory';

/** The clusters of the fleet, in name order. */
export interface Clusters {
  /** Throws an `unknown-cluster` error if there is none of that name. */
  get(name: string): Cluster;
  find(name: string): Cluster | undefined;
  has(name: string): boolean;
  names(): string[];
  all(): Cluster[];
  readonly size: number;
}

export type PauseRecords = Pick<ClusterRecords, 'pausedSince' | 'pause' | 'resume'>;

/** Starts and stops clusters as their configurations come and go. */
export class ClusterSet implements Clusters {
  private byName = new Map<string, Cluster>();
  private known: { directory: KindDirectory; catalogs: [string, Catalog][] } | undefined;

  constructor(
    private readonly records: PauseRecords,
    private readonly context: ClusterContext,
    private readonly signal: AbortSignal,
  ) {}

  get size(): number {
    return this.byName.size;
  }

  /** The same object for as long as no cluster's catalog changes. */
  get directory(): KindDirectory {
    const catalogs = [...this.byName].flatMap(([name, { catalog }]): [string, Catalog][] =>
      catalog ? [[name, catalog]] : [],
    );
    const earlier = this.known?.catalogs;
    const isSame =
      earlier?.length === catalogs.length &&
      catalogs.every(([, catalog], index) => catalog === earlier[index]?.[1]);
    if (!isSame) this.known = { directory: new KindDirectory(catalogs), catalogs };
    return this.known!.directory;
  }

  get(name: string): Cluster {
    const found = this.byName.get(name);
    if (found) return found;
    const visible = this.all().filter(({ capabilities }) => capabilities.visibleTo === 'everyone');
    const names = visible.map((one) => one.name);
    const hint = didYouMean(name, names);
    throw new ApiError('unknown-cluster', `There is no cluster "${name}".${hint}`);
  }

  find(name: string): Cluster | undefined {
    return this.byName.get(name);
  }

  has(name: string): boolean {
    return this.byName.has(name);
  }

  names(): string[] {
    return [...this.byName.keys()];
  }

  all(): Cluster[] {
    return [...this.byName.values()];
  }

  /**
   * Makes these the clusters, and returns the names of those that have left. A cluster that is
   * reached in the same way as before keeps its connection.
   */
  replace(configs: ClusterConfig[]): string[] {
    const before = this.byName;
    const sorted = configs.toSorted((left, right) => compareText(left.name, right.name));
    this.byName = new Map(sorted.map((one) => [one.name, this.reuse(one, before.get(one.name))]));
    for (const [name, cluster] of before) if (this.byName.get(name) !== cluster) cluster.stop();
    return [...before.keys()].filter((name) => !this.byName.has(name));
  }

  private reuse(config: ClusterConfig, existing: Cluster | undefined): Cluster {
    const pausedSince = this.records.pausedSince(config.name);
    const isSame = existing?.pausedSince === pausedSince;
    if (existing && isSame && accessOf(existing.config) === accessOf(config)) {
      existing.config = config;
      return existing;
    }
    const cluster = new Cluster(config, pausedSince, this.context, this.signal);
    if (pausedSince) cluster.backend.version = existing?.version ?? '';
    return cluster;
  }
}

function accessOf({ apiServer, problem }: ClusterConfig): string {
  return JSON.stringify([apiServer, problem]);
}
