import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { inCheckout } from '@/e2e/support/checkout';
import { contextOf, kubeconfigOf, scratchFolder } from '@/e2e/support/kubeconfigs';
import { simulate, testSignal } from '@/e2e/support/local-fleet';
import { crd, pod } from '@/e2e/support/objects';
import { startProduct } from '@/e2e/support/product/product';
import {
  healthRule,
  infoOf,
  putRule,
  rule,
  saveRule,
  statusesOf,
  widget,
  WIDGETS,
} from '@/e2e/support/product/rules';
import { borrowApiServers } from '@/e2e/support/servers/server-pool';

const CRD_FILE = inCheckout('deploy/customization-crd.yaml');

let fleet, hub;
beforeAll(async () => {
  fleet = await borrowApiServers(['hub']);
  hub = fleet.cluster('hub');
  await apply(crd(WIDGETS));
  await hub.kubectl(['wait', '--for=condition=Established', 'crd/widgets.example.com']);
  for (const object of [widget('little', 1), widget('big', 50)]) await apply(object);
});
afterAll(() => fleet?.stop());

const apply = (object) => hub.kubectl(['apply', '-f', '-'], JSON.stringify(object));
const homeOf = async (product) => (await product.get('/api/interpreters')).home;

async function installCrd() {
  await hub.kubectl(['apply', '-f', CRD_FILE]);
  await hub.kubectl(['wait', '--for=condition=Established', '-f', CRD_FILE]);
  await expect.poll(() => hub.kubectl(['get', 'ric']).then(() => true)).toBe(true);
}

async function start(...flags) {
  const args = ['--kubeconfig', fleet.kubeconfig, '--hub', 'hub', ...flags];
  const product = await startProduct({ args });
  onTestFinished(() => product.stop());
  await expect.poll(async () => (await homeOf(product)).state).not.toBe('syncing');
  return product;
}

test('kubectl and the routes see the changes of each other, from before the CRD is there', async () => {
  const product = await start('--hub-writes');
  expect(await homeOf(product)).toMatchObject({ hub: 'hub', synced: false, state: 'absent' });
  expect(await statusesOf(product)).toEqual({ little: null, big: null });
  await installCrd();
  await expect.poll(() => statusesOf(product)).toEqual({ little: 'Healthy', big: 'Healthy' });

  await apply(healthRule('size', 'return obj.spec.size < 10'));
  await apply(healthRule('a-broken-one', 'return return'));
  await expect.poll(() => statusesOf(product)).toEqual({ little: 'Healthy', big: 'Degraded' });
  await expect
    .poll(async () => (await infoOf(product, 'a-broken-one'))?.problem)
    .toContain('line 2');

  const first = await product.get('/api/interpreters/size');
  const opposite = healthRule('size', 'return obj.spec.size > 10');
  await saveRule(product, { ...opposite, metadata: first.metadata });
  expect(await statusesOf(product)).toEqual({ little: 'Degraded', big: 'Healthy' });
  expect(JSON.parse(await hub.kubectl(['get', 'ric', 'size', '-ojson'])).spec).toEqual(
    opposite.spec,
  );
  expect(await hub.kubectl(['apply', 'view-last-applied', 'ric', 'size'])).toContain('size < 10');
  expect((await putRule(product, first)).status).toBe(409);
  const { items } = await product.get('/api/interpreters/size/revisions');
  expect(items.map(({ object }) => object.spec)).toEqual([opposite.spec, first.spec]);

  await saveRule(product, rule('argo', { ArgoHealth: 'return { status = "Missing" }' }));
  await product.fetch('/api/interpreters/size', { method: 'DELETE' });
  expect(await statusesOf(product)).toEqual({ little: 'Unknown', big: 'Unknown' });
  await product.fetch('/api/interpreters/a-broken-one', { method: 'DELETE' });
  expect(await statusesOf(product)).toEqual({ little: 'Missing', big: 'Missing' });
  const exported = await (await product.fetch('/api/interpret/export')).text();
  await hub.kubectl(['delete', 'ric', '--all']);
  await expect.poll(() => statusesOf(product)).toEqual({ little: 'Healthy', big: 'Healthy' });
  expect(await hub.kubectl(['create', '--validate=strict', '-oname', '-f', '-'], exported)).toMatch(
    /^\S+\/argo\s*$/,
  );
});

test.each([
  [[], '--hub-writes'],
  [['--hub-writes', '--read-only'], '--read-only'],
])('with %j nothing is written to the hub', async (flags, cause) => {
  await installCrd();
  const product = await start(...flags);
  const response = await putRule(product, healthRule('refused', 'return true'));
  expect([response.status, await response.text()]).toEqual([403, expect.stringContaining(cause)]);
  expect((await product.fetch('/api/interpreters/argo', { method: 'DELETE' })).status).toBe(403);
  expect(await hub.kubectl(['get', 'ric', '-oname'])).not.toContain('refused');
});

test('a hub that is no context is refused at the start', async () => {
  await expect(
    startProduct({ args: ['--kubeconfig', fleet.kubeconfig, '--hub', 'hug'] }),
  ).rejects.toThrow('Did you mean "hub"?');
});

test('no health result is shown until all rules have been listed, and they outlive their hub', async () => {
  const home = await simulate('home');
  const member = await simulate('member');
  const CRDS = 'customresourcedefinitions.apiextensions.k8s.io';
  const names = { group: 'config.karmada.io', plural: 'resourceinterpretercustomizations' };
  const definition = crd({
    ...names,
    kind: 'ResourceInterpreterCustomization',
    version: 'v1alpha1',
  });
  home.put(CRDS, { ...definition, spec: { ...definition.spec, scope: 'Cluster' } });
  const put = (object) => home.put(`${names.plural}.${names.group}`, object);
  // More than a page, with the rule that matters on the last.
  for (let index = 0; index < 510; index++) put(rule(`empty-${index}`, {}));
  put(healthRule('pods', 'return true', { target: { apiVersion: 'v1', kind: 'Pod' } }));
  member.put('pods', pod('cart'));
  const release = home.intercept(({ query }) =>
    query.has('continue') ? { status: 500 } : undefined,
  );
  const contexts = { home: contextOf(home), member: contextOf(member) };
  const kubeconfig = scratchFolder(testSignal()).write('config', kubeconfigOf(contexts));
  member.put(CRDS, crd(WIDGETS));
  member.put('widgets.example.com', widget('little', 1));
  const product = await startProduct({ args: ['--kubeconfig', kubeconfig, '--hub', 'home'] });
  onTestFinished(() => product.stop());

  await expect.poll(() => homeOf(product)).toMatchObject({ synced: false, state: 'unreachable' });
  await expect.poll(() => statusesOf(product)).toEqual({ little: null });
  expect((await product.get('/api/interpreters')).items).toEqual([]);
  const rulesNote = async () =>
    (await product.get('/api/rows', { kind: 'pods' })).coverage.rules?.message;
  await expect.poll(rulesNote).toContain('not loaded');
  expect((await product.fetch('/api/interpret/export')).status).toBe(503);

  release();
  await expect.poll(() => statusesOf(product, 'pods')).toEqual({ cart: 'Healthy' });
  home.goDown();
  await expect.poll(rulesNote).toContain('may be out of date');
  expect(await statusesOf(product, 'pods')).toEqual({ cart: 'Healthy' });
});
