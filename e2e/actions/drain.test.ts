import { afterAll, beforeAll, expect, test } from 'vitest';
import { pod } from '@/e2e/support/objects';
import { act, outcomes, preview, run, runLines } from '@/e2e/support/product/actions';
import { startProduct } from '@/e2e/support/product/product';
import { clusterWide } from '@/e2e/support/product/writes';
import { borrowApiServers } from '@/e2e/support/servers/server-pool';
import { CORE } from '@/e2e/support/servers/workloads';

const BUDGETS = '/apis/policy/v1/namespaces/default/poddisruptionbudgets';

let fleet, east, product;

const get = async (path) => (await east.request('GET', path)).json;
const first = async (action, one) => (await preview(product, action, [one])).items[0];

beforeAll(async () => {
  fleet = await borrowApiServers(['east']);
  east = fleet.cluster('east');
  product = await startProduct({ args: ['--kubeconfig', fleet.kubeconfig] });
  await product.get('/api/rows', { kind: 'pods', wait: 30 });
});

afterAll(async () => {
  await product?.stop();
  await fleet?.stop();
});

const ownedBy = (kind) => ({
  ownerReferences: [{ apiVersion: 'apps/v1', kind, name: 'owner', uid: '1', controller: true }],
});
const addNode = (name) => east.create('/api/v1/nodes', { metadata: { name } });
const isCordoned = async (name) => (await get(`/api/v1/nodes/${name}`)).spec.unschedulable === true;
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
  expect(await first({ type: 'drain', force: true, deleteEmptyDirData: true }, node)).toMatchObject(
    {
      state: 'ready',
      message: 'Would be cordoned, and 4 pods would be evicted.',
      warnings: [{ owner: { kind: 'poddisruptionbudgets.policy', name: 'mixed' } }],
    },
  );
  expect(await isCordoned('mixed')).toBe(false);
  expect((await get(`${CORE}/pods`)).items.filter((one) => one.metadata.deletionTimestamp)).toEqual(
    [],
  );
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
  expect(items.map(({ action, name, outcome }) => `${action} ${name} ${outcome}`).sort()).toEqual([
    'cordon db done',
    'drain db done',
    'evict db done',
    'evict free done',
  ]);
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
      staysCordoned: true,
    },
    {
      outcome: 'skipped',
      staysCordoned: true,
      message: expect.stringMatching(/^The node stays cordoned/),
    },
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
