import { expect, onTestFinished, test } from 'vitest';
import { contextOf, kubeconfigOf, scratchFolder } from '@/e2e/support/kubeconfigs';
import { simulate, testSignal } from '@/e2e/support/local-fleet';
import { crd, pod } from '@/e2e/support/objects';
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
import { healthRule, saveRule, statusesOf, widget, WIDGETS } from '@/e2e/support/product/rules';
import { shareProduct } from '@/e2e/support/product/shared-product';

const CRDS = 'customresourcedefinitions.apiextensions.k8s.io';
const PODS = '/k8s/api/v1/pods';
const CART = '/k8s/api/v1/namespaces/default/pods/cart';
const KARMADA = '/k8s/apis/search.karmada.io/v1alpha1';

const shared = shareProduct();

/** Each cluster has the pods that are named for it. `prepare` runs before the product sees them. */
async function start(podsByCluster, prepare = () => undefined) {
  const clusters = {};
  for (const [name, pods] of Object.entries(podsByCluster)) {
    clusters[name] = await simulate(name);
    for (const one of pods) clusters[name].put('pods', pod(one));
  }
  const waitedFor = prepare(clusters) ?? Object.keys(clusters);
  const choose = (...names) => shared.setClusters(names.map((name) => clusters[name]));
  const product = await shared.resetTo(Object.values(clusters));
  const live = async () =>
    (await product.get('/api/rows', { kind: 'pods' })).coverage.clusters
      .filter(({ state }) => state === 'live')
      .map(({ name }) => name);
  await expect.poll(live).toEqual(waitedFor.toSorted());
  const watch = async (query = '', path = PODS) =>
    collectWatch(await product.fetch(`${path}?watch=1&${query}`, { signal: testSignal() }));
  return { ...clusters, product, choose, watch };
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

test("Karmada's paths answer too", async () => {
  const { product } = await start({ a: ['cart'], b: ['cart', 'pay'] });
  const places = async (path) => (await product.get(path)).items.map(placeOf);
  expect(await places(`${KARMADA}/proxying/karmada/proxy/api/v1/pods`)).toHaveLength(3);
  expect((await product.get(`${KARMADA}/proxying/karmada/proxy/api/v1`)).kind).toBe(
    'APIResourceList',
  );
  expect(await places(`${KARMADA}/search/cache/api/v1/namespaces/default/pods/cart`)).toEqual([
    'a/cart',
    'b/cart',
  ]);
  expect(
    await places('/k8s/apis/cluster.karmada.io/v1alpha1/clusters/a/proxy/api/v1/pods'),
  ).toEqual(['a/cart']);
});

test('all pages are of one moment, though objects change and a cluster leaves', async () => {
  const { b, product, choose, watch } = await start({
    a: ['a1', 'a2'],
    b: ['b1', 'b2'],
    c: ['c1'],
  });
  const first = await product.get(PODS, { limit: 1 });
  expect(first.metadata.remainingItemCount).toBe(4);
  b.remove('pods', 'default', 'b1');
  b.put('pods', pod('b3'));
  await expect.poll(async () => (await product.get(PODS)).items.map(placeOf)).toContain('b/b3');
  choose('b', 'c');
  await expect.poll(async () => (await product.get(PODS)).items).toHaveLength(3);

  const rest = await product.get(PODS, { limit: 9, continue: first.metadata.continue });
  expect(rest.items.map(placeOf)).toEqual(['a/a2', 'b/b1', 'b/b2', 'c/c1']);
  const { resourceVersion } = first.metadata;
  expect(rest.metadata).toEqual({ resourceVersion });
  const resumed = await watch(`resourceVersion=${resourceVersion}`);
  await expect
    .poll(() => summarize(resumed))
    .toEqual(['DELETED b/b1', 'ADDED b/b3', 'DELETED a/a1', 'DELETED a/a2']);
  const exact = await product.fetch(
    `${PODS}?resourceVersionMatch=Exact&resourceVersion=${resourceVersion}`,
  );
  expect(exact.status).toBe(410);
});

test('a cluster that joins, returns or leaves reaches every open watch, however large it is', async () => {
  const { a, b, product, choose, watch } = await start({ a: ['cart'], b: many(9000) });
  choose('a');
  await expect.poll(async () => (await product.get(PODS, { limit: 2 })).items).toHaveLength(1);
  const watchers = [await watch(), await watch()];
  choose('a', 'b');
  for (const { events } of watchers) await expect.poll(() => events.length).toBe(9001);

  b.goDown();
  const warning = async () => (await product.fetch(`${PODS}?limit=1`)).headers.get('warning');
  await expect.poll(warning).toMatch(/^299 - "incomplete: b \(stale since /);
  a.put('pods', pod('unhindered'));
  b.remove('pods', 'default', 'pod-10000');
  b.compact();
  await expect.poll(() => summarize(watchers[0]).slice(9001)).toEqual(['ADDED a/unhindered']);
  b.comeBack();
  await expect.poll(() => summarize(watchers[0]).slice(9002)).toEqual(['DELETED b/pod-10000']);

  choose('a');
  for (const { events } of watchers) await expect.poll(() => events.length).toBe(18_002);
  const sequences = watchers[1].events
    .slice(1)
    .map(({ object }) => Number(object.metadata.resourceVersion.split('.')[1]));
  expect(sequences.filter((sequence, index) => sequence <= sequences[index - 1])).toEqual([]);
  const late = await watch(
    `resourceVersion=${watchers[1].events[1].object.metadata.resourceVersion}`,
  );
  await late.ended;
  expect(summarize(late)).toEqual(['ERROR 410']);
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

test('while it syncs there is a refusal and never an empty list, and a slow cluster holds up no other', async () => {
  const { product } = await start({ quick: ['cart'], slow: ['pay'] }, ({ slow }) => {
    slow.intercept(({ verb, kindId }) =>
      verb === 'list' && kindId === 'pods' ? 'hang' : undefined,
    );
    return ['quick'];
  });
  const paths = [
    PODS,
    '/k8s/clusters/slow/api/v1/pods',
    `${PODS}?labelSelector=none`,
    '/k8s/api/v1/namespaces/default/pods/pay',
  ];
  const [merged, ...refused] = await Promise.all(paths.map((path) => product.fetch(path)));
  expect((await merged.json()).items.map(placeOf)).toEqual(['quick/cart']);
  expect(merged.headers.get('warning')).toContain('slow (syncing');
  expect(refused.map(({ status, headers }) => [status, headers.get('retry-after')])).toEqual(
    Array(3).fill([429, '1']),
  );
});

test('a cluster without the kind is skipped, and joins an open watch when it gets it', async () => {
  const KIND = 'widgets.example.com';
  const { b, c, product, watch } = await start({ a: [], b: [], c: [] }, ({ a, b }) => {
    a.put(CRDS, crd(WIDGETS));
    a.put(KIND, widget('first', 1));
    b.failGroup('batch');
  });
  const path = '/k8s/apis/example.com/v1/widgets';
  await expect.poll(async () => (await product.fetch(path)).status).toBe(200);
  expect((await product.fetch(path)).headers.get('warning')).toBeNull();
  const seen = await watch('', path);
  b.put(CRDS, crd(WIDGETS));
  b.put(KIND, widget('second', 1));
  await expect.poll(() => summarize(seen)).toEqual(['ADDED a/first', 'ADDED b/second']);

  c.put(CRDS, crd({ ...WIDGETS, version: 'v2' }));
  await expect
    .poll(async () => (await product.fetch(path)).headers.get('warning'))
    .toContain('c (not read at v1)');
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

test('a mistake gets a Status that names its cause', async () => {
  const { product } = await start({ a: ['cart', 'pay'] });
  const { metadata } = await product.get(PODS, { limit: 1 });
  const [epoch] = metadata.resourceVersion.split('.');
  const put = (fields) => ({
    method: 'PUT',
    body: JSON.stringify({ metadata: { name: 'cart', ...fields } }),
  });
  const cases = [
    [`${PODS}?continue=junk`, 400, 'continue token is not valid'],
    [`${PODS}?continue=${'0'.repeat(24)}-1`, 410, 'expired'],
    [`${PODS}?continue=${metadata.continue}&labelSelector=a`, 400, 'another request'],
    [`${PODS}?continue=${metadata.continue}&resourceVersion=5`, 400, 'cannot go with continue'],
    [`${PODS}?resourceVersion=junk`, 400, 'invalid resource version "junk"'],
    [`${PODS}?resourceVersion=eold.1`, 410, 'too old'],
    [`${PODS}?resourceVersion=${epoch}.99999`, 504, 'Too large resource version'],
    [`${PODS}?resourceVersionMatch=Exact`, 422, 'needs a resourceVersion'],
    [`${PODS}?resourceVersionMatch=Exact&resourceVersion=0`, 422, 'version 0'],
    [`${PODS}?sendInitialEvents=true`, 422, 'only for a watch'],
    [`${PODS}?watch=1&sendInitialEvents=true`, 422, 'must be NotOlderThan'],
    [`${PODS}?watch=1&resourceVersionMatch=NotOlderThan`, 422, 'needs sendInitialEvents'],
    [`${PODS}?labelSelector=a%3D%3D%3Db`, 400, 'labelSelector'],
    [`${PODS}?watch=1&fieldSelector=spec.nodename%3Da`, 400, 'spec.nodeName'],
    [`${PODS}?limit=many`, 400, 'limit'],
    ['/k8s/api/v1/podz', 404, 'podz'],
    ['/k8s/apis/apps/v9/deployments', 404, 'read at v1'],
    ['/k8s/clusters/b/api/v1/pods', 404, 'no cluster "b"'],
    [PODS, 405, 'choose one cluster', { method: 'POST', body: '{}' }],
    [PODS, 406, 'application/json', { headers: { accept: 'text/csv' } }],
    [PODS, 401, 'Bearer', { headers: { authorization: 'Bearer wrong' } }],
    [CART, 409, "is a list's", put({ resourceVersion: metadata.resourceVersion })],
    [CART, 409, 'read from "gone"', put({ annotations: { [FROM_CLUSTER]: 'gone' } })],
    [`${CART}/portforward`, 405, 'does not carry portforward', { method: 'POST' }],
  ];
  for (const [path, code, cause, init] of cases) {
    const response = await product.fetch(path, init);
    expect([path, response.status, await response.json()]).toEqual([
      path,
      code,
      expect.objectContaining({ kind: 'Status', code, message: expect.stringContaining(cause) }),
    ]);
  }
});
