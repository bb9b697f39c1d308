import { randomBytes } from 'node:crypto';
import { afterAll, beforeAll, describe, expect, test, vi } from 'vitest';
import { addAllSamples } from '@/e2e/queries/samples';
import { scratchFolder } from '@/e2e/support/kubeconfigs';
import { testSignal } from '@/e2e/support/local-fleet';
import { crd, pod } from '@/e2e/support/objects';
import { post } from '@/e2e/support/product/actions';
import { kubeconfigFrom, kubectlWith } from '@/e2e/support/product/gateway';
import { startProduct } from '@/e2e/support/product/product';
import { clustersOf } from '@/e2e/support/product/product-views';
import { asUser, behindProxy } from '@/e2e/support/product/team';
import { startRealFleet } from '@/e2e/support/servers/real-fleet';
import {
  BY_CLUSTER,
  BY_KIND,
  keyIn,
  partsOf,
  startSharedEtcd,
} from '@/e2e/support/servers/shared-etcd';
import { DEFAULT_KINDS } from '@/lib/clusters/default-kinds';
import { parseLosslessJson } from '@/lib/kube/json';
import { apiVersionOf, kindId, resourcePath } from '@/lib/kube/reference';
import { TYPES } from '@/lib/sources/etcd/decoding/built-in-kinds';

const NAMES = ['eastern', 'western'];
const CUSTOM = {
  group: 'cluster.example.com',
  version: 'v1',
  resource: 'clusters',
  kind: 'Cluster',
  namespaced: true,
};
const PASSWORD = 'never-to-be-shown';
const SECRETS = '/api/v1/namespaces/default/secrets';
const CART = { cluster: 'western', kind: 'pods', namespace: 'default', name: 'cart' };

const lifetime = new AbortController();
const scratch = scratchFolder(lifetime.signal);
const products = {};
let fleet, east, west, admin, guest;

function encryptionOfSecrets() {
  const keys = [{ name: 'only', secret: randomBytes(32).toString('base64') }];
  const resources = [{ resources: ['secrets'], providers: [{ aescbc: { keys } }] }];
  const type = { apiVersion: 'apiserver.config.k8s.io/v1', kind: 'EncryptionConfiguration' };
  return scratch.write('encryption.json', JSON.stringify({ ...type, resources }));
}

async function furnish(cluster) {
  const definitions = '/apis/apiextensions.k8s.io/v1/customresourcedefinitions';
  await cluster.create(definitions, crd({ ...CUSTOM, plural: CUSTOM.resource }));
  await cluster.create('/api/v1/namespaces', { metadata: { name: 'clusters' } });
  await cluster.create('/api/v1/namespaces/default/pods', pod('cart'));
  const secret = { apiVersion: 'v1', kind: 'Secret', metadata: { name: 'database' } };
  const manifest = JSON.stringify({ ...secret, stringData: { password: PASSWORD } });
  await cluster.kubectl(['apply', '-f', '-'], manifest);
  const custom = `{"apiVersion": "${apiVersionOf(CUSTOM)}", "kind": "Cluster",
    "metadata": {"name": "clusters"}, "spec": {"of": "${cluster.name}", "id": 9007199254740993}}`;
  await vi.waitFor(() => cluster.create(resourcePath(CUSTOM, 'clusters'), custom), 45_000);
}

/** An etcd behind TLS, with the values that the servers wrote under the keys that kplane uses. */
async function copyByKind() {
  const { ca } = fleet;
  const serving = await ca.issueServer(['127.0.0.1']);
  const copy = await startSharedEtcd(lifetime.signal, { ...serving, ca: ca.cert });
  for (const { name, etcdPrefix } of [east, west]) {
    const entries = await fleet.etcd.entriesUnder(`${etcdPrefix}/`);
    await copy.putAll(
      entries.map(([key, value]) => [keyIn(BY_KIND, name, ...partsOf(key, etcdPrefix)), value]),
    );
  }
  const { cert, key } = await ca.issueClient('reader');
  return [
    '--etcd',
    copy.secureUrl,
    '--etcd-layout',
    BY_KIND,
    '--etcd-cacert',
    scratch.write('ca.pem', ca.cert),
    '--etcd-cert',
    scratch.write('cert.pem', cert),
    '--etcd-key',
    scratch.write('key.pem', key),
  ];
}

beforeAll(async () => {
  const ownFlags = { western: [`--encryption-provider-config=${encryptionOfSecrets()}`] };
  fleet = await startRealFleet({ clusters: NAMES, ownFlags });
  [east, west] = NAMES.map((name) => fleet.cluster(name));
  await Promise.all([addAllSamples(east), furnish(east), furnish(west)]);
  const direct = ['--etcd', fleet.etcdUrl, '--etcd-layout', BY_CLUSTER, '--admin-user', 'ada'];
  const [team, alone] = await Promise.all([
    startProduct(behindProxy(direct)),
    copyByKind().then((args) => startProduct({ args })),
  ]);
  admin = asUser(team, 'ada');
  guest = asUser(team, 'guest', ['system:masters']);
  Object.assign(products, { [BY_CLUSTER]: admin, [BY_KIND]: alone });
});

afterAll(async () => {
  await Promise.all(Object.values(products).map((product) => product.stop()));
  lifetime.abort();
  await fleet?.stop();
});

/** A kind's objects by their place, as the API servers give them and as the product does. */
async function bothViews(product, served, clusters) {
  const kind = kindId(served);
  const theirs = {};
  const ours = {};
  const type = { apiVersion: apiVersionOf(served), kind: served.kind };
  // Samples that were put straight into etcd have no uid, and lack the server's defaults too.
  const comparable = ({ metadata, ...rest }) => {
    const resourceVersion = product === admin ? metadata.resourceVersion : 'that of the copy';
    return metadata.uid ? { ...rest, metadata: { ...metadata, resourceVersion } } : 'present';
  };
  for (const { name: cluster } of clusters) {
    const list = await fleet.cluster(cluster).request('GET', resourcePath(served));
    for (const item of parseLosslessJson(list.text).items) {
      const { namespace = '', name } = item.metadata;
      theirs[[cluster, namespace, name]] = comparable({ ...type, ...item });
    }
    const { rows, coverage } = await product.get('/api/rows', { kind, cluster, limit: 1000 });
    expect(coverage.clusters, kind).toMatchObject([{ state: 'live', message: '' }]);
    for (const { namespace, name } of rows) {
      const query = new URLSearchParams({ cluster, kind, namespace, name });
      const text = await (await product.fetch(`/api/object?${query}`)).text();
      ours[[cluster, namespace, name]] = comparable(parseLosslessJson(text).object);
    }
  }
  return { theirs, ours };
}

/** Returns how many objects there are, once the two agree. */
function agreement(product, served, clusters) {
  return vi.waitFor(async () => {
    const { theirs, ours } = await bothViews(product, served, clusters);
    expect(ours).toEqual(theirs);
    return Object.keys(ours).length;
  }, 45_000);
}

describe.each([BY_CLUSTER, BY_KIND])('in the layout %s', (layout) => {
  test('each API server is a cluster, and nothing else is', async () => {
    const states = async () =>
      Object.values(await clustersOf(products[layout])).map(({ name, state }) => [name, state]);
    await expect.poll(states).toEqual(NAMES.map((name) => [name, 'live']));
  });

  test.each([...DEFAULT_KINDS, CUSTOM].map((kind) => [kindId(kind), kind]))(
    "%s equal the API servers' answers",
    async (_, served) => {
      expect(await agreement(products[layout], served, [east, west])).toBeGreaterThan(0);
    },
  );
});

test('so does every other kind that a server stores', async () => {
  const left = [...DEFAULT_KINDS.map(kindId), 'secrets'];
  const others = TYPES.kinds.filter((kind) => !left.includes(kindId(kind)));
  const counts = await Promise.all(others.map((served) => agreement(admin, served, [east])));
  expect(counts.filter(Boolean).length).toBeGreaterThan(15);
});

test("a Secret's values are nowhere, and an encrypted one is reported", async () => {
  const window = () => admin.get('/api/rows', { kind: 'secrets', q: 'database' });
  await expect.poll(window).toMatchObject({
    rows: [{ cluster: 'eastern', cells: { type: 'Opaque', data: 1 } }],
    coverage: {
      complete: false,
      clusters: [
        { name: 'eastern', state: 'live' },
        { state: 'partial', message: 'skipped: default/database is encrypted at rest (aescbc)' },
      ],
    },
  });
  const database = { ...CART, kind: 'secrets', name: 'database' };
  const { object } = await admin.get('/api/object', { ...database, cluster: 'eastern' });
  expect(object.data).toEqual({ password: '' });
  expect(object.metadata.annotations).toBeUndefined();
  await expect(admin.get('/api/object', database)).rejects.toThrow(/503.*encrypted at rest/);

  const refusals = await Promise.all([
    post(admin, '/api/secrets/reveal', { ...database, cluster: 'eastern', key: 'password' }),
    admin.fetch(`/k8s/clusters/eastern${SECRETS}`),
    admin.fetch(`/k8s/clusters/eastern${SECRETS}/database`),
  ]);
  expect(refusals.map(({ status }) => status)).toEqual([403, 403, 403]);
});

test('a write through an API server shows, and is recorded as a change', async () => {
  const labels = { track: 'canary' };
  await west.request('PATCH', '/api/v1/namespaces/default/pods/cart', { metadata: { labels } });
  await expect
    .poll(() => admin.get('/api/rows', { kind: 'pods', labelSelector: 'track=canary' }))
    .toMatchObject({ rows: [{ cluster: 'western', name: 'cart' }] });
  await expect.poll(async () => (await admin.get('/api/changes', CART)).items).not.toEqual([]);
});

test('kubectl reads these clusters, and nothing can change them', async () => {
  const kubectl = await kubectlWith(await kubeconfigFrom(admin), testSignal());
  expect(await kubectl('--context fleetglass/western get pods -o name')).toBe('pod/cart\n');
  expect(await kubectl('--context fleetglass/western delete pod cart')).toMatch(
    /^FAILED.*only be read/,
  );
  expect(await kubectl('--context fleetglass/western logs cart')).toMatch(
    /^FAILED.*without an API server/,
  );

  const request = { action: { type: 'delete' }, targets: [{ ...CART, uid: 'any' }] };
  for (const path of ['/api/actions/preview', '/api/actions']) {
    const response = await post(admin, path, request);
    expect([response.status, await response.text()]).toEqual([
      403,
      expect.stringContaining('cannot be changed'),
    ]);
  }
  expect((await west.request('GET', '/api/v1/namespaces/default/pods/cart')).status).toBe(200);
});

test.each([
  'clusters',
  'kinds',
  'rows?kind=pods',
  'search?q=cart',
  'overview',
  'changes',
  'compare?kind=pods&namespace=default&name=cart',
  'completions?kind=pods&key=cluster',
  'export?kind=pods',
  'event-types',
  'controllers',
  'kubeconfig',
  'access',
])('/api/%s names these clusters to admins alone', async (route) => {
  const textFor = async (who) => (await who.fetch(`/api/${route}`)).text();
  await expect.poll(() => textFor(admin)).toMatch(/eastern|western/);
  expect(await textFor(guest)).not.toMatch(/eastern|western/);
});

test('whoever is no admin gets no object by its name either', async () => {
  const paths = [
    `/api/object?${new URLSearchParams(CART)}`,
    '/k8s/clusters/western/api/v1/namespaces/default/pods/cart',
    '/k8s/clusters/western/apis',
  ];
  const statusesFor = (who) =>
    Promise.all(paths.map(async (path) => (await who.fetch(path)).status));
  expect(await statusesFor(admin)).toEqual([200, 200, 200]);
  expect(await statusesFor(guest)).toEqual([403, 403, 403]);
  expect(await (await guest.fetch('/k8s/api/v1/pods')).text()).not.toMatch(/cart|western/);
});
