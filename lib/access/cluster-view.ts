import type { ClusterInfo, KindInfo } from '@/lib/api/features/fleet';
import type { Fleet } from '@/lib/cache/fleet';
import type { Cluster } from '@/lib/clusters/cluster';
import type { Clusters } from '@/lib/clusters/cluster-set';
import type { Status } from '@/lib/clusters/status';
import type { Caller } from './caller';

const PLAIN_CAUSES: Partial<Record<ClusterInfo['state'], string>> = {
  syncing: 'listing',
  stale: 'the connection was lost',
  unreachable: 'Fleetglass cannot reach it',
  forbidden: "Fleetglass's account may not read it",
  partial: 'not all of it is cached',
};

/** The names of the clusters that the caller may know of. */
export function clustersKnownTo(caller: Caller, { clusters }: { clusters: Clusters }): string[] {
  return clusters.all().flatMap((cluster) => (isKnownTo(caller, cluster) ? cluster.name : []));
}

export function isKnownTo({ isAdmin }: Caller, { capabilities }: Cluster): boolean {
  return isAdmin || capabilities.visibleTo === 'everyone';
}

/** The kinds that those clusters serve. */
export function kindsKnownTo(
  caller: Caller,
  fleet: Pick<Fleet, 'clusters' | 'directory'>,
): KindInfo[] {
  const known = new Set(clustersKnownTo(caller, fleet));
  const { served } = fleet.directory;
  if (known.size === fleet.clusters.size) return served;
  return served
    .map((kind) => ({ ...kind, clusters: kind.clusters.filter((name) => known.has(name)) }))
    .filter(({ clusters }) => clusters.length > 0);
}

/** Why a cluster cannot be asked, as in "stale: connection refused". Only admins get the cause. */
export function describeStatusFor({ isAdmin }: Caller, { state, message }: Status): string {
  // A pause has no cause to add.
  return isAdmin && state !== 'paused' ? `${state}: ${message}` : state;
}

/**
 * A cluster as a user who is not an admin may see it. The full causes can name namespaces, objects,
 * the server's files and a credential plugin's prompts.
 */
export function plainCluster(cluster: ClusterInfo): ClusterInfo {
  const message = PLAIN_CAUSES[cluster.state] ?? '';
  const reason = message ? 'CauseHidden' : undefined;
  return { ...cluster, reason, message, server: '', origin: '', needsSignIn: false, warnings: [] };
}
