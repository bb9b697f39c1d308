import { rmSync, writeFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { startSimulatedCluster } from '@/lib/demo/simulator';
import { contextOf, kubeconfigOf, scratchFolder } from '@/e2e/support/kubeconfigs';
import { startProduct } from '@/e2e/support/product/product';
import { act, clusterOf, clustersOf, podsOf } from '@/e2e/support/product/product-views';

const ARN = 'arn:aws:eks:eu-west-1:111122223333:cluster/prod';
const ODD_NAMES = [
  ARN,
  ARN.replace('/', '--'),
  'a b,c&d=e#f?',
  '100%2F',
  '../..',
  '生产 🚀',
  '__proto__',
  '*',
  'two\nlines',
];

const lifetime = new AbortController();
const scratch = scratchFolder(lifetime.signal);
let product, one, two, options;

const path = (name) => join(scratch.folder, name);
const save = (name, contexts, entryName?) => scratch.write(name, kubeconfigOf(contexts, entryName));
const stateOf = async (name) => (await clusterOf(product, name))?.state;
const expectPods = (name, pods) => expect.poll(() => podsOf(product, name)).toEqual(pods);

async function startCluster(name) {
  const cluster = await startSimulatedCluster({ name }, lifetime.signal);
  cluster.put('pods', { metadata: { name } });
  return cluster;
}

beforeAll(async () => {
  [one, two] = await Promise.all(['one', 'two'].map(startCluster));
  save('first', { shared: contextOf(one) });
  save('second', { shared: contextOf(two), 'prod-eu': contextOf(two) });
  scratch.write('broken', 'contexts: [{name: empty, context: {cluster: "", user: ""}}]');
  save('folder/a.yaml', { admin: contextOf(one) }, 'me');
  save('folder/b.yaml', { admin: contextOf(two) }, 'me');
  const config = scratch.write(
    'config.yaml',
    `data-dir: data
clusters:
  "*": {labels: {tier: test}}
  "prod-*": {labels: {tier: prod, region: eu}}`,
  );
  const files = ['first', 'second', 'broken', 'folder', 'edited'].map(path);
  const KUBECONFIG = ['', files[0], '', ...files.slice(1), ''].join(delimiter);
  options = { args: ['--config', config], env: { KUBECONFIG } };
  product = await startProduct(options);
});

afterAll(async () => {
  await product?.stop();
  lifetime.abort();
});

test('files in KUBECONFIG merge, the first definition wins, and empty segments are skipped', async () => {
  await expectPods('shared', ['one']);
  await expectPods('prod-eu', ['two']);
  expect(await product.get('/api/clusters')).toMatchObject({ demo: false, warnings: [] });
});

test('files in a folder each send their own token, under distinct names', async () => {
  await expectPods('admin@a', ['one']);
  await expectPods('admin@b', ['two']);
});

test('a broken context is listed with its reason', async () => {
  expect(await clusterOf(product, 'empty')).toMatchObject({
    state: 'unreachable',
    message: 'the context names no cluster',
    origin: path('broken'),
  });
});

test('two contexts of one cluster both work and name each other', async () => {
  await expect
    .poll(() => clusterOf(product, 'shared'))
    .toMatchObject({ state: 'live', twins: ['admin@a'] });
  await expect
    .poll(() => clusterOf(product, 'admin@a'))
    .toMatchObject({ state: 'live', twins: ['shared'] });
});

test('labels from the config file are shown and can be searched', async () => {
  const clusters = await clustersOf(product);
  expect(clusters['prod-eu'].labels).toEqual({ tier: 'prod', region: 'eu' });
  expect(clusters.shared.labels).toEqual({ tier: 'test' });
  const query = { kind: 'pods', q: 'cluster-label:region=eu', wait: 60 };
  expect((await product.get('/api/rows', query)).rows).toMatchObject([{ cluster: 'prod-eu' }]);
});

describe('odd context names', () => {
  let odd;
  const saveAs = (names) =>
    save('edited', Object.fromEntries(names.map((name) => [name, contextOf(odd)])));

  beforeAll(async () => {
    odd = await startCluster('odd');
    saveAs(ODD_NAMES);
  });

  test.each(ODD_NAMES)('%j has its own rows, facet and objects', async (cluster) => {
    await expectPods(cluster, ['odd']);
    const { rows, facets } = await product.get('/api/rows', { kind: 'pods', cluster });
    expect(rows).toMatchObject([{ cluster, name: 'odd' }]);
    expect(Object.entries(facets.cluster)).toContainEqual([cluster, 1]);
    const reference = { cluster, kind: 'pods', namespace: 'default', name: 'odd' };
    expect(await product.get('/api/object', reference)).toMatchObject({
      cluster,
      object: { metadata: { name: 'odd' } },
    });
  });

  test('a rename reaches an open stream, and leaves the look-alike alone', async () => {
    const response = await product.fetch('/api/rows?kind=pods&q=odd&watch=true');
    const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
    const readUntil = async (wanted) => {
      let text = '';
      while (!text.includes(wanted)) {
        const { done, value } = await reader.read();
        expect(done).toBe(false);
        text += value;
      }
      return text;
    };
    expect(await readUntil(ARN)).toContain('event: snapshot');
    saveAs([`${ARN}/renamed`, ODD_NAMES[1]]);
    expect(await readUntil(`${ARN}/renamed`)).toContain('event: delta');
    await reader.cancel();
    await expectPods(`${ARN}/renamed`, ['odd']);
    expect(await podsOf(product, ARN)).toEqual([]);
    expect(await podsOf(product, ODD_NAMES[1])).toEqual(['odd']);
  });
});

describe('edits', () => {
  let cluster;
  const warnings = async () => (await product.get('/api/clusters')).warnings;

  beforeAll(async () => {
    cluster = await startCluster('kept');
  });

  test('an added context appears and the others are not disturbed', async () => {
    await expect.poll(() => stateOf('shared')).toBe('live');
    const { since } = await clusterOf(product, 'shared');
    save('edited', { added: contextOf(cluster) });
    await expectPods('added', ['kept']);
    expect(await clusterOf(product, 'shared')).toMatchObject({ state: 'live', since });
  });

  test('a token that is rotated in place is used', async () => {
    cluster.token = 'rotated';
    cluster.cutWatches();
    await expect.poll(() => stateOf('added')).toBe('stale');
    writeFileSync(path('edited'), kubeconfigOf({ added: contextOf(cluster) }));
    cluster.put('pods', { metadata: { name: 'later' } });
    await expectPods('added', ['kept', 'later']);
  });

  test('a half-edited file is reported and costs no cluster', async () => {
    await expect.poll(() => stateOf('added')).toBe('live');
    writeFileSync(path('edited'), 'users:\n- user: {token: "hunter2');
    await expect.poll(warnings).toEqual([expect.stringContaining('edited: line 2 is not valid')]);
    expect(await stateOf('added')).toBe('live');
    expect(product.output()).not.toContain('hunter2');
    save('edited', { added: contextOf(cluster) });
    await expect.poll(warnings).toEqual([]);
  });

  test('a removed context leaves no row and no connection', async () => {
    rmSync(path('edited'));
    await expect.poll(() => stateOf('added')).toBeUndefined();
    expect(await podsOf(product, 'added')).toEqual([]);
    await expect.poll(() => cluster.openConnections()).toBe(0);
  });
});

test('a pause sends nothing, counts as complete, and outlives a crash along with the names', async () => {
  const resting = await startCluster('resting');
  save('edited', { [ARN]: contextOf(resting) });
  rmSync(path('broken'));
  rmSync(path('folder/a.yaml'));
  await expectPods(ARN, ['resting']);
  const { state, since } = await act(product, ARN, 'pause');
  expect(state).toBe('paused');
  await expect.poll(() => resting.openConnections()).toBe(0);
  resting.requests.length = 0;

  await product.stop('SIGKILL');
  product = await startProduct(options);
  await expectPods('admin@b', ['two']);
  const { coverage, facets } = await product.get('/api/rows', { kind: 'configmaps', wait: 60 });
  expect(coverage.complete).toBe(true);
  expect(coverage.clusters).toContainEqual(expect.objectContaining({ name: ARN, state, since }));
  expect(facets.cluster).not.toHaveProperty(ARN);
  const reference = new URLSearchParams({
    cluster: ARN,
    kind: 'po',
    namespace: 'default',
    name: 'resting',
  });
  expect((await product.fetch(`/api/object?${reference}`)).ok).toBe(false);
  await act(product, ARN, 'retry');
  await expectPods('admin@b', ['two']);
  expect(resting.requests).toEqual([]);

  await act(product, ARN, 'resume');
  await expectPods(ARN, ['resting']);
});
