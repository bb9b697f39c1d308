import { expect, test } from 'vitest';
import { createCa } from '@/e2e/support/certificates';
import { configOf, LocalFleet, simulate } from '@/e2e/support/local-fleet';
import { pod } from '@/e2e/support/objects';
import { OPERATOR } from '@/lib/access/caller';
import { EVERYTHING } from '@/lib/access/scope';
import { exportRequest, windowRequest } from '@/lib/api/requests';
import { systemClock } from '@/lib/async/clock';
import { reportCache } from '@/lib/cache/cache-report';
import { MemoryBudget } from '@/lib/cache/memory-budget';
import { csvExporter } from '@/lib/tables/export';
import { LiveWindow } from '@/lib/tables/live-window';
import { prepareQuery } from '@/lib/tables/table-query';

async function withPods(name, count) {
  const cluster = await simulate(name);
  for (let index = 0; index < count; index++) cluster.put('pods', pod(`pod-${index}`));
  return cluster;
}

const listsOf = ({ requests }) => requests.filter(({ query }) => query.get('limit') === '500');

test('a member gets at most two lists at once, and one that hangs delays no other', async () => {
  const slow = await Promise.all(['a', 'b', 'c', 'd'].map((name) => withPods(name, 1)));
  for (const cluster of slow)
    cluster.intercept(({ verb }) => (verb === 'list' ? 'hang' : undefined));
  const local = new LocalFleet([...slow, await withPods('quick', 1)]);
  await expect.poll(() => local.report('quick').state).toBe('live');
  expect(await local.names('pods')).toEqual(['quick/pod-0']);
  await expect.poll(() => slow.map((cluster) => listsOf(cluster).length)).toEqual([2, 2, 2, 2]);
});

test('the kind that is being looked at is listed before those that wait', async () => {
  const cluster = await withPods('a', 1);
  const local = new LocalFleet([cluster]);
  await local.read('events');
  await expect.poll(() => local.report('a').state).toBe('live');
  expect(
    listsOf(cluster)
      .slice(0, 2)
      .map(({ path }) => path),
  ).toContain('/api/v1/events');
});

test('coverage shows how far a list has come', async () => {
  const cluster = await withPods('a', 1600);
  let pages = 0;
  cluster.intercept(({ verb, kindId }) =>
    verb === 'list' && kindId === 'pods' && ++pages === 4 ? 'hang' : undefined,
  );
  const local = new LocalFleet([cluster]);
  await expect
    .poll(() => local.coverage('pods', 'a'))
    .toMatchObject({ state: 'syncing', listed: 1024 });
});

test("a 429 for one kind holds back the member's other lists", async () => {
  const cluster = await withPods('a', 1);
  const local = new LocalFleet([cluster]);
  await expect.poll(() => local.report('a').state).toBe('live');
  const askedAt = {};
  cluster.intercept(({ verb, kindId }) => {
    if (verb !== 'list' || kindId in askedAt) return undefined;
    askedAt[kindId] = Date.now();
    return kindId === 'secrets' ? { status: 429, retryAfter: 2 } : undefined;
  });
  await expect.poll(() => local.states('secrets')).toEqual(['unreachable']);
  await expect.poll(() => local.states('configmaps')).toEqual(['live']);
  expect(askedAt.configmaps - askedAt.secrets).toBeGreaterThanOrEqual(1990);
});

test("a 429 for the probe holds back the member's lists", async () => {
  const cluster = await withPods('a', 1);
  const askedAt = {};
  cluster.intercept(({ verb, path }) => {
    if (verb === 'list') askedAt.list ??= Date.now();
    if (path !== '/version' || askedAt.probe) return undefined;
    askedAt.probe = Date.now();
    return { status: 429, retryAfter: 2 };
  });
  const local = new LocalFleet([cluster]);
  await expect.poll(() => local.states('pods')).toEqual(['live']);
  expect(askedAt.list - askedAt.probe).toBeGreaterThanOrEqual(1990);
});

test('over HTTP/2, all lists and watches of a member share a connection, and lists ask for gzip', async () => {
  const ca = await createCa();
  const cluster = await simulate('a', {
    tls: await ca.issueServer(['127.0.0.1']),
    http2: true,
  });
  const config = configOf(cluster);
  config.apiServer.endpoint.certificateAuthority = ca.cert;
  new LocalFleet([config]);
  await expect.poll(() => cluster.openWatches()).toBe(14);
  // The other carries probes and discovery.
  expect(cluster.openConnections()).toBe(2);
  expect(new Set(listsOf(cluster).map(({ headers }) => headers['accept-encoding']))).toEqual(
    new Set(['gzip']),
  );
});

test('clusters that return together do not list in step', async () => {
  const clusters = await Promise.all(
    Array.from({ length: 12 }, (_, index) => withPods(`c${index}`, 1)),
  );
  const backoff = { firstMs: 3000, longestMs: 3000, forgetAfterMs: 0 };
  const local = new LocalFleet(clusters, { backoff, reconnectMs: 3000 });
  await expect
    .poll(() => clusters.every(({ name }) => local.report(name).state === 'live'))
    .toBe(true);
  for (const cluster of clusters) cluster.goDown();
  await expect
    .poll(() => clusters.every(({ name }) => !local.fleet.clusters.get(name).connection))
    .toBe(true);

  const firstListAt = new Map();
  for (const cluster of clusters) {
    cluster.intercept(
      ({ verb }) =>
        void (verb === 'list' && !firstListAt.has(cluster) && firstListAt.set(cluster, Date.now())),
    );
    cluster.comeBack();
  }
  await expect.poll(() => firstListAt.size).toBe(12);
  expect(Math.max(...firstListAt.values()) - Math.min(...firstListAt.values())).toBeGreaterThan(
    300,
  );
});

test('past the budget the largest cache is evicted and reported, and it returns when there is room', async () => {
  const large = await withPods('large', 3000);
  const small = await withPods('small', 1000);
  const local = new LocalFleet([large, small]);
  await expect.poll(() => local.states('pods')).toEqual(['live', 'live']);
  const usedBytes = () => reportCache(local.fleet).reduce((sum, { bytes }) => sum + bytes, 0);
  const gauge = { budgetBytes: usedBytes() * 0.9, usedBytes, collectGarbage() {} };
  const timings = {
    checkMs: 20,
    graceMs: 3000,
    returnMs: 20,
    idleCheckMs: 20,
    lastingExcessMs: 60_000,
  };
  const evicted = [];
  new MemoryBudget(
    local.fleet,
    gauge,
    (...names) => evicted.push(names),
    timings,
    local.lifetime.signal,
  );

  await expect
    .poll(() => local.read('pods'))
    .toMatchObject({
      total: 1000,
      coverage: {
        complete: false,
        clusters: [
          { state: 'uncached', message: expect.stringContaining('memory budget') },
          { state: 'live' },
        ],
      },
    });
  await expect.poll(() => large.openWatches('pods')).toBe(0);
  expect(await local.states('nodes')).toEqual(['live', 'live']);

  gauge.budgetBytes *= 10;
  await expect
    .poll(() => local.read('pods'))
    .toMatchObject({ total: 4000, coverage: { complete: true } });
  expect(evicted).toEqual([['pods', 'large']]);
});

test('memory that is slow to fall costs one cache, and another only if it never does', async () => {
  const local = new LocalFleet(
    await Promise.all(['a', 'b', 'c'].map((name) => withPods(name, 900))),
  );
  await expect.poll(() => local.states('pods')).toEqual(['live', 'live', 'live']);
  let collections = 0;
  const gauge = { budgetBytes: 1000, usedBytes: () => 1001, collectGarbage: () => collections++ };
  const timings = {
    checkMs: 5,
    graceMs: 5,
    returnMs: 60_000,
    idleCheckMs: 5,
    lastingExcessMs: 600_000,
  };
  const evicted = [];
  const onEvicted = (kind) => evicted.push(kind);
  new MemoryBudget(local.fleet, gauge, onEvicted, timings, local.lifetime.signal);
  await expect.poll(() => collections).toBeGreaterThan(20);
  expect(evicted).toEqual(['pods']);

  timings.lastingExcessMs = 0;
  await expect.poll(() => evicted).toEqual(['pods', 'pods', 'pods']);
});

test('rows do not pass as live while their next watch is kept waiting', async () => {
  const cluster = await withPods('a', 1);
  const local = new LocalFleet([cluster]);
  await expect.poll(() => cluster.openWatches('pods')).toBe(1);
  cluster.put('pods', pod('watched'));
  await expect.poll(() => local.names('pods')).toHaveLength(2);
  cluster.intercept(({ verb, kindId }) =>
    verb === 'watch' && kindId === 'pods' ? 'hang' : undefined,
  );
  cluster.cutWatches();
  await expect
    .poll(() => local.coverage('pods', 'a'))
    .toMatchObject({ state: 'syncing', message: 'waiting for a watch' });
});

test('a window that waits for its query says that it is behind', async () => {
  const cluster = await withPods('a', 5000);
  const heal = cluster.intercept(({ kindId }) => (kindId === 'pods' ? { status: 500 } : undefined));
  const local = new LocalFleet([cluster]);
  const request = windowRequest.parse({ kind: 'pods' });
  const window = new LiveWindow(
    await prepareQuery(local.readers, request, EVERYTHING),
    request,
    systemClock,
    1000,
  );
  heal();
  await expect.poll(() => local.states('pods')).toEqual(['live']);
  const advanced = () => (window.advance(true), window.current.coverage.clusters[0]);
  await expect.poll(advanced).toMatchObject({ state: 'syncing', message: 'catching up' });
  window.refill();
  expect(window.current).toMatchObject({ total: 5000, coverage: { complete: true } });
});

test('a long export has every row once and in order, and breaks off if a cluster goes', async () => {
  const local = new LocalFleet([await withPods('a', 5200)]);
  await expect.poll(() => local.states('pods')).toEqual(['live']);
  const open = () =>
    csvExporter(local.readers, local.splitter())(
      exportRequest.parse({ kind: 'pods', columns: 'name' }),
      OPERATOR,
    );
  let text = '';
  for await (const chunk of (await open()).chunks) text += chunk;
  expect(text.split('\r\n').slice(1, -1)).toEqual(
    Array.from({ length: 5200 }, (_, index) => `pod-${index}`),
  );

  const { chunks } = await open();
  await chunks.next();
  await chunks.next();
  local.fleet.act({ cluster: 'a', action: 'pause' });
  await expect(chunks.next()).rejects.toThrow('became paused during the export');
});

test('a commit that outlives its thread does not cost its successor any rows', async () => {
  const local = new LocalFleet([await withPods('a', 3000)]);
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
  await expect.poll(() => local.states('pods')).toEqual(['live']);
  expect((await local.read('pods')).total).toBe(3000);
});
