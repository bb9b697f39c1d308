import { beforeAll, expect, test, vi } from 'vitest';
import { crd, pod } from '@/e2e/support/objects';
import { planReplicas } from '@/e2e/support/product/replicas';
import { asUser, grant, may } from '@/e2e/support/product/team';
import { borrowApiServers } from '@/e2e/support/servers/server-pool';
import { addSamples } from './samples/sample';
import { randomPods } from './samples/pods';

const ZONE = 'topology.kubernetes.io/zone';
const SHOP = '/api/v1/namespaces/shop';
const lifetime = new AbortController();
let east;
let admin;
let tenant;

const rows = (user, query) =>
  user.get('/api/rows', { kind: 'pods', wait: 60, limit: 1000, ...query });
const names = async (user, query) => (await rows(user, query)).rows.map(({ name }) => name);

beforeAll(async () => {
  const fleet = await borrowApiServers(['east']);
  east = fleet.cluster('east');
  await addSamples(east, randomPods(60));
  await east.create('/api/v1/namespaces', { metadata: { name: 'shop', labels: { team: 'red' } } });
  for (let index = 0; index < 6; index++) {
    const labels = { [ZONE]: index < 4 ? 'north' : 'south' };
    await east.create('/api/v1/nodes', { metadata: { name: `host-${index}`, labels } });
    const one = pod(`cart-${index}`, {
      namespace: 'shop',
      annotations: { 'a.test/note': '<b> & "c"' },
    });
    Object.assign(one.spec, { nodeName: `host-${index}` });
    Object.assign(one.spec.containers[0], {
      resources: { limits: { cpu: '100m' } },
      envFrom: index === 2 ? [{ configMapRef: { name: 'settings' } }] : undefined,
    });
    await east.create(`${SHOP}/pods`, one);
  }
  await east.create(`${SHOP}/secrets`, {
    metadata: { name: 'login' },
    stringData: { password: 'hunter2' },
  });
  await east.create(
    '/apis/apiextensions.k8s.io/v1/customresourcedefinitions',
    crd({ group: 'keys.test', plural: 'dials', kind: 'Dial' }),
  );
  await east.kubectl(['wait', '--for=condition=Established', 'crd/dials.keys.test']);
  await east.create('/apis/keys.test/v1/namespaces/shop/dials', {
    apiVersion: 'keys.test/v1',
    kind: 'Dial',
    metadata: { name: 'one' },
    spec: { 'a<b': { size: '2Gi' } },
  });
  await grant(east, { subject: { kind: 'User', name: 'admin' }, rules: [may(['list'], ['*'])] });
  await grant(east, {
    namespace: 'shop',
    subject: { kind: 'User', name: 'tenant' },
    rules: [may(['list'], ['pods'])],
  });
  const args = [`--kubeconfig=${fleet.kubeconfig}`, '--auth=proxy'];
  const [product] = await (await planReplicas(2, args, lifetime.signal)).startAll();
  admin = asUser(product, 'admin');
  tenant = asUser(product, 'tenant');
  await vi.waitFor(
    async () => expect((await rows(admin, {})).coverage.complete).toBe(true),
    30_000,
  );
  return async () => {
    lifetime.abort();
    await fleet.stop();
  };
});

test("a path's cells are kubectl's custom columns", async () => {
  const paths = [
    '.kind',
    '.metadata.annotations.a\\.test/note',
    '.spec.containers[*].name',
    '.spec.tolerations[*].tolerationSeconds',
    '.status.conditions[?(@.type=="Ready")].status',
    '.status.containerStatuses[*].restartCount',
  ];
  const answer = await rows(admin, { fieldColumns: paths });
  expect(answer.total).toBeGreaterThan(60);
  for (const path of paths) {
    const columns = `custom-columns=A:.metadata.uid,B:${path}`;
    const printed = await east.kubectl(['get', 'pods', '-A', '--no-headers', '-o', columns]);
    const expected = printed
      .trim()
      .split('\n')
      .map((line) => /^(\S+) +(.*)$/.exec(line).slice(1));
    const cells = answer.rows.map(({ uid, cells }) => [uid, cells[path] ?? '<none>']);
    expect(Object.fromEntries(cells), path).toEqual(Object.fromEntries(expected));
  }
});

test('a custom kind is filtered by a field whose name the server escapes', async () => {
  expect(await names(admin, { kind: 'dials', q: '.spec.a\\<b.size>1Gi' })).toEqual(['one']);
});

test("no path gives a Secret's value", async () => {
  const answer = await rows(admin, { kind: 'secrets', q: 'login', fieldColumns: ['.*', '.type'] });
  expect(answer.rows[0].cells['.type']).toBe('Opaque');
  expect(JSON.stringify(answer)).not.toMatch(new RegExp(`hunter2|${btoa('hunter2')}`));
});

test('joins and groups follow a node and a namespace whose labels change', async () => {
  const groups = async () => {
    const query = {
      kind: 'pods',
      namespace: 'shop',
      by: ['ns-label:team', 'zone'],
      sum: 'cpu-request',
      wait: 60,
    };
    return (await admin.get('/api/groups', query)).groups.map(({ values, count, sums }) => [
      ...values,
      count,
      sums['cpu-request'],
    ]);
  };
  expect(await groups()).toEqual([
    ['red', 'north', 4, 0.4],
    ['red', 'south', 2, 0.2],
  ]);
  await east.kubectl(['label', '--overwrite', 'node', 'host-0', `${ZONE}=south`]);
  await east.kubectl(['label', '--overwrite', 'namespace', 'shop', 'team=blue']);
  await expect.poll(groups).toEqual([
    ['blue', 'north', 3, 0.3],
    ['blue', 'south', 3, 0.3],
  ]);
  expect(await names(admin, { q: `node-label:${ZONE}=south` })).toEqual([
    'cart-0',
    'cart-4',
    'cart-5',
  ]);
  expect((await rows(admin, { kind: 'nodes', q: 'name:host-*' })).total).toBe(6);
});

test('a user who may list only pods has paths and uses, and learns nothing of nodes or namespaces', async () => {
  const inShop = { namespace: 'shop' };
  expect(await names(tenant, { ...inShop, q: 'uses:ConfigMap/settings' })).toEqual(['cart-2']);
  for (const q of ['zone:north', '-zone:north', 'ns-label:team', 'ns-label:!team']) {
    expect(await rows(tenant, { ...inShop, q })).toMatchObject({
      total: 0,
      coverage: {
        complete: false,
        keys: [{ reason: 'KeyNotPermitted', clusters: ['east'], decisive: true }],
      },
    });
  }
  const sorted = await rows(tenant, { ...inShop, sort: '-zone' });
  expect(sorted.rows.map(({ name, cells }) => [name, cells.zone])).toEqual(
    Array.from({ length: 6 }, (_, index) => [`cart-${index}`, null]),
  );
  for (const key of ['node-label', 'ns-label', 'zone'])
    expect(await tenant.get('/api/completions', { kind: 'pods', key })).toEqual({ items: [] });
});
