import { expect, test } from 'vitest';
import { configOf } from '@/e2e/support/local-fleet';
import { eventually, MemoryFleet, simulate } from '@/e2e/support/memory-fleet';
import { crd, pod } from '@/e2e/support/objects';
import { runnerOf } from '@/e2e/support/operations';
import { selecting } from '@/e2e/support/product/registries';
import { widget, WIDGETS } from '@/e2e/support/product/rules';
import { notesOn } from '@/lib/config/registries/notes';
import { exportTable } from '@/lib/tables/operations';

const CRDS = 'customresourcedefinitions.apiextensions.k8s.io';

function withPods(name) {
  const cluster = simulate(name);
  for (const namespace of ['a', 'b', 'c']) cluster.put('pods', pod(namespace, { namespace }));
  cluster.put('configmaps', { metadata: { name: 'settings', namespace: 'a' } });
  return cluster;
}

function start(clusters, registries, timings = {}) {
  const local = new MemoryFleet(clusters, timings);
  local.fleet.setRegistries(registries);
  return local;
}

/** The namespace of each list or watch of the resource so far, `*` for all. */
function asked(cluster, resource, verb = 'list') {
  return cluster.requests
    .filter(({ path, query }) => path.endsWith(`/${resource}`) && query.get('limit') !== '1')
    .filter(({ query }) => query.has('watch') === (verb === 'watch'))
    .map(({ path }) => /namespaces\/([^/]+)\//.exec(path)?.[1] ?? '*')
    .sort();
}

test('two registries give both namespaces, and a change touches only its own informer', async () => {
  const one = withPods('one');
  const [a, b, c] = ['a', 'b', 'c'].map((name) => selecting([`Pod@${name}`, 'Service']));
  const local = start([one], [a, b]);
  await eventually(() => local.coverage('pods', 'one')).toMatchObject({
    state: 'partial',
    unselected: true,
    message: expect.stringMatching(/a, b$/),
  });
  expect(await local.names('pods')).toEqual(['one/a', 'one/b']);
  expect((await local.read('pods', { namespace: ['a', 'b'] })).coverage.complete).toBe(true);
  expect((await local.read('pods', { namespace: ['c'] })).coverage.clusters).toMatchObject([
    { state: 'uncached', unselected: true },
  ]);
  await eventually(() => local.report('one')).toMatchObject({ state: 'live', warnings: [] });

  local.fleet.setRegistries([b, c]);
  await eventually(() => local.names('pods')).toEqual(['one/b', 'one/c']);
  await eventually(() => asked(one, 'pods', 'watch')).toEqual(['a', 'b', 'c']);
  await eventually(() => one.openWatches('pods')).toBe(2);
  expect(asked(one, 'pods')).toEqual(['a', 'b', 'c']);
  expect([asked(one, 'services'), asked(one, 'services', 'watch')]).toEqual([['*'], ['*']]);
  expect(asked(one, 'deployments')).toEqual([]);
});

test('narrowing and widening never remove a row that stays, and narrowing lists nothing', async () => {
  const one = withPods('one');
  const local = start([one], []);
  await eventually(() => local.states('pods')).toEqual(['live']);
  const { log } = local.fleet.caches.find('pods').store;
  const from = log.latest;

  local.fleet.setRegistries([selecting(['Pod@a', 'Pod@b'])]);
  one.put('pods', pod('late', { namespace: 'a' }));
  await eventually(() => local.names('pods')).toEqual(['one/a', 'one/late', 'one/b']);
  expect(asked(one, 'pods')).toEqual(['*']);

  local.fleet.setRegistries([]);
  await eventually(() => local.states('pods')).toEqual(['live']);
  await eventually(() => one.openWatches('pods')).toBe(1);
  expect(await local.names('pods')).toHaveLength(4);
  const removed = log.since(from).filter(({ after }) => !after);
  expect(removed.map(({ before }) => before.row.name)).toEqual(['c']);
});

test('a selected kind is cached without any request, and is dropped with the last registry', async () => {
  const one = withPods('one');
  const local = start([one], [selecting(['ConfigMap@a'])], { idleMs: 1 });
  const size = (kind) => local.fleet.caches.find(kind)?.store.table.size;
  await eventually(() => size('configmaps')).toBe(1);
  await eventually(() => local.states('namespaces')).toEqual(['live']);
  await eventually(() => local.states(CRDS)).toEqual(['live']);
  expect(await local.coverage('secrets', 'one')).toMatchObject({ unselected: true });
  await eventually(() => local.fleet.caches.has('secrets')).toBe(false);
  expect(size('configmaps')).toBe(1);

  local.fleet.setRegistries([]);
  await eventually(() => size('pods')).toBe(3);
  await eventually(() => one.openWatches('configmaps')).toBe(0);
  expect([asked(one, 'configmaps'), asked(one, 'secrets')]).toEqual([['a'], []]);
});

test('a pinned kind is cached in full for as long as the pin lasts', async () => {
  const local = start([withPods('one')], [selecting(['Pod@a'])]);
  await eventually(() => local.names('pods')).toEqual(['one/a']);
  const release = local.fleet.caches.pin({ cluster: 'one', kind: 'pods' });
  await eventually(() => local.states('pods')).toEqual(['live']);
  release();
  await eventually(() => local.names('pods')).toEqual(['one/a']);
});

test('a cluster that lacks the API is skipped; one whose discovery fails is not', async () => {
  const failing = simulate('failing');
  const lacking = simulate('lacking');
  failing.put(CRDS, crd(WIDGETS));
  failing.put('widgets.example.com', widget('little', 1));
  failing.failGroup('example.com');
  failing.failGroup('apps');
  const local = start(
    [failing, lacking],
    [selecting(['example.com/v1/Widget', 'apps/v1/Deployment'])],
  );
  await eventually(() => local.states('deployments')).toEqual(['unreachable', 'live']);

  failing.healGroup('example.com');
  await eventually(() => failing.openWatches('widgets.example.com')).toBe(1);
  await eventually(() => local.states('widgets')).toEqual(['live', 'absent']);
  expect(asked(lacking, 'widgets')).toEqual([]);
});

test('a cluster that hangs or is down holds up no change, and loses what is left out', async () => {
  const [down, frozen, well] = ['down', 'frozen', 'well'].map(withPods);
  const local = start([down, frozen, well], []);
  await eventually(() => local.states('pods')).toEqual(['live', 'live', 'live']);
  down.goDown();
  frozen.freeze();
  await eventually(async () => (await local.coverage('pods', 'down')).state).toBe('stale');

  local.fleet.setRegistries([selecting(['Pod@b', 'ConfigMap'], { exclude: ['frozen'] })]);
  await eventually(() => local.names('pods')).toEqual(['down/b', 'well/b']);
  await eventually(() => local.states('pods')).toEqual(['stale', 'uncached', 'partial']);
  await eventually(() => local.names('configmaps')).toEqual(['well/settings']);

  down.remove('pods', 'b', 'b');
  down.comeBack();
  await eventually(() => local.names('pods')).toEqual(['well/b']);
});

test('a cluster is selected when its labels come to match', async () => {
  const one = withPods('one');
  const local = start(
    [one],
    [selecting(['Pod'], { labelSelector: { matchLabels: { env: 'prod' } } })],
  );
  await eventually(() => local.report('one')).toMatchObject({ state: 'live', message: '' });
  expect(await local.states('pods')).toEqual(['uncached']);
  local.fleet.setClusters([{ ...configOf(one), labels: { env: 'prod' } }]);
  await eventually(() => local.names('pods')).toHaveLength(3);
});

test('an export breaks if some of its rows leave the cache, and only then', async () => {
  const local = start([withPods('one')], [selecting(['Pod@a', 'Pod@b'])]);
  await eventually(() => local.names('pods')).toEqual(['one/a', 'one/b']);
  await eventually(() => local.states('pods')).toEqual(['partial']);
  const open = async (namespace) => {
    const { chunks } = await runnerOf(
      local,
      exportTable,
    )({ kind: 'pods', columns: 'name', namespace });
    await chunks.next();
    return chunks;
  };
  const ofAll = await open([]);
  const ofA = await open(['a']);
  local.fleet.setRegistries([selecting(['Pod@a'])]);
  await expect(ofAll.next()).rejects.toThrow('left the cache during the export');
  expect((await ofA.next()).value).toBe('a\r\n');
});

test('a registry that has no effect says why, and what may have been meant', async () => {
  const local = start([withPods('one')], []);
  await eventually(() => local.states('pods')).toEqual(['live']);
  expect(notesOn(local.fleet, selecting([], { exclude: ['eno'] }))).toEqual([
    'The fleet has no cluster eno.',
    'It selects no kind.',
  ]);
  expect(notesOn(local.fleet, selecting(['Deployment', 'pods']))).toEqual([
    expect.stringContaining('Did you mean apps/v1 Deployment?'),
    expect.stringContaining('Did you mean v1 Pod?'),
  ]);
});
