import assert from 'node:assert/strict';
import { setMaxListeners } from 'node:events';
import { setTimeout } from 'node:timers/promises';
import { withFleetglass, type Fleetglass } from '@/bench/fleetglass';
import { megabytes, seconds, type Note } from '@/bench/report';
import { SETTLE_MS } from '@/bench/statistics';
import { contextOf, kubeconfigOf, scratchFolder } from '@/e2e/support/kubeconfigs';
import { source, sourceCrd } from '@/e2e/support/sources';
import type { ControllerList } from '@/lib/api/features/controllers';
import type { EventTypeList } from '@/lib/api/features/event-types';
import { CRDS } from '@/lib/clusters/default-kinds';
import { startSimulatedCluster } from '@/lib/demo/simulator';

const CLUSTERS = 50;
const CRDS_PER_CLUSTER = 20;
const INSTANCES = CLUSTERS * CRDS_PER_CLUSTER;
const POLL_MS = 200;

const KINDS = Array.from({ length: CRDS_PER_CLUSTER }, (_, index) => `Feed${index}`);

async function untilRunning(fleetglass: Fleetglass, count: number): Promise<void> {
  for (;;) {
    const { items, coverage } = await fleetglass.get<ControllerList>('/api/controllers');
    const running = items.filter(({ state }) => state === 'running');
    if (coverage.complete && running.length === count) return;
    await setTimeout(POLL_MS);
  }
}

/**
 * Measures the cold start of a thousand controller instances, and their memory compared with a
 * single one.
 */
export async function measureControllers(note: Note): Promise<void> {
  const lifetime = new AbortController();
  const { signal } = lifetime;
  setMaxListeners(0, signal);
  try {
    const names = Array.from({ length: CLUSTERS }, (_, index) => `cluster-${index}`);
    const clusters = await Promise.all(
      names.map((name) => startSimulatedCluster({ name }, signal)),
    );
    const contexts = Object.fromEntries(clusters.map((one) => [one.name, contextOf(one)]));
    const kubeconfig = scratchFolder(signal).write('config', kubeconfigOf(contexts));
    const install = (labels?: object): void => {
      for (const cluster of clusters) {
        for (const kind of KINDS) {
          const { metadata } = cluster.put(CRDS, sourceCrd(kind, labels));
          cluster.put(metadata.name, source(kind, 'only', `com.example.${kind}`));
        }
      }
    };

    install({});
    clusters[0]!.put(CRDS, sourceCrd(KINDS[0]!));
    let baseBytes = 0;
    await withFleetglass({ kubeconfig }, [], async (fleetglass) => {
      await untilRunning(fleetglass, 1);
      await setTimeout(2 * SETTLE_MS);
      baseBytes = fleetglass.residentBytes();
    });

    install();
    await withFleetglass({ kubeconfig }, [], async (fleetglass) => {
      await untilRunning(fleetglass, INSTANCES);
      const controllersRunning = performance.now() - fleetglass.startedAt;
      note('Start to all running', seconds(controllersRunning / 1000), { controllersRunning });
      await setTimeout(2 * SETTLE_MS);
      const bytes = fleetglass.residentBytes();
      const each = `${Math.round((bytes - baseBytes) / (INSTANCES - 1) / 1000)} kB`;
      note('Memory, and for each instance', `${megabytes(bytes)}, ${each}`);
      const { items, coverage } = await fleetglass.get<EventTypeList>('/api/event-types');
      assert.deepEqual([items.length, coverage.complete], [INSTANCES, true]);
    });
  } finally {
    lifetime.abort();
  }
}
