import { expect, test } from 'vitest';
import { eventually, MemoryFleet, withPods } from '@/e2e/support/memory-fleet';
import { EVERYTHING } from '@/lib/access/scope';
import { windowRequest } from '@/lib/api/requests';
import { LiveWindow } from './live-window';
import { prepareQuery } from './table-query';

test('a window that waits for its query says that it is behind', async () => {
  const cluster = withPods('a', 5000);
  const heal = cluster.intercept(({ kindId }) => (kindId === 'pods' ? { status: 500 } : undefined));
  const local = new MemoryFleet([cluster]);
  const request = windowRequest.parse({ kind: 'pods' });
  const window = new LiveWindow(
    await prepareQuery(local.readers, request, EVERYTHING),
    request,
    local.fleet.clock,
    1000,
  );
  heal();
  await eventually(() => local.states('pods')).toEqual(['live']);
  const advanced = () => (window.advance(true), window.current.coverage.clusters[0]);
  await eventually(advanced).toMatchObject({ state: 'syncing', message: 'catching up' });
  window.refill();
  expect(window.current).toMatchObject({ total: 5000, coverage: { complete: true } });
});
