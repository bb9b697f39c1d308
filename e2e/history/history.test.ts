import { mkdtempSync, readdirSync, rmSync, statSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { filesHolding } from '@/e2e/support/files';
import { crd, pod } from '@/e2e/support/objects';
import { startProduct } from '@/e2e/support/product/product';
import { borrowApiServers } from '@/e2e/support/servers/server-pool';

const PODS = '/api/v1/namespaces/default/pods';
const dataDir = mkdtempSync(join(tmpdir(), 'fleetglass-history-'));
let fleet, east, product;

const changes = (query = {}) => product.get('/api/changes', query);
const typesOf = async (name) => (await changes({ name })).items.map(({ type }) => type);

async function start(...args) {
  product = await startProduct({
    args: ['--kubeconfig', fleet.kubeconfig, '--data-dir', dataDir, ...args],
  });
  await expect.poll(async () => (await changes()).coverage.complete).toBe(true);
}

async function record(kind) {
  await expect.poll(async () => (await changes({ kind })).coverage.complete).toBe(true);
}

beforeAll(async () => {
  fleet = await borrowApiServers(['east']);
  east = fleet.cluster('east');
  for (const name of ['still', 'lost']) await east.create(PODS, pod(name));
});

afterAll(async () => {
  await product?.stop();
  await fleet?.stop();
  rmSync(dataDir, { recursive: true });
});

test('a first sync invents no change', async () => {
  await start();
  expect(await changes({ kind: 'pods' })).toMatchObject({ items: [], total: 0 });
});

test('an object from creation to deletion is recorded with fields and managers, and the deleted object can be read', async () => {
  await east.kubectl(['create', 'deployment', 'cart', '--image=shop/cart:1']);
  await east.kubectl(['set', 'image', 'deployment/cart', 'cart=shop/cart:2']);
  await east.kubectl(['label', 'deployment', 'cart', 'tier=gold']);
  await east.kubectl(['delete', 'deployment', 'cart']);
  await expect.poll(() => typesOf('cart')).toEqual(['deleted', 'updated', 'updated', 'created']);

  const { items } = await changes({ kind: 'deploy', cluster: 'east', namespace: 'default' });
  expect(items.map(({ manager }) => manager)).toEqual([
    null,
    'kubectl-label',
    'kubectl-set',
    'kubectl-create',
  ]);
  expect(items[1].fields).toEqual([{ path: 'metadata.labels.tier', before: null, after: 'gold' }]);
  expect(items[2].fields).toEqual([
    {
      path: expect.stringMatching(/containers.*image$/),
      before: 'shop/cart:1',
      after: 'shop/cart:2',
    },
  ]);
  const { object } = await product.get('/api/changes/object', { id: items[0].id });
  expect(object).toMatchObject({ kind: 'Deployment', metadata: { labels: { tier: 'gold' } } });
  expect((await changes({ name: 'cart', since: new Date().toISOString() })).total).toBe(0);
});

test('heartbeats are left out, a change of health is kept, and a repeated warning folds', async () => {
  const report = (status, second) => ({
    status: {
      conditions: [{ type: 'Ready', status, lastHeartbeatTime: `2026-01-01T00:00:0${second}Z` }],
    },
  });
  await east.create('/api/v1/nodes', { metadata: { name: 'worker' }, ...report('True', 0) });
  for (const [second, status] of ['True', 'True', 'True', 'False'].entries()) {
    await east.request('PATCH', '/api/v1/nodes/worker/status', report(status, second));
  }
  // Each kind has a watch of its own, so only this keeps the Event behind the Node.
  await expect.poll(() => typesOf('worker')).toEqual(['health', 'created']);
  const events = '/api/v1/namespaces/default/events';
  await east.create(events, {
    metadata: { name: 'worker.1' },
    type: 'Warning',
    reason: 'Rebooted',
    count: 1,
    involvedObject: { apiVersion: 'v1', kind: 'Node', name: 'worker' },
  });
  for (const count of [2, 3]) await east.request('PATCH', `${events}/worker.1`, { count });

  const latest = async () => (await changes({ name: 'worker' })).items;
  await expect
    .poll(latest)
    .toMatchObject([
      { type: 'warning', kind: 'nodes', count: 3 },
      { type: 'health' },
      { type: 'created' },
    ]);
  const transition = { path: 'health.status', before: 'Healthy', after: 'Degraded' };
  expect((await latest())[1].fields).toContainEqual(transition);
});

test('no credential reaches the data folder, the log or an answer', async () => {
  await Promise.all([record('secrets'), record('configmaps')]);
  const apply = (kind, content) => {
    const object = { apiVersion: 'v1', kind, metadata: { name: 'keys' }, ...content };
    return east.kubectl(['apply', '-f', '-'], JSON.stringify(object));
  };
  const values = ['first-s3cr3t-value', 'other-s3cr3t-value'];
  for (const value of values) {
    await apply('Secret', { stringData: { plain: value } });
    await apply('ConfigMap', { data: { 'db-password': value, note: `note-${value[0]}` } });
  }
  await east.kubectl(['delete', 'secret,configmap', 'keys']);
  await expect.poll(async () => (await changes({ name: 'keys' })).total).toBe(6);

  const { items } = await changes({ name: 'keys' });
  const deleted = items.filter(({ hasObject }) => hasObject);
  const objects = await Promise.all(
    deleted.map(({ id }) => product.get('/api/changes/object', { id })),
  );
  const said = JSON.stringify([items, objects, product.output()]);
  const forms = values.flatMap((value) => [value, btoa(value)]);
  expect([...forms, 'last-applied'].filter((text) => said.includes(text))).toEqual([]);
  expect(filesHolding(dataDir, ...forms)).toEqual([]);
  expect(filesHolding(dataDir, 'note-o')).not.toEqual([]);

  const paths = [dataDir, ...readdirSync(dataDir).map((name) => join(dataDir, name))];
  expect(paths.filter((path) => statSync(path).mode & 0o077)).toEqual([]);
});

test("a Secret's rotation shows, also when a label or its keys change with it", async () => {
  await record('secrets');
  const secrets = '/api/v1/namespaces/default/secrets';
  await east.create(secrets, { metadata: { name: 'rotated' }, stringData: { a: 'one' } });
  for (const patch of [
    { stringData: { a: 'two' } },
    { metadata: { labels: { v: '3' } }, stringData: { a: 'three' } },
    { stringData: { b: 'four' } },
  ])
    await east.request('PATCH', `${secrets}/rotated`, patch);
  const updates = async () =>
    (await changes({ name: 'rotated', type: 'updated' })).items
      .map(({ fields }) => fields.map(({ path, after }) => `${path} ${after}`))
      .reverse();
  await expect
    .poll(updates)
    .toEqual([
      ['data (hidden: changed)'],
      ['metadata.labels.v 3', 'data (hidden: may have changed)'],
      ['data 2 keys'],
    ]);
});

test('a Secret that a tool has encoded or embedded is neither cached nor recorded', async () => {
  const works = { group: 'work.example.com', plural: 'works', kind: 'Work' };
  await east.create('/apis/apiextensions.k8s.io/v1/customresourcedefinitions', crd(works));
  await expect.poll(async () => (await product.fetch('/api/changes?kind=works')).ok).toBe(true);
  await record('works');
  const values = ['first-embedded-value', 'other-embedded-value'].map(btoa);
  const copies = [];
  for (const value of values) {
    const secret = {
      apiVersion: 'v1',
      kind: 'Secret',
      metadata: { name: 'sent' },
      data: { a: value },
    };
    copies.push(gzipSync(JSON.stringify(secret)).toString('base64'));
    const metadata = { name: 'sent', annotations: { 'tool.example/applied': copies.at(-1) } };
    const work = { apiVersion: `${works.group}/v1`, kind: 'Work', spec: { manifests: [secret] } };
    for (const object of [secret, work])
      await east.kubectl(['apply', '-f', '-'], JSON.stringify({ ...object, metadata }));
  }
  await expect.poll(async () => (await changes({ name: 'sent' })).total).toBe(4);

  const where = { cluster: 'east', namespace: 'default', name: 'sent' };
  const answers = await Promise.all([
    ...['secrets', 'works'].map((kind) => product.get('/api/object', { ...where, kind })),
    product.get('/api/compare', { ...where, kind: 'works' }),
    changes({ name: 'sent' }),
  ]);
  expect(answers[1].object.spec.manifests[0].data).toEqual({ a: '' });
  const said = JSON.stringify(answers);
  expect([...values, ...copies].filter((text) => said.includes(text))).toEqual([]);
  expect(filesHolding(dataDir, ...values, ...copies)).toEqual([]);

  // kubectl gets the values, which it might write back, and the audit log says so.
  const path = `/apis/${works.group}/v1/namespaces/default/works`;
  for (const address of [path, `${path}/sent`, `/clusters/east${path}/sent`])
    expect(await (await product.fetch(`/k8s${address}`)).text()).toContain(values[1]);
  const { items } = await product.get('/api/audit');
  expect(items.map(({ action, kind }) => `${action} ${kind}`)).toEqual(
    Array(3).fill('reveal works.work.example.com'),
  );
});

test('a release, its rollback and the release again are three entries, in order', async () => {
  await east.kubectl(['create', 'deployment', 'auth', '--image=auth-service:1.0']);
  for (const tag of ['2.0', '1.0', '2.0'])
    await east.kubectl(['set', 'image', 'deployment/auth', `*=auth-service:${tag}`]);
  const annotate = (pair) => east.kubectl(['annotate', '--overwrite', 'deployment/auth', pair]);
  for (const number of [1, 2, 3]) await annotate(`kubernetes.io/change-cause=release ${number}`);
  for (const second of [0, 1, 2]) await annotate(`synced=2026-01-01T00:00:0${second}Z`);
  const updates = async () =>
    (await changes({ name: 'auth', type: 'updated' })).items
      .map(({ fields, count }) => `${fields[0].after} ×${count}`)
      .reverse();
  await expect
    .poll(updates)
    .toEqual([
      'auth-service:2.0 ×1',
      'auth-service:1.0 ×1',
      'auth-service:2.0 ×1',
      'release 1 ×1',
      'release 2 ×1',
      'release 3 ×1',
      '2026-01-01T00:00:00Z ×1',
      '2026-01-01T00:00:02Z ×2',
    ]);
});

test('a relist records only what really changed, and the outage is a gap', async () => {
  const since = new Date().toISOString();
  await east.kill();
  await expect.poll(async () => (await changes({ since })).gaps).toMatchObject([{ to: null }]);
  await east.deleteStored('pods/default/lost');
  await east.restart();
  await expect.poll(() => typesOf('lost')).toEqual(['deleted']);
  const { items, gaps } = await changes({ kind: 'pods', since });
  expect(items).toMatchObject([{ name: 'lost', late: true }]);
  expect(gaps).toMatchObject([{ clusters: ['east'], cause: 'not watched' }]);
});

test('a kind whose CRD is deleted leaves no open gap', async () => {
  const crds = '/apis/apiextensions.k8s.io/v1/customresourcedefinitions';
  const kind = 'trials.trial.example.com';
  const isServed = async () => (await product.fetch(`/api/changes?kind=${kind}`)).ok;
  await east.create(crds, crd({ group: 'trial.example.com', plural: 'trials', kind: 'Trial' }));
  await expect.poll(isServed).toBe(true);
  await record(kind);
  // The entry shows that the watch has been recorded too.
  const trial = { apiVersion: 'trial.example.com/v1', kind: 'Trial', metadata: { name: 'trial' } };
  await east.create('/apis/trial.example.com/v1/namespaces/default/trials', trial);
  await expect.poll(() => typesOf('trial')).toEqual(['created']);

  await east.request('DELETE', `${crds}/${kind}`);
  await expect.poll(() => typesOf(kind)).toContain('deleted');
  // After a restart the kind is not cached.
  await product.stop();
  await start();
  const openGaps = async () =>
    (await changes()).gaps.flatMap(({ kinds, to }) => (to === null ? kinds : []));
  await expect.poll(openGaps).toContain('secrets');
  await expect.poll(openGaps).not.toContain(kind);
});

test('history survives a restart, and can be purged or turned off', async () => {
  const { items } = await changes({ name: 'cart' });
  await product.stop();
  const since = new Date().toISOString();
  await start();
  expect((await changes({ name: 'cart' })).items).toEqual(items);
  const { total, gaps } = await changes({ since });
  expect([total, gaps.map(({ kinds, to }) => [kinds, to === null])]).toEqual([
    0,
    [
      [
        ['configmaps', 'horizontalpodautoscalers.autoscaling', 'secrets', 'works.work.example.com'],
        true,
      ],
      [undefined, false],
    ],
  ]);

  expect((await product.fetch('/api/changes', { method: 'DELETE' })).ok).toBe(true);
  expect((await changes()).total).toBe(0);
  expect(filesHolding(dataDir, 'shop/cart:2')).toEqual([]);

  await product.stop();
  await start('--history', 'off');
  expect((await changes()).history).toMatchObject({ state: 'off' });
});
