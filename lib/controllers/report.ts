import type { Permissions } from '@/lib/access/scope';
import { coverageOf, isCurrent, type Coverage } from '@/lib/api/coverage';
import type { ControllerInfo, ControllerList, InstanceName } from '@/lib/api/features/controllers';
import type { Fleet } from '@/lib/cache/fleet';
import { CRDS } from '@/lib/clusters/default-kinds';
import { compareText } from '@/lib/kube/text';
import { groupBy, sumOf } from '@/lib/scatter/aggregate';
import type { ShardResults } from '@/lib/scatter/shard-results';
import { CONTROLLERS } from './definitions';
import type { ControllerHost } from './host/host';
import { instanceId } from './protocol';

export function reportControllers(
  fleet: Fleet,
  host: ControllerHost,
  permissions: Permissions,
): ControllerList {
  // An instance's figures and errors are about every object of its kind in its cluster.
  const isOpen = ({ cluster, crd }: InstanceName): boolean =>
    permissions.of(crd, { clusters: [cluster] }).namespacesIn(cluster) === 'all';
  const items = host.instances
    .filter(isOpen)
    .map(({ run, isSettled, source, ...info }) => info)
    .sort(compareNames);
  return {
    items,
    definitions: CONTROLLERS.map(({ name, description }) => ({ name, description })),
    coverage: permissions.of(CRDS).qualify(crdCoverage(fleet, host, fleet.clusters.names())),
    workerRestarts: host.workerRestarts,
  };
}

/**
 * An instance runs in each shard, on that shard's objects. Its merged state is the worst of them.
 */
export function mergeControllers(results: ShardResults<ControllerList>): ControllerList {
  const { own, parts } = results;
  const items = groupBy(
    parts.flatMap((part) => part.items),
    instanceId,
  ).map((alike): ControllerInfo => {
    const inState = (state: string): ControllerInfo | undefined =>
      alike.find((one) => one.state === state);
    const sum = (name: 'queueDepth' | 'reconciles' | 'errors' | 'failingKeys'): number =>
      sumOf(alike, (one) => one[name]);
    const errors = alike.flatMap(({ lastError }) => lastError ?? []);
    return {
      ...(inState('failing') ?? inState('starting') ?? alike[0]!),
      queueDepth: sum('queueDepth'),
      reconciles: sum('reconciles'),
      errors: sum('errors'),
      failingKeys: sum('failingKeys'),
      lastError: errors.sort((a, b) => compareText(b.at, a.at))[0] ?? null,
    };
  });
  return {
    items: items.sort(compareNames),
    definitions: own.definitions,
    coverage: results.cover((part) => part.coverage),
    workerRestarts: sumOf(parts, (part) => part.workerRestarts),
  };
}

function compareNames(a: InstanceName, b: InstanceName): number {
  return (
    compareText(a.controller, b.controller) ||
    compareText(a.cluster, b.cluster) ||
    compareText(a.crd, b.crd)
  );
}

/** The coverage of the CRDs from which the controllers' instances are started. */
export function crdCoverage(fleet: Fleet, host: ControllerHost, clusters: string[]): Coverage {
  const cached = fleet.caches.find(CRDS)!.coverage(clusters).clusters;
  const behind = host.clustersBehind();
  return coverageOf(
    cached.map((one) =>
      isCurrent(one.state) && behind(one.name)
        ? {
            ...one,
            state: 'syncing',
            reason: 'WaitingForControllers',
            message: 'its controllers are starting',
          }
        : one,
    ),
  );
}
