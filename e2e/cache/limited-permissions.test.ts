import { afterAll, beforeAll, expect, test } from 'vitest';
import { LocalFleet } from '@/e2e/support/local-fleet';
import { pod } from '@/e2e/support/objects';
import { startRealFleet } from '@/e2e/support/servers/real-fleet';

const READABLE = ['one', 'three', 'two'];

let fleet;
let cluster;
const allowPods = (user, namespace) =>
  cluster.kubectl([
    'create',
    'rolebinding',
    user,
    '-n',
    namespace,
    '--clusterrole=pods',
    `--user=${user}`,
  ]);

beforeAll(async () => {
  fleet = await startRealFleet({
    clusters: ['real'],
    users: ['lister', 'nobody', 'promoted'],
  });
  cluster = fleet.cluster('real');
  for (const resource of ['pods', 'namespaces']) {
    await cluster.kubectl([
      'create',
      'clusterrole',
      resource,
      '--verb=get,list,watch',
      `--resource=${resource}`,
    ]);
  }
  await cluster.kubectl([
    'create',
    'clusterrolebinding',
    'lister',
    '--clusterrole=namespaces',
    '--user=lister',
  ]);
  for (const namespace of [...READABLE, 'closed']) {
    await cluster.create('/api/v1/namespaces', { metadata: { name: namespace } });
    await cluster.create(`/api/v1/namespaces/${namespace}/pods`, pod(namespace, { namespace }));
  }
  for (const namespace of READABLE) await allowPods('lister', namespace);
});
afterAll(() => fleet?.stop());

function as(user, { namespaces } = {}) {
  const endpoint = { server: cluster.url, certificateAuthority: cluster.ca };
  const apiServer = { endpoint, user: { token: cluster.tokenOf(user) } };
  return new LocalFleet([{ name: 'real', origin: 'test', namespaces, apiServer }], {
    refusalRetryMs: 1500,
  });
}

test('pods that are readable in three namespaces are found, watched and marked partial', async () => {
  const local = as('lister');
  await expect
    .poll(() => local.coverage('pods', 'real'))
    .toMatchObject({ state: 'partial', message: 'only in one, three, two' });
  expect(await local.read('pods')).toMatchObject({ total: 3, coverage: { complete: false } });
  expect((await local.read('pods', { namespace: ['one'] })).coverage.complete).toBe(true);
  await expect.poll(() => local.states('nodes')).toEqual(['forbidden']);
  await expect.poll(() => local.states('deployments')).toEqual(['forbidden']);
  await expect.poll(() => local.report('real').state).toBe('partial');

  await cluster.create('/api/v1/namespaces/two/pods', pod('watched', { namespace: 'two' }));
  await expect.poll(() => local.names('pods', { q: 'watched' })).toEqual(['real/watched']);
  await cluster.kubectl(['delete', 'pod', '-n', 'two', 'watched']);
});

test('no permissions at all is forbidden with the reason, never an empty success', async () => {
  const local = as('nobody');
  await expect
    .poll(() => local.coverage('pods', 'real'))
    .toMatchObject({
      state: 'forbidden',
      message: expect.stringContaining('User "nobody" cannot list resource "pods"'),
    });
  await expect.poll(() => local.report('real').state).toBe('forbidden');
});

test('permissions that are granted or taken away are followed', async () => {
  const local = as('promoted', { namespaces: READABLE });
  await allowPods('promoted', 'one');
  await allowPods('promoted', 'two');
  await expect.poll(() => local.names('pods')).toEqual(['real/one', 'real/two']);
  await cluster.kubectl(['delete', 'rolebinding', 'promoted', '-n', 'two']);
  await expect.poll(() => local.names('pods')).toEqual(['real/one']);
  await cluster.kubectl([
    'create',
    'clusterrolebinding',
    'promoted',
    '--clusterrole=pods',
    '--user=promoted',
  ]);
  await expect
    .poll(() => local.read('pods'))
    .toMatchObject({ total: 4, coverage: { complete: true } });
});
