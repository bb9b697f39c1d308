import { afterAll, beforeAll, expect, test } from 'vitest';
import { addAllSamples } from './samples';
import { collectEvents } from '@/e2e/support/product/events';
import { namesIn, testSignal } from '@/e2e/support/local-fleet';
import { crd, pod } from '@/e2e/support/objects';
import { startProduct } from '@/e2e/support/product/product';
import { borrowApiServers } from '@/e2e/support/servers/server-pool';

const SHOP = '/api/v1/namespaces/shop';

let fleet, east, west, product;
beforeAll(async () => {
  fleet = await borrowApiServers(['east', 'west']);
  east = fleet.cluster('east');
  west = fleet.cluster('west');
  await addAllSamples(east);
  for (const cluster of [east, west]) {
    await cluster.create('/api/v1/namespaces', { metadata: { name: 'shop' } });
    await cluster.create(
      `${SHOP}/pods`,
      pod('cart', { namespace: 'shop', labels: { app: 'cart' } }),
    );
  }
  product = await startProduct({ args: ['--kubeconfig', fleet.kubeconfig] });
});
afterAll(() => Promise.all([product?.stop(), fleet?.stop()]));

const rows = (kind, query = {}) =>
  product.get('/api/rows', { kind, wait: 60, limit: 1000, ...query });
const objectText = async (query) =>
  (await product.fetch(`/api/object?${new URLSearchParams(query)}`)).text();

test('clusters and kinds are listed, and the probes answer', async () => {
  const cluster = {
    state: 'live',
    message: '',
    version: expect.stringMatching(/^v1\./),
    labels: {},
    twins: [],
  };
  await expect
    .poll(() => product.get('/api/clusters'))
    .toMatchObject({
      demo: false,
      items: [
        { name: 'east', ...cluster },
        { name: 'west', ...cluster },
      ],
    });
  const { items } = await product.get('/api/kinds');
  expect(items.find(({ id }) => id === 'deployments.apps')).toMatchObject({
    kind: 'Deployment',
    shortNames: ['deploy'],
    clusters: ['east', 'west'],
  });
  for (const path of ['/healthz', '/readyz'])
    expect((await fetch(product.url + path)).status).toBe(200);
});

test('every kind that the servers list can be shown, with as many rows as kubectl finds', async () => {
  const { items } = await product.get('/api/kinds');
  // Events and leases come and go by themselves; component statuses make the server dial out.
  const steady = items.filter(
    ({ resource }) => !['events', 'leases', 'componentstatuses'].includes(resource),
  );
  expect(steady.length).toBeGreaterThan(50);
  for (const { id, group, versions, resource } of steady) {
    const listed = await east.request(
      'GET',
      `${group ? `/apis/${group}` : '/api'}/${versions[0]}/${resource}`,
    );
    await expect
      .poll(() => rows(id, { cluster: 'east' }), { message: id })
      .toMatchObject({ total: listed.json.items.length, coverage: { complete: true } });
  }
});

test('pods of one name in two clusters are two rows, with cells and facets', async () => {
  const window = await rows('Pod', { q: 'ns:shop', labelColumns: 'app,absent' });
  expect(namesIn(window)).toEqual(['east/cart', 'west/cart']);
  expect(window.facets).toEqual({
    cluster: { east: 1, west: 1 },
    namespace: { shop: 2 },
    health: { Progressing: 2 },
  });
  const { metadata } = (await east.request('GET', `${SHOP}/pods/cart`)).json;
  expect(window.rows[0].uid).toBe(metadata.uid);
  expect(window.rows[0].cells).toMatchObject({
    ready: '0/1',
    status: 'Pending',
    restarts: 0,
    age: metadata.creationTimestamp,
    'label:app': 'cart',
    'label:absent': null,
  });
});

test.each([
  ['pods', { labelSelector: 'app in (cart,other)' }],
  ['pods', { labelSelector: 'app!=cart' }],
  ['pods', { labelSelector: '!app', fieldSelector: 'status.phase=Running' }],
  ['pods', { fieldSelector: 'spec.nodeName=' }],
  ['pods', { fieldSelector: 'metadata.name!=cart,status.phase!=Failed,status.podIP=' }],
  ['secrets', { fieldSelector: 'type=Opaque' }],
])('%s selected by %j are those that the server selects', async (kind, selectors) => {
  const { json } = await east.request('GET', `/api/v1/${kind}?${new URLSearchParams(selectors)}`);
  expect(json.items.length).toBeGreaterThan(0);
  const { rows: found } = await rows(kind, { cluster: 'east', ...selectors });
  expect(found.map(({ uid }) => uid).sort()).toEqual(
    json.items.map(({ metadata }) => metadata.uid).sort(),
  );
});

test("an object equals the member's own answer, whether listed, watched or not cached", async () => {
  const same = async (kind, namespace, name, path) => {
    const ours = async () =>
      JSON.parse(await objectText({ cluster: 'west', kind, namespace, name })).object;
    await expect.poll(ours).toEqual((await west.request('GET', path)).json);
  };
  await same('po', 'shop', 'cart', `${SHOP}/pods/cart`);
  await west.kubectl(['annotate', 'pod', '-n', 'shop', 'cart', 'note=<é>&😀']);
  await same('po', 'shop', 'cart', `${SHOP}/pods/cart`);
  await same(
    'clusterroles',
    '',
    'system:node',
    '/apis/rbac.authorization.k8s.io/v1/clusterroles/system:node',
  );
  expect(
    await product.get('/api/object', {
      cluster: 'west',
      kind: 'pods',
      namespace: 'shop',
      name: 'cart',
    }),
  ).toMatchObject({
    cluster: 'west',
    storageKey: '/core/pods/clusters/west/shop/cart',
    coverage: { complete: true },
  });
});

test('a new CRD can be asked for at once, with its columns and every digit of its integers', async () => {
  const columns = [
    { name: 'Team', type: 'string', jsonPath: '.metadata.labels.example\\.com/team' },
  ];
  await west.create(
    '/apis/apiextensions.k8s.io/v1/customresourcedefinitions',
    crd({ group: 'fresh.example.com', plural: 'clusters', kind: 'Cluster', columns }),
  );
  await west.kubectl(['wait', '--for=condition=Established', 'crd/clusters.fresh.example.com']);
  const body =
    '{"apiVersion":"fresh.example.com/v1","kind":"Cluster","metadata":{"name":"big","labels":{"example.com/team":"pay"}},"count":9007199254740993}';
  await west.create('/apis/fresh.example.com/v1/namespaces/shop/clusters', body);
  await expect
    .poll(() => rows('clusters.fresh.example.com', { q: 'team:pay' }))
    .toMatchObject({
      rows: [{ cluster: 'west', cells: { team: 'pay' } }],
      coverage: { complete: true, clusters: [{ state: 'absent' }, { state: 'live' }] },
    });
  expect(
    await objectText({
      cluster: 'west',
      kind: 'clusters.fresh.example.com',
      namespace: 'shop',
      name: 'big',
    }),
  ).toContain('"count":9007199254740993');
});

test("a Secret's values and its last-applied annotation reach no answer", async () => {
  const apply = (name) =>
    west.kubectl(
      ['apply', '-f', '-'],
      JSON.stringify({
        apiVersion: 'v1',
        kind: 'Secret',
        metadata: { name, namespace: 'shop' },
        stringData: { password: 'open-sesame' },
      }),
    );
  await apply('listed');
  await rows('secrets', { cluster: 'west' });
  await apply('watched');
  const secret = { cells: { type: 'Opaque', data: 1 } };
  await expect
    .poll(() => rows('secrets', { cluster: 'west', namespace: 'shop' }))
    .toMatchObject({ rows: [secret, secret] });
  const text = await objectText({
    cluster: 'west',
    kind: 'secrets',
    namespace: 'shop',
    name: 'listed',
  });
  expect(JSON.parse(text).object).toMatchObject({ kind: 'Secret', data: { password: '' } });
  expect(JSON.parse(text).object.metadata.annotations).toBeUndefined();
  for (const value of ['open-sesame', btoa('open-sesame')])
    expect(text + product.output()).not.toContain(value);
});

test.each([
  ['/api/rows', 400, 'kind is required'],
  ['/api/rows?kind=podz', 404, 'Did you mean "pods"?'],
  [
    '/api/rows?kind=pods&q=restart>1&watch=true',
    400,
    'position 0: Unknown key "restart". Did you mean "restarts"?',
  ],
  ['/api/rows?kind=pods&offset=-1', 400, 'offset must not be negative'],
  ['/api/rows?kind=pods&cluster=wets', 404, 'Did you mean "west"?'],
  ['/api/object?kind=pods&cluster=west&name=cart', 400, 'namespace is required'],
  ['/api/object?kind=pods&cluster=west&namespace=shop&name=none', 404, 'pods "none" not found'],
  ['/api/object?kind=pods&cluster=west&namespace=shop&name=..', 400, 'name cannot be'],
  ['/api/export?kind=pods&columns=nmae', 400, 'Did you mean "name"?'],
])('%s gets %i and names the cause', async (path, status, words) => {
  const response = await product.fetch(path);
  expect([response.status, (await response.json()).error.message]).toEqual([
    status,
    expect.stringContaining(words),
  ]);
});

test('the export has the rows of the query, and completions count values', async () => {
  const response = await product.fetch(
    '/api/export?kind=pods&q=ns:shop&sort=-cluster&labelColumns=app&columns=cluster,name,restarts,label:app',
  );
  expect(response.headers.get('content-disposition')).toBe('attachment; filename="pods.csv"');
  expect(Buffer.from(await response.arrayBuffer()).toString()).toBe(
    '\ufeffCluster,Name,Restarts,app\r\nwest,cart,0,cart\r\neast,cart,0,cart\r\n',
  );
  const complete = (key, prefix) =>
    product.get('/api/completions', { kind: 'pods', namespace: 'shop', key, prefix });
  expect(await complete('status', 'PEN')).toEqual({ items: [{ value: 'Pending', count: 2 }] });
  expect(await complete('label', 'a')).toEqual({ items: [{ value: 'app', count: 2 }] });
  expect(await complete('label', 'app=')).toEqual({ items: [{ value: 'app=cart', count: 2 }] });
});

test('one stream carries many subscriptions, and one that is wrong fails alone', async () => {
  const subscriptions = [
    { topic: 'fleet' },
    ...['podz', 'pods'].map((kind) => ({ topic: 'rows', request: { kind } })),
  ];
  const response = await product.fetch('/api/stream', {
    method: 'POST',
    body: JSON.stringify({ subscriptions }),
    signal: testSignal(),
  });
  const { events } = collectEvents(response.body);
  await expect
    .poll(() => [0, 1, 2].map((id) => events.find(({ data }) => data.id === id)?.event))
    .toEqual(['snapshot', 'failure', 'snapshot']);
});

test('a watched window follows kubectl, a killed server and its restart', async () => {
  const query = 'kind=pods&q=ns:shop+-label:hidden&limit=2';
  const response = await product.fetch(`/api/rows?${query}&watch=true`, { signal: testSignal() });
  expect(response.headers.get('x-accel-buffering')).toBe('no');
  expect(response.headers.get('content-encoding')).toBeNull();
  const seen = collectEvents(response.body);
  await east.create(`${SHOP}/pods`, pod('added', { namespace: 'shop' }));
  await expect.poll(() => seen.window && namesIn(seen.window)).toEqual(['east/added', 'east/cart']);
  await east.kubectl(['label', 'pod', '-n', 'shop', 'cart', 'hidden=yes']);
  await expect.poll(() => namesIn(seen.window)).toEqual(['east/added', 'west/cart']);

  await west.kill();
  await expect
    .poll(() => seen.window.coverage.clusters[1])
    .toMatchObject({ state: 'stale', message: 'connection refused' });
  expect(
    await product.get('/api/object', {
      cluster: 'west',
      kind: 'pods',
      namespace: 'shop',
      name: 'cart',
    }),
  ).toMatchObject({ coverage: { complete: false } });
  expect(await (await product.fetch(`/api/export?${query}`)).text()).toMatch(
    /"Cluster state"\r\neast.*live\r\nwest.*"stale since 2/,
  );
  await west.deleteStored('pods/shop/cart');
  await west.restart();
  await expect.poll(() => seen.window).toMatchObject({ total: 1, coverage: { complete: true } });
  expect(seen.window).toEqual(await product.get(`/api/rows?${query}`));
  expect(seen.events.filter(({ event }) => event === 'snapshot')).toHaveLength(1);
});
