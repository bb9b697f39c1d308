import { expect, test } from 'vitest';
import { eventually, MemoryFleet, now, pass, simulate, withPods } from '@/e2e/support/memory-fleet';
import { pod } from '@/e2e/support/objects';
import { lists, onPods, requestsFor, watchingPods } from '@/e2e/support/pod-informer';

const watches = (cluster) => requestsFor(cluster, (query) => query.has('watch'));
const manyPods = Array.from({ length: 1100 }, (_, index) => `pod-${index}`);

test("a watch starts from the list's version, asks for bookmarks and has a random timeout", async () => {
  const cluster = simulate('a');
  const item = cluster.put('pods', pod('old'));
  const later = cluster.put('configmaps', { metadata: { name: 'moves-the-version-on' } });
  new MemoryFleet([cluster]);
  await eventually(() => watches(cluster).length).toBe(1);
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
  const { cluster, local } = await watchingPods(['first']);
  const { metadata } = cluster.put('pods', pod('second'));
  await eventually(() => local.names('pods')).toEqual(['a/first', 'a/second']);
  cluster.cutWatches();
  cluster.put('pods', pod('third'));
  await eventually(() => local.names('pods')).toHaveLength(3);
  expect(watches(cluster).at(-1).query.get('resourceVersion')).toBe(metadata.resourceVersion);
  expect(lists(cluster)).toHaveLength(1);
  expect(cluster.openWatches('pods')).toBe(1);
});

test('a bookmark advances the resume version and adds no row', async () => {
  const { cluster, local } = await watchingPods(['first']);
  const { metadata } = cluster.put('configmaps', { metadata: { name: 'other' } });
  cluster.sendBookmarks();
  await pass(1000);
  cluster.cutWatches();
  await eventually(() => watches(cluster).length).toBe(2);
  expect(watches(cluster)[1].query.get('resourceVersion')).toBe(metadata.resourceVersion);
  expect(await local.names('pods')).toEqual(['a/first']);
});

test('a socket that stays open and silent is replaced, and what it missed arrives', async () => {
  const { cluster, local } = await watchingPods(['first']);
  cluster.silenceWatches();
  cluster.put('pods', pod('missed'));
  await eventually(() => local.names('pods')).toEqual(['a/first', 'a/missed']);
  expect(lists(cluster)).toHaveLength(1);
});

test('a kind that wakes during a brief watch goes back to long ones', async () => {
  const { cluster } = await watchingPods([]);
  cluster.silenceWatches();
  const isBrief = () => Number(watches(cluster).at(-1).query.get('timeoutSeconds')) < 300;
  await eventually(isBrief).toBe(true);
  await eventually(() => (cluster.put('pods', pod('busy')), isBrief())).toBe(false);
});

test('a kind that is merely quiet never shows as stale', async () => {
  const { cluster, local } = await watchingPods(['first']);
  const before = await local.coverage('pods', 'a');
  // Without its bookmarks, as behind an aggregated API, a long watch says nothing at all.
  cluster.intercept(onPods('watch', ({ query }) => query.delete('allowWatchBookmarks')));
  cluster.silenceWatches();
  await eventually(() => watches(cluster).length).toBeGreaterThan(3);
  expect(await local.coverage('pods', 'a')).toEqual(before);
});

test('when every watch gets a 410, it relists with growing pauses and does not pass as live', async () => {
  const { cluster, local } = await watchingPods(['first', 'gone']);
  const times = [];
  cluster.intercept(onPods('watch', () => (times.push(now()), { watchError: 410 })));
  cluster.silenceWatches();
  cluster.remove('pods', 'default', 'gone');
  cluster.cutWatches();
  await eventually(() => times.length).toBeGreaterThanOrEqual(7);
  // The sixth pause is at least half of 800 ms doubled five times.
  expect(times[6] - times[5]).toBeGreaterThanOrEqual(12_800);
  expect(await local.names('pods')).toEqual(['a/first']);
  expect(await local.states('pods')).toEqual(['stale']);
});

test('after a restore to older versions it lists again and accepts them', async () => {
  const { cluster, local } = await watchingPods(['first']);
  const snapshot = cluster.snapshot();
  for (const name of ['lost', 'lost-too']) cluster.put('pods', pod(name));
  await eventually(() => local.names('pods')).toHaveLength(3);
  cluster.restore(snapshot);
  await eventually(() => local.names('pods')).toEqual(['a/first']);
  cluster.put('pods', pod('next'));
  await eventually(() => local.names('pods')).toEqual(['a/first', 'a/next']);
});

test('no row of a list is shown until all its pages are in', async () => {
  const cluster = simulate('a');
  for (const name of manyPods) cluster.put('pods', pod(name));
  const heal = cluster.intercept(
    onPods('list', ({ query }) => (query.has('continue') ? 'cut-mid-body' : undefined)),
  );
  const local = new MemoryFleet([cluster]);
  await eventually(() => lists(cluster).length).toBeGreaterThan(4);
  expect(await local.read('pods')).toMatchObject({ total: 0, coverage: { complete: false } });
  heal();
  await eventually(() => local.read('pods')).toMatchObject({
    total: 1100,
    coverage: { complete: true },
  });
});

test.each([
  ['a streaming list', true],
  ['one unpaged list', false],
])('when continue tokens keep expiring, the sync ends with %s', async (_, streamingLists) => {
  const cluster = simulate('a', { streamingLists });
  for (const name of manyPods) cluster.put('pods', pod(name));
  cluster.intercept(
    onPods('list', ({ query }) => (query.has('continue') ? { status: 410 } : undefined)),
  );
  const local = new MemoryFleet([cluster]);
  await eventually(() => local.read('pods')).toMatchObject({
    total: 1100,
    coverage: { complete: true },
  });
  expect(requestsFor(cluster, (query) => query.size === 0)).toHaveLength(streamingLists ? 0 : 1);
  cluster.put('pods', pod('next'));
  await eventually(() => local.read('pods')).toMatchObject({ total: 1101 });
});

test('a streaming list goes on as the watch, since a new one would find no history', async () => {
  const cluster = simulate('a', { streamingLists: true });
  for (const name of manyPods) cluster.put('pods', pod(name));
  cluster.intercept(
    onPods('list', ({ query }) => (query.has('continue') ? { status: 410 } : undefined)),
  );
  cluster.intercept(
    onPods('watch', ({ query }) =>
      query.has('sendInitialEvents') ? undefined : { watchError: 410 },
    ),
  );
  const local = new MemoryFleet([cluster]);
  await eventually(() => local.read('pods')).toMatchObject({ total: 1100 });
  cluster.put('pods', pod('next'));
  await eventually(() => local.read('pods')).toMatchObject({
    total: 1101,
    coverage: { complete: true },
  });
  expect(watches(cluster)).toHaveLength(1);
  // Continue tokens last for five minutes or more, so such a list takes longer.
  expect(Number(watches(cluster)[0].query.get('timeoutSeconds'))).toBeGreaterThan(600);
  local.lifetime.abort();
  await eventually(() => cluster.openWatches('pods')).toBe(0);
});

test('Retry-After is honoured', async () => {
  const cluster = simulate('a');
  const times = [];
  cluster.intercept(
    onPods('list', () => (times.push(now()) === 1 ? { status: 429, retryAfter: 1 } : undefined)),
  );
  const local = new MemoryFleet([cluster]);
  await eventually(() => local.states('pods')).toEqual(['live']);
  expect(times[1] - times[0]).toBeGreaterThanOrEqual(1000);
});

test.each([
  ['is forbidden', { status: 403 }, 'the user may not watch it'],
  ['is swallowed on the way', undefined, 'its watches deliver nothing'],
])('where every watch %s, it lists at intervals and says so', async (_, fault, cause) => {
  const cluster = simulate('a');
  const swallow = () => void queueMicrotask(() => cluster.silenceWatches());
  const heal = cluster.intercept(onPods('watch', () => fault ?? swallow()));
  const local = new MemoryFleet([cluster]);
  await eventually(() => watches(cluster).length).toBeGreaterThan(0);
  cluster.put('pods', pod('listed-later'));
  await eventually(() => local.names('pods')).toEqual(['a/listed-later']);
  await eventually(() => local.coverage('pods', 'a')).toMatchObject({
    state: 'live',
    message: expect.stringContaining(cause),
  });
  heal();
  await eventually(() => local.coverage('pods', 'a')).toMatchObject({ state: 'live', message: '' });
});

test('an object over 16 MiB is reported and skipped, and the watch goes on', async () => {
  const { cluster, local } = await watchingPods(['grows']);
  cluster.put('pods', { ...pod('grows'), filler: 'x'.repeat(17 * 1024 * 1024) });
  cluster.put('pods', pod('next'));
  await eventually(() => local.names('pods')).toEqual(['a/next']);
  expect(await local.coverage('pods', 'a')).toMatchObject({
    state: 'partial',
    reason: 'ObjectsSkipped',
    message: 'skipped: default/grows is over the limit of 16 MiB',
  });
  cluster.put('pods', pod('grows'));
  await eventually(() => local.states('pods')).toEqual(['live']);
  cluster.put('pods', { ...pod('grows'), filler: 'x'.repeat(17 * 1024 * 1024) });
  await eventually(() => local.states('pods')).toEqual(['partial']);
  cluster.remove('pods', 'default', 'grows');
  await eventually(() => local.states('pods')).toEqual(['live']);
});

test('coverage shows how far a list has come', async () => {
  const cluster = withPods('a', 1600);
  let pages = 0;
  cluster.intercept(({ verb, kindId }) =>
    verb === 'list' && kindId === 'pods' && ++pages === 4 ? 'hang' : undefined,
  );
  const local = new MemoryFleet([cluster]);
  await eventually(() => local.coverage('pods', 'a')).toMatchObject({
    state: 'syncing',
    listed: 1024,
  });
});

test('rows do not pass as live while their next watch is kept waiting', async () => {
  const cluster = withPods('a', 1);
  const local = new MemoryFleet([cluster]);
  await eventually(() => cluster.openWatches('pods')).toBe(1);
  cluster.put('pods', pod('watched'));
  await eventually(() => local.names('pods')).toHaveLength(2);
  cluster.intercept(({ verb, kindId }) =>
    verb === 'watch' && kindId === 'pods' ? 'hang' : undefined,
  );
  cluster.cutWatches();
  await eventually(() => local.coverage('pods', 'a')).toMatchObject({
    state: 'syncing',
    message: 'waiting for a watch',
  });
});
