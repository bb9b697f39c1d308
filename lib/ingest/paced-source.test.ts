import { expect, test } from 'vitest';
import { testSignal } from '@/e2e/support/local-fleet';
import { systemClock } from '@/lib/async/clock';
import { ClusterLoad, ListScheduler } from './list-scheduler';
import { paced } from './paced-source';

test('a kind that is polled gets its turn while the kinds on screen are polled without a pause', async () => {
  const signal = testSignal();
  const scheduler = new ListScheduler(systemClock, signal);
  const lane = new ClusterLoad();
  const lists = new Map();
  const onScreen = ['pods', 'nodes', 'events', 'jobs', 'services', 'ingresses'];
  for (const kind of onScreen) scheduler.prefer(kind);

  async function poll(kind) {
    const unpaced = {
      async *list() {
        await new Promise((resolve) => setTimeout(resolve, 5));
        lists.set(kind, (lists.get(kind) ?? 0) + 1);
        yield { changes: [], skipped: [], version: '1' };
      },
    };
    const source = paced(unpaced, scheduler, lane, { kind, order: 0 });
    while (!signal.aborted) for await (const batch of source.list(signal)) void batch;
  }
  for (const kind of [...onScreen, 'cronjobs']) poll(kind).catch(() => undefined);
  await expect.poll(() => lists.get('pods')).toBeGreaterThan(10);
  expect(lists.get('pods') - lists.get('cronjobs')).toBeLessThanOrEqual(2);
});
