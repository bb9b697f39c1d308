import type { ClusterInfo } from '@/lib/api/features/fleet';
import type { Cluster } from '@/lib/clusters/cluster';
import { EtcdBackend } from '@/lib/clusters/etcd-backend';
import { listSome, type Status } from '@/lib/clusters/status';
import type { Fleet } from './fleet';
import type { InformerSet } from './informer-set';
import { isProtected, twinFinder } from './twins';

/** Each cluster as the Clusters page shows it. */
export function reportClusters(fleet: Fleet): ClusterInfo[] {
  const twinsOf = twinFinder(fleet);
  return fleet.clusters.all().map((cluster) => {
    const { name, config, version, needsSignIn, prompt } = cluster;
    const twins = twinsOf(cluster);
    const kinds = fleet.caches.all().flatMap(({ info, isDefault, informerSets }) => {
      const informerSet = informerSets.get(name);
      return informerSet ? [{ id: info.id, isDefault, informerSet }] : [];
    });
    const selected = fleet.policy.selectedIn(cluster);
    const status = statusOf(
      cluster,
      kinds.filter(({ id, isDefault }) => isDefault || selected.has(id)),
    );
    return {
      name,
      ...status,
      ...(prompt && { reason: 'SigningIn', message: `its credential plugin says: ${prompt}` }),
      version,
      labels: config.labels ?? {},
      protected: isProtected(cluster, twins),
      server: cluster.backend.server,
      origin: config.origin,
      fromEtcd: cluster.backend instanceof EtcdBackend,
      context: config.context ?? null,
      twins: twins.map((other) => other.name),
      needsSignIn,
      warnings: cluster.connection ? warningsOf(cluster, kinds) : [],
    };
  });
}

interface KindInCluster {
  id: string;
  informerSet: InformerSet;
}

/**
 * A cluster's state is that of its connection, and then that of the kinds which are always cached.
 * A kind that no registry selects was left out by choice, and does not count.
 */
function statusOf(cluster: Cluster, kinds: KindInCluster[]): Status {
  const { status } = cluster;
  if (!cluster.connection) return status;
  const inState = (...states: string[]): KindInCluster[] =>
    kinds.filter(
      ({ informerSet: { status: one } }) => states.includes(one.state) && !one.unselected,
    );
  const names = (some: KindInCluster[]): string =>
    listSome(some.map(({ id }) => id.split('.')[0]!));

  const settling = kinds.filter(({ informerSet }) => informerSet.isSettling);
  if (settling.length > 0)
    return {
      ...status,
      state: 'syncing',
      reason: 'Listing',
      message: `listing ${names(settling)}`,
    };
  const isNarrowed = kinds.some(({ informerSet }) => informerSet.status.unselected);
  if (inState('live', 'partial').length === 0 && !isNarrowed) {
    const worst = inState('stale')[0] ?? inState('unreachable')[0] ?? inState('forbidden')[0];
    return worst?.informerSet.status ?? status;
  }
  // Many roles leave out nodes or CRDs, but without its pods a cluster can hardly be seen.
  const noPods = inState('forbidden').filter(({ id }) => id === 'pods');
  const lacking = [
    ...inState('stale', 'unreachable', 'uncached'),
    ...inState('partial'),
    ...noPods,
  ];
  if (lacking[0]) {
    const { reason, message, since } = lacking[0].informerSet.status;
    const alike = lacking.filter(({ informerSet }) => informerSet.status.message === message);
    return { state: 'partial', reason, message: `${names(alike)}: ${message}`, since };
  }
  const forbidden = inState('forbidden');
  if (forbidden.length === 0) return status;
  return { ...status, reason: 'Forbidden', message: `may not list ${names(forbidden)}` };
}

function warningsOf(cluster: Cluster, kinds: KindInCluster[]): string[] {
  const failing = kinds.filter(
    ({ informerSet }) =>
      !informerSet.isSettling &&
      !informerSet.status.unselected &&
      ['stale', 'unreachable', 'uncached'].includes(informerSet.status.state),
  );
  return [
    ...(cluster.backend.discoveryFailure
      ? [`Discovery fails: ${cluster.backend.discoveryFailure}`]
      : []),
    ...[...(cluster.catalog?.failedGroups.values() ?? [])].map(
      (cause) => `Discovery fails for ${cause}`,
    ),
    ...failing.map(({ id, informerSet }) => `${id}: ${informerSet.status.message}`),
  ];
}
