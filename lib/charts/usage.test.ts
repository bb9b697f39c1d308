import { expect, test } from 'vitest';
import { eventually, MemoryFleet, now, pass, settled, simulate } from '@/e2e/support/memory-fleet';
import { runnerOf } from '@/e2e/support/operations';
import { objectUsage } from './operations';
import { RecentSamples } from './recent-samples';

const MIB = 2 ** 20;
const POD = { cluster: 'east', kind: 'pods', namespace: 'shop', name: 'web' };

async function start(metrics = true) {
  const cluster = simulate('east', { metrics });
  const addPod = (uid: string, createdAt: number) =>
    cluster.put('pods', {
      metadata: {
        name: 'web',
        namespace: 'shop',
        uid,
        creationTimestamp: new Date(createdAt).toISOString(),
      },
      spec: {
        initContainers: [{ name: 'setup' }, { name: 'proxy', restartPolicy: 'Always' }],
        containers: [{ name: 'app', resources: { limits: { memory: '128Mi' } } }],
      },
    });
  addPod('first', now() - 3_600_000);
  const local = new MemoryFleet([cluster]);
  await eventually(async () => (await local.read('pods')).total).toBe(1);
  const run = runnerOf(local, objectUsage, { recentSamples: new RecentSamples() });
  const measure = (mebibytes: number, at = now()) =>
    cluster.metrics.set('pods', 'shop', 'web', { cpu: 0.5, memory: mebibytes * MIB, at });
  return { cluster, addPod, measure, read: (request: object = POD) => settled(run(request)) };
}

const memoryOf = ({ charts }) => charts[1].series[0].values.map((value) => value && value / MIB);

test('a container that the sample lacks is not shown as zero, and a finished init container not at all', async () => {
  const { measure, read } = await start();
  measure(64);
  expect(await read()).toMatchObject({
    state: 'measured',
    isOld: false,
    consumers: [
      { name: 'app', memory: { used: 64 * MIB, request: null, limit: 128 * MIB } },
      { name: 'proxy', memory: { used: null } },
    ],
  });
});

test('each sample is kept once, with a gap where one was missing or nobody looked', async () => {
  const { cluster, measure, read } = await start();
  async function next(waitMs: number, mebibytes?: number) {
    await pass(waitMs);
    if (mebibytes) measure(mebibytes);
    else cluster.metrics.set('pods', 'shop', 'web', undefined);
    await read();
    return read();
  }
  await next(0, 1);
  await next(15_000, 2);
  expect(await next(15_000)).toMatchObject({ state: 'no-sample', sampled: null });
  await next(15_000, 3);
  expect(memoryOf(await next(100_000, 4))).toEqual([1, 2, null, 3, null, 4]);
});

test('an old sample is marked, and a new pod gets nothing of the one that had its name', async () => {
  const { addPod, measure, read } = await start();
  measure(64, now() - 200_000);
  expect(await read()).toMatchObject({ state: 'measured', isOld: true });
  addPod('second', now() - 5000);
  await eventually(read).toMatchObject({ state: 'no-sample', times: [], charts: [] });
});

test('no metrics API, a failing one and a refusal differ, and none shows earlier samples', async () => {
  const { cluster, measure, read } = await start();
  measure(64);
  await read();
  cluster.metrics.failWith = 503;
  expect(await read()).toMatchObject({
    state: 'failed',
    message: expect.stringContaining('503'),
    charts: [],
  });
  cluster.metrics.failWith = 403;
  expect(await read()).toMatchObject({ state: 'forbidden', charts: [] });
  expect(await (await start(false)).read()).toMatchObject({ state: 'no-metrics' });
});

test('a node is measured against what is allocatable', async () => {
  const { cluster, read } = await start();
  cluster.put('nodes', { metadata: { name: 'n1' }, status: { allocatable: { cpu: '3500m' } } });
  cluster.metrics.set('nodes', '', 'n1', { cpu: 1, memory: MIB });
  await eventually(() => read({ cluster: 'east', kind: 'no', name: 'n1' })).toMatchObject({
    consumers: [{ name: 'n1', cpu: { used: 1, allocatable: 3.5 } }],
    charts: [{ series: [{ values: [1] }], thresholds: [{ type: 'allocatable', value: 3.5 }] }, {}],
  });
});

test('the samples of one object, and the objects, are bounded', () => {
  const recent = new RecentSamples();
  const add = (uid: string, at: number) =>
    recent.add('east', uid, { at, cpu: 1, memory: 1, containers: [] }, at);
  for (let at = 0; at < 500; at++) add('a', at);
  expect(add('a', 500)).toHaveLength(120);
  for (let uid = 0; uid < 60_000; uid++) add(`${uid}`, 0);
  expect(add('a', 501)).toHaveLength(1);
});
