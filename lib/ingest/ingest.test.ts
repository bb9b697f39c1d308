import { expect, test } from 'vitest';
import { eventually, MemoryFleet, withPods } from '@/e2e/support/memory-fleet';
import { pod } from '@/e2e/support/objects';
import { lists, watchingPods } from '@/e2e/support/pod-informer';

test('an ingest thread that dies is replaced, and resumes without a list', async () => {
  const { cluster, local } = await watchingPods(['first']);
  local.threads[0].terminate();
  cluster.put('pods', pod('meanwhile'));
  await Promise.resolve();
  expect(local.fleet.caches.find('pods').coverage(['a']).complete).toBe(false);
  await eventually(() => local.read('pods')).toMatchObject({
    total: 2,
    coverage: { complete: true },
  });
  expect(lists(cluster)).toHaveLength(1);
});

test('a commit that outlives its thread does not cost its successor any rows', async () => {
  const local = new MemoryFleet([withPods('a', 3000)]);
  const { store } = local.fleet.caches.find('pods');
  const replace = store.replace.bind(store);
  const informer = () => local.fleet.caches.find('pods').informerSets.get('a').clusterWide;
  store.replace = async (...parameters) => {
    store.replace = replace;
    local.threads[0].terminate();
    const stage = informer().stage.bind(informer());
    await new Promise((resolve) => (informer().stage = (batch) => resolve(stage(batch))));
    return replace(parameters[0], [], parameters[2]);
  };
  await eventually(() => local.states('pods')).toEqual(['live']);
  expect((await local.read('pods')).total).toBe(3000);
});

test("many clusters are divided among the threads, and one thread's death leaves the other's clusters live", async () => {
  const names = [...'abcdef'];
  const local = new MemoryFleet(names.map((name) => withPods(name, 1)));
  await eventually(() => local.states('pods')).toEqual(names.map(() => 'live'));
  expect(local.threads).toHaveLength(2);
  local.threads[1].terminate();
  await Promise.resolve();
  const { clusters } = local.fleet.caches.find('pods').coverage(names);
  expect(clusters.filter(({ state }) => state === 'live')).toHaveLength(3);
  await eventually(() => local.states('pods')).toEqual(names.map(() => 'live'));
  expect((await local.read('pods')).total).toBe(6);
});
