import { setMaxListeners } from 'node:events';
import { setTimeout } from 'node:timers/promises';
import { withFleetglass } from '@/bench/fleetglass';
import type { Note } from '@/bench/report';
import { contextOf, kubeconfigOf, scratchFolder } from '@/e2e/support/kubeconfigs';
import type { ChangeList } from '@/lib/api/features/changes';
import { startSimulatedCluster, type SimulatedCluster } from '@/lib/demo/simulator';

const CLUSTERS = 40;
const PODS_PER_CLUSTER = 2500;
const FAILING_MS = 20_000;

function putPod(cluster: SimulatedCluster, index: number, isReady: boolean): void {
  const owner = `app-${index % 100}-5d9c`;
  const state = isReady ? { running: {} } : { waiting: { reason: 'CrashLoopBackOff' } };
  const env = Array.from({ length: 20 }, (_, at) => ({ name: `SETTING_${at}`, value: `${at}` }));
  cluster.put('pods', {
    metadata: {
      name: `${owner}-${index}`,
      labels: { 'pod-template-hash': '5d9c' },
      ownerReferences: [
        { apiVersion: 'apps/v1', kind: 'ReplicaSet', name: owner, uid: owner, controller: true },
      ],
    },
    spec: { containers: [{ name: 'app', image: 'app:1', env }] },
    status: {
      phase: 'Running',
      conditions: [{ type: 'Ready', status: isReady ? 'True' : 'False' }],
      containerStatuses: [{ name: 'app', ready: isReady, restartCount: 0, state }],
    },
  });
  if (isReady) return;
  cluster.put('events', {
    metadata: { name: `back-off-${index}` },
    involvedObject: {
      apiVersion: 'v1',
      kind: 'Pod',
      namespace: 'default',
      name: `${owner}-${index}`,
    },
    type: 'Warning',
    reason: 'BackOff',
    message: 'Back-off restarting failed container',
  });
}

function putNode(cluster: SimulatedCluster, status: string): void {
  const conditions = [{ type: 'Ready', status }];
  cluster.put('nodes', { metadata: { name: 'node-1' }, status: { conditions } });
}

/**
 * Measures what history keeps when a third of the pods fail at once, and each cluster loses a node.
 */
export async function measureMassFailure(note: Note): Promise<void> {
  const lifetime = new AbortController();
  setMaxListeners(0, lifetime.signal);
  const clusters = await Promise.all(
    Array.from({ length: CLUSTERS }, (_, at) =>
      startSimulatedCluster({ name: `c${at}` }, lifetime.signal),
    ),
  );
  for (const cluster of clusters) {
    putNode(cluster, 'True');
    for (let index = 0; index < PODS_PER_CLUSTER; index++) putPod(cluster, index, true);
  }
  const contexts = Object.fromEntries(clusters.map((one) => [one.name, contextOf(one)]));
  const kubeconfig = scratchFolder(lifetime.signal).write('config', kubeconfigOf(contexts));

  await withFleetglass({ kubeconfig }, [], async (fleetglass) => {
    const changes = (query = {}) => fleetglass.get<ChangeList>('/api/changes', query);
    while (!(await changes()).coverage.complete) await setTimeout(200);
    const failing = Math.ceil(PODS_PER_CLUSTER / 3);
    const start = Date.now();
    for (let index = 0; index < failing; index++) {
      for (const cluster of clusters) putPod(cluster, index, false);
      // The nodes fail while history's queue is at its fullest.
      const lost = clusters[index - (failing - CLUSTERS)];
      if (lost) putNode(lost, 'Unknown');
      await setTimeout(Math.max(0, start + (index / failing) * FAILING_MS - Date.now()));
    }
    let total = -1;
    for (let last = -2; total !== last; await setTimeout(2000)) {
      last = total;
      total = (await changes()).total;
    }
    const nodes = await changes({ kind: 'nodes', type: 'health' });
    note(
      'A third of the pods fail in 20 s: lost nodes in history',
      `${nodes.total} of ${CLUSTERS}`,
    );
    note('… entries in all', `${total} of ${2 * failing * CLUSTERS + CLUSTERS}`);
  }).finally(() => lifetime.abort());
}
