import { expect, test } from 'vitest';
import { eventually, MemoryFleet, now, withPods } from '@/e2e/support/memory-fleet';

const listsOf = ({ requests }) => requests.filter(({ query }) => query.get('limit') === '500');

test('a cluster gets at most two lists at once, and one that hangs delays no other', async () => {
  const slow = ['a', 'b', 'c', 'd'].map((name) => withPods(name, 1));
  for (const cluster of slow)
    cluster.intercept(({ verb }) => (verb === 'list' ? 'hang' : undefined));
  const local = new MemoryFleet([...slow, withPods('quick', 1)]);
  await eventually(() => local.report('quick').state).toBe('live');
  expect(await local.names('pods')).toEqual(['quick/pod-0']);
  await eventually(() => slow.map((cluster) => listsOf(cluster).length)).toEqual([2, 2, 2, 2]);
});

test('the kind that is being looked at is listed before those that wait', async () => {
  const cluster = withPods('a', 1);
  const local = new MemoryFleet([cluster]);
  await local.read('events');
  await eventually(() => local.report('a').state).toBe('live');
  expect(
    listsOf(cluster)
      .slice(0, 2)
      .map(({ path }) => path),
  ).toContain('/api/v1/events');
});

test("a 429 for one kind holds back the cluster's other lists", async () => {
  const cluster = withPods('a', 1);
  const local = new MemoryFleet([cluster]);
  await eventually(() => local.report('a').state).toBe('live');
  const askedAt = {};
  cluster.intercept(({ verb, kindId }) => {
    if (verb !== 'list' || kindId in askedAt) return undefined;
    askedAt[kindId] = now();
    return kindId === 'secrets' ? { status: 429, retryAfter: 2 } : undefined;
  });
  await eventually(() => local.states('secrets')).toEqual(['unreachable']);
  await eventually(() => local.states('configmaps')).toEqual(['live']);
  expect(askedAt.configmaps - askedAt.secrets).toBeGreaterThanOrEqual(2000);
});

test('of several kinds that are being looked at, ReplicaSets are listed last', async () => {
  const cluster = withPods('a', 1);
  const local = new MemoryFleet([cluster]);
  await Promise.all(['nodes', 'pods', 'events', 'replicasets'].map((kind) => local.read(kind)));
  await eventually(() => local.report('a').state).toBe('live');
  const resources = listsOf(cluster).map(({ path }) => path.split('/').at(-1));
  expect(resources.slice(0, 4)).toEqual(['pods', 'nodes', 'events', 'replicasets']);
});
