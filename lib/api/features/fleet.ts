import type { ClusterCoverage, ShardCoverage } from '@/lib/api/coverage';
import type { KubectlContext } from '@/lib/kube/kubectl-commands';
import type { Viewer } from './access';

export interface ClusterInfo extends ClusterCoverage {
  /** The server's `gitVersion`, or '' before first contact. */
  version: string;
  labels: Record<string, string>;
  /** A write to it needs a typed confirmation. */
  protected: boolean;
  /** The server's URL without any credentials, or '' for a context that has none. */
  server: string;
  /** The file that defines the context, or `demo`, `in-cluster` or `etcd`. */
  origin: string;
  /** It is read straight from etcd, so it has no writes, logs or Secret values. */
  fromEtcd: boolean;
  /** Null if it comes from no kubeconfig. */
  context: KubectlContext | null;
  /** Other contexts that lead to the same cluster. */
  twins: string[];
  /** Its credential plugin is not run again until someone asks for it. */
  needsSignIn: boolean;
  /** Problems that leave the rest of the cluster working, such as a failing API group. */
  warnings: string[];
}

/** The answer of `/api/clusters`, and the value of the `fleet` topic. */
export interface FleetStatus {
  items: ClusterInfo[];
  /** The clusters are simulated. */
  demo: boolean;
  /** Every write to a cluster is refused. */
  readOnly: boolean;
  /** Problems that belong to no cluster, such as a kubeconfig that cannot be read. */
  warnings: string[];
  /** Changes whenever the answer of `/api/kinds` does. */
  kindsRevision: string;
  viewer: Viewer;
  /** On a sharded server: the shards, as they were a second ago at most. */
  shards?: ShardCoverage[];
}

export interface KindInfo {
  /** `pods`, `deployments.apps`. */
  id: string;
  group: string;
  resource: string;
  kind: string;
  singular: string;
  shortNames: string[];
  namespaced: boolean;
  /** Some cluster serves its `scale` subresource. */
  scalable?: true;
  /** The versions that are read, one for each cluster, without repeats. */
  versions: string[];
  clusters: string[];
}

export interface KindList {
  items: KindInfo[];
}

/** The answer of `/api/completions`: the commonest values of one key of `q`. */
export interface Completions {
  items: { value: string; count: number }[];
}
