import { expect, onTestFinished, test } from 'vitest';
import { crd, pod } from '@/e2e/support/objects';
import { borrowApiServers } from './server-pool';

const CRDS = '/apis/apiextensions.k8s.io/v1/customresourcedefinitions';
const NAMESPACE = '/api/v1/namespaces/default';
const WIDGETS = '/apis/example.com/v1/namespaces/default/widgets';

async function borrow(name) {
  const fleet = await borrowApiServers([name]);
  onTestFinished(() => fleet.stop());
  return { fleet, cluster: fleet.cluster(name) };
}

test('a server is used again under a new name, without a trace of its last test', async () => {
  const { fleet, cluster } = await borrow('first');
  const service = {
    metadata: { name: 'web' },
    spec: { type: 'NodePort', clusterIP: '127.96.0.9', ports: [{ port: 80, nodePort: 30_001 }] },
  };
  await cluster.create(`${NAMESPACE}/services`, service);
  await cluster.create(`${NAMESPACE}/pods`, pod('held', { finalizers: ['example.com/hold'] }));
  await cluster.request('PATCH', NAMESPACE, { metadata: { labels: { used: 'yes' } } });
  await cluster.create(CRDS, crd({ group: 'example.com', plural: 'widgets', kind: 'Widget' }));
  await expect.poll(() => cluster.kubectl(['api-resources'])).toContain('widgets');
  await fleet.stop();

  const { cluster: again } = await borrow('second');
  expect([again.url, again.name]).toEqual([cluster.url, 'second']);
  expect(await again.kubectl(['get', 'pods,crds', '-A', '-o', 'name'])).toBe('');
  expect(await again.kubectl(['api-resources'])).not.toContain('widgets');
  expect((await again.request('GET', WIDGETS)).status).toBe(404);
  expect((await again.request('GET', NAMESPACE)).json.metadata.labels.used).toBeUndefined();
  await again.create(`${NAMESPACE}/services`, service);
});

test('a server that is borrowed, or was killed, is given to no other test', async () => {
  const first = await borrow('first');
  const second = await borrow('second');
  await first.cluster.kill();
  await first.fleet.stop();
  const third = await borrow('third');
  expect(new Set([first, second, third].map(({ cluster }) => cluster.url)).size).toBe(3);
});
