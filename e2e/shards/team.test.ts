import { beforeAll, expect, test } from 'vitest';
import { parse } from 'yaml';
import { testSignal } from '@/e2e/support/local-fleet';
import { pod } from '@/e2e/support/objects';
import { post } from '@/e2e/support/product/actions';
import { clientOf } from '@/e2e/support/product/product';
import { planReplicas } from '@/e2e/support/product/replicas';
import { asUser, grant, may } from '@/e2e/support/product/team';
import { borrowApiServers } from '@/e2e/support/servers/server-pool';

const lifetime = new AbortController();
let products;

beforeAll(async () => {
  const fleet = await borrowApiServers(['east']);
  const east = fleet.cluster('east');
  for (const namespace of ['shop', 'vault']) {
    await east.create('/api/v1/namespaces', { metadata: { name: namespace } });
    for (let index = 0; index < 12; index++) {
      await east.create(
        `/api/v1/namespaces/${namespace}/pods`,
        pod(`${namespace}-${index}`, { namespace }),
      );
    }
  }
  const rules = [may(['get', 'list', 'watch'], ['pods'])];
  await grant(east, { namespace: 'shop', subject: { kind: 'User', name: 'ann' }, rules });
  const args = [`--kubeconfig=${fleet.kubeconfig}`, '--auth=proxy'];
  products = await (await planReplicas(2, args, lifetime.signal)).startAll();
  return async () => {
    lifetime.abort();
    await fleet.stop();
  };
});

test("every shard answers with the user's own permissions", async () => {
  for (const ann of products.map((product) => asUser(product, 'ann'))) {
    await expect.poll(async () => (await ann.get('/api/rows', { kind: 'pods' })).total).toBe(12);
    const { coverage } = await ann.get('/api/rows', { kind: 'pods' });
    expect(coverage.clusters).toMatchObject([{ state: 'partial', cutByRights: true }]);
    for (const path of [
      '/api/search?q=-1',
      '/api/search?q=1',
      '/api/export?kind=pods',
      '/api/completions?kind=pods&key=name',
      '/k8s/api/v1/pods',
    ]) {
      const text = await (await ann.fetch(path)).text();
      expect(text, path).toContain('shop-');
      expect(text, path).not.toContain('vault');
    }
  }
});

test('a credential holds on every replica until it is revoked on any', async () => {
  const [first, second] = products.map((product) => asUser(product, 'ann'));
  const { token } = parse(await (await first.fetch('/api/kubeconfig')).text()).users[0].user;
  const holders = products.map(({ url }) => clientOf(url, { authorization: `Bearer ${token}` }));
  const statuses = () =>
    Promise.all(holders.map(async (one) => (await one.fetch('/api/clusters')).status));
  expect(await statuses()).toEqual([200, 200]);
  const stream = await holders[0].fetch('/api/rows?kind=pods&watch=true', { signal: testSignal() });

  const [{ id }] = (await second.get('/api/credentials')).items;
  await second.fetch(`/api/credentials?id=${id}`, { method: 'DELETE' });
  expect(await statuses()).toEqual([401, 401]);
  expect(await stream.text()).toContain('shop-');
});

test("a user's views are theirs on every replica", async () => {
  const [first, second] = products;
  await post(asUser(first, 'ann'), '/api/views', { name: 'Mine', path: '/resources/pods' });
  expect((await asUser(second, 'ann').get('/api/views')).items).toMatchObject([{ name: 'Mine' }]);
  expect((await asUser(second, 'bob').get('/api/views')).items).toEqual([]);
  await asUser(second, 'ann').fetch('/api/views?name=Mine', { method: 'DELETE' });
  expect((await asUser(first, 'ann').get('/api/views')).items).toEqual([]);
});
