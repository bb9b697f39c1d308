import { afterAll, beforeAll, expect, test, vi } from 'vitest';
import { scratchFolder } from '@/e2e/support/kubeconfigs';
import { startProduct } from '@/e2e/support/product/product';
import { asUser, behindProxy, grant, may } from '@/e2e/support/product/team';
import { startRealFleet } from '@/e2e/support/servers/real-fleet';
import { RBAC_KINDS } from '@/lib/clusters/default-kinds';

const lifetime = new AbortController();
const scratch = scratchFolder(lifetime.signal);
let fleet, product;

/** Ann and Bob have the same role in red and blue. ABAC also lets Bob read ConfigMaps in blue and green. */
beforeAll(async () => {
  const policies = ['blue', 'green'].map((namespace) =>
    JSON.stringify({
      apiVersion: 'abac.authorization.kubernetes.io/v1beta1',
      kind: 'Policy',
      spec: { user: 'bob', namespace, resource: 'configmaps', readonly: true },
    }),
  );
  const file = scratch.write('policies.jsonl', policies.join('\n'));
  fleet = await startRealFleet({
    clusters: ['east'],
    ownFlags: { east: ['--authorization-mode=RBAC,ABAC', `--authorization-policy-file=${file}`] },
  });
  const east = fleet.cluster('east');
  for (const name of ['red', 'blue', 'green']) {
    await east.create('/api/v1/namespaces', { metadata: { name } });
    await east.create(`/api/v1/namespaces/${name}/configmaps`, { metadata: { name: 'one' } });
  }
  const rules = [may(['list'], ['pods'])];
  for (const name of ['ann', 'bob']) {
    for (const namespace of ['red', 'blue'])
      await grant(east, { namespace, subject: { kind: 'User', name }, rules });
  }
  const args = ['--kubeconfig', fleet.kubeconfig, '--admin-group', 'admins'];
  product = await startProduct(behindProxy(args));
  const admin = asUser(product, 'admin', ['admins']);
  const watched = async () =>
    (await admin.get('/api/cache')).items.filter(
      ({ kind, state }) => RBAC_KINDS.includes(kind) && state === 'live',
    );
  await vi.waitUntil(async () => (await watched()).length === RBAC_KINDS.length, {
    timeout: 60_000,
  });
});

afterAll(async () => {
  await product?.stop();
  await fleet?.stop();
  lifetime.abort();
});

/** The first answer that has every decision. */
async function configMapsOf(user, query = {}) {
  let window;
  const state = async () => {
    window = await asUser(product, user).get('/api/rows', { kind: 'configmaps', ...query });
    return window.coverage.clusters[0].state;
  };
  await expect.poll(state).not.toBe('syncing');
  return {
    namespaces: window.rows.map(({ namespace }) => namespace),
    message: window.coverage.clusters[0].message,
  };
}

test('what only ABAC allows is shown, though a user with the same roles was denied it', async () => {
  expect((await configMapsOf('ann')).namespaces).toEqual([]);
  expect(await configMapsOf('bob')).toEqual({
    namespaces: ['blue'],
    message: 'your permissions cover only blue; choose a namespace to have it checked',
  });
  expect((await configMapsOf('bob', { namespace: 'green' })).namespaces).toEqual(['green']);
});
