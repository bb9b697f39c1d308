import { expect, test } from 'vitest';
import { configOf, LocalFleet, namesIn, simulate } from '@/e2e/support/local-fleet';
import { crd, pod } from '@/e2e/support/objects';

const CRDS = 'customresourcedefinitions.apiextensions.k8s.io';
const WIDGETS = { group: 'one.example.com', plural: 'widgets', kind: 'Widget' };
const widgets = 'widgets.one.example.com';
const named = (name, more = {}) => ({ metadata: { name, namespace: 'default' }, ...more });
const size = (type) => [{ name: 'Size', type, jsonPath: '.spec.size' }];
const kindIds = ({ fleet }) => fleet.directory.served.map(({ id }) => id);

async function withWidgets(name, options = {}, simulator = {}) {
  const cluster = await simulate(name, simulator);
  cluster.put(CRDS, crd({ ...WIDGETS, ...options }));
  return cluster;
}

test.each([
  ['aggregated', false],
  ['legacy', true],
])('with %s discovery, a CRD comes and goes unaided', async (_, legacyDiscovery) => {
  const cluster = await simulate('a', { legacyDiscovery });
  const local = new LocalFleet([cluster], { discoveryMs: 3600_000 });
  await expect.poll(() => local.report('a').state).toBe('live');
  cluster.put(CRDS, crd(WIDGETS));
  cluster.put(widgets, named('first'));
  await expect.poll(() => kindIds(local)).toContain(widgets);
  const { frames } = await local.follow('Widget');
  await expect.poll(() => namesIn(frames.at(-1))).toEqual(['a/first']);

  cluster.remove(CRDS, '', widgets);
  await expect.poll(() => kindIds(local)).not.toContain(widgets);
  await expect
    .poll(() => frames.at(-1))
    .toMatchObject({ total: 0, coverage: { complete: true, clusters: [{ state: 'absent' }] } });
});

test('a kind that discovery lacks while its CRD stands, as after a restart, keeps its rows', async () => {
  const cluster = await withWidgets('a', {}, { legacyDiscovery: true });
  cluster.put(widgets, named('kept'));
  const local = new LocalFleet([cluster]);
  await expect.poll(() => local.states(widgets)).toEqual(['live']);
  const { frames } = await local.follow(widgets);
  const heal = cluster.intercept(({ path }) =>
    path.startsWith('/apis/one.example.com') ? { status: 404 } : undefined,
  );
  local.fleet.clusters.get('a').rediscover();
  await expect
    .poll(() => frames.at(-1))
    .toMatchObject({ total: 1, coverage: { clusters: [{ state: 'stale' }] } });
  heal();
  await expect.poll(() => frames.at(-1)).toMatchObject({ total: 1, coverage: { complete: true } });
});

test('a CRD that is made between discovery and the first list is found', async () => {
  const cluster = await simulate('a');
  const heal = cluster.intercept(({ kindId }) => (kindId === CRDS ? { status: 500 } : undefined));
  const local = new LocalFleet([cluster], { discoveryMs: 3600_000 });
  await expect.poll(() => local.states('pods')).toEqual(['live']);
  cluster.put(CRDS, crd(WIDGETS));
  heal();
  await expect.poll(() => kindIds(local)).toContain(widgets);
});

test('a member that serves neither namespaces nor CRDs is live', async () => {
  const cluster = await simulate('a', { withoutKinds: ['namespaces', CRDS] });
  cluster.put('pods', pod('cart'));
  const local = new LocalFleet([cluster]);
  await expect.poll(() => local.report('a')).toMatchObject({ state: 'live', warnings: [] });
  expect(await local.names('pods')).toEqual(['a/cart']);
  expect(await local.states('ns')).toEqual(['absent']);
  await expect.poll(() => local.states('configmaps')).toEqual(['live']);
});

test.each([
  ['aggregated', false],
  ['legacy', true],
])(
  'with %s discovery, a failing group is named, harms no other and recovers',
  async (_, legacyDiscovery) => {
    const cluster = await withWidgets('a', {}, { legacyDiscovery });
    cluster.put(widgets, named('first'));
    cluster.failGroup(WIDGETS.group);
    const local = new LocalFleet([cluster, await withWidgets('b')]);
    await expect
      .poll(() => local.report('a'))
      .toMatchObject({ state: 'live', warnings: [expect.stringContaining('one.example.com/v1')] });
    await expect.poll(() => local.states(widgets)).toEqual(['unreachable', 'live']);
    expect(await local.states('pods')).toEqual(['live', 'live']);

    cluster.healGroup(WIDGETS.group);
    await expect.poll(() => local.names(widgets)).toEqual(['a/first']);
    await expect.poll(() => local.report('a').warnings).toEqual([]);
    cluster.failGroup(WIDGETS.group);
    await expect.poll(() => local.states(widgets)).toEqual(['stale', 'live']);
    expect(await local.names(widgets)).toEqual(['a/first']);
  },
);

test('a kind whose list fails degrades only there, and recovers unaided', async () => {
  const a = await withWidgets('a');
  const b = await withWidgets('b');
  const fault = { status: 500, message: 'conversion webhook failed' };
  const heal = a.intercept(({ kindId }) => (kindId === widgets ? fault : undefined));
  const local = new LocalFleet([a, b]);
  await expect.poll(() => local.states(widgets)).toEqual(['unreachable', 'live']);
  expect((await local.coverage(widgets, 'a')).message).toContain(fault.message);
  await expect
    .poll(() => local.report('a'))
    .toMatchObject({ state: 'live', warnings: [expect.stringContaining(widgets)] });
  heal();
  await expect.poll(() => local.states(widgets)).toEqual(['live', 'live']);
});

test('kinds of one name in several groups are kept apart', async () => {
  const cluster = await simulate('a');
  for (const [group, plural, kind] of [
    ['one', 'triggers', 'Trigger'],
    ['two', 'triggers', 'Trigger'],
    ['three', 'services', 'Service'],
  ]) {
    cluster.put(CRDS, crd({ group: `${group}.example.com`, plural, kind }));
    cluster.put(`${plural}.${group}.example.com`, named(group));
  }
  cluster.put('services', named('core'));
  const local = new LocalFleet([cluster]);
  const expected = {
    'triggers.one.example.com': 'one',
    'Trigger.v1.two.example.com': 'two',
    'services.three.example.com': 'three',
    Service: 'core',
    svc: 'core',
    'services.v1.': 'core',
  };
  for (const [kind, name] of Object.entries(expected))
    await expect.poll(() => local.names(kind)).toEqual([`a/${name}`]);
  expect((await local.read('services.three.example.com')).columns.map(({ id }) => id)).toEqual([
    'age',
  ]);
  await expect(local.read('trigers')).rejects.toThrow('Did you mean "triggers"?');
});

test('custom objects with odd conditions or no status are rows without a verdict', async () => {
  const cluster = await withWidgets('a');
  cluster.put(widgets, named('bare'));
  cluster.put(widgets, named('odd', { status: { conditions: { Ready: true } } }));
  cluster.put(
    widgets,
    named('ready', { status: { conditions: [{ type: 'Ready', status: 'True' }] } }),
  );
  const local = new LocalFleet([cluster]);
  const health = async () =>
    (await local.read(widgets)).rows.map((row) => row.health?.status ?? null);
  await expect.poll(health).toEqual([null, null, 'Healthy']);
  expect(await local.names(widgets, { q: 'health:none' })).toEqual(['a/bare', 'a/odd']);
});

test('clusters that serve other versions and columns share one table', async () => {
  const a = await withWidgets('a', { columns: size('string') });
  const b = await withWidgets('b', { version: 'v2', columns: size('integer') });
  a.put(widgets, named('large', { spec: { size: '10Gi' } }));
  a.put(widgets, named('small', { spec: { size: '512Mi' } }));
  b.put(widgets, named('counted', { spec: { size: 3 } }));
  const local = new LocalFleet([a, b]);
  await expect.poll(() => local.states(widgets)).toEqual(['live', 'live']);
  expect((await local.read(widgets, { sort: '-size' })).rows.map(({ cells }) => cells)).toEqual([
    { size: '10Gi', 'size-2': null },
    { size: '512Mi', 'size-2': null },
    { size: null, 'size-2': 3 },
  ]);
  expect(await local.names(widgets, { q: 'size>1gi age<1h' })).toEqual(['a/large']);
});

test('editing printer columns changes an open table, and fails a view of a column that went', async () => {
  const cluster = await withWidgets('a', { columns: size('integer') });
  cluster.put(widgets, named('first', { spec: { size: 3, colour: 'red' } }));
  const local = new LocalFleet([cluster]);
  const sorted = await local.follow(widgets, { sort: 'size' });
  const { frames } = await local.follow(widgets);
  await expect.poll(() => frames.at(-1).rows[0]?.cells).toEqual({ size: 3 });
  cluster.put(
    CRDS,
    crd({ ...WIDGETS, columns: [{ name: 'Colour', type: 'string', jsonPath: '.spec.colour' }] }),
  );
  await expect.poll(() => frames.at(-1).rows[0]?.cells).toEqual({ colour: 'red' });
  await expect.poll(() => sorted.failures).toEqual([expect.stringContaining('no column "size"')]);
});

test('a kind is cached only from the clusters asked about, and stops when idle', async () => {
  const a = await simulate('a');
  const b = await simulate('b');
  const local = new LocalFleet([a, { ...configOf(b), labels: { env: 'prod' } }], { idleMs: 1500 });
  await expect
    .poll(() => local.read('cm', { q: 'cluster-label:env=prod' }))
    .toMatchObject({ coverage: { complete: true, clusters: [{ name: 'b' }] } });
  await expect
    .poll(() =>
      b.requests.some(({ path, query }) => path.endsWith('/configmaps') && query.has('watch')),
    )
    .toBe(true);
  await expect.poll(() => b.openWatches('configmaps')).toBe(0);
  expect(a.requests.filter(({ path }) => path.endsWith('/configmaps'))).toEqual([]);
  expect(local.fleet.caches.has('configmaps')).toBe(false);
  expect(b.openWatches('pods')).toBe(1);
});

test('a row leaves an open view by the clock alone', async () => {
  const cluster = await simulate('a');
  const local = new LocalFleet([cluster]);
  const born = Date.now() - 3600_000;
  cluster.put('pods', pod('ageing', { creationTimestamp: new Date(born).toISOString() }));
  await expect.poll(() => local.names('pods')).toEqual(['a/ageing']);
  const { frames } = await local.follow('pods', { q: `age<${Date.now() - born + 2000}ms` });
  expect(frames[0].total).toBe(1);
  await expect.poll(() => frames.at(-1).total).toBe(0);
});

test('equal requests share one window', async () => {
  const local = new LocalFleet([await simulate('a')]);
  for (const q of ['cart', 'cart', 'other']) await local.follow('pods', { q });
  expect(local.windows.local.size).toBe(2);
});
