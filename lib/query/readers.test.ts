import { expect, test } from 'vitest';
import { eventually, MemoryFleet, pass, simulate } from '@/e2e/support/memory-fleet';
import { pod } from '@/e2e/support/objects';
import { scopeOf } from '@/lib/access/permissions/cluster-access';
import { EVERYTHING } from '@/lib/access/scope';

const EVERYWHERE = { cluster: [], namespace: [] };

async function start() {
  const clusters = [simulate('east'), simulate('west')];
  for (const cluster of clusters) {
    for (const namespace of ['shop', 'vault']) cluster.put('pods', pod('cart', { namespace }));
    cluster.put('configmaps', { metadata: { name: 'settings', namespace: 'shop' } });
  }
  const local = new MemoryFleet(clusters);
  await eventually(() => local.states('pods')).toEqual(['live', 'live']);
  return local;
}

test('no way of reading gives a row outside the scope, and the coverage says what is left out', async () => {
  const { readers } = await start();
  const scope = scopeOf(new Map([['east', { grant: new Set(['shop']) }]]), 2, '');
  const pods = readers.directory.resolve('pods');
  const reader = readers.open(readers.target(pods, EVERYWHERE, { ...EVERYTHING, of: () => scope }));

  expect([...reader.select()].map((slot) => reader.get(slot))).toMatchObject([
    { cluster: 'east', namespace: 'shop' },
  ]);
  expect(reader.find({ cluster: 'east', namespace: 'vault', name: 'cart' })).toBeUndefined();
  expect(reader.find({ cluster: 'west', namespace: 'shop', name: 'cart' })).toBeUndefined();
  expect(reader.snapshot({ type: 'all', filters: [] }).size).toBe(1);
  expect(reader.coverage().clusters.map(({ state }) => state)).toEqual(['partial', 'forbidden']);
});

test('opening a reader starts nothing, and says that the kind is not cached', async () => {
  const { readers } = await start();
  const target = readers.target(readers.directory.resolve('configmaps'), EVERYWHERE, EVERYTHING);
  readers.open(target).select();
  await pass(5000);
  const before = readers.open(target);
  expect([before.select().length, before.coverage().complete]).toEqual([0, false]);

  readers.start(target);
  await eventually(() => readers.open(target).select().length).toBe(2);
});
