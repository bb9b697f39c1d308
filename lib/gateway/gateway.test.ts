import { expect, test } from 'vitest';
import { eventually, pass, simulate } from '@/e2e/support/memory-fleet';
import { MemoryReplica } from '@/e2e/support/memory-replicas';
import { crd, pod } from '@/e2e/support/objects';
import { FROM_CLUSTER, placeOf } from '@/e2e/support/product/gateway';
import { widget, WIDGETS } from '@/e2e/support/product/rules';

const CRDS = 'customresourcedefinitions.apiextensions.k8s.io';
const PODS = '/k8s/api/v1/pods';
const CART = '/k8s/api/v1/namespaces/default/pods/cart';
const KARMADA = '/k8s/apis/search.karmada.io/v1alpha1';

/** Each cluster has the pods that are named for it. `prepare` returns the clusters to wait for. */
async function start(podsByCluster, prepare = () => undefined) {
  const clusters = {};
  for (const [name, pods] of Object.entries(podsByCluster)) {
    clusters[name] = simulate(name);
    for (const one of pods) clusters[name].put('pods', pod(one));
  }
  const waitedFor = prepare(clusters) ?? Object.keys(clusters);
  const gateway = new MemoryReplica(Object.values(clusters));
  const choose = (...names) => gateway.setClusters(names.map((name) => clusters[name]));
  for (const name of waitedFor) {
    await eventually(() => gateway.local.coverage('pods', name)).toMatchObject({ state: 'live' });
  }
  const watch = (query = '', path = PODS) => gateway.watch(path, query);
  return { ...clusters, gateway, choose, watch };
}

const summarize = ({ events }) =>
  events.map(({ type, object }) =>
    `${type} ${object.metadata.name ? placeOf(object) : (object.code ?? '')}`.trim(),
  );
const many = (count) => Array.from({ length: count }, (_, index) => `pod-${10_000 + index}`);

test("Karmada's paths answer too", async () => {
  const { gateway } = await start({ a: ['cart'], b: ['cart', 'pay'] });
  const places = async (path) => (await gateway.get(path)).items.map(placeOf);
  expect(await places(`${KARMADA}/proxying/karmada/proxy/api/v1/pods`)).toHaveLength(3);
  expect((await gateway.get(`${KARMADA}/proxying/karmada/proxy/api/v1`)).kind).toBe(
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

test('equal lists that begin together are paged each on its own', async () => {
  const { gateway } = await start({ a: ['a1', 'a2'], b: ['b1'] });
  const firsts = await Promise.all([1, 2].map((limit) => gateway.get(PODS, { limit })));
  const restOf = async ({ metadata }) =>
    (await gateway.get(PODS, { continue: metadata.continue })).items.map(placeOf);
  expect(await restOf(firsts[0])).toEqual(['a/a2', 'b/b1']);
  expect(await restOf(firsts[1])).toEqual(['b/b1']);
});

test('all pages are of one moment, though objects change and a cluster leaves', async () => {
  const { b, gateway, choose, watch } = await start({
    a: ['a1', 'a2'],
    b: ['b1', 'b2'],
    c: ['c1'],
  });
  const first = await gateway.get(PODS, { limit: 1 });
  expect(first.metadata.remainingItemCount).toBe(4);
  b.remove('pods', 'default', 'b1');
  b.put('pods', pod('b3'));
  await eventually(async () => (await gateway.get(PODS)).items.map(placeOf)).toContain('b/b3');
  choose('b', 'c');
  await eventually(async () => (await gateway.get(PODS)).items).toHaveLength(3);

  const rest = await gateway.get(PODS, { limit: 9, continue: first.metadata.continue });
  expect(rest.items.map(placeOf)).toEqual(['a/a2', 'b/b1', 'b/b2', 'c/c1']);
  const { resourceVersion } = first.metadata;
  expect(rest.metadata).toEqual({ resourceVersion });
  const resumed = await watch(`resourceVersion=${resourceVersion}`);
  await eventually(() => summarize(resumed)).toEqual([
    'DELETED b/b1',
    'ADDED b/b3',
    'DELETED a/a1',
    'DELETED a/a2',
  ]);
  const exact = await gateway.fetch(
    `${PODS}?resourceVersionMatch=Exact&resourceVersion=${resourceVersion}`,
  );
  expect(exact.status).toBe(410);
});

test('a cluster that joins, returns or leaves reaches every open watch, however large it is', async () => {
  const { a, b, gateway, choose, watch } = await start({ a: ['cart'], b: many(9000) });
  choose('a');
  await eventually(async () => (await gateway.get(PODS, { limit: 2 })).items).toHaveLength(1);
  const watchers = [await watch(), await watch()];
  choose('a', 'b');
  for (const { events } of watchers) await eventually(() => events.length).toBe(9001);

  b.goDown();
  const warning = async () => (await gateway.fetch(`${PODS}?limit=1`)).headers.warning[0];
  await eventually(warning).toMatch(/^299 - "incomplete: b \(stale since /);
  a.put('pods', pod('unhindered'));
  b.remove('pods', 'default', 'pod-10000');
  b.compact();
  await eventually(() => summarize(watchers[0]).slice(9001)).toEqual(['ADDED a/unhindered']);
  b.comeBack();
  await eventually(() => summarize(watchers[0]).slice(9002)).toEqual(['DELETED b/pod-10000']);

  choose('a');
  for (const { events } of watchers) await eventually(() => events.length).toBe(18_002);
  const sequences = watchers[1].events
    .slice(1)
    .map(({ object }) => Number(object.metadata.resourceVersion.split('.')[1]));
  expect(sequences.filter((sequence, index) => sequence <= sequences[index - 1])).toEqual([]);
  const late = await watch(
    `resourceVersion=${watchers[1].events[1].object.metadata.resourceVersion}`,
  );
  await eventually(() => late.hasEnded).toBe(true);
  expect(summarize(late)).toEqual(['ERROR 410']);
});

test('while it syncs there is a refusal and never an empty list, and a slow cluster holds up no other', async () => {
  const { gateway } = await start({ quick: ['cart'], slow: ['pay'] }, ({ slow }) => {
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
  const answers = [];
  for (const path of paths) answers.push(await gateway.fetch(path));
  const [merged, ...refused] = answers;
  expect(merged.json.items.map(placeOf)).toEqual(['quick/cart']);
  expect(merged.headers.warning[0]).toContain('slow (syncing');
  expect(refused.map(({ status, headers }) => [status, headers['retry-after']])).toEqual(
    Array(3).fill([429, '1']),
  );
});

test('a cluster without the kind is skipped, and joins an open watch when it gets it', async () => {
  const KIND = 'widgets.example.com';
  const { b, c, gateway, watch } = await start({ a: [], b: [], c: [] }, ({ a, b }) => {
    a.put(CRDS, crd(WIDGETS));
    a.put(KIND, widget('first', 1));
    b.failGroup('batch');
  });
  const path = '/k8s/apis/example.com/v1/widgets';
  await eventually(async () => (await gateway.fetch(path)).status).toBe(200);
  expect((await gateway.fetch(path)).headers.warning).toEqual([]);
  const seen = await watch('', path);
  b.put(CRDS, crd(WIDGETS));
  b.put(KIND, widget('second', 1));
  await eventually(() => summarize(seen)).toEqual(['ADDED a/first', 'ADDED b/second']);

  c.put(CRDS, crd({ ...WIDGETS, version: 'v2' }));
  await eventually(async () => (await gateway.fetch(path)).headers.warning[0]).toContain(
    'c (not read at v1)',
  );
});

test('a mistake gets a Status that names its cause', async () => {
  const { gateway } = await start({ a: ['cart', 'pay'] });
  const { metadata } = await gateway.get(PODS, { limit: 1 });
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
    [CART, 409, "is a list's", put({ resourceVersion: metadata.resourceVersion })],
    [CART, 409, 'read from "gone"', put({ annotations: { [FROM_CLUSTER]: 'gone' } })],
    [`${CART}/portforward`, 400, 'needs an upgraded connection', { method: 'POST' }],
    [`${CART}/exec?command=id`, 400, 'needs an upgraded connection'],
    [`${CART}/proxy`, 405, 'does not carry proxy'],
  ];
  for (const [path, code, cause, init] of cases) {
    const response = await gateway.fetch(path, init);
    expect([path, response.status, response.json]).toEqual([
      path,
      code,
      expect.objectContaining({ kind: 'Status', code, message: expect.stringContaining(cause) }),
    ]);
  }
});

test('a continue token expires five minutes after its page', async () => {
  const { gateway } = await start({ a: ['a1', 'a2', 'a3'] });
  const first = await gateway.get(PODS, { limit: 1 });
  await pass(4 * 60_000);
  const second = await gateway.get(PODS, { limit: 1, continue: first.metadata.continue });
  expect(second.items.map(placeOf)).toEqual(['a/a2']);
  await pass(6 * 60_000);
  expect(await gateway.get(PODS, { limit: 1, continue: second.metadata.continue })).toMatchObject({
    code: 410,
  });
});

test('a quiet watch sends bookmarks, and ends at its timeout', async () => {
  const { a, gateway, watch } = await start({ a: ['cart'] });
  const seen = await watch('labelSelector=never&allowWatchBookmarks=true&timeoutSeconds=200');
  a.put('pods', pod('unselected'));
  await pass(190_000);
  const { resourceVersion } = (await gateway.get(PODS)).metadata;
  expect(new Set(summarize(seen))).toEqual(new Set(['BOOKMARK']));
  expect([seen.events.at(-1).object.metadata, seen.hasEnded]).toEqual([{ resourceVersion }, false]);
  await pass(11_000);
  expect(seen.hasEnded).toBe(true);
});

test('a write is answered only once the next list has it', async () => {
  const { gateway } = await start({ a: ['cart'] });
  const patch = {
    method: 'PATCH',
    headers: { 'content-type': 'application/merge-patch+json' },
    body: '{"metadata":{"labels":{"on":"1"}}}',
  };
  const { json: written } = await gateway.fetch(CART, patch);
  expect((await gateway.get(PODS, { labelSelector: 'on' })).items).toEqual([written]);
});

const AS_TABLE = { accept: 'application/json;as=Table;g=meta.k8s.io;v=v1' };
const BY_KUBECTL = { ...AS_TABLE, 'kubectl-command': 'kubectl get' };

test('kubectl get is sent only the metadata that it prints, and any other client all of it', async () => {
  // An age of ten and a half days prints the same in every request of this test.
  const creationTimestamp = new Date(Date.now() - 10.5 * 86_400_000).toISOString();
  const metadata = { creationTimestamp, labels: { app: 'cart' }, annotations: { note: 'kept' } };
  const { gateway } = await start({ a: [] }, ({ a }) => {
    a.put('pods', pod('cart', metadata));
  });
  const rowOf = async (path, headers) => (await gateway.fetch(path, { headers })).json.rows[0];
  const whole = await rowOf(PODS, AS_TABLE);
  const brief = await rowOf(PODS, BY_KUBECTL);
  expect(whole.object.metadata).toEqual((await gateway.get(CART)).metadata);
  expect(brief.object.metadata).toEqual({
    name: 'cart',
    namespace: 'default',
    labels: { app: 'cart' },
  });
  expect(await rowOf(`${PODS}?includeObject=Metadata`, BY_KUBECTL)).toEqual(whole);
  // The cells of one object are worked out from its JSON, and those of a list from its row.
  const { cells } = await rowOf(CART, AS_TABLE);
  expect([whole.cells, brief.cells]).toEqual([cells, cells]);
  expect(cells).toContain('10d');
});

test("only kubectl's default page is made larger", async () => {
  const { gateway } = await start({ a: many(600) });
  const sizeOf = async (limit, headers) =>
    (await gateway.fetch(`${PODS}?limit=${limit}`, { headers })).json.rows.length;
  expect(await sizeOf(500, BY_KUBECTL)).toBe(600);
  expect(await sizeOf(499, BY_KUBECTL)).toBe(499);
  expect(await sizeOf(500, AS_TABLE)).toBe(500);
});

test('a later page of a Table shows an object as it was, though its row has changed', async () => {
  const { a, gateway } = await start({ a: ['a1', 'a2'] });
  const page = async (query) =>
    (await gateway.fetch(`${PODS}?${query}`, { headers: BY_KUBECTL })).json;
  const { rows } = await page('');
  const first = await page('limit=1');
  a.put('pods', { ...pod('a2'), spec: { nodeName: 'moved', containers: [] } });
  await eventually(async () => (await page('')).rows[1].cells).toContain('moved');
  const second = await page(`limit=1&continue=${first.metadata.continue}`);
  expect(second.rows[0].cells.slice(-4)).toEqual(rows[1].cells.slice(-4));
});
