import assert from 'node:assert/strict';
import { setMaxListeners } from 'node:events';
import { setTimeout } from 'node:timers/promises';
import type { GeneratedFleet } from '@/bench/fleet';
import { observe, type Fleetglass } from '@/bench/fleetglass';
import { megabytes, seconds, type Note } from '@/bench/report';
import { SETTLE_MS } from '@/bench/statistics';
import { heldBy, planReplicas } from '@/e2e/support/product/replicas';
import type { Share } from '@/lib/kube/share';
import { measureGateway } from './gateway';
import { measureOverviewAndSearch } from './overview-and-search';
import { measureQueries } from './queries';

/**
 * Replicas start one after another, so that each syncs with the machine to itself. The queries then
 * go to the first replica, while all of them share the machine's cores.
 */
export async function measureShards(
  fleet: GeneratedFleet,
  { total, by }: Omit<Share, 'shard'>,
  note: Note,
): Promise<void> {
  const lifetime = new AbortController();
  setMaxListeners(0, lifetime.signal);
  const args = [`--kubeconfig=${fleet.kubeconfig}`, `--shard-by=${by}`];
  const replicas = await planReplicas(total, args, lifetime.signal);
  try {
    const processes: Fleetglass[] = [];
    const times: number[] = [];
    for (let shard = 0; shard < total; shard++) {
      const startedAt = performance.now();
      const fleetglass = observe(await replicas.start(shard), startedAt);
      await fleetglass.until({ limit: 0 }, ({ coverage }) =>
        coverage.clusters.every(({ state }) => state !== 'syncing'),
      );
      processes.push(fleetglass);
      times.push((performance.now() - startedAt) / 1000);
    }
    await setTimeout(SETTLE_MS);
    const resident = processes.map((one) => one.residentBytes());
    const pods = await Promise.all(processes.map((one) => heldBy(one, 'pods')));
    const bytes = await Promise.all(processes.map((one) => heldBy(one, 'pods', 'bytes')));
    assert.equal(
      pods.reduce((sum, count) => sum + count),
      fleet.pods,
    );
    const each = (values: number[], format: (value: number) => string): string =>
      [...new Set([Math.min(...values), Math.max(...values)].map(format))].join(' to ');
    note(
      'Pods in a replica',
      each(pods, (count) => count.toLocaleString('en')),
    );
    note('Their cache', each(bytes, megabytes));
    note('Resident memory of a replica', each(resident, megabytes));
    note('Sync of a replica', each(times, seconds));

    const merging: Note = (row, figure) => /memory/i.test(row) || note(row, figure);
    await measureQueries(fleet, processes[0]!, merging);
    await measureOverviewAndSearch(fleet, processes[0]!, merging);
    await measureGateway(fleet, processes[0]!, (row, figure) => note(row, figure));
  } finally {
    await Promise.all(replicas.running.map((product) => product.stop()));
    lifetime.abort();
  }
}
