import assert from 'node:assert/strict';
import { setTimeout } from 'node:timers/promises';
import type { GeneratedFleet } from '@/bench/fleet';
import type { Fleetglass } from '@/bench/fleetglass';
import { clusterName } from '@/bench/generator/model';
import { megabytes, milliseconds, seconds, type Note } from '@/bench/report';
import { percentile, timed } from '@/bench/statistics';

const EVENTS = 500_000;
const EVENTS_KEPT = 100_000;

/** Runs `work`, and records the peak memory and the latency of pod queries meanwhile. */
async function observe(
  fleetglass: Fleetglass,
  note: Note,
  work: () => Promise<unknown>,
): Promise<number> {
  const times: number[] = [];
  let isOver = false;
  const asking = (async () => {
    while (!isOver) {
      times.push((await timed(() => fleetglass.rows({ sort: 'name', offset: times.length })))[1]);
      await setTimeout(100);
    }
  })();
  const [peak, time] = await timed(() => fleetglass.peakDuring(work));
  isOver = true;
  await asking;
  note('Peak memory', megabytes(peak));
  note(
    'Query for pods meanwhile, p95 and max',
    `${milliseconds(percentile(times, 0.95))}, ${milliseconds(Math.max(...times))}`,
  );
  return time / 1000;
}

export async function measureEventFlood(
  fleet: GeneratedFleet,
  fleetglass: Fleetglass,
  note: Note,
): Promise<void> {
  const time = await observe(fleetglass, note, async () => {
    await fleet.call('floodEvents', EVENTS, EVENTS_KEPT);
    await fleetglass.until(
      { kind: 'events', sort: '-age', limit: 100 },
      ({ total, rows, coverage }) => {
        const hasLast = rows.some(({ name }) => name.endsWith(`${EVENTS - 1}`));
        return coverage.complete && hasLast && total === EVENTS_KEPT;
      },
    );
  });
  const changes = 2 * EVENTS - EVENTS_KEPT;
  note('Taken in', `${changes.toLocaleString('en')} changes in ${seconds(time)}`);
}

export async function measureLargeObjects(
  fleet: GeneratedFleet,
  fleetglass: Fleetglass,
  note: Note,
): Promise<void> {
  const count = fleet.shape.clusters * fleet.shape.largeObjects!;
  const time = await observe(fleetglass, note, () =>
    fleetglass.until(
      { kind: 'configmaps' },
      ({ total, coverage }) => coverage.complete && total === count,
    ),
  );
  note('Taken in', `${count} objects in ${seconds(time)}`);

  const cluster = clusterName(0);
  const request = { kind: 'configmaps', cluster, namespace: cluster, name: 'large-1' };
  const [{ object }, read] = await timed(() =>
    fleetglass.get<{ object: unknown }>('/api/object', request),
  );
  const sent: unknown = JSON.parse(await fleet.call('item', 0, 'configmaps', 1));
  assert.deepEqual(object, { apiVersion: 'v1', kind: 'ConfigMap', ...(sent as object) });
  note('Reading one', milliseconds(read));
}
