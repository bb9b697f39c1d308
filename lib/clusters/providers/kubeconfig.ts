import { Revision } from '@/lib/async/changes';
import type { Clock } from '@/lib/async/clock';
import type { ClusterConfig } from '@/lib/sources/cluster-config';
import { KubeconfigLoader, type LoadedKubeconfigs } from '@/lib/sources/kubeconfig/loader';
import type { NameRecords } from '@/lib/sources/kubeconfig/names';
import type { ClusterProvider, ProvidedClusters } from './provider';

export interface KubeconfigOptions {
  /** Files and folders. */
  paths: string[];
  /** The paths are those that kubectl finds by itself, so its commands need not name them. */
  areDefaultPaths: boolean;
  names: NameRecords;
  clock: Clock;
  signal: AbortSignal;
}

/** A cluster for each context of some kubeconfigs, which are loaded again after each edit. */
export class KubeconfigProvider implements ClusterProvider {
  readonly obeysContextFlag = true;
  readonly onSameName = 'warn';
  readonly changes = new Revision();
  loaded: LoadedKubeconfigs;

  constructor(private readonly options: KubeconfigOptions) {
    const { paths, names, clock, signal } = options;
    const loader = new KubeconfigLoader(paths, names);
    this.loaded = loader.load();
    if (paths.length === 0) return;
    loader.follow(clock, signal, (loaded) => {
      this.loaded = loaded;
      this.changes.raise();
    });
  }

  list(): ProvidedClusters {
    const { paths, areDefaultPaths } = this.options;
    const { clusters, problems } = this.loaded;
    const isEmpty = paths.length > 0 && clusters.length + problems.length === 0;
    return {
      clusters: areDefaultPaths ? clusters.map(withoutFiles) : clusters,
      warnings: isEmpty ? [`No context is defined in ${paths.join(', ')}.`] : problems,
    };
  }
}

function withoutFiles(cluster: ClusterConfig): ClusterConfig {
  return { ...cluster, context: cluster.context && { ...cluster.context, files: [] } };
}
