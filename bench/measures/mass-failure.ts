import { setMaxListeners } from 'node:events';
import { setTimeout } from 'node:timers/promises';
import type { RealFleet } from '@/bench/fleet';
import { withFleetglass, type Fleetglass } from '@/bench/fleetglass';
import { milliseconds, seconds, type Note } from '@/bench/report';
import { percentile, timed } from '@/bench/statistics';
import { contextOf, kubeconfigOf, scratchFolder } from '@/e2e/support/kubeconfigs';
import { WAITING, type ChangeList } from '@/lib/api/features/changes';
import { startSimulatedCluster, type SimulatedCluster } from '@/lib/demo/simulator';

const CLUSTERS = 40;
const PODS_PER_CLUSTER = 2500;
const FAILING_MS = 20_000;

const READ_EVERY_MS = 250;
const QUIET_MS = 3000;

const isBehind = ({ gaps }: ChangeList): boolean => gaps.some(({ cause }) => cause === WAITING);

/** How many entries history has of this kind, once it has caught up and stopped growing. */
export async function recorded(
  fleetglass: Fleetglass,
  query: Record<string, string> = {},
): Promise<number> {
  for (let last = -1; ; await setTimeout(QUIET_MS)) {
    const list = await fleetglass.get<ChangeList>('/api/changes', query);
    if (list.total === last && !isBehind(list)) return last;
    last = list.total;
  }
}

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
    const total = await recorded(fleetglass);
    const nodes = await changes({ kind: 'nodes', type: 'health' });
    note(
      'A third of the pods fail in 20 s: lost nodes in history',
      `${nodes.total} of ${CLUSTERS}`,
    );
    note('… entries in all', `${total} of ${2 * failing * CLUSTERS + CLUSTERS}`);
  }).finally(() => lifetime.abort());
}

/** What history records of a mass failure and of a rollout, how soon, and how it reads meanwhile. */
export async function measureRecording(
  fleet: RealFleet,
  fleetglass: Fleetglass,
  note: Note,
): Promise<void> {
  async function observe(title: string, change: () => Promise<unknown>): Promise<void> {
    await recorded(fleetglass);
    const since = new Date().toISOString();
    const start = performance.now();
    let isChanging = true;
    const changing = change().finally(() => (isChanging = false));
    const times: number[] = [];
    let list: ChangeList | undefined;
    let grewAt = start;
    for (; isChanging || performance.now() - grewAt < QUIET_MS; await setTimeout(READ_EVERY_MS)) {
      const [next, time] = await timed(() => fleetglass.get<ChangeList>('/api/changes', { since }));
      if (next.total !== list?.total || isBehind(next)) grewAt = performance.now();
      if (isChanging) times.push(time);
      list = next;
    }
    await changing;
    const historyDrops = list!.gaps.filter(({ cause }) => cause !== 'not watched').length;
    note(`History of ${title}: entries`, list!.total.toLocaleString('en'));
    note(`History of ${title}: gaps from dropped entries`, `${historyDrops}`, { historyDrops });
    note(`History of ${title}: all stored after`, seconds((grewAt - start) / 1000));
    note(`History of ${title}: a read meanwhile, median`, milliseconds(percentile(times, 0.5)));
    note(`History of ${title}: a read meanwhile, p95`, milliseconds(percentile(times, 0.95)));
  }
  await observe('the rollout', () => fleet.call('rollOut', 10, FAILING_MS / 1000));
  await observe('the failure', () => fleet.call('setCrashing', 3, FAILING_MS / 1000));
}
