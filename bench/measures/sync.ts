import assert from 'node:assert/strict';
import type { BareCalls } from '@/bench/baselines/bare-parse';
import type { InformerCalls } from '@/bench/baselines/informers';
import { startChild } from '@/bench/child';
import type { GeneratedFleet } from '@/bench/fleet';
import type { Fleetglass } from '@/bench/fleetglass';
import { megabytes, milliseconds, seconds, type Note } from '@/bench/report';
import { percentile } from '@/bench/statistics';

const baseline = (name: string): URL => new URL(`../baselines/${name}.ts`, import.meta.url);

/** Returns the baseline's duration in seconds. */
export async function measureBareParse(fleet: GeneratedFleet, note: Note): Promise<number> {
  const child = startChild<BareCalls>(baseline('bare-parse'));
  const result = await child.call('run', fleet.servers, fleet.ca).finally(child.stop);
  assert.equal(result.pods, fleet.pods);
  note('Bare download and parse', seconds(result.seconds));
  return result.seconds;
}

export async function measureInformers(fleet: GeneratedFleet, note: Note): Promise<void> {
  const child = startChild<InformerCalls>(baseline('informers'), ['--max-old-space-size=12000']);
  const result = await child.call('run', fleet.kubeconfig).finally(child.stop);
  assert.equal(result.pods, fleet.pods);
  note('client-node informers', `${seconds(result.seconds)}, ${megabytes(result.bytes)}`);
}

/**
 * Measures the time from process start to a complete response, requesting the first page
 * throughout.
 */
export async function measureSync(
  fleet: GeneratedFleet,
  fleetglass: Fleetglass,
  note: Note,
  bareSeconds?: number,
): Promise<void> {
  const elapsed = (): number => (performance.now() - fleetglass.startedAt) / 1000;
  let firstRows: number | undefined;
  const times = await fleetglass.until({}, ({ total, coverage }) => {
    if (total > 0) firstRows ??= elapsed();
    if (coverage.complete) assert.equal(total, fleet.pods);
    return coverage.complete;
  });
  const timesBare = bareSeconds ? elapsed() / bareSeconds : 0;
  const ratio = timesBare ? ` (${timesBare.toFixed(2)} × bare)` : '';
  note('Start to complete', seconds(elapsed()) + ratio, { timesBare });
  note('Start to first rows', seconds(firstRows!));
  note(
    'Request during the sync, p95 and max',
    `${milliseconds(percentile(times, 0.95))}, ${milliseconds(Math.max(...times))}`,
    { requestDuringSync: Math.max(...times) },
  );
}

/** Measures the sync of the healthy clusters, while others are dead or their lists never end. */
export async function measureSyncWithFaultyClusters(
  fleetglass: Fleetglass,
  pods: number,
  note: Note,
): Promise<void> {
  await fleetglass.until({}, ({ total }) => total === pods);
  note('Start to complete', seconds((performance.now() - fleetglass.startedAt) / 1000));
  const { coverage } = await fleetglass.rows({});
  const faulty = coverage.clusters.filter(({ state }) => state !== 'live');
  assert.deepEqual(new Set(faulty.map(({ state }) => state)), new Set(['unreachable', 'syncing']));
}
