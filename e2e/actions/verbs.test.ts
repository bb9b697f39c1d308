import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { crd, pod } from '@/e2e/support/objects';
import { act, preview, run, runLines } from '@/e2e/support/product/actions';
import { startProduct } from '@/e2e/support/product/product';
import { installCrds, target, WIDGET_CRD, WIDGETS, workload } from '@/e2e/support/product/writes';
import { asUser, behindProxy, grant, may } from '@/e2e/support/product/team';
import { borrowApiServers } from '@/e2e/support/servers/server-pool';
import { APPS, CORE } from '@/e2e/support/servers/workloads';

const BATCH = '/apis/batch/v1/namespaces/default';
const BUDGETS = '/apis/policy/v1/namespaces/default/poddisruptionbudgets';
const SYNCS = '/apis/example.com/v1/namespaces/default/syncs';

let fleet, east, product;

const get = async (path) => (await east.request('GET', path)).json;
const outcomes = (results) => results.map(({ outcome }) => outcome);
const first = async (action, one) => (await preview(product, action, [one])).items[0];
const clusterWide = (kind, name) => ({ ...target(kind, name), namespace: '' });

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

describe('drain', () => {
  const ownedBy = (kind) => ({
    ownerReferences: [{ apiVersion: 'apps/v1', kind, name: 'owner', uid: '1', controller: true }],
  });
  const addNode = (name) => east.create('/api/v1/nodes', { metadata: { name } });
  const isCordoned = async (name) =>
    (await get(`/api/v1/nodes/${name}`)).spec.unschedulable === true;
  /** No kubelet runs here, so a pod stays Terminating until the test does its part. */
  const finishDeletion = (name) =>
    east.request('DELETE', `${CORE}/pods/${name}`, { gracePeriodSeconds: 0 });

  async function addPod(name, nodeName, metadata, spec = {}) {
    const object = pod(name, metadata);
    await east.create(`${CORE}/pods`, { ...object, spec: { ...object.spec, nodeName, ...spec } });
    const status = { phase: 'Running', conditions: [{ type: 'Ready', status: 'True' }] };
    await east.request('PATCH', `${CORE}/pods/${name}/status`, { status });
  }

  const allow = (name, disruptionsAllowed) =>
    east.request('PATCH', `${BUDGETS}/${name}/status`, {
      status: {
        observedGeneration: 1,
        disruptionsAllowed,
        currentHealthy: 1 + disruptionsAllowed,
        desiredHealthy: 1,
        expectedPods: 2,
      },
    });

  /** A node with one pod, which a budget of the same name protects. */
  async function guardedNode(name) {
    await addNode(name);
    await addPod(name, name, { ...ownedBy('StatefulSet'), labels: { app: name } });
    await east.create(BUDGETS, {
      metadata: { name },
      spec: { minAvailable: 1, selector: { matchLabels: { app: name } } },
    });
    await allow(name, 0);
  }

  test('a dry run sorts the pods, and the run writes nothing without the options that they need', async () => {
    await guardedNode('mixed');
    await addPod('agent', 'mixed', ownedBy('DaemonSet'));
    await addPod('bare', 'mixed');
    await addPod('cache', 'mixed', ownedBy('ReplicaSet'), {
      volumes: [{ name: 'tmp', emptyDir: {} }],
    });
    await addPod('static', 'mixed', { annotations: { 'kubernetes.io/config.mirror': '1' } });
    await addPod('web', 'mixed', ownedBy('ReplicaSet'));
    await addPod('elsewhere', 'other');
    const node = clusterWide('nodes', 'mixed');

    const checked = await preview(product, { type: 'drain' }, [node]);
    expect(checked.items).toMatchObject([
      {
        state: 'failed',
        message: expect.stringMatching(/force: default\/bare.*deleteEmptyDirData: default\/cache/),
        pods: [
          { name: 'agent', state: 'skip' },
          { name: 'bare', state: 'refused', needs: ['force'] },
          { name: 'cache', state: 'refused', needs: ['deleteEmptyDirData'] },
          {
            name: 'mixed',
            state: 'blocked',
            message: expect.stringContaining('budget mixed needs 1'),
          },
          { name: 'static', state: 'skip' },
          { name: 'web', state: 'evict' },
        ],
      },
    ]);
    expect(outcomes(await run(product, { type: 'drain' }, checked))).toEqual(['failed']);
    expect(
      await first({ type: 'drain', force: true, deleteEmptyDirData: true }, node),
    ).toMatchObject({
      state: 'ready',
      message: 'Would be cordoned, and 4 pods would be evicted.',
      warnings: [{ owner: { kind: 'poddisruptionbudgets.policy', name: 'mixed' } }],
    });
    expect(await isCordoned('mixed')).toBe(false);
    expect(
      (await get(`${CORE}/pods`)).items.filter((one) => one.metadata.deletionTimestamp),
    ).toEqual([]);
  });

  test('a run waits out a budget, and ends once each pod is gone or is a new one', async () => {
    await guardedNode('db');
    await addPod('free', 'db', ownedBy('ReplicaSet'));
    await addPod('daemon', 'db', ownedBy('DaemonSet'));
    const checked = await preview(product, { type: 'drain' }, [clusterWide('nodes', 'db')]);
    const seen = [];
    let result;
    for await (const line of runLines(product, { type: 'drain' }, checked)) {
      if (line.outcome) result = line;
      for (const { name, state } of line.progress?.pods ?? []) {
        if (name === 'db') seen.push(state);
        if (state === 'blocked') await allow('db', 1);
        if (state !== 'terminating') continue;
        expect(await isCordoned('db')).toBe(true);
        // A StatefulSet's next pod takes the name with no moment between that a poll would catch.
        if (name === 'db') await east.putStored('pods/default/db', pod('db', { uid: 'successor' }));
        else await finishDeletion(name);
      }
    }
    expect(seen).toEqual(['evict', 'blocked', 'terminating', 'gone']);
    expect(result).toMatchObject({ outcome: 'done', message: expect.stringContaining('2 pods') });
    const { items } = await product.get('/api/audit', { text: 'drain db' });
    expect(items.map(({ action, name, outcome }) => `${action} ${name} ${outcome}`).sort()).toEqual(
      ['cordon db done', 'drain db done', 'evict db done', 'evict free done'],
    );
    expect((await first({ type: 'drain' }, clusterWide('nodes', 'db'))).state).toBe('unchanged');
  });

  test('a drain that is cancelled or times out names the budget, and leaves the next node cordoned', async () => {
    await guardedNode('stuck');
    await addNode('waiting');
    const nodes = ['stuck', 'waiting'].map((name) => clusterWide('nodes', name));
    const lines = [];
    for await (const line of runLines(
      product,
      { type: 'drain' },
      await preview(product, { type: 'drain' }, nodes),
    )) {
      lines.push(line);
      if (line.progress?.pods[0].state !== 'blocked') continue;
      await product.fetch(`/api/actions?run=${lines[0].run}`, { method: 'DELETE' });
    }
    expect(lines.filter(({ outcome }) => outcome)).toMatchObject([
      {
        outcome: 'failed',
        message: 'The node stays cordoned. The drain was cancelled, with 0 of 1 pod gone.',
      },
      { outcome: 'skipped', message: expect.stringMatching(/^The node stays cordoned/) },
    ]);
    expect(lines.findLast(({ progress }) => progress).progress.pods).toMatchObject([
      { state: 'blocked', message: expect.stringContaining('budget stuck') },
    ]);
    expect(await act(product, { type: 'drain', timeoutSeconds: 1 }, nodes)).toMatchObject([
      {
        outcome: 'failed',
        message: expect.stringContaining('timed out after 1 s, with 0 of 1 pod gone'),
      },
      { outcome: 'skipped' },
    ]);
    expect([await isCordoned('stuck'), await isCordoned('waiting')]).toEqual([true, true]);
  });

  test.each([
    ['force', {}, {}],
    ['deleteEmptyDirData', ownedBy('ReplicaSet'), { volumes: [{ name: 'tmp', emptyDir: {} }] }],
  ])(
    '%s covers only the pods that the dry run showed, unless there was none',
    async (option, metadata, spec) => {
      const name = option.toLowerCase();
      const names = [`${name}-empty`, name];
      for (const one of names) await addNode(one);
      await addPod(`${name}-seen`, name, metadata, spec);
      const action = { type: 'drain', [option]: true };
      const checked = await preview(
        product,
        action,
        names.map((one) => clusterWide('nodes', one)),
      );
      await addPod(`${name}-late`, name, metadata, spec);
      expect(await run(product, action, checked)).toMatchObject([
        { outcome: 'skipped' },
        { outcome: 'failed', message: expect.stringContaining(`lose data: default/${name}-late.`) },
      ]);
      expect(await Promise.all(names.map(isCordoned))).toEqual([false, false]);

      const items = checked.items.map(({ target }) => ({
        target: { ...target, podUids: undefined },
      }));
      const results = [];
      for await (const line of runLines(product, action, { items })) {
        if (line.outcome) results.push(line);
        for (const one of line.progress?.pods ?? []) {
          if (one.state === 'terminating') await finishDeletion(one.name);
        }
      }
      expect(outcomes(results)).toEqual(['done', 'done']);
    },
  );

  test('all nodes are cordoned before the first eviction, and a pod that comes later is not forced out', async () => {
    const names = ['one', 'two'];
    for (const name of names) await addNode(name);
    await addPod('loner', 'one');
    const action = { type: 'drain', force: true };
    const checked = await preview(
      product,
      action,
      names.map((name) => clusterWide('nodes', name)),
    );
    const results = [];
    for await (const line of runLines(product, action, checked)) {
      if (line.outcome) results.push(line);
      if (line.progress?.pods[0]?.state !== 'terminating') continue;
      expect(await isCordoned('two')).toBe(true);
      await addPod('latecomer', 'two');
      await finishDeletion('loner');
    }
    expect(results).toMatchObject([
      { outcome: 'done' },
      {
        outcome: 'failed',
        message: expect.stringMatching(/^The node stays cordoned.*default\/latecomer/),
      },
    ]);
    expect((await get(`${CORE}/pods/latecomer`)).metadata.deletionTimestamp).toBeUndefined();
  });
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
