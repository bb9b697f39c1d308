import { drawerPath } from '@/e2e/browser/support/dock';
import {
  button,
  drawer,
  expect,
  expectAccessible,
  leavePages,
  parameters,
  test,
} from '@/e2e/browser/support/fixtures';
import { pod, type Site, startSite } from '@/e2e/browser/support/site';
import type { SimulatedCluster } from '@/lib/demo/simulator';

const MIB = 2 ** 20;
const MARKUP = '<img src=x onerror=alert(1)>';

/** Memory climbs by 1 MiB a step, and nothing was measured at the second step. */
function answer(query: URLSearchParams): object {
  const promql = query.get('query');
  if (promql.includes('broken')) return { status: 'error', error: MARKUP };
  const [start, end, step] = ['start', 'end', 'step'].map((name) => Number(query.get(name)));
  const values = Array.from({ length: (end - start) / step + 1 }, (_, at) => [
    start + at * step,
    `${(at + 1) * MIB}`,
  ]).toSpliced(1, 1);
  const isKnown = promql.includes('memory') && !promql.startsWith('count');
  return {
    status: 'success',
    data: { result: isKnown ? [{ metric: { container: 'app' }, values }] : [] },
  };
}

function seed(cluster: SimulatedCluster): void {
  const resources = { requests: { cpu: '250m' }, limits: { memory: '512Mi' } };
  const spec = { containers: [{ name: 'app', image: 'web:2', resources }, { name: 'proxy' }] };
  for (const name of ['web', 'broken']) cluster.put('pods', { ...pod(name), spec });
  const metadata = { namespace: 'shop', name: 'web', uid: 'web' };
  cluster.put('deployments.apps', { metadata, spec: { template: { spec } } });
  cluster.put('configmaps', { metadata });
  cluster.put('replicasets.apps', {
    metadata: {
      namespace: 'shop',
      name: 'web-7c9d8f6b54',
      annotations: { 'deployment.kubernetes.io/revision': '4' },
      ownerReferences: [
        { apiVersion: 'apps/v1', kind: 'Deployment', name: 'web', uid: 'web', controller: true },
      ],
    },
    spec: { template: { spec } },
  });
}

let site: Site;

test.beforeAll(async () => {
  site = await startSite({ east: seed, bare: seed }, { withMetrics: ['east'] });
  const east = site.cluster('east');
  const containers = { app: { cpu: 0.125, memory: 480 * MIB }, proxy: { cpu: 0.002, memory: MIB } };
  east.metrics.set('pods', 'shop', 'web', { containers });
  east.metrics.set('pods', 'shop', 'broken', { containers, at: Date.now() - 600_000 });
  east.put('services', {
    metadata: { namespace: 'monitoring', name: 'store', labels: { 'operated-prometheus': 'true' } },
    spec: { ports: [{ port: 9090 }] },
  });
  east.proxy('monitoring', 'store:9090', '/api/v1/query_range', answer);
});

test.afterEach(({ context }) => leavePages(context));
test.afterAll(() => site?.stop());

test.use({ timezoneId: 'Asia/Kolkata' });

const open = (kind: string, cluster: string, name: string, tab = 'usage') =>
  site.link(`${drawerPath(kind, cluster, name, 'shop')}&tab=${tab}`);

test("a pod's containers are measured against their bounds, from when the tab is opened", async ({
  page,
}) => {
  await page.goto(open('pods', 'east', 'web', 'yaml'));
  await expect(drawer(page)).toContainText('web:2');
  const isOfOnePod = ({ path }) => path.endsWith('metrics.k8s.io/v1beta1/namespaces/shop/pods/web');
  expect(site.cluster('east').requests.filter(isOfOnePod)).toEqual([]);

  await page.keyboard.press('8');
  const live = page.getByRole('region', { name: 'Live usage' });
  await expect(live.getByRole('group', { name: 'app' })).toContainText(
    /CPU 125m50% of 250m requestNo limitMemory 480MiNo request94% of 512Mi limit/,
  );
  await expect(live.getByRole('figure', { name: 'Memory' }).getByRole('listitem')).toHaveText([
    'app 480Mi',
    'proxy 1Mi',
    'app limit 512Mi',
  ]);
  await expect(page.getByRole('slider')).toHaveCount(3);
  await expectAccessible(page);
  expect(site.cluster('east').requests.filter(isOfOnePod)).not.toEqual([]);
});

test("a workload's chart has its rollouts, a range in the address, and values under the pointer and the keys", async ({
  page,
}) => {
  await page.goto(open('deployments.apps', 'east', 'web'));
  const memory = page.getByRole('figure', { name: 'Memory' });
  await expect(memory).toContainText('Highest pod 241Mi');
  await expect(memory).toContainText('GMT+5:30');
  await expect(page.getByRole('list', { name: 'Rollouts' })).toContainText('Revision 4: web:2');
  await expect(page.getByRole('figure', { name: 'Restarts' })).toContainText('kube-state-metrics');

  await button(page, '15m').click();
  await expect(memory).toContainText('Highest pod 61Mi');
  await expect.poll(() => parameters(page, 'range')).toEqual(['15m']);
  await memory.locator('.u-over').hover();
  await expect(memory).toContainText('Highest pod 31Mi');
  await memory.getByRole('slider').press('Home');
  await expect(memory).toContainText('Highest pod 1Mi');
  await page.keyboard.press('ArrowRight');
  await expect(memory).toContainText('Highest pod no data');
});

test('an old sample, a failure, and a cluster with neither source each say so', async ({
  page,
}) => {
  await page.goto(open('pods', 'east', 'broken'));
  await expect(drawer(page)).toContainText(/Old sampleMeasured 1\dm ago/);
  await expect(drawer(page)).toContainText(`the Service monitoring/store: ${MARKUP}`);

  await page.goto(open('pods', 'bare', 'web'));
  await expect(drawer(page)).toContainText('This cluster has no metrics');
  await expect(drawer(page)).toContainText('No Prometheus Service was found in monitoring');

  await page.goto(open('configmaps', 'east', 'web'));
  await expect(page.getByRole('tab', { selected: true })).toHaveText('Summary');
  await expect(page.getByRole('tab', { name: 'Usage' })).toHaveCount(0);
});
