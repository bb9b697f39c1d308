import assert from 'node:assert/strict';
import { setTimeout } from 'node:timers/promises';
import type { GeneratedFleet } from '@/bench/fleet';
import { withFleetglass } from '@/bench/fleetglass';
import { megabytes, type Note } from '@/bench/report';
import { SETTLE_MS } from '@/bench/statistics';

/** Syncs a fleet that does not fit the budget. */
export function measureBudget(
  fleet: GeneratedFleet,
  budgetBytes: number,
  note: Note,
): Promise<void> {
  return withFleetglass(fleet, ['--memory-budget', `${budgetBytes}`], async (fleetglass) => {
    const peak = await fleetglass.peakDuring(async () => {
      await fleetglass.until({}, ({ coverage }) =>
        coverage.clusters.every(({ state }) => state !== 'syncing'),
      );
      await setTimeout(SETTLE_MS);
    });
    const { total, coverage } = await fleetglass.rows({});
    const live = coverage.clusters.filter(({ state }) => state === 'live').length;
    assert.equal(total, live * fleet.shape.podsPerCluster);
    assert.ok(live > 0, 'Every cluster was evicted.');
    note('Peak memory', megabytes(peak));
    note(
      'Taken in',
      `${live} of ${fleet.shape.clusters} clusters, in ${megabytes(fleetglass.residentBytes())}`,
    );
  });
}
