import { expect, test } from 'vitest';
import { callerWith } from '@/e2e/support/granted-caller';
import { eventually, now, pass, simulate } from '@/e2e/support/memory-fleet';
import { MemoryReplica, MemoryReplicas } from '@/e2e/support/memory-replicas';
import { pod } from '@/e2e/support/objects';

const MIB = 2 ** 20;
const METRICS = 'pods.metrics.k8s.io';

const container = (name, memory) => ({
  name,
  image: 'app:1',
  resources: { requests: { cpu: '500m', memory: '50Mi' }, limits: { cpu: '1', memory } },
});
const sized = (name, namespace = 'shop', memory = '100Mi') => ({
  ...pod(name, { namespace }),
  spec: { containers: [container('app', memory)] },
});

/** Each pod is given as its namespace, its name and the MiB that it uses, if it has a sample. */
function measured(name, pods) {
  const cluster = simulate(name, { metrics: true });
  for (const [namespace, podName, mebibytes] of pods) {
    cluster.put('pods', sized(podName, namespace));
    if (mebibytes !== undefined)
      cluster.metrics.set('pods', namespace, podName, { cpu: 0.1, memory: mebibytes * MIB });
  }
  return cluster;
}

const PODS = [
  ['shop', 'full', 95],
  ['shop', 'idle', 0],
  ['shop', 'new'],
  ['pay', 'ledger', 50],
];

const cellsOf = ({ rows }, id) => rows.map(({ name, cells }) => [name, cells[id]]);
const pathsOf = ({ requests }) => [
  ...new Set(requests.map(({ path }) => path).filter((path) => /metrics.*pods/.test(path))),
];

async function start(...clusters) {
  const replica = new MemoryReplica(clusters);
  await replica.rows('pods', { wait: 10 });
  return replica;
}

test('usage sorts, filters and sums, and a pod without a sample is not at zero', async () => {
  const replica = await start(measured('a', PODS));
  expect((await replica.rows('pods', { sort: '-memory' })).coverage).toMatchObject({
    complete: false,
    clusters: [{ state: 'syncing', reason: 'WaitingForUsage' }],
  });
  const sorted = await replica.rows('pods', { sort: '-memory', wait: 10 });
  expect(sorted.coverage.complete).toBe(true);
  expect(cellsOf(sorted, 'memory-percent')).toEqual([
    ['full', 95],
    ['ledger', 50],
    ['idle', 0],
    ['new', null],
  ]);
  expect(sorted.rows[0].cells).toMatchObject({
    cpu: 0.1,
    memory: 95 * MIB,
    'cpu-percent': 10,
    'cpu-request-percent': 20,
    'memory-request-percent': 190,
    'cpu-request': 0.5,
    'memory-limit': 100 * MIB,
  });
  const names = (q) => replica.local.names('pods', { q });
  expect(await names('memory-percent>90')).toEqual(['a/full']);
  expect(await names('memory<10Mi')).toEqual(['a/idle']);
  expect(await names('-has:memory')).toEqual(['a/new']);
  const { groups } = await replica.run('groups', {
    kind: 'pods',
    by: 'name',
    sum: ['cpu', 'memory'],
    largest: 'memory',
  });
  expect(groups.map(({ values, sums }) => [...values, sums.memory])).toEqual([
    ['full', 95 * MIB],
    ['ledger', 50 * MIB],
    ['idle', 0],
    ['new', undefined],
  ]);
  expect((await replica.run('groups', { kind: 'pods', sum: 'cpu' })).groups).toMatchObject([
    { count: 4, sums: { cpu: 0.3 }, missing: { cpu: 1 } },
  ]);
});

test("a node's percentages are of what is allocatable", async () => {
  const cluster = simulate('a', { metrics: true });
  cluster.put('nodes', {
    metadata: { name: 'n1' },
    status: { allocatable: { cpu: '4', memory: '8Gi' } },
  });
  cluster.metrics.set('nodes', '', 'n1', { cpu: 1, memory: 6144 * MIB });
  const { rows } = await (await start(cluster)).rows('nodes', { fieldColumns: 'cpu', wait: 10 });
  expect(rows[0].cells).toMatchObject({ cpu: 1, 'cpu-percent': 25, 'memory-percent': 75 });
});

test('a container near its own limit is found, however much room its sidecar has', async () => {
  const cluster = simulate('a', { metrics: true });
  cluster.put('pods', {
    ...pod('web'),
    spec: { containers: [container('app', '100Mi'), container('proxy', '900Mi')] },
  });
  const containers = { proxy: { cpu: 0, memory: 5 * MIB }, app: { cpu: 0, memory: 95 * MIB } };
  cluster.metrics.set('pods', 'default', 'web', { containers });
  const { rows } = await (
    await start(cluster)
  ).rows('pods', { q: 'container-memory-percent>90', wait: 10 });
  expect(rows[0].cells).toMatchObject({ 'memory-percent': 10, 'container-memory-percent': 95 });
});

test('only the clusters and namespaces that someone looks at are polled, and only while they do', async () => {
  const first = measured('a', PODS);
  const other = measured('b', PODS);
  const replica = await start(first, other);
  await replica.follow('pods');
  await pass(60_000);
  expect(first.metrics.requests).toBe(0);

  const window = new AbortController();
  await replica.follow(
    'pods',
    { q: 'cluster:a ns:shop', fieldColumns: 'cpu' },
    undefined,
    window.signal,
  );
  await pass(125_000);
  expect(first.metrics.requests).toBe(9);
  expect([pathsOf(first), pathsOf(other)]).toEqual([
    ['/apis/metrics.k8s.io/v1beta1/namespaces/shop/pods'],
    [],
  ]);
  window.abort();
  await pass(90_000);
  const { requests } = first.metrics;
  await pass(60_000);
  expect(first.metrics.requests).toBe(requests);
  expect(replica.local.fleet.caches.find('pods').store.table.column('usage:cpu')).toBeUndefined();
});

test('values that are no longer polled are not shown while other clusters still are', async () => {
  const replica = await start(measured('a', PODS), measured('b', PODS));
  await replica.rows('pods', { sort: 'cpu', wait: 10 });
  await replica.follow('pods', { cluster: 'a', sort: 'cpu' });
  await pass(90_000);
  const { rows } = await replica.rows('pods', { cluster: 'b', fieldColumns: 'cpu' });
  expect(rows.map(({ cells }) => cells.cpu)).toEqual([null, null, null, null]);
});

test('open windows follow new samples, and a changed pod keeps its sample against its new limit', async () => {
  const cluster = measured('a', PODS);
  const replica = await start(cluster);
  const shown = await replica.follow('pods', { q: 'idle', fieldColumns: 'memory' });
  const filtered = await replica.follow('pods', { q: 'memory-percent>90' });
  const latest = ({ frames }) => cellsOf(frames.at(-1), 'memory-percent');
  await eventually(() => latest(filtered)).toEqual([['full', 95]]);
  cluster.metrics.set('pods', 'shop', 'idle', { cpu: 0, memory: 99 * MIB });
  cluster.metrics.set('pods', 'shop', 'full', undefined);
  await eventually(() => [latest(shown), latest(filtered)]).toEqual([
    [['idle', 99]],
    [['idle', 99]],
  ]);
  const { requests } = cluster.metrics;
  cluster.put('pods', sized('idle', 'shop', '200Mi'));
  await eventually(() => [latest(shown), latest(filtered)]).toEqual([[['idle', 49.5]], []]);
  expect(cluster.metrics.requests).toBe(requests);
});

test('a pod does not get the sample of an earlier pod of its name', async () => {
  const cluster = measured('a', [['shop', 'db-0']]);
  cluster.metrics.set('pods', 'shop', 'db-0', { cpu: 1, memory: MIB, at: now() + 1000 });
  const replica = await start(cluster);
  const { frames } = await replica.follow('pods', { fieldColumns: 'cpu' });
  await eventually(() => frames.at(-1).rows[0].cells.cpu).toBe(1);
  await pass(5000);
  const again = sized('db-0');
  Object.assign(again.metadata, {
    uid: 'second',
    creationTimestamp: new Date(now()).toISOString(),
  });
  cluster.put('pods', again);
  await pass(40_000);
  const later = frames.flatMap(({ rows }) => rows).filter(({ uid }) => uid === 'second');
  expect(new Set(later.map(({ cells }) => cells.cpu))).toEqual(new Set([null]));
});

test('a cluster without metrics says so, and makes an answer incomplete only if usage decides its rows', async () => {
  const bare = simulate('b');
  bare.put('pods', sized('web'));
  const replica = await start(measured('a', PODS), bare);
  const keys = [{ key: 'usage', reason: 'NoMetrics', clusters: ['b'] }];
  expect((await replica.rows('pods', { fieldColumns: 'cpu', wait: 10 })).coverage).toMatchObject({
    complete: true,
    keys,
  });
  expect(await replica.rows('pods', { q: '-memory-percent>90 cluster:b', wait: 10 })).toMatchObject(
    {
      total: 0,
      coverage: { complete: false, keys, clusters: [{ state: 'partial', reason: 'NoMetrics' }] },
    },
  );
  expect((await replica.csv('exportTable', { kind: 'pods', columns: 'name,cpu' })).fileName).toBe(
    'pods-incomplete.csv',
  );
});

test('when polls fail or bring only old samples, the values stay and are marked', async () => {
  const cluster = measured('a', [['shop', 'full', 95]]);
  cluster.metrics.failWith = 503;
  const replica = await start(cluster);
  const { frames } = await replica.follow('pods', { fieldColumns: 'memory' });
  const state = () => {
    const { rows, coverage } = frames.at(-1);
    return [rows[0].cells['memory-percent'], coverage.keys?.[0].reason, coverage.complete];
  };
  await eventually(state).toEqual([null, 'UsageFailed', true]);
  cluster.metrics.failWith = undefined;
  await eventually(state).toEqual([95, undefined, true]);
  cluster.metrics.failWith = 503;
  await eventually(state).toEqual([95, 'UsageOutdated', false]);
  cluster.metrics.failWith = undefined;
  cluster.metrics.set('pods', 'shop', 'full', { cpu: 0, memory: 90 * MIB, at: now() });
  await eventually(state).toEqual([90, undefined, true]);
  await eventually(state).toEqual([90, 'UsageOutdated', false]);
});

test('a cluster whose metrics hang delays no other', async () => {
  const slow = measured('a', PODS);
  const quick = measured('b', PODS);
  const replica = await start(slow, quick);
  slow.freeze();
  const { frames } = await replica.follow('pods', { q: 'memory-percent>90' });
  await pass(2000);
  expect(frames.at(-1).rows.map(({ cluster }) => cluster)).toEqual(['b']);
  expect(frames.at(-1).coverage.clusters.map(({ state }) => state)).toEqual(['syncing', 'live']);
});

test('a user learns nothing of usage that they may not list, from cells, filters, order or sums', async () => {
  const replica = await start(measured('a', PODS));
  await replica.follow('pods', { sort: 'cpu' });
  const user = callerWith(['a'], { pods: { a: 'all' }, [METRICS]: { a: ['pay'] } });
  const read = (parameters) => replica.rows('pods', { ...parameters, wait: 10 }, user);
  const sorted = await read({ sort: 'memory' });
  expect(cellsOf(sorted, 'memory')).toEqual([
    ['full', null],
    ['idle', null],
    ['new', null],
    ['ledger', 50 * MIB],
  ]);
  expect(sorted.coverage).toMatchObject({ complete: false, keys: [{ reason: 'KeyNotPermitted' }] });
  expect(cellsOf(await read({ q: 'memory>1' }), 'cpu')).toEqual([['ledger', 0.1]]);
  expect((await read({ q: '-memory>60Mi' })).total).toBe(1);
  expect((await read({ q: 'memory>1', namespace: 'pay' })).coverage.keys).toBeUndefined();
  const { groups } = await replica.run(
    'groups',
    { kind: 'pods', by: 'namespace', sum: 'memory' },
    user,
  );
  expect(groups.map(({ sums }) => sums)).toEqual([{}, { memory: 50 * MIB }]);
  const { items } = await replica.run('completions', { kind: 'pods', key: 'memory' }, user);
  expect(items).toEqual([{ value: `${50 * MIB}`, count: 1 }]);

  const { frames } = await replica.follow('pods', { q: 'ledger', fieldColumns: 'memory' }, user);
  user.grant({ pods: { a: 'all' } });
  await eventually(() => frames.at(-1).rows[0].cells.memory).toBe(null);
});

test.each(['uid', 'cluster'])('shards by %s give the usage of the whole fleet', async (by) => {
  const [replica] = new MemoryReplicas(
    ['a', 'b', 'c'].map((name) => measured(name, PODS)),
    2,
    by,
  ).running;
  expect(await replica.run('groups', { kind: 'pods', sum: 'memory', wait: 10 })).toMatchObject({
    groups: [{ count: 12, sums: { memory: 3 * 145 * MIB }, missing: { memory: 3 } }],
    coverage: { complete: true },
  });
  expect(await replica.rows('pods', { q: 'memory-percent>90' })).toMatchObject({ total: 3 });
});

test('rows that are listed anew are polled at once, and do not pass for rows without a sample', async () => {
  const first = measured('a', PODS);
  const other = measured('b', PODS);
  const replica = await start(first, other);
  const read = () => replica.rows('pods', { q: 'memory-percent>90', wait: 5 });
  expect((await read()).total).toBe(2);
  replica.setClusters([first]);
  await pass(1000);
  replica.setClusters([first, other]);
  expect(await read()).toMatchObject({ total: 2, coverage: { complete: true } });
});

test('a lost cluster keeps its rows in a view of usage', async () => {
  const cluster = measured('a', PODS);
  const replica = await start(cluster);
  const { frames } = await replica.follow('pods', { q: 'memory-percent>90' });
  await eventually(() => frames.at(-1).total).toBe(1);
  cluster.goDown();
  await pass(120_000);
  expect(frames.at(-1)).toMatchObject({ total: 1, coverage: { clusters: [{ state: 'stale' }] } });
});

test('one old sample among new ones is marked in the sums that it is in, and in no others', async () => {
  const cluster = measured('a', PODS);
  cluster.metrics.set('pods', 'pay', 'ledger', { cpu: 8, memory: MIB, at: now() + 1000 });
  const replica = await start(cluster);
  await pass(200_000);
  const coverageIn = async (namespace) =>
    (await replica.run('groups', { kind: 'pods', namespace, sum: 'cpu', wait: 10 })).coverage;
  expect(await coverageIn([])).toMatchObject({
    complete: false,
    keys: [{ reason: 'UsageOutdated' }],
  });
  expect((await coverageIn('shop')).complete).toBe(true);
});
