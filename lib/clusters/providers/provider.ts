import type { ChangeSignal } from '@/lib/async/changes';
import type { ClusterConfig } from '@/lib/sources/cluster-config';

/** What a provider has found so far. */
export interface ProvidedClusters {
  clusters: ClusterConfig[];
  /** Stands in for clusters that are not known yet, so that no answer looks complete without them. */
  placeholder?: ClusterConfig;
  /** Whole sentences, for the log and the Clusters page. */
  warnings: string[];
}

/** One source of clusters. `ProviderSet` combines several. */
export interface ClusterProvider {
  /** Whether `--context` chooses among its clusters. Otherwise all of them are taken. */
  readonly obeysContextFlag: boolean;
  /**
   * What happens to a cluster whose name an earlier provider has used. It is either left out with
   * a warning, or taken to be the same cluster, which then gains its labels and topology.
   */
  readonly onSameName: 'warn' | 'describe';
  /** Raised when `list` or `isSettling` may have changed. Absent if they never do. */
  readonly changes?: ChangeSignal;
  /** True until it knows its clusters or has failed to find them. */
  readonly isSettling?: boolean;
  /** How long the server's start waits for it to settle. */
  readonly startTimeoutMs?: number;
  /** `earlier` has the clusters that were taken from the providers before it, by name. */
  list(earlier: ReadonlyMap<string, ClusterConfig>): ProvidedClusters;
}
