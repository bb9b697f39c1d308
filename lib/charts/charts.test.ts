import { expect, test, vi } from 'vitest';
import { testSignal } from '@/e2e/support/local-fleet';
import { eventually, MemoryFleet, settled, simulate, testClock } from '@/e2e/support/memory-fleet';
import { pod } from '@/e2e/support/objects';
import { runnerOf } from '@/e2e/support/operations';
import { charts } from './operations';
import type { PrometheusSettings } from './prometheus/settings';
import { PrometheusStores } from './prometheus/stores';

async function start(settings: PrometheusSettings = {}) {
  const cluster = simulate('east');
  const { namespace } = cluster.put('pods', pod('web')).metadata;
  cluster.put('services', {
    metadata: { namespace: 'monitoring', name: 'store', labels: { 'operated-prometheus': 'true' } },
    spec: { ports: [{ port: 9090 }] },
  });
  const local = new MemoryFleet([cluster]);
  await eventually(async () => (await local.read('pods')).total).toBe(1);
  const network = { clock: testClock(), connect: vi.fn() };
  const prometheus = new PrometheusStores(
    [['*', settings]],
    local.fleet.clusters,
    network,
    testSignal(),
  );
  const run = runnerOf(local, charts, { prometheus });
  return {
    cluster,
    network,
    read: () => run({ cluster: 'east', kind: 'pods', namespace, name: 'web' }),
  };
}

test('a Prometheus that hangs times out, and only eight requests wait for it', async () => {
  const { cluster, read } = await start();
  cluster.intercept(({ path }) => (path.includes('/proxy/') ? 'hang' : undefined));
  const all = Array.from({ length: 9 }, () => read().catch((error) => error));
  const outcomes = (await settled(Promise.all(all))).map((one) => one.code ?? one.message);
  expect(outcomes).toEqual([
    ...Array(8).fill(expect.stringContaining('20 s')),
    'too-many-requests',
  ]);
});

test("a Service's 401 is not taken for a refusal of the cluster's credentials", async () => {
  const { cluster, read } = await start();
  cluster.intercept(({ path }) => (path.includes('/proxy/') ? { status: 401 } : undefined));
  expect(await settled(read())).toMatchObject({
    state: 'failed',
    message: expect.stringContaining('401'),
  });
  expect(cluster.requests.filter(({ path }) => path.includes('/proxy/'))).toHaveLength(1);
});

test('Services that may not be listed are not reported as absent', async () => {
  const { cluster, read } = await start({ namespaces: ['monitoring'] });
  cluster.intercept(({ namespace }) => (namespace === 'monitoring' ? { status: 403 } : undefined));
  expect(await settled(read())).toMatchObject({
    message: expect.stringMatching(/^Fleetglass's account may not list Services in monitoring/),
  });
});

test('a token is not sent over plain HTTP beyond loopback', async () => {
  const { network, read } = await start({ url: 'http://store.invalid', tokenFile: '/token' });
  expect(await settled(read())).toMatchObject({ message: expect.stringContaining('plain HTTP') });
  expect(network.connect).not.toHaveBeenCalled();
});
