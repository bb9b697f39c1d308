import { isCurrent, type ClusterCoverage, type ClusterState } from '@/lib/api/coverage';
import type { FleetStatus } from '@/lib/api/features/fleet';
import type { RowWindow } from '@/lib/api/window';
import type { SoakCluster } from '@/soak/clusters/cluster';
import { KINDS, type Kind } from '@/soak/kinds';
import type { Testbed } from '@/soak/testbed';
import { until, type Problem } from '@/soak/until';
import { readCache } from './equality';

type Wanted = (state: ClusterState) => boolean;

function problemIn(
  view: string,
  clusters: ClusterCoverage[] | undefined,
  cluster: SoakCluster,
  isWanted: Wanted,
): Problem {
  const found = clusters?.find(({ name }) => name === cluster.name);
  if (!found) return `${view} says nothing of ${cluster.name}`;
  return (
    !isWanted(found.state) && `${view} calls ${cluster.name} ${found.state} (${found.message})`
  );
}

/**
 * Checks one kind's state in the open window and in the cache. The window goes first, since it
 * needs no request.
 */
export async function kindDisagrees(
  testbed: Testbed,
  cluster: SoakCluster,
  kind: Kind,
  isWanted: Wanted,
): Promise<Problem> {
  const check = (view: string, window?: RowWindow): Problem =>
    problemIn(`${view} of ${kind.id}`, window?.coverage.clusters, cluster, isWanted);
  return (
    check('the open window', testbed.tab.windows[KINDS.indexOf(kind)]) ||
    check('the cache', await readCache(testbed, kind, 1))
  );
}

async function anyDisagrees(
  testbed: Testbed,
  cluster: SoakCluster,
  isWanted: Wanted,
): Promise<Problem> {
  for (const kind of KINDS) {
    const problem = await kindDisagrees(testbed, cluster, kind, isWanted);
    if (problem) return problem;
  }
  const { items } = await testbed.fleetglass.product.get<FleetStatus>('/api/clusters');
  return problemIn('/api/clusters', items, cluster, isWanted);
}

export function expectLive(testbed: Testbed, cluster: SoakCluster): Promise<void> {
  return until(() => anyDisagrees(testbed, cluster, (state) => state === 'live'));
}

/** Waits until no view shows the cluster as live, and checks that each still has its rows. */
export async function expectMarked(testbed: Testbed, cluster: SoakCluster): Promise<void> {
  await until(() => anyDisagrees(testbed, cluster, (state) => !isCurrent(state)));
  for (const { kind, facets } of testbed.tab.windows.filter((window) => window !== undefined)) {
    if (!facets.cluster[cluster.name]) throw new Error(`${cluster.name} has lost its ${kind}`);
  }
}
