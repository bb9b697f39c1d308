import assert from 'node:assert/strict';
import { setMaxListeners } from 'node:events';
import { setTimeout } from 'node:timers/promises';
import type { GeneratedFleet } from '@/bench/fleet';
import { megabytes, seconds, type Note } from '@/bench/report';
import { SETTLE_MS } from '@/bench/statistics';
import { subjectOf, type Subject } from '@/bench/subject';
import { heldBy, planReplicas } from '@/e2e/support/product/replicas';
import type { Share } from '@/lib/kube/share';
import { measureGateway } from './gateway';
import { measureInsight } from './insight';
import { measureQueries } from './queries';

/**
 * Replicas start one after another, so that each has the machine for its sync as it would have its
 * own. The questions then go to the first, while all of them share the machine's cores.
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
    const subjects: Subject[] = [];
    const times: number[] = [];
    for (let shard = 0; shard < total; shard++) {
      const startedAt = performance.now();
      const subject = subjectOf(await replicas.start(shard), startedAt);
      await subject.until({ limit: 0 }, ({ coverage }) =>
        coverage.clusters.every(({ state }) => state !== 'syncing'),
      );
      subjects.push(subject);
      times.push((performance.now() - startedAt) / 1000);
    }
    await setTimeout(SETTLE_MS);
    const resident = subjects.map((one) => one.residentBytes());
    const pods = await Promise.all(subjects.map((one) => heldBy(one, 'pods')));
    const bytes = await Promise.all(subjects.map((one) => heldBy(one, 'pods', 'bytes')));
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
    await measureQueries(fleet, subjects[0]!, merging);
    await measureInsight(fleet, subjects[0]!, merging);
    await measureGateway(fleet, subjects[0]!, (row, figure) => note(row, figure));
  } finally {
    await Promise.all(replicas.running.map((product) => product.stop()));
    lifetime.abort();
  }
}
