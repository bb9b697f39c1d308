import { expect, onTestFinished, test } from 'vitest';
import { stringify } from 'yaml';
import { collectWatch, placeOf } from '@/e2e/support/product/gateway';
import { contextOf, kubeconfigOf, scratchFolder } from '@/e2e/support/kubeconfigs';
import { simulate, testSignal } from '@/e2e/support/local-fleet';
import { crd, pod } from '@/e2e/support/objects';
import { startProduct } from '@/e2e/support/product/product';
import { putRegistry, registry, saveRegistry, selecting } from '@/e2e/support/product/registries';

async function twoClusters() {
  const clusters = [await simulate('east'), await simulate('west')];
  for (const cluster of clusters)
    for (const namespace of ['a', 'b', 'c']) cluster.put('pods', pod(namespace, { namespace }));
  const [east, west] = clusters;
  const scratch = scratchFolder(testSignal());
  const contexts = kubeconfigOf({ east: contextOf(east), west: contextOf(west) });
  const args = ['--kubeconfig', scratch.write('config', contexts), '--data-dir', scratch.folder];
  async function start(...flags) {
    const product = await startProduct({ args: [...args, ...flags] });
    onTestFinished(() => product.stop());
    return product;
  }
  return { east, west, start };
}

const statesOf = async (product, kind = 'pods') =>
  (await product.get('/api/rows', { kind })).coverage.clusters.map(({ state }) => state);
const podRequests = ({ requests }) => requests.filter(({ path }) => path.endsWith('/pods'));

test('a registry is previewed, saved, guarded by its version, and in force from the next start', async () => {
  const { west, start } = await twoClusters();
  let product = await start();
  await expect.poll(() => statesOf(product)).toEqual(['live', 'live']);
  const backendStore = { openSearch: { addresses: ['https://search.example.com'] } };
  const spec = { ...selecting(['Pod@a', 'ConfigMap'], { exclude: ['west'] }), backendStore };
  const preview = async (object) => {
    const body = JSON.stringify({ name: 'one', registry: object });
    return (await product.fetch('/api/cache/preview', { method: 'POST', body })).json();
  };
  const planned = await preview(registry('one', spec));
  expect(planned).toMatchObject({
    defaults: 'end',
    starts: [{ kind: 'configmaps', clusters: ['east'], namespaces: [] }],
    notes: [expect.stringContaining('backendStore is ignored')],
  });
  expect(planned.stops.filter(({ kind }) => /^(pods|namespaces)$/.test(kind))).toMatchObject([
    { clusters: ['west'], except: [], objects: 3 },
    { clusters: ['east'], except: ['a'], objects: 2 },
  ]);

  const body = stringify(registry('one', selecting(['Pod'])));
  const first = await (await product.fetch('/api/registries/one', { method: 'PUT', body })).json();
  await saveRegistry(product, 'one', spec);
  expect((await putRegistry(product, first)).status).toBe(409);
  expect((await putRegistry(product, registry('one', spec), '?create=true')).status).toBe(409);
  const bad = await putRegistry(product, registry('two', selecting(['a/b/c/Pod'])));
  expect([bad.status, (await bad.json()).error.code]).toEqual([400, 'bad-registry']);
  expect((await product.get('/api/registries/one/revisions')).items).toHaveLength(2);

  await product.stop();
  west.requests.length = 0;
  product = await start();
  await expect.poll(() => statesOf(product)).toEqual(['partial', 'uncached']);
  await expect.poll(() => statesOf(product, 'namespaces')).toEqual(['live', 'live']);
  expect(podRequests(west)).toEqual([]);
  expect(await preview(null)).toMatchObject({
    defaults: 'return',
    stops: [{ kind: 'configmaps' }],
  });
  await product.fetch('/api/registries/one', { method: 'DELETE' });
  await expect.poll(() => statesOf(product)).toEqual(['live', 'live']);
  expect((await product.fetch('/api/registries/one')).status).toBe(404);
});

test('/k8s refuses or warns of what is left out, and open watches gain what is added', async () => {
  const { start } = await twoClusters();
  const product = await start();
  await saveRegistry(product, 'nowhere', selecting(['Pod'], { clusterNames: ['gone'] }));
  await expect.poll(() => statesOf(product, 'namespaces')).toEqual(['live', 'live']);
  const refused = await product.fetch('/k8s/api/v1/pods');
  expect([refused.status, (await refused.json()).message]).toEqual([
    503,
    expect.stringContaining('no registry selects'),
  ]);

  await saveRegistry(product, 'east', selecting(['Pod@a', 'Pod@b'], { clusterNames: ['east'] }));
  await expect.poll(() => statesOf(product)).toEqual(['partial', 'uncached']);
  const merged = await product.fetch('/k8s/api/v1/pods');
  expect(merged.headers.get('warning')).toMatch(/east \(partial.*west \(uncached/);
  expect((await merged.json()).items.map(placeOf)).toEqual(['east/a', 'east/b']);
  expect((await product.fetch('/k8s/api/v1/namespaces/c/pods')).status).toBe(503);
  for (const name of ['east', 'west'])
    expect((await product.get(`/k8s/clusters/${name}/api/v1/pods`)).items).toHaveLength(3);

  const watch = '/k8s/api/v1/pods?watch=true&allowWatchBookmarks=true';
  const { events } = collectWatch(await product.fetch(watch));
  const brief = collectWatch(await product.fetch(`${watch}&timeoutSeconds=1`));
  await brief.ended;
  expect(brief.events.map(({ type }) => type)).toEqual(['ADDED', 'ADDED', 'BOOKMARK']);
  await saveRegistry(product, 'west', selecting(['Pod@c'], { clusterNames: ['west'] }));
  await expect
    .poll(() => events.map(({ object }) => placeOf(object)))
    .toEqual(['east/a', 'east/b', 'west/c']);
});

test('default kinds wait for a hub’s first list, and start if it cannot be had', async () => {
  const { east, west, start } = await twoClusters();
  const names = { group: 'search.karmada.io', plural: 'resourceregistries', version: 'v1alpha1' };
  const definition = crd({ ...names, kind: 'ResourceRegistry' });
  definition.spec.scope = 'Cluster';
  east.put('customresourcedefinitions.apiextensions.k8s.io', definition);
  const id = definition.metadata.name;
  east.put(id, registry('one', selecting(['Pod@a'])));
  const release = east.intercept(({ kindId }) => (kindId === id ? 'hang' : undefined));
  const product = await start('--hub', 'east');
  await expect.poll(() => statesOf(product, 'namespaces')).toEqual(['live', 'live']);
  const early = podRequests(west);
  // On a very slow machine the wait may have run out by now.
  if ((await product.get('/api/registries')).inForce === 'pending') expect(early).toEqual([]);

  east.goDown();
  await expect.poll(async () => (await statesOf(product))[1]).toBe('live');
  expect(await product.get('/api/registries')).toMatchObject({
    inForce: 'defaults',
    home: { synced: false },
  });
  release();
  east.comeBack();
  await expect.poll(() => statesOf(product)).toEqual(['partial', 'partial']);
  east.goDown();
  await expect.poll(async () => (await product.get('/api/registries')).home.state).toBe('stale');
  expect((await statesOf(product))[1]).toBe('partial');
});
