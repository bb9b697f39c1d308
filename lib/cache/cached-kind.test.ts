import { expect, test, vi } from 'vitest';
import { configOf, namesIn } from '@/e2e/support/local-fleet';
import {
  eventually,
  MemoryFleet,
  now,
  simulate,
  pass,
  testClock,
  withPods,
} from '@/e2e/support/memory-fleet';
import { crd, pod } from '@/e2e/support/objects';

const CRDS = 'customresourcedefinitions.apiextensions.k8s.io';
const WIDGETS = { group: 'one.example.com', plural: 'widgets', kind: 'Widget' };
const widgets = 'widgets.one.example.com';
const named = (name, more = {}) => ({ metadata: { name, namespace: 'default' }, ...more });
const size = (type) => [{ name: 'Size', type, jsonPath: '.spec.size' }];
const kindIds = ({ fleet }) => fleet.directory.served.map(({ id }) => id);

function withWidgets(name, options = {}, simulator = {}) {
  const cluster = simulate(name, simulator);
  cluster.put(CRDS, crd({ ...WIDGETS, ...options }));
  return cluster;
}

test.each([
  ['aggregated', false],
  ['legacy', true],
])(
  'with %s discovery, the creation and deletion of a CRD are noticed',
  async (_, legacyDiscovery) => {
    const cluster = simulate('a', { legacyDiscovery });
    const local = new MemoryFleet([cluster], { discoveryMs: 3600_000 });
    await eventually(() => local.report('a').state).toBe('live');
    cluster.put(CRDS, crd(WIDGETS));
    cluster.put(widgets, named('first'));
    await eventually(() => kindIds(local)).toContain(widgets);
    const { frames } = await local.follow('Widget');
    await eventually(() => namesIn(frames.at(-1))).toEqual(['a/first']);

    cluster.remove(CRDS, '', widgets);
    await eventually(() => kindIds(local).includes(widgets)).toBe(false);
    await eventually(() => frames.at(-1)).toMatchObject({
      total: 0,
      coverage: { complete: true, clusters: [{ state: 'absent' }] },
    });
  },
);

test('a kind that discovery lacks while its CRD exists, as after a restart, keeps its rows', async () => {
  const cluster = withWidgets('a', {}, { legacyDiscovery: true });
  cluster.put(widgets, named('kept'));
  const local = new MemoryFleet([cluster]);
  await eventually(() => local.states(widgets)).toEqual(['live']);
  const { frames } = await local.follow(widgets);
  const heal = cluster.intercept(({ path }) =>
    path.startsWith('/apis/one.example.com') ? { status: 404 } : undefined,
  );
  local.fleet.clusters.get('a').rediscover();
  await eventually(() => frames.at(-1)).toMatchObject({
    total: 1,
    coverage: { clusters: [{ state: 'stale' }] },
  });
  heal();
  await eventually(() => frames.at(-1)).toMatchObject({ total: 1, coverage: { complete: true } });
});

test('a CRD that is made between discovery and the first list is found', async () => {
  const cluster = simulate('a');
  const heal = cluster.intercept(({ kindId }) => (kindId === CRDS ? { status: 500 } : undefined));
  const local = new MemoryFleet([cluster], { discoveryMs: 3600_000 });
  await eventually(() => local.states('pods')).toEqual(['live']);
  cluster.put(CRDS, crd(WIDGETS));
  heal();
  await eventually(() => kindIds(local)).toContain(widgets);
});

test('a cluster that serves neither namespaces nor CRDs is live', async () => {
  const cluster = simulate('a', { withoutKinds: ['namespaces', CRDS] });
  cluster.put('pods', pod('cart'));
  const local = new MemoryFleet([cluster]);
  await eventually(() => local.report('a')).toMatchObject({ state: 'live', warnings: [] });
  expect(await local.names('pods')).toEqual(['a/cart']);
  expect(await local.states('ns')).toEqual(['absent']);
  await eventually(() => local.states('configmaps')).toEqual(['live']);
});

test.each([
  ['aggregated', false],
  ['legacy', true],
])(
  'with %s discovery, a failing group is named, harms no other and recovers',
  async (_, legacyDiscovery) => {
    const cluster = withWidgets('a', {}, { legacyDiscovery });
    cluster.put(widgets, named('first'));
    cluster.failGroup(WIDGETS.group);
    const local = new MemoryFleet([cluster, withWidgets('b')]);
    await eventually(() => local.report('a')).toMatchObject({
      state: 'live',
      warnings: [expect.stringContaining('one.example.com/v1')],
    });
    await eventually(() => local.states(widgets)).toEqual(['unreachable', 'live']);
    expect(await local.states('pods')).toEqual(['live', 'live']);

    cluster.healGroup(WIDGETS.group);
    await eventually(() => local.names(widgets)).toEqual(['a/first']);
    await eventually(() => local.report('a').warnings).toEqual([]);
    cluster.failGroup(WIDGETS.group);
    await eventually(() => local.states(widgets)).toEqual(['stale', 'live']);
    expect(await local.names(widgets)).toEqual(['a/first']);
  },
);

test('a kind whose list fails degrades only there, and recovers by itself', async () => {
  const a = withWidgets('a');
  const b = withWidgets('b');
  const fault = { status: 500, message: 'conversion webhook failed' };
  const heal = a.intercept(({ kindId }) => (kindId === widgets ? fault : undefined));
  const local = new MemoryFleet([a, b]);
  await eventually(() => local.states(widgets)).toEqual(['unreachable', 'live']);
  expect((await local.coverage(widgets, 'a')).message).toContain(fault.message);
  await eventually(() => local.report('a')).toMatchObject({
    state: 'live',
    warnings: [expect.stringContaining(widgets)],
  });
  heal();
  await eventually(() => local.states(widgets)).toEqual(['live', 'live']);
});

test('kinds of one name in several groups are kept apart', async () => {
  const cluster = simulate('a');
  for (const [group, plural, kind] of [
    ['one', 'triggers', 'Trigger'],
    ['two', 'triggers', 'Trigger'],
    ['three', 'services', 'Service'],
  ]) {
    cluster.put(CRDS, crd({ group: `${group}.example.com`, plural, kind }));
    cluster.put(`${plural}.${group}.example.com`, named(group));
  }
  cluster.put('services', named('core'));
  const local = new MemoryFleet([cluster]);
  const expected = {
    'triggers.one.example.com': 'one',
    'Trigger.v1.two.example.com': 'two',
    'services.three.example.com': 'three',
    Service: 'core',
    svc: 'core',
    'services.v1.': 'core',
  };
  for (const [kind, name] of Object.entries(expected))
    await eventually(() => local.names(kind)).toEqual([`a/${name}`]);
  expect((await local.read('services.three.example.com')).columns.map(({ id }) => id)).toEqual([
    'age',
  ]);
  await expect(local.read('trigers')).rejects.toThrow('Did you mean "triggers"?');
});

test('custom objects with odd conditions or no status are rows without health', async () => {
  const cluster = withWidgets('a');
  cluster.put(widgets, named('bare'));
  cluster.put(widgets, named('odd', { status: { conditions: { Ready: true } } }));
  cluster.put(
    widgets,
    named('ready', { status: { conditions: [{ type: 'Ready', status: 'True' }] } }),
  );
  const local = new MemoryFleet([cluster]);
  const health = async () =>
    (await local.read(widgets)).rows.map((row) => row.health?.status ?? null);
  await eventually(health).toEqual([null, null, 'Healthy']);
  expect(await local.names(widgets, { q: 'health:none' })).toEqual(['a/bare', 'a/odd']);
});

test('clusters that serve other versions and columns share one table', async () => {
  const a = withWidgets('a', { columns: size('string') });
  const b = withWidgets('b', { version: 'v2', columns: size('integer') });
  a.put(widgets, named('large', { spec: { size: '10Gi' } }));
  a.put(widgets, named('small', { spec: { size: '512Mi' } }));
  b.put(widgets, named('counted', { spec: { size: 3 } }));
  const local = new MemoryFleet([a, b]);
  await eventually(() => local.states(widgets)).toEqual(['live', 'live']);
  expect((await local.read(widgets, { sort: '-size' })).rows.map(({ cells }) => cells)).toEqual([
    { size: '10Gi', 'size-2': null },
    { size: '512Mi', 'size-2': null },
    { size: null, 'size-2': 3 },
  ]);
  expect(await local.names(widgets, { q: 'size>1gi age<1h' })).toEqual(['a/large']);
});

test('editing printer columns changes an open table, and fails a view of a column that went', async () => {
  const cluster = withWidgets('a', { columns: size('integer') });
  cluster.put(widgets, named('first', { spec: { size: 3, colour: 'red' } }));
  const local = new MemoryFleet([cluster]);
  const sorted = await local.follow(widgets, { sort: 'size' });
  const { frames } = await local.follow(widgets);
  await eventually(() => frames.at(-1).rows[0]?.cells).toEqual({ size: 3 });
  cluster.put(
    CRDS,
    crd({ ...WIDGETS, columns: [{ name: 'Colour', type: 'string', jsonPath: '.spec.colour' }] }),
  );
  await eventually(() => frames.at(-1).rows[0]?.cells).toEqual({ colour: 'red' });
  await eventually(() => sorted.failures).toEqual([expect.stringContaining('no column "size"')]);
});

test('a kind is cached only from the clusters asked about, and stops when idle', async () => {
  const a = simulate('a');
  const b = simulate('b');
  const local = new MemoryFleet([a, { ...configOf(b), labels: { env: 'prod' } }]);
  await eventually(() => local.read('cm', { q: 'cluster-label:env=prod' })).toMatchObject({
    coverage: { complete: true, clusters: [{ name: 'b' }] },
  });
  await eventually(() =>
    b.requests.some(({ path, query }) => path.endsWith('/configmaps') && query.has('watch')),
  ).toBe(true);
  await pass(9 * 60_000);
  expect(b.openWatches('configmaps')).toBe(1);
  await eventually(() => b.openWatches('configmaps')).toBe(0);
  expect(a.requests.filter(({ path }) => path.endsWith('/configmaps'))).toEqual([]);
  expect(local.fleet.caches.has('configmaps')).toBe(false);
  expect(b.openWatches('pods')).toBe(1);
});

test('a row leaves an open view when its age no longer matches', async () => {
  const cluster = simulate('a');
  const local = new MemoryFleet([cluster]);
  const born = now() - 3600_000;
  cluster.put('pods', pod('ageing', { creationTimestamp: new Date(born).toISOString() }));
  await eventually(() => local.names('pods')).toEqual(['a/ageing']);
  const { frames } = await local.follow('pods', { q: `age<${now() - born + 2000}ms` });
  expect(frames[0].total).toBe(1);
  await eventually(() => frames.at(-1).total).toBe(0);
});

test('equal requests share one window', async () => {
  const local = new MemoryFleet([simulate('a')]);
  for (const q of ['cart', 'cart', 'other']) await local.follow('pods', { q });
  expect(local.windows.local.size).toBe(2);
});

test('the time that the machine sleeps does not make a kind idle', async () => {
  const local = new MemoryFleet([simulate('a')]);
  await eventually(() => local.states('configmaps')).toEqual(['live']);
  testClock().suspend(3600_000);
  await pass(60_000);
  expect(local.fleet.caches.has('configmaps')).toBe(true);
  await pass(600_000);
  expect(local.fleet.caches.has('configmaps')).toBe(false);
});

test('an idle fleet reconciles nothing and signals no change', async () => {
  const local = new MemoryFleet([withWidgets('a'), withWidgets('b')]);
  await eventually(() => ['a', 'b'].map((name) => local.report(name).state)).toEqual([
    'live',
    'live',
  ]);
  await pass(5000);
  const { changes, rowChanges, caches } = local.fleet;
  const { store, informerSets } = caches.find('pods');
  const work = [vi.spyOn(informerSets.get('a'), 'reconcile'), vi.spyOn(store, 'tidy')];
  const before = [changes.value, rowChanges.value];
  await pass(240_000);
  expect([changes.value, rowChanges.value]).toEqual(before);
  expect(work.map(({ mock }) => mock.calls.length)).toEqual([0, 0]);
});

test('the memory of deleted rows is given back, once no reader holds their slots', async () => {
  const cluster = withPods('a', 3000);
  const local = new MemoryFleet([cluster]);
  await eventually(() => local.states('pods')).toEqual(['live']);
  const { store } = local.fleet.caches.find('pods');
  const release = store.holdSlots();
  for (let index = 0; index < 2990; index++) cluster.remove('pods', 'default', `pod-${index}`);
  await eventually(() => store.table.size).toBe(10);
  await pass(5000);
  expect(store.table.hasSlack).toBe(true);
  release();
  await eventually(() => store.table.hasSlack).toBe(false);
});
