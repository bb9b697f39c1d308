import type { ClusterInfo } from '@/lib/api/fleet';
import type { Cluster } from '@/lib/clusters/cluster';
import { EtcdBackend } from '@/lib/clusters/etcd-backend';
import { isProtected } from '@/lib/clusters/protection';
import { listSome, type Status } from '@/lib/clusters/status';
import type { Fleet } from './fleet';
import type { InformerSet } from './informer-set';
import { twinFinder } from './twins';

/** Each cluster as the Clusters page shows it. */
export function reportClusters(fleet: Fleet): ClusterInfo[] {
  const twinsOf = twinFinder(fleet);
  return fleet.clusters.all().map((member) => {
    const { name, config, version, needsSignIn, prompt } = member;
    const twins = twinsOf(member);
    const kinds = fleet.caches.all().flatMap(({ info, isDefault, informerSets }) => {
      const informerSet = informerSets.get(name);
      return informerSet ? [{ id: info.id, isDefault, informerSet }] : [];
    });
    const selected = fleet.policy.selectedIn(member);
    const status = statusOf(
      member,
      kinds.filter(({ id, isDefault }) => isDefault || selected.has(id)),
    );
    return {
      name,
      ...status,
      message: prompt ? `its credential plugin says: ${prompt}` : status.message,
      version,
      labels: config.labels ?? {},
      protected: isProtected(member, twins),
      server: member.backend.server,
      origin: config.origin,
      fromEtcd: member.backend instanceof EtcdBackend,
      context: config.context ?? null,
      twins: twins.map((other) => other.name),
      needsSignIn,
      warnings: member.connection ? warningsOf(member, kinds) : [],
    };
  });
}

interface PlacedKind {
  id: string;
  informerSet: InformerSet;
}

/**
 * Contact comes first, and then how the kinds that are always cached have fared. What no
 * registry selects is a choice, and says nothing about the cluster.
 */
function statusOf(member: Cluster, kinds: PlacedKind[]): Status {
  const { status } = member;
  if (!member.connection) return status;
  const inState = (...states: string[]): PlacedKind[] =>
    kinds.filter(
      ({ informerSet: { status: one } }) => states.includes(one.state) && !one.unselected,
    );
  const names = (some: PlacedKind[]): string => listSome(some.map(({ id }) => id.split('.')[0]!));

  const settling = kinds.filter(({ informerSet }) => informerSet.isSettling);
  if (settling.length > 0)
    return { ...status, state: 'syncing', message: `listing ${names(settling)}` };
  const isNarrowed = kinds.some(({ informerSet }) => informerSet.status.unselected);
  if (inState('live', 'partial').length === 0 && !isNarrowed) {
    const [worst] = [...inState('stale'), ...inState('unreachable'), ...inState('forbidden')];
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
    const { message, since } = lacking[0].informerSet.status;
    const alike = lacking.filter(({ informerSet }) => informerSet.status.message === message);
    return { state: 'partial', message: `${names(alike)}: ${message}`, since };
  }
  const forbidden = inState('forbidden');
  return forbidden.length > 0 ? { ...status, message: `may not list ${names(forbidden)}` } : status;
}

function warningsOf(member: Cluster, kinds: PlacedKind[]): string[] {
  const failing = kinds.filter(
    ({ informerSet }) =>
      !informerSet.isSettling &&
      !informerSet.status.unselected &&
      ['stale', 'unreachable', 'uncached'].includes(informerSet.status.state),
  );
  return [
    ...(member.backend.discoveryFailure
      ? [`Discovery fails: ${member.backend.discoveryFailure}`]
      : []),
    ...[...(member.catalog?.failedGroups.values() ?? [])].map(
      (cause) => `Discovery fails for ${cause}`,
    ),
    ...failing.map(({ id, informerSet }) => `${id}: ${informerSet.status.message}`),
  ];
}
