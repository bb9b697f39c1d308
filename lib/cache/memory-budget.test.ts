import { expect, test } from 'vitest';
import { eventually, MemoryFleet, withPods, pass } from '@/e2e/support/memory-fleet';
import { pod } from '@/e2e/support/objects';
import { reportCache } from './cache-report';
import { BUDGET_TIMINGS, MemoryBudget } from './memory-budget';

test('past the budget the largest cache is evicted and reported, and it returns when there is room', async () => {
  const large = withPods('large', 3000);
  const small = withPods('small', 1000);
  const local = new MemoryFleet([large, small]);
  await eventually(() => local.states('pods')).toEqual(['live', 'live']);
  const usedBytes = () => reportCache(local.fleet).reduce((sum, { bytes }) => sum + bytes, 0);
  const gauge = { budgetBytes: usedBytes() * 0.9, usedBytes, collectGarbage() {} };
  const evicted = [];
  new MemoryBudget(
    local.fleet,
    gauge,
    (...names) => evicted.push(names),
    BUDGET_TIMINGS,
    local.lifetime.signal,
  );

  await eventually(() => local.read('pods')).toMatchObject({
    total: 1000,
    coverage: {
      complete: false,
      clusters: [
        { state: 'uncached', reason: 'Evicted', message: expect.stringContaining('memory budget') },
        { state: 'live' },
      ],
    },
  });
  await eventually(() => large.openWatches('pods')).toBe(0);
  expect(await local.states('nodes')).toEqual(['live', 'live']);

  gauge.budgetBytes *= 10;
  await eventually(() => local.read('pods')).toMatchObject({
    total: 4000,
    coverage: { complete: true },
  });
  expect(evicted).toEqual([['pods', 'large']]);
});

test('memory that is slow to fall costs one cache, and another only if it never does', async () => {
  const local = new MemoryFleet(['a', 'b', 'c'].map((name) => withPods(name, 900)));
  await eventually(() => local.states('pods')).toEqual(['live', 'live', 'live']);
  let collections = 0;
  const gauge = { budgetBytes: 1000, usedBytes: () => 1001, collectGarbage: () => collections++ };
  const evicted = [];
  const onEvicted = (kind) => evicted.push(kind);
  new MemoryBudget(local.fleet, gauge, onEvicted, BUDGET_TIMINGS, local.lifetime.signal);
  await pass(BUDGET_TIMINGS.lastingExcessMs - 1000);
  expect(collections).toBeGreaterThan(10);
  expect(evicted).toEqual(['pods']);

  await eventually(() => evicted).toEqual(['pods', 'pods', 'pods']);
});

test('memory is measured seldom while nothing changes, and soon after a change', async () => {
  const cluster = withPods('a', 1);
  const local = new MemoryFleet([cluster]);
  await eventually(() => local.report('a').state).toBe('live');
  let measurements = 0;
  const gauge = { budgetBytes: 1000, usedBytes: () => (measurements++, 0), collectGarbage() {} };
  new MemoryBudget(local.fleet, gauge, () => undefined, BUDGET_TIMINGS, local.lifetime.signal);
  await pass(21_000);
  expect(measurements).toBe(5);
  cluster.put('pods', pod('new'));
  await pass(1000);
  expect(measurements).toBe(6);
});
