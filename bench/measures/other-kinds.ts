import assert from 'node:assert/strict';
import { setTimeout } from 'node:timers/promises';
import type { GeneratedFleet } from '@/bench/fleet';
import { clusterName } from '@/bench/generator/model';
import { megabytes, milliseconds, seconds, type Note } from '@/bench/report';
import { percentile, timed } from '@/bench/statistics';
import type { Subject } from '@/bench/subject';

const EVENTS = 500_000;
const EVENTS_KEPT = 100_000;

/** Runs `work`, and notes its peak of memory and how queries for pods fare meanwhile. */
async function observe(
  subject: Subject,
  note: Note,
  work: () => Promise<unknown>,
): Promise<number> {
  const times: number[] = [];
  let isOver = false;
  const asking = (async () => {
    while (!isOver) {
      times.push((await timed(() => subject.rows({ sort: 'name', offset: times.length })))[1]);
      await setTimeout(100);
    }
  })();
  const [peak, time] = await timed(() => subject.peakDuring(work));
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
  subject: Subject,
  note: Note,
): Promise<void> {
  const time = await observe(subject, note, async () => {
    await fleet.call('floodEvents', EVENTS, EVENTS_KEPT);
    await subject.until(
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
  subject: Subject,
  note: Note,
): Promise<void> {
  const count = fleet.shape.clusters * fleet.shape.largeObjects!;
  const time = await observe(subject, note, () =>
    subject.until(
      { kind: 'configmaps' },
      ({ total, coverage }) => coverage.complete && total === count,
    ),
  );
  note('Taken in', `${count} objects in ${seconds(time)}`);

  const cluster = clusterName(0);
  const request = { kind: 'configmaps', cluster, namespace: cluster, name: 'large-1' };
  const [{ object }, read] = await timed(() =>
    subject.get<{ object: unknown }>('/api/object', request),
  );
  const sent: unknown = JSON.parse(await fleet.call('item', 0, 'configmaps', 1));
  assert.deepEqual(object, { apiVersion: 'v1', kind: 'ConfigMap', ...(sent as object) });
  note('Reading one', milliseconds(read));
}
