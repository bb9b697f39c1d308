import { expect, onTestFinished, test } from 'vitest';
import { contextOf, kubeconfigOf, scratchFolder } from '@/e2e/support/kubeconfigs';
import { simulate, testSignal } from '@/e2e/support/local-fleet';
import { pod } from '@/e2e/support/objects';
import { post } from '@/e2e/support/product/actions';
import {
  collectWatch,
  FROM_CLUSTER,
  kubeconfigFrom,
  kubectlWith,
  placeOf,
} from '@/e2e/support/product/gateway';
import { startProduct } from '@/e2e/support/product/product';
import { saveRegistry, selecting } from '@/e2e/support/product/registries';
import { healthRule, saveRule, statusesOf } from '@/e2e/support/product/rules';
import { shareProduct } from '@/e2e/support/product/shared-product';

const PODS = '/k8s/api/v1/pods';
const CART = '/k8s/api/v1/namespaces/default/pods/cart';

const shared = shareProduct();

/** Each cluster has the pods that are named for it. `prepare` runs before the product sees them. */
async function start(podsByCluster, prepare = () => undefined) {
  const clusters = {};
  for (const [name, pods] of Object.entries(podsByCluster)) {
    clusters[name] = await simulate(name);
    for (const one of pods) clusters[name].put('pods', pod(one));
  }
  const waitedFor = prepare(clusters) ?? Object.keys(clusters);
  const product = await shared.resetTo(Object.values(clusters));
  const live = async () =>
    (await product.get('/api/rows', { kind: 'pods' })).coverage.clusters
      .filter(({ state }) => state === 'live')
      .map(({ name }) => name);
  await expect.poll(live).toEqual(waitedFor.toSorted());
  const watch = async (query = '', path = PODS) =>
    collectWatch(await product.fetch(`${path}?watch=1&${query}`, { signal: testSignal() }));
  return { ...clusters, product, watch };
}

const summarize = ({ events }) =>
  events.map(({ type, object }) =>
    `${type} ${object.metadata.name ? placeOf(object) : (object.code ?? '')}`.trim(),
  );
const deleteAt = async (product, path) => (await product.fetch(path, { method: 'DELETE' })).json();
const many = (count) => Array.from({ length: count }, (_, index) => `pod-${10_000 + index}`);

test('copies say where they are from, and reading changes nothing', async () => {
  const { a, product } = await start({ a: ['cart'], b: ['pay'] });
  a.putRaw(
    'pods',
    '{"metadata":{"name":"huge","namespace":"default","annotations":{"k":"\\"}"}},"n":9007199254740993}',
  );
  const path = '/k8s/api/v1/namespaces/default/pods';
  await expect
    .poll(async () => (await product.fetch(`${path}/huge`)).text())
    .toContain('"n":9007199254740993');

  const lists = await Promise.all([1, 2, 3].map(() => product.fetch(PODS)));
  expect(lists[0].headers.get('content-type')).toBe('application/json');
  const [first, ...others] = await Promise.all(lists.map((response) => response.json()));
  expect(others).toEqual([first, first]);
  expect([first.kind, ...first.items.map(placeOf)]).toEqual([
    'PodList',
    'a/cart',
    'a/huge',
    'b/pay',
  ]);
  expect(first.items[1].metadata.annotations).toEqual({ k: '"}', [FROM_CLUSTER]: 'a' });
  expect([await product.get(`${path}/cart`), await product.get(`${path}/cart`)]).toEqual([
    first.items[0],
    first.items[0],
  ]);
  const cached = await product.get('/api/object', {
    cluster: 'a',
    kind: 'pods',
    namespace: 'default',
    name: 'cart',
  });
  expect(cached.object).toEqual(a.get('pods', 'default', 'cart'));
});

test('a watch sees transitions and bookmarks through its filter, and no health results', async () => {
  const { a, product, watch } = await start({ a: ['cart', 'other'] });
  const seen = await watch('labelSelector=on');
  await saveRule(
    product,
    healthRule('pods', 'return true', { target: { apiVersion: 'v1', kind: 'Pod' } }),
  );
  for (const labels of [{ on: '1' }, { on: '2' }, {}, { off: '1' }])
    a.put('pods', pod('cart', { labels }));
  a.put('pods', pod('last', { labels: { on: '1' } }));
  await expect
    .poll(() => summarize(seen))
    .toEqual(['ADDED a/cart', 'MODIFIED a/cart', 'DELETED a/cart', 'ADDED a/last']);
  expect(seen.events[2].object.metadata.labels).toEqual({ on: '2' });

  await statusesOf(product, 'pods');
  const from = seen.events[0].object.metadata.resourceVersion;
  const quiet = await watch(
    `labelSelector=never&allowWatchBookmarks=true&timeoutSeconds=1&resourceVersion=${from}`,
  );
  await quiet.ended;
  const { resourceVersion } = (await product.get(PODS)).metadata;
  expect(quiet.events).toEqual([
    { type: 'BOOKMARK', object: { kind: 'Pod', apiVersion: 'v1', metadata: { resourceVersion } } },
  ]);
});

test.each([
  ['kind', 'Node'],
  ['namespace', 'Pod@shop'],
])(
  "one cluster's watch ends, and reports no deletion, when its %s is no longer cached",
  async (_, selector) => {
    const { product, watch } = await start({ a: ['cart'] });
    const path = '/k8s/clusters/a/api/v1/pods';
    const seen = await watch('', path);
    await expect.poll(() => seen.events).toHaveLength(1);
    await saveRegistry(product, 'only', selecting([selector]));
    await seen.ended;
    expect(summarize(seen)).toEqual(['ADDED a/cart', 'ERROR 410']);
    await expect.poll(async () => (await (await product.fetch(path)).json()).items).toHaveLength(1);
  },
);

test('a write is ambiguous even if the other cluster with the name is not cached', async () => {
  const { product } = await start({ a: ['cart'], b: ['cart'] });
  await saveRegistry(product, 'only', selecting(['Pod'], { clusterNames: ['a'] }));
  await expect.poll(async () => (await product.get(PODS)).items).toHaveLength(1);
  expect(await deleteAt(product, CART)).toMatchObject({
    code: 409,
    message: expect.stringContaining('it is in a, b'),
  });
});

test("kubectl reaches a protected cluster through that cluster's context alone", async () => {
  const { prod, staging, product } = await start({ prod: ['cart-1'], staging: ['cart-2'] });
  const kubectl = await kubectlWith(await kubeconfigFrom(product), testSignal());
  for (const command of ['delete pods --all --wait=false', 'label pod cart-1 a=b']) {
    expect(await kubectl(command)).toMatch(/^FAILED.*protected.*--context fleetglass\/prod$/m);
  }
  expect(prod.get('pods', 'default', 'cart-1').metadata.labels?.a).toBeUndefined();
  expect(staging.get('pods', 'default', 'cart-2')).toBeUndefined();
  await kubectl('--context fleetglass/prod delete pod cart-1 --wait=false');
  expect(prod.get('pods', 'default', 'cart-1')).toBeUndefined();
});

test('a write is refused until every cluster can be searched for the name', async () => {
  const { a, b, product } = await start({ a: ['cart'], b: ['cart'] }, ({ b }) => {
    b.goDown();
    return ['a'];
  });
  const stateOfB = async () =>
    (await product.get('/api/rows', { kind: 'pods' })).coverage.clusters[1].state;
  const setPaused = (paused) =>
    post(product, '/api/clusters/actions', { cluster: 'b', action: paused ? 'pause' : 'resume' });
  const refusal = {
    code: 409,
    message: expect.stringMatching(/b could not be searched.*--context fleetglass\/a$/),
  };
  await expect.poll(stateOfB).toBe('unreachable');
  expect(await deleteAt(product, CART)).toMatchObject(refusal);
  await setPaused(true);
  await expect.poll(stateOfB).toBe('paused');
  expect(await deleteAt(product, CART)).toMatchObject(refusal);
  expect(a.get('pods', 'default', 'cart')).toBeDefined();

  b.remove('pods', 'default', 'cart');
  b.comeBack();
  await setPaused(false);
  await expect.poll(stateOfB).toBe('live');
  await deleteAt(product, CART);
  expect(a.get('pods', 'default', 'cart')).toBeUndefined();
});

test('a client that stops reading, or leaves, holds nothing up', async () => {
  const a = await simulate('a');
  for (const name of many(3000)) a.put('pods', pod(name));
  const file = scratchFolder(testSignal()).write('config', kubeconfigOf({ a: contextOf(a) }));
  const product = await startProduct({ args: ['--kubeconfig', file] });
  onTestFinished(() => product.stop());
  expect((await product.get('/api/rows', { kind: 'pods', wait: 30 })).total).toBe(3000);
  const leaving = new AbortController();
  await product.fetch(`${PODS}?watch=1`, { signal: leaving.signal });
  await product.fetch(`${PODS}?watch=1`);
  leaving.abort();
  a.put('pods', pod('after'));
  await expect
    .poll(async () => (await product.get(PODS, { fieldSelector: 'metadata.name=after' })).items)
    .toHaveLength(1);
  expect(await product.stop()).toBe(0);
  expect(product.output()).not.toMatch(/error/i);
});

test('a refusal is a Status over HTTP too, also for a wrong token', async () => {
  const { product } = await start({ a: [] });
  const wrongToken = { headers: { authorization: 'Bearer wrong' } };
  for (const [path, code, cause, init] of [
    [PODS, 401, 'Bearer', wrongToken],
    ['/k8s/api/v1/podz', 404, 'podz'],
  ]) {
    const response = await product.fetch(path, init);
    expect(response.status).toBe(code);
    expect(await response.json()).toMatchObject({
      kind: 'Status',
      code,
      message: expect.stringContaining(cause),
    });
  }
});
