import { expect, test } from 'vitest';
import { namesIn } from '@/e2e/support/local-fleet';
import {
  eventually,
  MemoryFleet,
  now,
  simulate,
  testClock,
  withPods,
  pass,
  settled,
} from '@/e2e/support/memory-fleet';
import { pod } from '@/e2e/support/objects';
import { lists, onPods, watchingPods } from '@/e2e/support/pod-informer';
import { waitUntil } from '@/lib/async/changes';

test('a cluster that drops out keeps its rows, and an open view gets what it missed', async () => {
  const a = simulate('a');
  const b = simulate('b');
  for (const cluster of [a, b]) cluster.put('pods', pod('cart'));
  const local = new MemoryFleet([a, b]);
  await eventually(() => local.states('pods')).toEqual(['live', 'live']);
  const { frames } = await local.follow('pods');

  b.goDown();
  await eventually(() => frames.at(-1).coverage).toMatchObject({
    complete: false,
    clusters: [{ state: 'live' }, { state: 'stale' }],
  });
  a.put('pods', pod('unhindered'));
  b.remove('pods', 'default', 'cart');
  b.put('pods', pod('born-meanwhile'));
  b.compact();
  await eventually(() => namesIn(frames.at(-1))).toEqual(['a/cart', 'a/unhindered', 'b/cart']);
  expect(local.report('b')).toMatchObject({ state: 'stale', message: expect.stringMatching(/\w/) });

  const back = frames.length;
  b.comeBack();
  await eventually(() => frames.at(-1).coverage.complete).toBe(true);
  expect(namesIn(frames.slice(back).find(({ coverage }) => coverage.complete))).toEqual([
    'a/cart',
    'a/unhindered',
    'b/born-meanwhile',
  ]);
});

test.each([
  ['a read', (local) => local.read('pods')],
  ['a window that others have open', async (local) => (await local.follow('pods')).frames[0]],
])('after a sleep, %s is stale before any timer has run', async (_, ask) => {
  const { cluster, local } = await watchingPods(['first']);
  const { frames } = await local.follow('pods');
  cluster.silenceWatches();
  cluster.put('pods', pod('meanwhile'));
  testClock().suspend(3600_000);
  expect((await ask(local)).coverage).toMatchObject({
    complete: false,
    clusters: [{ state: 'stale', reason: 'ProcessSuspended', message: 'this machine was asleep' }],
  });
  await eventually(() => frames.at(-1)).toMatchObject({ total: 2, coverage: { complete: true } });
});

test('a gateway that answers 404 to everything makes rows stale, not absent', async () => {
  const { cluster, local } = await watchingPods(['first']);
  const heal = cluster.intercept(() => ({ status: 404 }));
  cluster.cutWatches();
  await eventually(() => local.fleet.clusters.get('a').connection).toBeUndefined();
  expect(await local.read('pods')).toMatchObject({
    total: 1,
    coverage: { complete: false, clusters: [{ state: 'stale' }] },
  });
  expect(local.report('a').state).toBe('stale');
  heal();
  await eventually(() => local.states('pods')).toEqual(['live']);
});

test('when another cluster answers at the same address, the old rows go', async () => {
  const cluster = simulate('a');
  cluster.put('namespaces', { metadata: { name: 'kube-system', uid: 'blue' } });
  const old = cluster.put('pods', pod('blue'));
  const local = new MemoryFleet([cluster]);
  await eventually(() => local.names('pods')).toEqual(['a/blue']);
  cluster.put('namespaces', { metadata: { name: 'kube-system', uid: 'green' } });
  await eventually(() => lists(cluster).length).toBe(2);
  await eventually(() => local.read('pods')).toMatchObject({
    rows: [{ uid: old.metadata.uid }],
    coverage: { complete: true },
  });
  expect(
    local.fleet.caches
      .find('pods')
      .store.log.since(1)
      .map(({ origin }) => origin),
  ).toEqual(['removal', 'sync']);
});

test('a cluster whose pods cannot be listed is not called live', async () => {
  const cluster = simulate('a');
  cluster.intercept(onPods('list', () => ({ status: 500, message: 'storage is down' })));
  const local = new MemoryFleet([cluster]);
  await eventually(() => local.report('a')).toMatchObject({
    state: 'partial',
    message: 'pods: storage is down (HTTP 500)',
  });
});

test('while no cluster has answered, a kind is unavailable rather than mistyped', async () => {
  const cluster = simulate('a');
  cluster.goDown();
  const local = new MemoryFleet([cluster]);
  await expect(local.read('secrets')).rejects.toMatchObject({ code: 'unavailable' });
  await eventually(() => local.states('pods')).toEqual(['unreachable']);
});

test("a 429 for the probe holds back the cluster's lists", async () => {
  const cluster = withPods('a', 1);
  const askedAt = {};
  cluster.intercept(({ verb, path }) => {
    if (verb === 'list') askedAt.list ??= now();
    if (path !== '/version' || askedAt.probe) return undefined;
    askedAt.probe = now();
    return { status: 429, retryAfter: 2 };
  });
  const local = new MemoryFleet([cluster]);
  await eventually(() => local.states('pods')).toEqual(['live']);
  expect(askedAt.list - askedAt.probe).toBeGreaterThanOrEqual(2000);
});

test('clusters that return together do not list in step', async () => {
  const clusters = Array.from({ length: 12 }, (_, index) => withPods(`c${index}`, 1));
  const local = new MemoryFleet(clusters);
  await eventually(() => clusters.every(({ name }) => local.report(name).state === 'live')).toBe(
    true,
  );
  for (const cluster of clusters) cluster.goDown();
  await eventually(() =>
    clusters.every(({ name }) => !local.fleet.clusters.get(name).connection),
  ).toBe(true);

  // By then each cluster waits for its longest pause.
  await pass(60_000);
  const firstListAt = new Map();
  for (const cluster of clusters) {
    cluster.intercept(
      ({ verb }) =>
        void (verb === 'list' && !firstListAt.has(cluster) && firstListAt.set(cluster, now())),
    );
    cluster.comeBack();
  }
  await eventually(() => firstListAt.size).toBe(12);
  expect(Math.max(...firstListAt.values()) - Math.min(...firstListAt.values())).toBeGreaterThan(
    300,
  );
});

test('a cluster that is down says why, and costs one request for each retry', async () => {
  const { cluster, local } = await watchingPods(['first']);
  cluster.intercept(() => ({ status: 503 }));
  cluster.cutWatches();
  await eventually(() => local.report('a')).toMatchObject({
    state: 'stale',
    reason: 'ServerError',
  });
  await pass(1000);
  cluster.requests.length = 0;
  await pass(60_000);
  expect(new Set(cluster.requests.map(({ path }) => path))).toEqual(new Set(['/version']));
  cluster.goDown();
  await eventually(() => local.report('a').reason).toBe('ConnectionRefused');
});

test('a cluster that goes silent is stale within 30 s, since its last answer', async () => {
  const { cluster, local } = await watchingPods(['first']);
  const frozenAt = now();
  cluster.freeze();
  await pass(30_500);
  const { state, reason, since } = await local.coverage('pods', 'a');
  expect([state, reason]).toEqual(['stale', 'Timeout']);
  expect(Date.parse(since)).toBeLessThanOrEqual(frozenAt);
});

test('the end of a discovery that finds nothing new is signalled', async () => {
  const { local } = await watchingPods([]);
  const { clusters, changes, clock } = local.fleet;
  const cluster = clusters.get('a');
  cluster.rediscover();
  expect(cluster.isDiscovering).toBe(true);
  const waiting = waitUntil(() => !cluster.isDiscovering, { changes, clock, timeoutMs: 1000 });
  expect(await settled(waiting)).toBe(true);
});
