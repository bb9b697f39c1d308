import { randomBytes } from 'node:crypto';
import fc from 'fast-check';
import { expect, test, vi } from 'vitest';
import {
  batchOf,
  CLUSTERS,
  jsonOf,
  keyOf,
  modelPod,
  storeOf,
  survivors,
} from '@/e2e/support/pod-model';
import { readBody, repack } from './bodies/block';

const { signal } = new AbortController();
const [base] = fc.sample(modelPod, 1);
const pod = (name, more = {}) => ({
  ...base,
  cluster: 'a',
  namespace: 'shop',
  uid: 'first',
  name,
  ...more,
});
const relist = (store, partition, pods) =>
  store.replace(partition, [batchOf(pods)], { origin: 'relist', rewrite: false, signal });

function expectHolds(store, pods) {
  expect(Array.from(store.table.slots(), (slot) => keyOf(store.table.read(slot))).sort()).toEqual(
    pods.map(keyOf).sort(),
  );
  for (const one of pods) {
    const { row, body } = store.get(one);
    expect(readBody(body)).toBe(jsonOf(one));
    expect(row.labels).toEqual(Object.entries(one.labels).map((pair) => pair.join('=')));
  }
}

test('under random writes, deletions and compactions it holds each object, byte for byte', async () => {
  const step = fc.array(fc.tuple(modelPod, fc.nat(40), fc.boolean()), {
    maxLength: 25,
    size: 'max',
  });
  await fc.assert(
    fc.asyncProperty(fc.array(step, { maxLength: 14, size: 'max' }), async (steps) => {
      const store = storeOf([]);
      let pods = [];
      for (const frame of steps) {
        const changes = frame.map(([one, target, isDeleted]) => {
          const { cluster, namespace, name } = pods[target] ?? one;
          return { ...one, cluster, namespace, name, isDeleted };
        });
        // The write lands while the compaction is away.
        const compacting = store.bodies.compact(async (bodies) => repack(bodies));
        store.apply(batchOf(changes));
        await compacting;
        pods = survivors([...pods, ...changes]);
      }
      expectHolds(store, pods);
    }),
    { numRuns: 60 },
  );
});

test('a relist logs only the difference, and a new uid is a deletion and an addition', async () => {
  const elsewhere = pod('gone', { cluster: 'A' });
  const store = storeOf([pod('same'), pod('changed'), pod('gone'), pod('reborn'), elsewhere]);
  const from = store.log.latest;
  const listed = [
    pod('same'),
    pod('changed', { version: -1 }),
    pod('reborn', { uid: 'second' }),
    pod('new'),
  ];
  await relist(store, { cluster: 'a', namespace: '' }, listed);

  const told = store.log.since(from).map(({ before, after }) => {
    const { name, uid } = (after ?? before).row;
    return `${!after ? 'DELETED' : before ? 'MODIFIED' : 'ADDED'} ${name} ${uid}`;
  });
  expect(told).toEqual([
    'MODIFIED changed first',
    'DELETED reborn first',
    'ADDED reborn second',
    'ADDED new first',
    'DELETED gone first',
  ]);
  expectHolds(store, [...listed, elsewhere]);
});

test('a list of one namespace leaves the others alone', async () => {
  const store = storeOf([pod('x'), pod('y', { namespace: 'pay' })]);
  await relist(store, { cluster: 'a', namespace: 'shop' }, []);
  expectHolds(store, [pod('y', { namespace: 'pay' })]);
});

test('rows written while their partition is being dropped stay, and all else is given back', async () => {
  const store = storeOf(
    Array.from({ length: 1500 }, (_, index) => pod(`p${index}`, { labels: { app: `${index}` } })),
  );
  const dropping = store.drop({ cluster: 'a', namespace: '' }, signal);
  const late = pod('p1499', { labels: {} });
  store.apply(batchOf([late]));
  await dropping;
  expectHolds(store, [late]);
  expect(store.table.labels.dictionary.values.filter(Boolean)).toEqual([]);
  expect(store.bodies.bytes).toBe(store.get(late).body.block.bytes.length);
});

test('compaction gathers the small blocks that watches make', async () => {
  const pods = Array.from({ length: 200 }, (_, index) => pod(`p${index}`));
  const store = storeOf([]);
  for (const one of pods) store.apply(batchOf([one]));
  const before = store.bodies.bytes;
  while (await store.bodies.compact(async (bodies) => repack(bodies)));
  expect(store.bodies.bytes).toBeLessThan(before / 4);
  expectHolds(store, pods);
});

test('full blocks from watches are merged in the order of the rows, once they have lasted', async () => {
  const pods = Array.from({ length: 256 }, (_, index) => pod(`p${index}`));
  const store = storeOf(pods);
  store.apply(batchOf(pods.map((_, index) => pods[(index * 37) % pods.length])));
  const blocksOfFirst = () => new Set(pods.slice(0, 32).map((one) => store.get(one).body.block));
  const tidy = () => store.tidy(async (bodies) => repack(bodies), signal);
  await tidy();
  expect(blocksOfFirst().size).toBeGreaterThan(4);
  while (store.bodies.hasScattered) await tidy();
  expect(blocksOfFirst().size).toBe(1);
  expectHolds(store, pods);
});

test('the log has the rows before and after each change, also when they are read much later', () => {
  const store = storeOf([]);
  const rows = [];
  for (const other of fc.sample(modelPod, 50)) {
    const next = { ...other, cluster: 'a', namespace: 'shop', name: 'cart', uid: 'first' };
    store.apply(batchOf([{ ...next, isDeleted: false }]));
    rows.push(store.table.read(store.table.find(next)));
  }
  let now = performance.now();
  const clock = vi.spyOn(performance, 'now').mockImplementation(() => (now += 1000));
  const entries = store.log.since(0).reverse();
  expect(entries.map(({ after }) => after.row)).toEqual(rows.toReversed());
  expect(entries.map(({ before }) => before?.row)).toEqual([undefined, ...rows].reverse().slice(1));
  clock.mockRestore();
});

test('the log says so when entries are gone, rather than leave a gap', () => {
  const store = storeOf(fc.sample(modelPod, 9000));
  expect(store.log.since(0)).toBeUndefined();
  expect(
    store.log.since(store.log.latest - 2).map(({ sequence }) => store.log.latest - sequence),
  ).toEqual([1, 0]);
});

test('after most rows have gone, tidying gives their room back and keeps the rest whole', async () => {
  const all = survivors(fc.sample(modelPod, 9000));
  const store = storeOf(all);
  const before = { table: store.table.capacity, bodies: store.bodies.bytes };
  const logged = store.log.since(store.log.latest - 1)[0];
  for (const cluster of CLUSTERS.slice(1)) await store.drop({ cluster, namespace: '' }, signal);

  const release = store.holdSlots();
  await store.tidy(async (bodies) => repack(bodies), signal);
  expect(store.table.hasSlack).toBe(true);
  release();
  await store.tidy(async (bodies) => repack(bodies), signal);

  const kept = all.filter(({ cluster }) => cluster === CLUSTERS[0]);
  expect(store.table.capacity).toBeLessThan(before.table / 2);
  expect(store.bodies.bytes).toBeLessThan(before.bodies / 2);
  expectHolds(store, kept);
  expect(readBody(logged.after.body)).toBe(jsonOf(all.at(-1)));
  store.apply(batchOf(all));
  expectHolds(store, all);
});

test('rows can come and go between the turns in which gaps are closed', () => {
  const turn = fc.array(fc.tuple(modelPod, fc.nat(60), fc.boolean()), {
    maxLength: 20,
    size: 'max',
  });
  fc.assert(
    fc.property(
      fc.array(modelPod, { minLength: 40, maxLength: 60 }),
      fc.array(turn),
      (first, turns) => {
        let pods = survivors(first);
        const store = storeOf(pods);
        for (const frame of turns) {
          const changes = frame.map(([one, target, isNew]) =>
            isNew ? one : { ...(pods[target] ?? one), isDeleted: true },
          );
          store.apply(batchOf(changes));
          pods = survivors([...pods, ...changes]);
          store.table.closeGaps(3, (from, to) => store.bodies.move(from, to));
          store.table.shrink();
        }
        expectHolds(store, pods);
      },
    ),
    { numRuns: 60 },
  );
});

test('lists that are written side by side, while the table grows, all arrive whole', async () => {
  const store = storeOf([]);
  const lists = CLUSTERS.slice(0, 3).map((cluster) =>
    Array.from({ length: 3000 }, (_, index) => pod(`p${index}`, { cluster })),
  );
  const inBatches = (pods) =>
    [0, 1, 2, 3, 4, 5].map((at) => batchOf(pods.slice(at * 500, at * 500 + 500)));
  const options = { origin: 'sync', rewrite: true, signal };
  await Promise.all(
    lists.map((pods) =>
      store.replace({ cluster: pods[0].cluster, namespace: '' }, inBatches(pods), options),
    ),
  );
  expectHolds(store, lists.flat());
});

test('a large object that many clusters have is kept about once, and each copy stays whole', async () => {
  const schemas = [0, 1].map(() => randomBytes(50_000).toString('hex'));
  const all = Array.from({ length: 20 }, (_, at) =>
    pod(`large-${at % 2}`, { cluster: `c${at >> 1}`, labels: { schema: schemas[at % 2] } }),
  );
  const store = storeOf([pod('small'), ...all]);
  const before = store.bodies.bytes;
  const repacker = async (...request) => repack(...request);
  await store.mergeNamesakes(repacker, signal);
  expect(store.bodies.bytes).toBeLessThan(before / 5);
  expect(await store.bodies.compact(repacker)).toBe(false);
  expectHolds(store, [pod('small'), ...all]);
  const logged = store.log.since(1).map(({ after }) => after.body);
  expect(logged).toEqual(all.map((one) => store.get(one).body));
});
