import { drawerPath } from '@/e2e/browser/support/dock';
import { drawer, expect, leavePages } from '@/e2e/browser/support/fixtures';
import { linkTo } from '@/e2e/browser/support/site';
import { test } from '@/e2e/support/node/fixtures';
import { publishKubeletUsage, scrapeCadvisor } from '@/e2e/support/node/kubelet-usage';
import type { RealNode } from '@/e2e/support/node/real-node';
import { deleteWorkloads } from '@/e2e/support/node/workloads';
import { type Product, startProduct } from '@/e2e/support/product/product';
import { startMetricsServer } from '@/e2e/support/servers/metrics-server';
import { startPrometheus } from '@/e2e/support/servers/prometheus';

const MIB = 2 ** 20;
const SLOWLY = { timeout: 90_000, intervals: [1000] };

const BUSY = {
  name: 'busy',
  command: ['sh', '-c', 'while :; do :; done'],
  resources: { requests: { cpu: '20m' }, limits: { cpu: '100m', memory: '32Mi' } },
};
const LARGE = {
  name: 'large',
  command: ['sh', '-c', 'head -c 20m /dev/zero >/dev/shm/held; sleep 3600'],
  resources: { limits: { cpu: '300m', memory: '64Mi' } },
};
const IDLE = { name: 'idle', command: ['sleep', '3600'] };
const PODS = { mixed: [BUSY, LARGE], quiet: [IDLE] };

const stops: (() => Promise<unknown>)[] = [];

test.beforeAll(async ({ node }) => {
  for (const [name, given] of Object.entries(PODS)) {
    const containers = given.map((one) => ({ ...one, image: node.images.busybox }));
    const spec = { terminationGracePeriodSeconds: 0, containers };
    const pod = { apiVersion: 'v1', kind: 'Pod', metadata: { name }, spec };
    await node.kubectl(['create', '--filename=-'], JSON.stringify(pod));
  }
  await node.kubectl(['wait', 'pods', '--all', '--for=condition=Ready', '--timeout=90s']);
});

test.afterEach(async ({ context }) => {
  await leavePages(context);
  for (const stop of stops.splice(0).reverse()) await stop();
});

test.afterAll(({ node }) => deleteWorkloads(node));

async function productOn(node: RealNode, ...args: string[]): Promise<Product> {
  const product = await startProduct({ args: ['--kubeconfig', node.kubeconfig, ...args] });
  stops.push(() => product.stop());
  return product;
}

async function top(node: RealNode, ...args: string[]): Promise<string[][]> {
  const text = await node.kubectl(['top', ...args, '--no-headers']);
  return text
    .split('\n')
    .flatMap((line) => (/\w/.test(line.replaceAll('_', '')) ? [line.trim().split(/\s+/)] : []));
}

/** kubectl rounds CPU up, and memory and percentages down. */
const asCpu = (cores: number) => `${Math.ceil(Math.round(cores * 1e9) / 1e6)}m`;
const asMemory = (bytes: number) => `${Math.floor(bytes / MIB)}Mi`;

async function cellsOf(product: Product, kind: string) {
  const query = { kind, fieldColumns: 'cpu', sort: 'name', wait: 30 };
  const { rows } = await product.get('/api/rows', query);
  return rows.map(({ name, cells }) => ({ name, ...cells }));
}

test('tables, groups and the drawer show what kubectl top does', async ({ node, page }) => {
  test.slow();
  const metrics = await startMetricsServer(node.kubectl, await node.listenInside());
  stops.push(() => metrics.stop());
  // The last set of figures stays, so that kubectl and Fleetglass read the same sample.
  await expect
    .poll(async () => {
      const { busy, large, idle } = await publishKubeletUsage(node, metrics);
      return busy?.cpu > 0.01 && large?.memory > 20 * MIB && idle !== undefined;
    }, SLOWLY)
    .toBe(true);
  const product = await productOn(node);

  const pods = await cellsOf(product, 'pods');
  expect(pods.map(({ name, cpu, memory }) => [name, asCpu(cpu), asMemory(memory)])).toEqual(
    await top(node, 'pods'),
  );
  const [mixed, quiet] = pods;
  expect(mixed['memory-percent']).toBeCloseTo((100 * mixed.memory) / (96 * MIB), 0);
  expect(mixed['cpu-percent']).toBeCloseTo((100 * mixed.cpu) / 0.4, 0);
  expect([quiet['cpu-percent'], quiet['memory-percent']]).toEqual([null, null]);

  const [own] = await cellsOf(product, 'nodes');
  const [name, cpu, cpuPercent, memory, memoryPercent] = (await top(node, 'nodes'))[0];
  expect([own.name, asCpu(own.cpu), asMemory(own.memory)]).toEqual([name, cpu, memory]);
  // kubectl divides the rounded millicores, and drops the fraction.
  expect(Math.abs(own['cpu-percent'] - parseInt(cpuPercent) - 0.5)).toBeLessThan(0.7);
  expect(Math.abs(own['memory-percent'] - parseInt(memoryPercent) - 0.5)).toBeLessThan(0.6);

  const grouped = await product.get(
    '/api/groups?kind=pods&by=namespace&sum=cpu&sum=memory&wait=30',
  );
  const { cpu: cores, memory: bytes } = grouped.groups[0].sums;
  expect([asCpu(cores), asMemory(bytes)]).toEqual((await top(node, 'pods', '--sum')).at(-1));

  const containers = await top(node, 'pods', 'mixed', '--containers');
  const target = { cluster: 'node', kind: 'pods', namespace: 'default', name: 'mixed' };
  const { consumers } = await product.get('/api/usage', target);
  expect(
    consumers.map((one) => ['mixed', one.name, asCpu(one.cpu.used), asMemory(one.memory.used)]),
  ).toEqual(containers);
  await page.goto(linkTo(product, `${drawerPath('pods', 'node', 'mixed')}&tab=usage`));
  await expect(drawer(page).getByRole('group', { name: 'busy' })).toContainText(
    `CPU ${containers[0][2]}`,
  );
});

test("the fixed queries find a real kubelet's cAdvisor series", async ({ node }) => {
  test.slow();
  const scrapes = new Map();
  // A rate needs two samples from before the last step of a chart.
  await expect
    .poll(async () => {
      const series = await scrapeCadvisor(node, scrapes);
      const busy = series.filter(({ labels }) => labels.container === 'busy');
      return (
        busy.length >= 4 && busy.every(({ samples }) => samples[1]?.[0] < Date.now() / 1000 - 15)
      );
    }, SLOWLY)
    .toBe(true);
  const prometheus = await startPrometheus([...scrapes.values()]);
  stops.push(() => prometheus.stop());
  const product = await productOn(node, '--prometheus-url', prometheus.url);
  const latest = async (kind: string, name: string) => {
    const query = { cluster: 'node', kind, namespace: 'default', name };
    const { charts } = await product.get('/api/charts', query);
    return charts.map(({ series }) =>
      Object.fromEntries(series.map((one) => [one.name, one.values.at(-1)])),
    );
  };

  const [cpu, memory, throttling] = await latest('pods', 'mixed');
  expect(Object.keys(memory)).toEqual(['busy', 'large']);
  expect(memory.large).toBeGreaterThan(20 * MIB);
  expect(cpu.busy).toBeGreaterThan(0);
  expect(throttling.busy).toBeGreaterThan(0);
  const [, ofNode] = await latest('nodes', node.name);
  expect(ofNode['All containers']).toBeGreaterThan(memory.large);
  expect(ofNode['All containers']).toBeLessThan(2 * memory.large);
});
