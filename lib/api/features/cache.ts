import type { ClusterState, ShardCoverage } from '@/lib/api/coverage';
import type { CoverageReason } from '@/lib/api/reasons';

/** One kind as it is cached from one cluster. */
export interface CacheEntry {
  /** The kind's id. */
  kind: string;
  cluster: string;
  state: ClusterState;
  reason?: CoverageReason;
  message: string;
  /** It is `partial` only because the registries select some namespaces. */
  unselected?: true;
  objects: number;
  /** Its compressed objects, and its share of the kind's columns. */
  bytes: number;
  /** Changes that its watch has brought, in all and averaged over about ten seconds. */
  changes: number;
  changesPerSecond: number;
  /** When the last of them came, in RFC 3339. */
  lastEventAt: string | null;
  /** The number of lists after the first. */
  relists: number;
}

/** The answer of `/api/cache`, and the value of the `cache` topic. */
export interface CacheReport {
  /** The resident memory of the process, or with shards of all replicas that answered. */
  residentBytes: number;
  budgetBytes: number;
  items: CacheEntry[];
  shards?: ShardCoverage[];
}
