import { afterAll, beforeAll, expect, test } from 'vitest';
import { pod, startSite } from '@/e2e/browser/support/site';
import { crd } from '@/e2e/support/objects';

const UID = '3f2c9a10-7b7b-4c11-9e55-0a1b2c3d4e5f';
const DIGEST = `sha256:${'5e1f'.repeat(16)}`;
let site;

const search = (q, rest = {}) => site.product.get('/api/search', { q, ...rest });
const found = async (q) => (await search(q)).items.map(({ kind, name }) => `${kind}/${name}`);

beforeAll(async () => {
  site = await startSite({
    east(cluster) {
      const placed = pod('web-1', { labels: { team: 'cartography', 2024: 'budgeted' } });
      Object.assign(placed.metadata, { uid: UID });
      Object.assign(placed.spec, { nodeName: 'worker-7' });
      Object.assign(placed.status, { podIP: '127.3.0.1' });
      for (const one of [placed, pod('my-cart'), pod('cart-1')]) cluster.put('pods', one);
      cluster.put('nodes', { metadata: { name: 'worker-7' } });
      for (const [name, status] of Object.entries({ up: 'True', lost: 'False' })) {
        const conditions = [{ type: 'Ready', status }];
        cluster.put('nodes', { metadata: { name }, status: { conditions } });
      }
      const running = (name, image, status = {}) => {
        const one = pod(name, { namespace: 'other' });
        one.spec.containers[0].image = image;
        cluster.put('pods', { ...one, status: { ...one.status, ...status } });
      };
      running('bundler', 'node:22-slim', { podIP: 'fd00:7::1' });
      running('db', 'docker.io/library/mariadb:11', { podIP: 'fd00:7::12' });
      running('exporter', 'quay.io/acme/mariadb-exporter:11', {
        containerStatuses: [{ imageID: `quay.io/acme/mariadb-exporter@${DIGEST}` }],
      });
      const columns = [
        { name: 'MariaDB', type: 'string', jsonPath: '.spec.version' },
        { name: 'Expires', type: 'date', jsonPath: '.spec.expires' },
        { name: 'Renews', type: 'string', jsonPath: '.spec.expires' },
      ];
      const definition = crd({ group: 'example.test', plural: 'stores', kind: 'Store', columns });
      cluster.put('customresourcedefinitions.apiextensions.k8s.io', definition);
      for (const days of [10, 57, -90]) {
        const expires = new Date(Date.now() + days * 86_400_000).toISOString();
        const spec = { version: `${days + 1}`, expires };
        cluster.put('stores.example.test', { metadata: { name: `in-${days}-days` }, spec });
      }
      cluster.put('configmaps', { metadata: { name: 'uncached-cart' } });
    },
    west(cluster) {
      const spec = { template: { spec: { containers: [{ name: 'a', image: 'nginx:1.25' }] } } };
      cluster.put('deployments.apps', { metadata: { name: 'cart' }, spec });
      cluster.put('services', { metadata: { name: 'front' }, spec: { clusterIP: '127.3.0.12' } });
      const rules = [{ host: 'shop.example.com' }, { host: '*.preview.example.com' }];
      cluster.put('ingresses.networking.k8s.io', { metadata: { name: 'door' }, spec: { rules } });
    },
  });
});

afterAll(() => site?.stop());

test('the whole name comes first, then its start, then a part, then a label', async () => {
  await expect.poll(async () => (await search('')).coverage.complete).toBe(true);
  expect(await found('cart')).toEqual([
    'deployments.apps/cart',
    'pods/cart-1',
    'pods/my-cart',
    'pods/web-1',
  ]);
  expect(await search('cart', { offset: 1, limit: 1 })).toMatchObject({
    total: 4,
    items: [{ cluster: 'east', kind: 'pods', namespace: 'shop', name: 'cart-1' }],
  });
});

test.each([
  ['127.3.0.1', ['pods/web-1']],
  ['127.3.0.', ['services/front', 'pods/web-1']],
  ['shop.example.com', ['ingresses.networking.k8s.io/door']],
  ['nginx:1.25', ['deployments.apps/cart']],
  ['team=cartography', ['pods/web-1']],
  ['worker-7', ['nodes/worker-7', 'pods/web-1']],
  [UID.slice(0, 13), ['pods/web-1']],
  ['cart cluster:west', ['deployments.apps/cart']],
  ['cart -kind:pods', ['deployments.apps/cart']],
  ['node:22-slim', ['pods/bundler']],
  ['memcached:1.6', []],
  ['image:mariadb:11', ['pods/db']],
  ['image:mariadb', ['pods/db']],
  ['image:mariadb:1', []],
  ['image:docker.io/library/nginx:1.25', ['deployments.apps/cart']],
  ['image:quay.io/nginx', []],
  ['docker.io/library/nginx:1.25', ['deployments.apps/cart']],
  [DIGEST, ['pods/exporter']],
  [`image:*${DIGEST.slice(7)}`, ['pods/exporter']],
  ['image:*5e1f*', ['pods/exporter']],
  ['image:*5e*', []],
  ['127.3.0.1:8080', ['pods/web-1']],
  ['https://shop.example.com:8443/basket?items=1,2', ['ingresses.networking.k8s.io/door']],
  ['shop.example.com:443', ['ingresses.networking.k8s.io/door']],
  ['pr-7.preview.example.com', ['ingresses.networking.k8s.io/door']],
  ['deeper.pr-7.preview.example.com', []],
  ['fd00:7::1', ['pods/bundler']],
  ['[FD00:7:0::1]:443', ['pods/bundler']],
  ['::1', []],
])('%s finds %j', async (q, expected) => {
  expect(await found(q)).toEqual(expected);
});

test('naming a kind caches it, and a mistake gets the nearest key', async () => {
  await expect.poll(() => found('cart kind:cm')).toEqual(['configmaps/uncached-cart']);
  await expect(search('helth:degraded')).rejects.toThrow(/400.*health/);
  await expect(search('kind:podz')).rejects.toThrow(/400.*pods/);
});

const inTable = async (kind, q) =>
  (await site.product.get('/api/rows', { kind, q, wait: 30 })).rows.map(({ name }) => name);

test.each([
  ['pods', '127.3.0.1', ['web-1']],
  ['pods', 'fd00:7::1', ['bundler']],
  ['pods', 'worker-7', ['web-1']],
  ['pods', 'running other', ['bundler', 'db', 'exporter']],
  ['pods', 'cartography', ['web-1']],
  ['pods', 'team=cartography', ['web-1']],
  ['pods', 'none', []],
  ['pods', 'sha256:abab', []],
  ['nodes', 'ready', ['up']],
  ['nodes', 'notready', ['lost']],
  ['nodes', '-Ready', ['lost', 'worker-7']],
  ['pods', 'node:22-slim', ['bundler']],
  ['pods', 'mariadb:11', ['db']],
  ['stores', 'expires<30d', ['in--90-days', 'in-10-days']],
  ['stores', 'expires>30d', ['in-57-days']],
  ['stores', 'renews<30d', ['in-10-days']],
])('in the table of %s, %s finds %j', async (kind, q, expected) => {
  expect(await inTable(kind, q)).toEqual(expected);
});

test("an image is found beside the objects whose column has the image's name", async () => {
  await expect.poll(() => inTable('stores', '')).toHaveLength(3);
  expect(await found('mariadb:11')).toEqual(['stores.example.test/in-10-days', 'pods/db']);
});

test.each([
  ['/api/search', 'q'],
  ['/api/search/export', 'q'],
  ['/api/rows', 'q'],
  ['/api/releases', 'search'],
  ['/api/audit', 'text'],
  ['/api/event-types/catalogue', 'q'],
])('%s refuses too many words, and names the limit', async (path, parameter) => {
  const query = { [parameter]: 'a '.repeat(21), ...(path === '/api/rows' && { kind: 'pods' }) };
  await expect(site.product.get(path, query)).rejects.toThrow(/limit of 20 (terms|words)/);
});

test('in a graph, an absent ConfigMap is a fault only if something requires it', async () => {
  const one = pod('configured');
  one.spec.containers[0].envFrom = ['extras', 'both'].map((name) => ({
    configMapRef: { name, optional: true },
  }));
  one.spec.volumes = [{ name: 'extras', configMap: { name: 'both' } }];
  site.cluster('east').put('pods', one);
  await expect.poll(() => inTable('pods', 'configured')).toHaveLength(1);
  await inTable('configmaps', '');
  const { relations } = await site.product.get('/api/graph', {
    cluster: 'east',
    kind: 'pods',
    namespace: 'shop',
    name: 'configured',
  });
  expect(relations.dependencies).toMatchObject([
    {
      unhealthy: 1,
      nodes: [
        { name: 'both', presence: 'missing' },
        { name: 'extras', isOptional: true },
      ],
    },
  ]);
});

test('an export has each label under its own title', async () => {
  const response = await site.product.fetch('/api/search/export?q=web-1&labelColumns=team,2024');
  expect(await response.text()).toMatch(/,team,2024\r\n.*,cartography,budgeted\r\n$/);
});

test('an export says that a cluster is paused', async () => {
  const paused = await site.product.fetch('/api/clusters/actions', {
    method: 'POST',
    headers: { 'content-type': 'application/json' },
    body: JSON.stringify({ cluster: 'west', action: 'pause' }),
  });
  expect(paused.ok).toBe(true);
  for (const path of ['/api/export?kind=pods', '/api/search/export?q=cart']) {
    const response = await site.product.fetch(path);
    expect(response.headers.get('content-disposition')).toContain('-incomplete.csv');
    expect(response.headers.get('x-fleetglass-complete')).toBe('false');
    expect(await response.text()).toMatch(/,"Cluster state \(paused, and left out: west\)"\r\n/);
  }
});
