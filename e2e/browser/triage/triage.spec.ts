import { readFileSync } from 'node:fs';
import type { Page } from '@playwright/test';
import { crd, pod } from '@/e2e/support/objects';
import { type Product, startProduct } from '@/e2e/support/product/product';
import type { ApiServers } from '@/e2e/support/servers/real-fleet';
import { borrowApiServers } from '@/e2e/support/servers/server-pool';
import {
  button,
  drawer,
  expect,
  expectAccessible,
  expectStarted,
  parameters,
  rows,
  test,
} from '@/e2e/browser/support/fixtures';
import { linkTo } from '@/e2e/browser/support/site';

const PODS = '/api/v1/namespaces/default/pods';
const CRDS = '/apis/apiextensions.k8s.io/v1/customresourcedefinitions';

let fleet: ApiServers;
let product: Product;

const card = (page: Page, name: string) => page.getByRole('region', { name, exact: true });

async function crash(cluster: string, name: string, podIP: string) {
  const owner = { apiVersion: 'apps/v1', kind: 'ReplicaSet', name: 'cart-5d9', uid: 'set' };
  const labels = { 'pod-template-hash': '5d9', team: 'storefront' };
  await fleet.cluster(cluster).create(PODS, pod(name, { labels, ownerReferences: [owner] }));
  const state = { waiting: { reason: 'CrashLoopBackOff' } };
  const containerStatuses = [{ name: 'app', ready: false, restartCount: 3, state, image: 'app' }];
  const status = { phase: 'Running', podIP, podIPs: [{ ip: podIP }], containerStatuses };
  await fleet.cluster(cluster).request('PATCH', `${PODS}/${name}/status`, { status });
}

test.beforeAll(async () => {
  fleet = await borrowApiServers(['east', 'west']);
  product = await startProduct({ args: ['--kubeconfig', fleet.kubeconfig] });
  await crash('east', 'cart-5d9-a', '127.9.0.1');
  await crash('west', 'cart-5d9-b', '127.9.0.12');
});

test.afterAll(async () => {
  await product?.stop();
  await fleet?.stop();
});

test('paged: a workload that crashes in two clusters is one line, which opens its rows', async ({
  page,
}) => {
  await page.goto(product.link);
  const lines = card(page, 'What is broken').getByRole('listitem');
  await expect(lines).toHaveText([/cart.*Deployment.*CrashLoopBackOff.*2 Pods in 2 clusters/]);
  await crash('west', 'cart-5d9-c', '127.9.0.3');
  await expect(lines).toContainText(['3 Pods in 2 clusters']);
  await expect(card(page, 'Clusters')).toContainText(/east.*1 of 1 pod.*west.*2 of 2 pods/);
  await expectAccessible(page);

  await lines.getByRole('link', { name: /^west/ }).click();
  await expect(rows(page)).toHaveText([/cart-5d9-b/, /cart-5d9-c/]);
  await page.goBack();

  await button(lines, 'Mute').click();
  await button(page, 'Mute for 1 hour').click();
  await expect(page.getByText('Nothing else is broken')).toBeVisible();
  await page.reload();
  await button(page, '1 muted').click();
  await button(lines, /^Muted until/).click();
  await button(page, 'Unmute').click();
  await expect(card(page, 'What is broken')).toContainText('1 problem,');
});

test('what changed: the timeline has the field, the manager and the deleted object', async ({
  page,
}) => {
  await page.goto(linkTo(product, '/changes?text=ledger'));
  await expect(button(page, '2/2 live')).toBeVisible();
  const east = fleet.cluster('east');
  await east.kubectl(['create', 'deployment', 'ledger', '--image=pay/ledger:1']);
  await east.kubectl(['set', 'image', 'deployment/ledger', 'ledger=pay/ledger:2']);
  await east.kubectl(['delete', 'deployment', 'ledger']);
  const entries = page.getByRole('list', { name: 'Changes' }).getByRole('button');
  await expect(entries).toHaveText([/Deleted/, /Updated.*kubectl-set/, /Created/]);

  await entries.nth(1).click();
  await expect(page.getByRole('deletion')).toHaveText('− pay/ledger:1');
  await expect(page.getByRole('insertion')).toHaveText('+ pay/ledger:2');
  await entries.first().click();
  const lastSeen = page.getByRole('group', { name: 'The object as it last was' });
  await expect(lastSeen).toContainText('image: pay/ledger:2');
  await expectAccessible(page);

  await page.getByRole('slider').press('Home');
  await page.getByRole('slider').press('Enter');
  await expect(page.getByText('History has a gap in this time')).toBeVisible();
  await expect.poll(() => parameters(page, 'until')).toHaveLength(1);
});

test('who owns this address: one search, with an owner label, an export and a name', async ({
  page,
}) => {
  await page.goto(product.link);
  await expect(button(page, '2/2 live')).toBeVisible();
  await page.keyboard.press('Control+k');
  await page.getByRole('combobox', { name: 'Command' }).fill('127.9.0.1');
  await page.getByRole('option', { name: /cart-5d9-a/ }).click();
  await expect(drawer(page)).toContainText('team=storefront');

  await page.goto(`${product.url}/search?q=127.9.0.1`);
  await expectStarted(page);
  await button(page, 'Labels').click();
  await page.getByRole('option', { name: 'team' }).click();
  await page.keyboard.press('Escape');
  const matches = page.getByRole('table', { name: 'Matches' }).locator('tbody tr');
  await expect(matches).toHaveText([/cart-5d9-a.*east.*Deployment\/cart.*storefront/]);
  await expectAccessible(page);

  const download = page.waitForEvent('download');
  await page.getByRole('link', { name: 'Export' }).click();
  expect(readFileSync(await (await download).path(), 'utf8')).toMatch(
    /east.*cart-5d9-a.*storefront/,
  );

  await button(page, 'Save this view').click();
  await page.getByRole('textbox', { name: "The view's name" }).fill('<b>Mine</b>');
  await page.keyboard.press('Enter');
  await page.getByRole('link', { name: 'Overview' }).click();
  await page.getByRole('link', { name: '<b>Mine</b>' }).click();
  await expect(matches).toHaveText([/storefront/]);
});

test('before an upgrade: skew, unready nodes, budgets, failing APIs and CRD versions', async ({
  page,
}) => {
  const east = fleet.cluster('east');
  const west = fleet.cluster('west');
  await west.create('/api/v1/nodes', {
    metadata: { name: 'old' },
    status: {
      nodeInfo: { kubeletVersion: 'v1.20.0-eks-5308cf7' },
      conditions: [{ type: 'Ready', status: 'False' }],
    },
  });
  const budgets = '/apis/policy/v1/namespaces/default/poddisruptionbudgets';
  await west.create(budgets, { metadata: { name: 'strict' }, spec: { minAvailable: 2 } });
  const status = { expectedPods: 2, currentHealthy: 2, desiredHealthy: 2, observedGeneration: 1 };
  await west.request('PATCH', `${budgets}/strict/status`, { status });
  // Its Service does not exist, so the API server has nothing to dial.
  await west.create('/apis/apiregistration.k8s.io/v1/apiservices', {
    metadata: { name: 'v1.gone.example.test' },
    spec: {
      group: 'gone.example.test',
      version: 'v1',
      groupPriorityMinimum: 1,
      versionPriority: 1,
      service: { namespace: 'default', name: 'gone' },
    },
  });
  const kilns = { group: 'example.test', plural: 'kilns', kind: 'Kiln' };
  await east.create(CRDS, crd(kilns));
  await west.create(CRDS, crd({ ...kilns, version: 'v1beta1' }));

  await page.setViewportSize({ width: 1280, height: 800 });
  await page.goto(product.link);
  const section = card(page, 'Before an upgrade or a drain');
  const line = section.getByRole('row', { name: /^west/ });
  await expect(line).toContainText(/v1\.20\.0\S* × 1 \d+ behind, upgrade first/);
  const advice = line.getByText('upgrade first');
  await advice.scrollIntoViewIfNeeded();
  await expect(advice).toBeInViewport({ ratio: 1 });
  await expect(section).toContainText(/kilns.example.test.*v1\* in east.*v1beta1\* in west/);
  const counts = line.getByRole('link', { name: '1', exact: true });
  for (const [index, name] of ['old', 'strict', 'v1.gone.example.test'].entries()) {
    await expect(counts).toHaveCount(3);
    await counts.nth(index).click();
    await expect(rows(page)).toContainText([name]);
    await expect(rows(page)).toHaveCount(1);
    await page.goBack();
  }
});

test('a node port is drift if a user chose it, and not if the server did', async () => {
  for (const [at, name] of ['east', 'west'].entries()) {
    const ports = [
      { name: 'chosen', port: 80, nodePort: 30_001 + at },
      { name: 'given', port: 81 },
    ];
    const service = { metadata: { name: 'edge' }, spec: { type: 'NodePort', ports } };
    await fleet.cluster(name).create('/api/v1/namespaces/default/services', service);
  }
  const differing = async () => {
    const { pair } = await product.get('/api/compare', {
      kind: 'services',
      namespace: 'default',
      name: 'edge',
    });
    return pair?.differences.map(({ path }) => path);
  };
  await expect.poll(differing).toEqual(['spec.ports[name=chosen].nodePort']);
});

test('can I trust this screen: a lost cluster is named with its cause on every page', async ({
  page,
}) => {
  await page.goto(product.link);
  await expect(button(page, '2/2 live')).toBeVisible();
  const paused = await page.context().newPage();
  await paused.goto(`${product.url}/resources/pods`);
  await expect(rows(paused)).toHaveCount(3);
  await button(paused, 'Pause').click();
  await fleet.cluster('west').kill();
  await expect(rows(paused, 'stale')).toHaveText([/cart-5d9-b/, /cart-5d9-c/]);
  await paused.keyboard.press('Control+k');
  await paused.getByRole('combobox', { name: 'Command' }).fill('cart-5d9');
  await expect(paused.getByRole('option', { name: /^cart-5d9-b/ })).toContainText('stale');
  await expect(paused.getByRole('option', { name: /^cart-5d9-a/ })).not.toContainText('stale');
  await paused.close();
  await expect(card(page, 'Clusters')).toContainText(/west\s*Stale/);
  for (const path of ['/', '/search?q=cart', '/changes']) {
    await page.goto(product.url + path);
    await expect(page.getByText('This view is incomplete. west has been stale')).toBeVisible();
  }
  await expect(page.getByText(/Gap in west, .* to now/)).toBeVisible();
  await button(page, '1/2 live').click();
  await expect(page.getByRole('dialog')).toContainText(/west\s*Stale\s*data from.*refused/);
});
