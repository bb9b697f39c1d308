import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { crd } from '@/e2e/support/objects';
import { act, outcomes, preview, run } from '@/e2e/support/product/actions';
import { startProduct } from '@/e2e/support/product/product';
import {
  clusterWide,
  installCrds,
  target,
  WIDGET_CRD,
  WIDGETS,
  workload,
} from '@/e2e/support/product/writes';
import { asUser, behindProxy, grant, may } from '@/e2e/support/product/team';
import { borrowApiServers } from '@/e2e/support/servers/server-pool';
import { APPS, CORE } from '@/e2e/support/servers/workloads';

const BATCH = '/apis/batch/v1/namespaces/default';
const SYNCS = '/apis/example.com/v1/namespaces/default/syncs';

let fleet, east, product;

const get = async (path) => (await east.request('GET', path)).json;
const first = async (action, one) => (await preview(product, action, [one])).items[0];

function cronJob(name, podSpec = {}) {
  const { template } = workload('task', {}, { restartPolicy: 'Never', ...podSpec }).spec;
  const jobTemplate = { metadata: { labels: { team: 'data' } }, spec: { template } };
  return east.create(`${BATCH}/cronjobs`, {
    metadata: { name },
    spec: { schedule: '0 3 * * *', jobTemplate },
  });
}

beforeAll(async () => {
  fleet = await borrowApiServers(['east']);
  east = fleet.cluster('east');
  const syncs = crd({ group: 'example.com', plural: 'syncs', kind: 'Sync' });
  const spec = { type: 'object', properties: { suspend: { type: 'boolean' } } };
  syncs.spec.versions[0].schema = { openAPIV3Schema: { type: 'object', properties: { spec } } };
  await installCrds(east, [WIDGET_CRD, syncs]);
  product = await startProduct({ args: ['--kubeconfig', fleet.kubeconfig] });
  await product.get('/api/rows', { kind: 'pods', wait: 30 });
});

afterAll(async () => {
  await product?.stop();
  await fleet?.stop();
});

test('a trigger makes the Job that its dry run named, once, even for the longest name', async () => {
  const name = `${'a'.repeat(48)}.bcd`;
  const { metadata } = await cronJob(name);
  const checked = await preview(product, { type: 'trigger' }, [target('cj', name)]);
  expect((await get(`${BATCH}/jobs`)).items).toEqual([]);
  expect(outcomes(await run(product, { type: 'trigger' }, checked))).toEqual(['done']);
  expect(outcomes(await run(product, { type: 'trigger' }, checked))).toEqual(['unchanged']);
  expect((await first({ type: 'trigger' }, checked.items[0].target)).state).toBe('unchanged');
  const { items } = await get(`${BATCH}/jobs`);
  expect(items.map((job) => job.metadata)).toMatchObject([
    {
      name: checked.items[0].target.job,
      labels: { team: 'data' },
      annotations: { 'cronjob.kubernetes.io/instantiate': 'manual' },
    },
  ]);
  expect(items[0].metadata.ownerReferences).toEqual([
    { apiVersion: 'batch/v1', kind: 'CronJob', name, uid: metadata.uid, controller: true },
  ]);
});

test('suspend and resume write the switch that each kind has, and no other', async () => {
  const custom = (kind, name, spec) => ({
    apiVersion: 'example.com/v1',
    kind,
    metadata: { name },
    spec,
  });
  const { spec } = await cronJob('switched');
  await east.create(`${BATCH}/jobs`, {
    metadata: { name: 'switched' },
    spec: spec.jobTemplate.spec,
  });
  await east.create(`${APPS}/deployments`, workload('switched'));
  await east.create(SYNCS, custom('Sync', 'switched', {}));
  await east.create(WIDGETS, custom('Widget', 'switched', { paused: false }));
  await east.create(WIDGETS, custom('Widget', 'plain', {}));
  const kinds = ['cronjobs', 'jobs', 'deployments', 'syncs', 'widgets'];
  const targets = kinds.map((kind) => target(kind, 'switched'));
  const switches = () =>
    east.kubectl([
      'get',
      kinds.join(),
      'switched',
      '-o',
      'jsonpath={range .items[*]}{.spec.suspend}/{.spec.paused} {end}',
    ]);

  expect(outcomes(await act(product, { type: 'resume' }, targets))).toEqual(
    Array(5).fill('unchanged'),
  );
  await act(product, { type: 'suspend' }, targets);
  expect(await switches()).toBe('true/ true/ /true true/ /true ');
  await act(product, { type: 'resume' }, targets);
  expect(await switches()).toBe('false/ false/ / false/ /false ');
  expect(await first({ type: 'suspend' }, target('widgets', 'plain'))).toMatchObject({
    state: 'failed',
    message: expect.stringContaining('no switch'),
  });
  await expect(first({ type: 'suspend' }, target('sts', 'any'))).rejects.toThrow('is not for');
  const fieldOf = (kind) => product.get('/api/actions/suspend-field', { cluster: 'east', kind });
  expect([await fieldOf('syncs'), await fieldOf('widgets')]).toEqual([
    { field: 'suspend' },
    { field: null },
  ]);
});

test("set-image reaches a CronJob's init container, and names the containers that there are", async () => {
  await cronJob('imaged', { initContainers: [{ name: 'setup', image: 'shop/setup:1' }] });
  const action = { type: 'set-image', container: 'setup', image: 'shop/setup:2' };
  expect(outcomes(await act(product, action, [target('cj', 'imaged')]))).toEqual(['done']);
  expect((await get(`${BATCH}/cronjobs/imaged`)).spec.jobTemplate.spec.template.spec).toMatchObject(
    {
      initContainers: [{ image: 'shop/setup:2' }],
      containers: [{ image: 'shop/app:1' }],
    },
  );
  const { message } = await first({ ...action, container: 'web' }, target('cj', 'imaged'));
  expect(message).toMatch(/no container named web, only app.* setup/);
});

test('a finalizer is removed only from an object that is being deleted, and with a warning', async () => {
  const finalizers = ['example.com/a', 'example.com/b'];
  await east.create(`${CORE}/configmaps`, { metadata: { name: 'held', finalizers } });
  const remove = (finalizer) => ({ type: 'remove-finalizer', finalizer });
  const held = target('cm', 'held');
  expect((await first(remove(finalizers[0]), held)).message).toContain('not being deleted');

  await east.request('DELETE', `${CORE}/configmaps/held`);
  expect((await act(product, remove(finalizers[0]), [held]))[0].message).toContain(
    'still waits for example.com/b',
  );
  const checked = await preview(product, remove(finalizers[1]), [held]);
  expect(checked.items).toMatchObject([
    { state: 'ready', warnings: [{ message: expect.stringContaining('skips the cleanup') }] },
  ]);
  expect((await get(`${CORE}/configmaps/held`)).metadata.finalizers).toEqual([finalizers[1]]);
  expect(outcomes(await run(product, remove(finalizers[1]), checked))).toEqual(['done']);
  expect((await get(`${CORE}/configmaps/held`)).code).toBe(404);
});

test("a Namespace's own finalizer is removed through its subresource, but not by a dry run", async () => {
  await east.create('/api/v1/namespaces', { metadata: { name: 'stuck' } });
  await east.request('DELETE', '/api/v1/namespaces/stuck');
  const action = { type: 'remove-finalizer', finalizer: 'kubernetes' };
  const checked = await preview(product, action, [clusterWide('ns', 'stuck')]);
  expect(checked.items[0].state).toBe('ready');
  expect((await get('/api/v1/namespaces/stuck')).spec.finalizers).toEqual(['kubernetes']);
  expect(outcomes(await run(product, action, checked))).toEqual(['done']);
  expect((await get('/api/v1/namespaces/stuck')).code).toBe(404);
});

test.each([
  ['configmaps', 'utf8'],
  ['secrets', 'base64'],
])(
  'a value of %s is written byte for byte, unless it has changed meanwhile',
  async (kind, encoding) => {
    const path = `${CORE}/${kind}/texts`;
    const stored = (text) => Buffer.from(text).toString(encoding);
    const binary = { [kind === 'secrets' ? 'data' : 'binaryData']: { logo: '/wA=' } };
    await east.create(`${CORE}/${kind}`, { metadata: { name: 'texts' }, ...binary });
    await east.request('PATCH', path, { data: { 'app.ini': stored('old') } });
    const value = '\ufeffa = ü\r\nb = 2\n\tlast ';
    const action = { type: 'set-value', key: 'app.ini', value, base: 'old' };
    const texts = target(kind, 'texts');

    expect((await first({ ...action, key: 'logo' }, texts)).message).toContain('is binary');
    const unbased = { ...action, base: undefined };
    const checked = await preview(product, unbased, [texts]);
    await east.request('PATCH', path, { data: { 'app.ini': stored('theirs') } });
    expect(outcomes(await run(product, unbased, checked))).toEqual(['failed']);
    expect((await first(action, texts)).state).toBe('conflict');

    expect(outcomes(await act(product, { ...action, base: 'theirs' }, [texts]))).toEqual(['done']);
    expect((await get(path)).data['app.ini']).toBe(stored(value));
    expect(JSON.stringify(checked).includes('last')).toBe(kind === 'configmaps');
  },
);

test("a team's user gets no further than their own role, and needs no access to a CRD to suspend", async () => {
  const team = await startProduct(behindProxy(['--kubeconfig', fleet.kubeconfig]));
  onTestFinished(() => team.stop());
  const ann = asUser(team, 'ann');
  const subject = { kind: 'User', name: 'ann' };
  await grant(east, { subject, namespace: 'default', rules: [may(['get', 'patch'], ['syncs'])] });
  await east.create(SYNCS, {
    apiVersion: 'example.com/v1',
    kind: 'Sync',
    metadata: { name: 'hers' },
    spec: {},
  });
  await east.create('/api/v1/nodes', { metadata: { name: 'not-hers' } });

  const fieldOf = () =>
    ann.get('/api/actions/suspend-field', { cluster: 'east', kind: 'syncs' }).catch(String);
  await expect.poll(fieldOf).toEqual({ field: 'suspend' });
  expect(outcomes(await act(ann, { type: 'suspend' }, [target('syncs', 'hers')]))).toEqual([
    'done',
  ]);
  const forbidden = [{ message: expect.stringContaining('User "ann" cannot') }];
  const manifest = '{"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "not-hers"}}';
  expect(await act(ann, { type: 'apply', manifest, clusters: ['east'] })).toMatchObject(forbidden);
  expect(
    (await preview(ann, { type: 'drain' }, [clusterWide('nodes', 'not-hers')])).items,
  ).toMatchObject(forbidden);
  const copy = await ann.fetch(`/api/actions/copy?${new URLSearchParams(target('cm', 'texts'))}`);
  expect(copy.status).toBe(403);
});
