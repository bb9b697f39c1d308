import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { inCheckout } from '@/e2e/support/checkout';
import { LocalFleet } from '@/e2e/support/local-fleet';
import { pod } from '@/e2e/support/objects';
import { startProduct } from '@/e2e/support/product/product';
import { putRegistry, registry, saveRegistry, selecting } from '@/e2e/support/product/registries';
import { startRealFleet } from '@/e2e/support/servers/real-fleet';

const CRD_FILE = inCheckout('deploy/registry-crd.yaml');

let fleet, hub;
beforeAll(async () => {
  fleet = await startRealFleet({ clusters: ['hub'], users: ['tenant'] });
  hub = fleet.cluster('hub');
  for (const namespace of ['a', 'b', 'c']) {
    await hub.create('/api/v1/namespaces', { metadata: { name: namespace } });
    await hub.create(`/api/v1/namespaces/${namespace}/pods`, pod(namespace, { namespace }));
  }
});
afterAll(() => fleet?.stop());

const kubectl = (command, input) => hub.kubectl(command.split(' '), input);
const apply = (name, spec) => kubectl('apply -f -', JSON.stringify(registry(name, spec)));

async function start(...flags) {
  const args = ['--kubeconfig', fleet.kubeconfig, '--context', 'hub', '--hub', 'hub', ...flags];
  const product = await startProduct({ args });
  onTestFinished(() => product.stop());
  return product;
}

test('kubectl and the routes share the registries of a hub, from before the CRD is there', async () => {
  const product = await start('--hub-writes');
  const pods = async () =>
    (await product.get('/api/rows', { kind: 'pods' })).rows.map(({ name }) => name);
  const report = () => product.get('/api/registries');
  await expect.poll(pods).toEqual(['a', 'b', 'c']);
  await expect.poll(report).toMatchObject({ inForce: 'defaults', home: { state: 'absent' } });

  await hub.kubectl(['apply', '-f', CRD_FILE]);
  await hub.kubectl(['wait', '--for=condition=Established', '-f', CRD_FILE]);
  await expect.poll(() => kubectl('get resourceregistry').then(() => true)).toBe(true);
  await expect(apply('bad', selecting(['a/b/c/Pod']))).rejects.toThrow('apiVersion');
  await apply('broken', selecting(['Pod'], { labelSelector: { matchLabels: { 'a b': 'c' } } }));
  await apply('first', selecting(['Pod@a']));
  await expect.poll(pods).toEqual(['a']);
  expect((await report()).items).toMatchObject([
    { name: 'broken', problem: expect.stringContaining('"a b"') },
    { name: 'first', problem: '', clusters: ['hub'] },
  ]);

  const first = await product.get('/api/registries/first');
  await saveRegistry(product, 'first', selecting(['Pod@b']));
  await expect.poll(pods).toEqual(['b']);
  expect(await kubectl('get resourceregistry first -ojsonpath={..namespace}')).toContain('b');
  expect((await putRegistry(product, first)).status).toBe(409);

  const reader = await start();
  const refused = await putRegistry(reader, registry('second', selecting(['Pod'])));
  expect([refused.status, await refused.text()]).toEqual([
    403,
    expect.stringContaining('--hub-writes'),
  ]);
  await kubectl('delete resourceregistry first');
  await expect.poll(pods).toEqual(['a', 'b', 'c']);
});

test('several namespaces need no permission outside them, and one that is forbidden is named', async () => {
  await kubectl('create clusterrole pods --verb=list,watch --resource=pods');
  for (const namespace of ['a', 'b'])
    await kubectl(`create rolebinding tenant -n ${namespace} --clusterrole=pods --user=tenant`);
  const endpoint = { server: hub.url, certificateAuthority: hub.ca };
  const apiServer = { endpoint, user: { token: hub.tokenOf('tenant') } };
  const local = new LocalFleet([{ name: 'hub', origin: 'test', apiServer }]);
  local.fleet.setRegistries([selecting(['Pod@a', 'Pod@b'])]);
  await expect.poll(() => local.names('pods')).toEqual(['hub/a', 'hub/b']);
  await expect.poll(() => local.report('hub').state).toBe('live');

  local.fleet.setRegistries([selecting(['Pod@a', 'Pod@c'])]);
  await expect
    .poll(() => local.report('hub'))
    .toMatchObject({ state: 'partial', message: expect.stringContaining('forbidden in c') });
  expect(await local.names('pods')).toEqual(['hub/a']);
  const within = (name) => local.fleet.caches.find('pods').coverage(['hub'], [name]).clusters[0];
  expect(['a', 'b', 'c'].map(within)).toMatchObject([
    { state: 'live' },
    { state: 'uncached', unselected: true },
    { state: 'forbidden' },
  ]);

  // The tenant can list neither all pods nor the namespaces, so only the registry knows of b.
  local.fleet.setRegistries([selecting(['Pod@b', 'Pod'])]);
  await expect.poll(() => local.names('pods')).toEqual(['hub/b']);
});
