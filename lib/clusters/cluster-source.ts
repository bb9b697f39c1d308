import { type ChangeSignal, waitUntil } from '@/lib/async/changes';
import type { Clock } from '@/lib/async/clock';
import { kindId, type ServedResource } from '@/lib/kube/reference';
import { ApiServerSource } from '@/lib/sources/api-server/api-server-source';
import type { Source } from '@/lib/sources/source';
import { SourceError } from '@/lib/sources/source-error';
import type { Connection } from './backend';
import type { Clusters } from './cluster-set';
import { DEFAULT_TIMINGS } from './timings';

/** The clusters of a fleet, with what it takes to wait for one of them. */
export interface LiveClusters {
  clusters: Clusters;
  changes: ChangeSignal;
  clock: Clock;
}

/** One kind in one cluster of the fleet, such as the rules on a hub. */
export interface KindInCluster {
  cluster: string;
  served: ServedResource;
  /** Added to the error if the cluster does not serve the kind. */
  advice?: string;
}

/** The cluster's client, once its first attempt to connect is over. Throws a SourceError if there is none. */
export async function clientFor(
  { clusters, changes, clock }: LiveClusters,
  { cluster: name, served, advice }: KindInCluster,
  signal?: AbortSignal,
): Promise<Required<Pick<Connection, 'client' | 'signal'>>> {
  const hasSettled = (): boolean => clusters.find(name)?.status.state !== 'syncing';
  await waitUntil(hasSettled, { changes, clock, signal });
  const cluster = clusters.find(name);
  if (!cluster?.connection?.client) {
    throw new SourceError('unreachable', cluster?.status.message ?? 'its context is gone');
  }
  const { catalog, client, signal: until } = cluster.connection;
  if (catalog.resources.has(kindId(served))) return { client, signal: until };
  const message = `it does not serve ${kindId(served)}`;
  throw new SourceError('not-found', advice ? `${message}; ${advice}` : message);
}

/** Reads the kind through whichever connection the fleet has to the cluster at the time. */
export function clusterSource(fleet: LiveClusters, kind: KindInCluster): Source {
  const connect = async (signal: AbortSignal): Promise<Source> => {
    const { client } = await clientFor(fleet, kind, signal);
    return new ApiServerSource({
      client,
      served: kind.served,
      namespace: '',
      keyOf: (namespace, name) => `${namespace}/${name}`,
      watchSilenceMs: DEFAULT_TIMINGS.watchSilenceMs,
    });
  };
  return {
    async *list(signal) {
      yield* (await connect(signal)).list(signal);
    },
    async *watch(version, signal, isBrief) {
      yield* (await connect(signal)).watch(version, signal, isBrief);
    },
    latestVersion: async (signal) => (await connect(signal)).latestVersion(signal),
  };
}
