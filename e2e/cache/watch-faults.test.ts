import { expect, test } from 'vitest';
import { createCa } from '@/e2e/support/certificates';
import {
  configOf,
  LocalFleet,
  namesIn,
  simulate,
  skipTime,
  testSignal,
} from '@/e2e/support/local-fleet';
import { pod } from '@/e2e/support/objects';
import { Wire } from '@/soak/members/wire';

async function start(names, timings = {}, options = {}) {
  const cluster = await simulate('a', options);
  for (const name of names) cluster.put('pods', pod(name));
  const local = new LocalFleet([cluster], timings);
  await expect.poll(() => cluster.openWatches('pods')).toBe(1);
  await expect.poll(() => local.states('pods')).toEqual(['live']);
  return { cluster, local };
}

const requestsFor = ({ requests }, wanted) =>
  requests.filter(({ path, query }) => path.endsWith('/pods') && wanted(query));
const watches = (cluster) => requestsFor(cluster, (query) => query.has('watch'));
const lists = (cluster) => requestsFor(cluster, (query) => query.get('limit') === '500');
const onPods = (verb, fault) => (request) =>
  request.kindId === 'pods' && request.verb === verb ? fault(request) : undefined;
const manyPods = Array.from({ length: 1100 }, (_, index) => `pod-${index}`);

test("a watch starts from the list's version, asks for bookmarks and has a random timeout", async () => {
  const cluster = await simulate('a');
  const item = cluster.put('pods', pod('old'));
  const later = cluster.put('configmaps', { metadata: { name: 'moves-the-version-on' } });
  new LocalFleet([cluster]);
  await expect.poll(() => watches(cluster).length).toBe(1);
  const [{ query, headers }] = watches(cluster);
  expect(query.get('resourceVersion')).toBe(later.metadata.resourceVersion);
  expect(query.get('resourceVersion')).not.toBe(item.metadata.resourceVersion);
  expect(query.get('allowWatchBookmarks')).toBe('true');
  expect(Number(query.get('timeoutSeconds'))).toSatisfy(
    (seconds) => seconds >= 300 && seconds <= 600,
  );
  expect(headers['user-agent']).toMatch(/^fleetglass\//);
});

test('a dropped watch resumes from the last event, without a list and as the only one', async () => {
  const { cluster, local } = await start(['first']);
  const { metadata } = cluster.put('pods', pod('second'));
  await expect.poll(() => local.names('pods')).toEqual(['a/first', 'a/second']);
  cluster.cutWatches();
  cluster.put('pods', pod('third'));
  await expect.poll(() => local.names('pods')).toHaveLength(3);
  expect(watches(cluster).at(-1).query.get('resourceVersion')).toBe(metadata.resourceVersion);
  expect(lists(cluster)).toHaveLength(1);
  expect(cluster.openWatches('pods')).toBe(1);
});

test('a bookmark moves the resume point on, and is no row', async () => {
  const { cluster, local } = await start(['first'], { watchSilenceMs: 1200 });
  const { metadata } = cluster.put('configmaps', { metadata: { name: 'other' } });
  const resumedFrom = () => {
    cluster.sendBookmarks();
    return watches(cluster).at(-1).query.get('resourceVersion');
  };
  await expect.poll(resumedFrom, { interval: 2000 }).toBe(metadata.resourceVersion);
  expect(await local.names('pods')).toEqual(['a/first']);
});

test('a socket that stays open and silent is replaced, and what it missed arrives', async () => {
  const { cluster, local } = await start(['first'], { watchSilenceMs: 1200 });
  cluster.silenceWatches();
  cluster.put('pods', pod('missed'));
  await expect.poll(() => local.names('pods')).toEqual(['a/first', 'a/missed']);
  expect(lists(cluster)).toHaveLength(1);
});

test('a kind that wakes during a brief watch goes back to long ones', async () => {
  const { cluster } = await start([], { watchSilenceMs: 1200 });
  const isBrief = () => Number(watches(cluster).at(-1).query.get('timeoutSeconds')) < 300;
  await expect.poll(isBrief).toBe(true);
  await expect.poll(() => (cluster.put('pods', pod('busy')), isBrief())).toBe(false);
});

test('a kind that is merely quiet never shows as stale', async () => {
  const { cluster, local } = await start(['first'], { watchSilenceMs: 2500 });
  const before = await local.coverage('pods', 'a');
  await expect.poll(() => watches(cluster).length).toBeGreaterThan(2);
  expect(await local.coverage('pods', 'a')).toEqual(before);
});

test.each([
  ['HTTP/1.1', false],
  ['HTTP/2', true],
])('a half-open link over %s shows as stale, and recovers', async (_, http2) => {
  const ca = await createCa();
  const cluster = await simulate('a', { tls: await ca.issueServer(['127.0.0.1']), http2 });
  cluster.put('pods', pod('first'));
  const config = configOf(cluster);
  config.apiServer.endpoint.certificateAuthority = ca.cert;
  const local = new LocalFleet([config], { probeTimeoutMs: 1500 });
  await expect.poll(() => local.states('pods')).toEqual(['live']);

  cluster.freeze();
  cluster.put('pods', pod('second'));
  await expect.poll(() => local.states('pods')).toEqual(['stale']);
  expect(await local.names('pods')).toEqual(['a/first']);
  cluster.thaw();
  await expect.poll(() => local.names('pods')).toEqual(['a/first', 'a/second']);
  await expect.poll(() => local.states('pods')).toEqual(['live']);
});

test('a cluster that drops out keeps its rows, and an open view gets what it missed', async () => {
  const a = await simulate('a');
  const b = await simulate('b');
  for (const cluster of [a, b]) cluster.put('pods', pod('cart'));
  const local = new LocalFleet([a, b]);
  await expect.poll(() => local.states('pods')).toEqual(['live', 'live']);
  const { frames } = await local.follow('pods');

  b.goDown();
  await expect
    .poll(() => frames.at(-1).coverage)
    .toMatchObject({ complete: false, clusters: [{ state: 'live' }, { state: 'stale' }] });
  a.put('pods', pod('unhindered'));
  b.remove('pods', 'default', 'cart');
  b.put('pods', pod('born-meanwhile'));
  b.compact();
  await expect.poll(() => namesIn(frames.at(-1))).toEqual(['a/cart', 'a/unhindered', 'b/cart']);
  expect(local.report('b')).toMatchObject({ state: 'stale', message: expect.stringMatching(/\w/) });

  const back = frames.length;
  b.comeBack();
  await expect.poll(() => frames.at(-1).coverage.complete).toBe(true);
  expect(namesIn(frames.slice(back).find(({ coverage }) => coverage.complete))).toEqual([
    'a/cart',
    'a/unhindered',
    'b/born-meanwhile',
  ]);
});

test('when every watch gets a 410, it relists with growing pauses and does not pass as live', async () => {
  const { cluster, local } = await start(['first', 'gone'], {
    backoff: { firstMs: 20, longestMs: 60_000, forgetAfterMs: 600_000 },
  });
  const times = [];
  cluster.intercept(onPods('watch', () => (times.push(Date.now()), { watchError: 410 })));
  cluster.silenceWatches();
  cluster.remove('pods', 'default', 'gone');
  cluster.cutWatches();
  await expect.poll(() => times.length).toBeGreaterThanOrEqual(7);
  // The sixth pause is at least half of 20 ms doubled five times.
  expect(times[6] - times[5]).toBeGreaterThanOrEqual(300);
  expect(await local.names('pods')).toEqual(['a/first']);
  expect(await local.states('pods')).toEqual(['stale']);
});

test('after a restore to older versions it lists again and accepts them', async () => {
  const { cluster, local } = await start(['first']);
  const snapshot = cluster.snapshot();
  for (const name of ['lost', 'lost-too']) cluster.put('pods', pod(name));
  await expect.poll(() => local.names('pods')).toHaveLength(3);
  cluster.restore(snapshot);
  await expect.poll(() => local.names('pods')).toEqual(['a/first']);
  cluster.put('pods', pod('next'));
  await expect.poll(() => local.names('pods')).toEqual(['a/first', 'a/next']);
});

test('no row of a list is shown until all its pages are in', async () => {
  const cluster = await simulate('a');
  for (const name of manyPods) cluster.put('pods', pod(name));
  const heal = cluster.intercept(
    onPods('list', ({ query }) => (query.has('continue') ? 'cut-mid-body' : undefined)),
  );
  const local = new LocalFleet([cluster]);
  await expect.poll(() => lists(cluster).length).toBeGreaterThan(4);
  expect(await local.read('pods')).toMatchObject({ total: 0, coverage: { complete: false } });
  heal();
  await expect
    .poll(() => local.read('pods'))
    .toMatchObject({ total: 1100, coverage: { complete: true } });
});

test.each([
  ['a streaming list', true],
  ['one unpaged list', false],
])('when continue tokens keep expiring, the sync ends with %s', async (_, streamingLists) => {
  const cluster = await simulate('a', { streamingLists });
  for (const name of manyPods) cluster.put('pods', pod(name));
  cluster.intercept(
    onPods('list', ({ query }) => (query.has('continue') ? { status: 410 } : undefined)),
  );
  const local = new LocalFleet([cluster]);
  await expect
    .poll(() => local.read('pods'))
    .toMatchObject({ total: 1100, coverage: { complete: true } });
  expect(requestsFor(cluster, (query) => query.size === 0)).toHaveLength(streamingLists ? 0 : 1);
  cluster.put('pods', pod('next'));
  await expect.poll(() => local.read('pods')).toMatchObject({ total: 1101 });
});

test('a streaming list goes on as the watch, since a new one would find no history', async () => {
  const cluster = await simulate('a', { streamingLists: true });
  for (const name of manyPods) cluster.put('pods', pod(name));
  cluster.intercept(
    onPods('list', ({ query }) => (query.has('continue') ? { status: 410 } : undefined)),
  );
  cluster.intercept(
    onPods('watch', ({ query }) =>
      query.has('sendInitialEvents') ? undefined : { watchError: 410 },
    ),
  );
  const local = new LocalFleet([cluster]);
  await expect.poll(() => local.read('pods')).toMatchObject({ total: 1100 });
  cluster.put('pods', pod('next'));
  await expect
    .poll(() => local.read('pods'))
    .toMatchObject({ total: 1101, coverage: { complete: true } });
  expect(watches(cluster)).toHaveLength(1);
  // Continue tokens last for five minutes or more, so such a list takes longer.
  expect(Number(watches(cluster)[0].query.get('timeoutSeconds'))).toBeGreaterThan(600);
  local.lifetime.abort();
  await expect.poll(() => cluster.openWatches('pods')).toBe(0);
});

test.each([
  ['a read', (local) => local.read('pods')],
  ['a window that others have open', async (local) => (await local.follow('pods')).frames[0]],
])('after a sleep, %s is stale before any timer has run', async (_, ask) => {
  const { cluster, local } = await start(['first']);
  const { frames } = await local.follow('pods');
  cluster.silenceWatches();
  cluster.put('pods', pod('meanwhile'));
  skipTime(3600_000);
  expect((await ask(local)).coverage).toMatchObject({
    complete: false,
    clusters: [{ state: 'stale', message: 'this machine was asleep' }],
  });
  await expect.poll(() => frames.at(-1)).toMatchObject({ total: 2, coverage: { complete: true } });
});

test('after a sleep, no probe is sent on a connection from before it', async () => {
  const ca = await createCa();
  const tls = await ca.issueServer(['127.0.0.1']);
  const cluster = await simulate('a', { tls, http2: false });
  const wire = new Wire(Number(new URL(cluster.url).port));
  const config = configOf({ ...cluster, url: `https://${await wire.listen(testSignal())}` });
  config.apiServer.endpoint.certificateAuthority = ca.cert;
  const local = new LocalFleet([config], { probeTimeoutMs: 3600_000 });
  await expect.poll(() => local.states('pods')).toEqual(['live']);
  wire.silence();
  cluster.put('pods', pod('meanwhile'));
  skipTime(3600_000);
  await expect.poll(() => local.names('pods')).toEqual(['a/meanwhile']);
});

test('Retry-After is honoured', async () => {
  const cluster = await simulate('a');
  const times = [];
  cluster.intercept(
    onPods('list', () =>
      times.push(Date.now()) === 1 ? { status: 429, retryAfter: 1 } : undefined,
    ),
  );
  const local = new LocalFleet([cluster]);
  await expect.poll(() => local.states('pods')).toEqual(['live']);
  expect(times[1] - times[0]).toBeGreaterThanOrEqual(990);
});

test.each([
  ['is forbidden', { status: 403 }, 'the user may not watch it'],
  ['is swallowed on the way', undefined, 'its watches deliver nothing'],
])('where every watch %s, it lists at intervals and says so', async (_, fault, cause) => {
  const cluster = await simulate('a');
  const swallow = () => void queueMicrotask(() => cluster.silenceWatches());
  const heal = cluster.intercept(onPods('watch', () => fault ?? swallow()));
  const local = new LocalFleet([cluster], { pollMs: 100, watchSilenceMs: 1200 });
  await expect.poll(() => watches(cluster).length).toBeGreaterThan(0);
  cluster.put('pods', pod('listed-later'));
  await expect.poll(() => local.names('pods')).toEqual(['a/listed-later']);
  await expect
    .poll(() => local.coverage('pods', 'a'))
    .toMatchObject({ state: 'live', message: expect.stringContaining(cause) });
  heal();
  await expect
    .poll(() => local.coverage('pods', 'a'))
    .toMatchObject({ state: 'live', message: '' });
});

test('a gateway that answers 404 to everything makes rows stale, not absent', async () => {
  const { cluster, local } = await start(['first']);
  const heal = cluster.intercept(() => ({ status: 404 }));
  cluster.cutWatches();
  await expect.poll(() => local.fleet.clusters.get('a').connection).toBeUndefined();
  expect(await local.read('pods')).toMatchObject({
    total: 1,
    coverage: { complete: false, clusters: [{ state: 'stale' }] },
  });
  expect(local.report('a').state).toBe('stale');
  heal();
  await expect.poll(() => local.states('pods')).toEqual(['live']);
});

test('when another cluster answers at the same address, the old rows go', async () => {
  const cluster = await simulate('a');
  cluster.put('namespaces', { metadata: { name: 'kube-system', uid: 'blue' } });
  const old = cluster.put('pods', pod('blue'));
  const local = new LocalFleet([cluster]);
  await expect.poll(() => local.names('pods')).toEqual(['a/blue']);
  cluster.put('namespaces', { metadata: { name: 'kube-system', uid: 'green' } });
  await expect.poll(() => lists(cluster).length).toBe(2);
  await expect
    .poll(() => local.read('pods'))
    .toMatchObject({ rows: [{ uid: old.metadata.uid }], coverage: { complete: true } });
  expect(
    local.fleet.caches
      .find('pods')
      .store.log.since(1)
      .map(({ origin }) => origin),
  ).toEqual(['removal', 'sync']);
});

test('a cluster whose pods cannot be listed is not called live', async () => {
  const cluster = await simulate('a');
  cluster.intercept(onPods('list', () => ({ status: 500, message: 'storage is down' })));
  const local = new LocalFleet([cluster]);
  await expect
    .poll(() => local.report('a'))
    .toMatchObject({ state: 'partial', message: 'pods: storage is down (HTTP 500)' });
});

test('while no cluster has answered, a kind is unavailable rather than mistyped', async () => {
  const cluster = await simulate('a');
  cluster.goDown();
  const local = new LocalFleet([cluster]);
  await expect(local.read('secrets')).rejects.toMatchObject({ code: 'unavailable' });
  await expect.poll(() => local.states('pods')).toEqual(['unreachable']);
});

test('an object over 16 MiB is reported and skipped, and the watch goes on', async () => {
  const { cluster, local } = await start(['grows']);
  cluster.put('pods', { ...pod('grows'), filler: 'x'.repeat(17 * 1024 * 1024) });
  cluster.put('pods', pod('next'));
  await expect.poll(() => local.names('pods')).toEqual(['a/next']);
  expect(await local.coverage('pods', 'a')).toMatchObject({
    state: 'partial',
    message: 'skipped: default/grows is over the limit of 16 MiB',
  });
  cluster.put('pods', pod('grows'));
  await expect.poll(() => local.states('pods')).toEqual(['live']);
  cluster.put('pods', { ...pod('grows'), filler: 'x'.repeat(17 * 1024 * 1024) });
  await expect.poll(() => local.states('pods')).toEqual(['partial']);
  cluster.remove('pods', 'default', 'grows');
  await expect.poll(() => local.states('pods')).toEqual(['live']);
});

test('an ingest thread that dies is replaced, and resumes without a list', async () => {
  const { cluster, local } = await start(['first']);
  local.threads[0].terminate();
  cluster.put('pods', pod('meanwhile'));
  await Promise.resolve();
  expect(local.fleet.caches.find('pods').coverage(['a']).complete).toBe(false);
  await expect
    .poll(() => local.read('pods'))
    .toMatchObject({ total: 2, coverage: { complete: true } });
  expect(lists(cluster)).toHaveLength(1);
});

test('removing a cluster takes its rows and connections, and teardown may be repeated', async () => {
  const a = await simulate('a');
  const b = await simulate('b');
  for (const cluster of [a, b]) cluster.put('pods', pod('cart'));
  const local = new LocalFleet([a, b]);
  await expect.poll(() => local.states('pods')).toEqual(['live', 'live']);
  local.fleet.setClusters([configOf(a)]);
  expect(await local.names('pods')).toEqual(['a/cart']);
  await expect.poll(() => b.openConnections()).toBe(0);
  expect(local.fleet.caches.find('pods').store.table.size).toBe(1);

  local.lifetime.abort();
  local.lifetime.abort();
  await expect.poll(() => a.openConnections()).toBe(0);
});
