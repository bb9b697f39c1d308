import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { startSimulatedCluster } from '@/lib/demo/simulator';
import { act, outcomes, post, preview, run } from '@/e2e/support/product/actions';
import { contextOf, kubeconfigOf, scratchFolder } from '@/e2e/support/kubeconfigs';
import { crd, pod } from '@/e2e/support/objects';
import { startProduct } from '@/e2e/support/product/product';

const running = new AbortController();
const LABEL = { type: 'label', labels: { fix: 'yes' } };
const CRDS = 'customresourcedefinitions.apiextensions.k8s.io';
const CONFIG = `clusters:
  marked: { protected: true }
  labelled: { labels: { stage: Production } }`;
const NAMES = ['a', 'b', 'c', 'marked', 'labelled', 'hub'];
const clusters = {};
let args, product;

beforeAll(async () => {
  for (const name of NAMES) clusters[name] = await startSimulatedCluster({ name }, running.signal);
  const helm = { group: 'helm.toolkit.fluxcd.io', plural: 'helmreleases', kind: 'HelmRelease' };
  clusters.a.put(CRDS, crd(helm));
  const members = { group: 'cluster.karmada.io', plural: 'clusters', kind: 'Cluster' };
  clusters.hub.put(CRDS, crd(members));
  const scratch = scratchFolder(running.signal);
  const contexts = Object.fromEntries(NAMES.map((name) => [name, contextOf(clusters[name])]));
  contexts.alias = contexts.marked;
  clusters.alias = clusters.marked;
  args = [
    '--kubeconfig',
    scratch.write('config', kubeconfigOf(contexts)),
    '--config',
    scratch.write('settings', CONFIG),
    '--data-dir',
    scratch.folder,
  ];
  product = await startProduct({ args });
  await product.get('/api/rows', { kind: 'pods', wait: 30 });
});

afterAll(async () => {
  await product?.stop();
  running.abort();
});

function podsIn(names, name, metadata) {
  return names.map((cluster) => {
    const { uid } = clusters[cluster].put('pods', pod(name, metadata)).metadata;
    return { cluster, kind: 'pods', namespace: 'default', name, uid };
  });
}

const isLabelled = ({ cluster, name }) =>
  clusters[cluster].get('pods', 'default', name).metadata.labels?.fix === 'yes';
const audited = async (text) => (await product.get('/api/audit', { text })).items;

/** Injects the fault into the next write that is not a dry run. */
function onNextWrite(cluster, fault) {
  const remove = clusters[cluster].intercept(({ method, query }) => {
    if (method === 'GET' || query.has('dryRun')) return undefined;
    remove();
    return fault();
  });
  onTestFinished(remove);
}

test('a lost reply is an unknown outcome, which stops the run and which a retry settles', async () => {
  const targets = podsIn(['c', 'b', 'a'], 'lost');
  onNextWrite('b', () => 'cut-mid-body');
  expect(outcomes(await act(product, LABEL, targets))).toEqual(['done', 'unknown', 'skipped']);
  expect(targets.map(isLabelled)).toEqual([false, true, true]);
  expect(outcomes(await audited('lost'))).toEqual(['unknown', 'done']);
  const again = await preview(product, LABEL, targets);
  expect(again.items.map(({ state }) => state)).toEqual(['unchanged', 'unchanged', 'ready']);
});

test.each([
  [{ status: 403, message: 'not yours' }, 'failed'],
  [{ status: 500, message: 'failed calling webhook "x"' }, 'failed'],
  [{ status: 504, message: 'etcd is slow' }, 'unknown'],
])('the answer %j is the outcome %s', async (fault, outcome) => {
  onNextWrite('a', () => fault);
  expect(await act(product, LABEL, podsIn(['a', 'b'], 'refused'))).toMatchObject([
    { outcome, message: expect.stringContaining(fault.message.slice(1)) },
    { outcome: 'skipped' },
  ]);
});

test('a run waits out a 429, and goes on', async () => {
  onNextWrite('a', () => ({ status: 429, retryAfter: 1 }));
  const targets = podsIn(['a', 'b'], 'throttled');
  expect(outcomes(await act(product, LABEL, targets))).toEqual(['done', 'done']);
  expect(outcomes(await audited('throttled'))).toEqual(['done', 'done']);
});

test.each([
  [LABEL, [{ message: expect.stringContaining('was not validated') }]],
  [{ type: 'delete' }, []],
  [{ type: 'evict' }, []],
])('%j works behind a proxy that refuses a dryRun query', async (action, warnings) => {
  const refusal = { status: 400, message: 'dryRun is not supported' };
  onTestFinished(clusters.a.intercept(({ query }) => (query.has('dryRun') ? refusal : undefined)));
  const targets = podsIn(['a'], `proxied-${action.type}`);
  const checked = await preview(product, action, targets);
  expect(checked.items).toMatchObject([{ state: 'ready', warnings }]);
  expect(checked.items[0].changes).toHaveLength(action === LABEL ? 1 : 0);
  expect(isLabelled(targets[0])).toBe(false);
  expect(outcomes(await run(product, action, checked))).toEqual(['done']);
});

test.each([LABEL, { type: 'delete' }, { type: 'evict' }])(
  'an object that is replaced just before a $type arrives is left alone',
  async (action) => {
    const targets = podsIn(['a'], 'raced');
    onNextWrite('a', () => void podsIn(['a'], 'raced', { uid: crypto.randomUUID() }));
    expect((await act(product, action, targets))[0].message).toContain('A new object');
    expect(isLabelled(targets[0])).toBe(false);
  },
);

test.each([
  ['evict', 'Would be evicted.', 'Evicted.'],
  ['delete', 'Would be deleted,', 'Deleted,'],
])('the dry run of %s says "%s", and its run "%s"', async (type, forecast, report) => {
  const checked = await preview(product, { type }, podsIn(['a'], `worded-${type}`));
  expect(checked.items[0].message).toContain(forecast);
  expect((await run(product, { type }, checked))[0].message).toContain(report);
});

test('a cancelled run finishes the write under way, and sends no other', async () => {
  const targets = podsIn(['a', 'b', 'c'], 'cancelled');
  clusters.a.freeze();
  onTestFinished(() => clusters.a.thaw());
  const response = await post(product, '/api/actions', {
    action: LABEL,
    targets,
    confirmation: '3 clusters',
  });
  let text = '';
  for await (const part of response.body.pipeThrough(new TextDecoderStream())) {
    if (!text) {
      await product.fetch(`/api/actions?run=${JSON.parse(part).run}`, { method: 'DELETE' });
      clusters.a.thaw();
    }
    text += part;
  }
  expect(text.match(/(?<="outcome":")\w+/g)).toEqual(['done', 'skipped', 'skipped']);
  expect(targets.map(isLabelled)).toEqual([true, false, false]);
});

test.each([
  [['a', 'b'], '2 clusters'],
  [['marked'], 'marked'],
  [['labelled'], 'labelled'],
  [['alias'], 'alias'],
])('a write to %j is refused until "%s" is typed', async (names, phrase) => {
  const targets = podsIn(names, 'guarded');
  const refused = await post(product, '/api/actions', {
    action: LABEL,
    targets,
    confirmation: 'yes',
  });
  expect([refused.status, (await refused.json()).error.message]).toEqual([
    428,
    expect.stringContaining(`"${phrase}"`),
  ]);
  expect(targets.some(isLabelled)).toBe(false);
  await run(product, LABEL, await preview(product, LABEL, targets));
  expect(targets.every(isLabelled)).toBe(true);
});

test('a deletion is not confirmed by the phrase of a milder write', async () => {
  const { confirmation } = await preview(product, { type: 'delete' }, podsIn(['a', 'b'], 'doomed'));
  expect(confirmation.phrase).toBe('delete doomed in 2 clusters');
});

test('deleting a namespace or a CRD is confirmed by its name', async () => {
  clusters.a.put('namespaces', { metadata: { name: 'shop' } });
  for (const [kind, name] of [
    ['ns', 'shop'],
    ['crd', 'helmreleases.helm.toolkit.fluxcd.io'],
  ]) {
    const { confirmation } = await preview(product, { type: 'delete' }, [
      { cluster: 'a', kind, name },
    ]);
    expect(confirmation.phrase).toBe(`delete ${name} in a`);
  }
});

test('Flux, Helm, Karmada and a controller are each named, with a link where there is an owner', async () => {
  const warningsOf = async (metadata) =>
    (await preview(product, { type: 'delete' }, podsIn(['a'], 'owned', metadata))).items[0]
      .warnings;
  const flux = {
    'helm.toolkit.fluxcd.io/name': 'shop',
    'helm.toolkit.fluxcd.io/namespace': 'default',
  };
  const annotations = { 'meta.helm.sh/release-name': 'shop' };
  const labels = { owner: 'helm', name: 'shop', status: 'deployed' };
  clusters.a.put('helmreleases.helm.toolkit.fluxcd.io', { metadata: { name: 'shop' } });
  clusters.a.put('secrets', { metadata: { name: 'sh.helm.release.v1.shop.v3', labels } });
  const ownerReferences = [
    { apiVersion: 'apps/v1', kind: 'ReplicaSet', name: 'rs', uid: 'u', controller: true },
  ];
  for (const [metadata, message, name] of [
    [{ labels: flux, annotations }, "Flux's HelmRelease shop", 'shop'],
    [{ annotations }, 'The Helm release shop', 'sh.helm.release.v1.shop.v3'],
    [{ labels: { 'karmada.io/managed': 'true' } }, 'Karmada', undefined],
    [{ ownerReferences }, 'The ReplicaSet rs', 'rs'],
  ]) {
    // A dry run gives no link while the owner's kind is slow to be listed.
    const warned = async () =>
      (await warningsOf(metadata)).map((one) => [one.message, one.owner?.name]);
    await expect.poll(warned).toEqual([[expect.stringContaining(message), name]]);
  }
  expect(await warningsOf({ labels: { 'app.kubernetes.io/instance': 'shop' } })).toEqual([]);
});

test("Karmada's warning links to the template on the hub, and not to a namesake", async () => {
  const labels = { 'karmada.io/managed': 'true' };
  const [copy] = podsIn(['a', 'b'], 'propagated', { labels });
  const [{ uid, ...template }] = podsIn(['hub'], 'propagated');
  const owners = async () =>
    (await preview(product, LABEL, [copy])).items[0].warnings.map(({ owner }) => owner);
  await expect.poll(owners).toEqual([template]);
});

test.each([
  [{ type: 'explode' }, {}, 'action.type must be apply, edit, scale'],
  [{ type: 'drain' }, {}, '"drain" is not for pods'],
  [{ type: 'scale', replicas: -1 }, {}, 'action.replicas must be a whole number'],
  [{ type: 'label', labels: { 'a b': 'c' } }, {}, 'label key "a b"'],
  [{ type: 'cordon' }, {}, '"cordon" is not for pods'],
  [{ type: 'edit', base: 'metadata: {name: a}', draft: 'a: 1\n\tb: 2' }, {}, 'draft, line 2'],
  [LABEL, { namespace: '' }, 'needs a namespace'],
  [LABEL, { name: '' }, 'targets.0.name is required'],
  [LABEL, { uid: undefined }, 'targets.0.uid is required'],
  [LABEL, { cluster: 'nowhere' }, 'no cluster "nowhere"'],
])('the action %j on %j is refused with its cause', async (action, change, cause) => {
  const targets = [{ ...podsIn(['a'], 'plain')[0], ...change }];
  const { error } = await (await post(product, '/api/actions', { action, targets })).json();
  expect(error.message).toContain(cause);
});

test('a write through /k8s is audited, the log outlives a restart, and --read-only refuses all', async () => {
  const targets = podsIn(['a'], 'kept');
  podsIn(['a'], 'by-kubectl');
  await product.fetch('/k8s/clusters/a/api/v1/namespaces/default/pods/by-kubectl', {
    method: 'DELETE',
  });
  await product.stop();
  product = await startProduct({ args: [...args, '--read-only', '--history', 'off'] });
  expect(await audited('by-kubectl')).toMatchObject([
    { user: 'operator', via: 'k8s', action: 'delete', cluster: 'a', kind: 'pods', outcome: 'done' },
  ]);
  for (const path of ['/api/actions', '/api/actions/preview']) {
    expect((await post(product, path, { action: LABEL, targets })).status).toBe(403);
  }
  expect(isLabelled(targets[0])).toBe(false);
});
