import { readFile } from 'node:fs/promises';
import type { Page } from '@playwright/test';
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
import { crd } from '@/e2e/support/objects';
import { type Product, startProduct } from '@/e2e/support/product/product';
import { type Kubelet, NODE, startKubelet } from '@/e2e/support/servers/kubelet';
import type { RealCluster, ApiServers } from '@/e2e/support/servers/real-fleet';
import { borrowApiServers } from '@/e2e/support/servers/server-pool';
import { APPS, CORE, crashing, deploy, running } from '@/e2e/support/servers/workloads';
import type { Comparison } from '@/lib/api/features/compare';
import type { Graph } from '@/lib/api/features/graph';
import type { LogStatus } from '@/lib/api/features/logs';
import type { HeldLog } from '@/lib/formats/log-buffer';
import type { KubeObject } from '@/lib/kube/object';

let fleet: ApiServers;
let product: Product;
let east: RealCluster, north: RealCluster, west: RealCluster;
let eastKubelet: Kubelet, westKubelet: Kubelet;

const lines = (page: Page) => page.getByRole('log').locator('time ~ span:last-child');
const secondsAgo = (seconds: number) => new Date(Date.now() - seconds * 1000);
const following = () => eastKubelet.following() + westKubelet.following();
const inDrawer = (kind: string, name: string, tab: string) =>
  `/resources/${kind}?object-cluster=east&object-namespace=default&object=${name}&tab=${tab}`;

test.beforeAll(async () => {
  fleet = await borrowApiServers(['east', 'north', 'west']);
  east = fleet.cluster('east');
  north = fleet.cluster('north');
  west = fleet.cluster('west');
  eastKubelet = await startKubelet(fleet, east);
  westKubelet = await startKubelet(fleet, west);
  const ledgers = crd({ group: 'example.com', plural: 'ledgers', kind: 'Ledger' });
  for (const cluster of [east, west]) {
    await cluster.create('/apis/apiextensions.k8s.io/v1/customresourcedefinitions', ledgers);
  }
  product = await startProduct({ args: ['--kubeconfig', fleet.kubeconfig] });
});

test.afterAll(async () => {
  await product?.stop();
  eastKubelet?.stop();
  westKubelet?.stop();
  await fleet?.stop();
});

test('a failing workload leads to its pod, its last exit, its events and its previous log', async ({
  page,
}) => {
  const envFrom = [{ configMapRef: { name: 'cart-settings' } }];
  const cart = await deploy(east, 'cart', { envFrom });
  const broken = await cart.addPod('bad', crashing(3));
  for (const suffix of 'abcdef') await cart.addPod(suffix);
  await east.kubectl(['expose', 'deployment', 'cart', '--port=80']);
  await east.kubectl(['create', 'ingress', 'shop', '--rule=shop.example/=cart:80']);
  const { json: pod } = await east.request<KubeObject>('GET', `${CORE}/pods/cart-5d9c-bad`);
  const { name, namespace, uid } = pod.metadata;
  await east.create(`${CORE}/events`, {
    metadata: { name: 'back-off' },
    involvedObject: { kind: 'Pod', name, namespace, uid },
    type: 'Warning',
    reason: 'BackOff',
    message: 'Back-off restarting failed container',
  });
  eastKubelet.write(broken, 'FATAL cannot allocate the price cache');
  eastKubelet.restart(broken);

  await page.goto(linkTo(product, inDrawer('deployments.apps', 'cart', 'graph')));
  const part = (title: string) => drawer(page).getByRole('region', { name: title });
  await expect(part('Receives traffic from').getByRole('link')).toHaveText([
    /^shop.*Ingress/,
    /^cart.*Service/,
  ]);
  await expect(part('Depends on')).toContainText(/cart-settings\s*Not found/);
  const pods = part('Owners and children').getByRole('link', { name: /Pod ·/ });
  await expect(pods).toHaveCount(4);
  await expect(pods.first()).toContainText(/CrashLoopBackOff.*3 restarts.*OOMKilled \(137\)/);
  await expectAccessible(page);
  await button(page, 'Show 3 more').click();
  await expect(pods).toHaveCount(7);
  await east.create(`${CORE}/configmaps`, { metadata: { name: 'cart-settings' } });
  await expect(part('Depends on').getByRole('link')).toHaveText(/cart-settings/);

  await pods.first().click();
  await expect(part('Owners and children').getByRole('link')).toHaveText([
    /Deployment/,
    /ReplicaSet/,
  ]);
  await expect(part('Runs on')).toContainText(NODE);
  await page.getByRole('tab', { name: 'Events' }).click();
  await expect(drawer(page)).toContainText('Back-off restarting failed container');
  await page.getByRole('tab', { name: 'Summary' }).click();
  await button(page, 'Previous log').click();
  await expect(lines(page)).toHaveText(['FATAL cannot allocate the price cache']);
  await expect.poll(() => parameters(page, 'previous')).toEqual(['true']);

  await page.getByRole('tab', { name: 'Graph' }).click();
  await part('Runs on').getByRole('link').click();
  await expect(part('Runs')).toContainText('Pod × 7, 1 not healthy');
  await page.getByRole('link', { name: 'Open as a table' }).click();
  await expect(rows(page)).toHaveCount(7);
});

test("a workload's logs merge across clusters, and lose and repeat no line", async ({ page }) => {
  const inEast = await deploy(east, 'pay');
  const inWest = await deploy(west, 'pay');
  const one = await inEast.addPod('one');
  const two = await inWest.addPod('two');
  const markup = '<img src=x onerror=alert(1)>';
  eastKubelet.write(one, 'first', secondsAgo(30));
  westKubelet.write(two, `\x1b[31msecond\x1b[0m ${markup}`, secondsAgo(20));
  eastKubelet.write(one, 'third', secondsAgo(10));
  const expected = ['first', `second ${markup}`, 'third'];

  await page.goto(linkTo(product, inDrawer('deployments.apps', 'pay', 'summary')));
  await page.getByRole('link', { name: 'Logs across clusters' }).click();
  await expect(lines(page)).toHaveText(expected);
  await expectAccessible(page);
  const say = (kubelet: Kubelet, container: string, text: string) => {
    kubelet.write(container, text);
    expected.push(text);
  };

  say(westKubelet, await inWest.addPod('new'), 'a new pod');
  await expect(lines(page)).toHaveText(expected);

  eastKubelet.cut();
  say(eastKubelet, one, 'during a cut');
  await expect(lines(page)).toHaveText(expected);

  // The picker's search is one more subscription, so the tab's stream is opened again.
  await button(page, /Deployment default\/pay/).click();
  await page.getByPlaceholder('Find by name').fill('pay');
  await expect(page.getByRole('option', { name: 'Deployment default/pay' })).toBeVisible();
  say(westKubelet, two, 'last words');
  await page.keyboard.press('Escape');
  await expect(lines(page)).toHaveText(expected);

  westKubelet.restart(two);
  await inWest.setPod('two', running(1));
  expected.push('The container restarted (restart 1).');
  await expect(lines(page)).toHaveText(expected);
  say(westKubelet, two, 'born again');
  await expect(lines(page)).toHaveText(expected);

  await page.getByLabel('Filter lines').fill('east -third');
  await expect(lines(page)).toHaveText(['first', 'during a cut']);
  const [download] = await Promise.all([
    page.waitForEvent('download'),
    button(page, 'Download').click(),
  ]);
  expect(await readFile(await download.path(), 'utf8')).toMatch(
    /^\S+Z east\/pay-5d9c-one\/app first\n\S+Z east\/pay-5d9c-one\/app during a cut\n$/,
  );

  await page.getByLabel('Filter lines').fill('');
  await button(page, 'Previous').click();
  await expect(lines(page)).toHaveText([`second ${markup}`, 'last words']);
  await expect.poll(following).toBe(0);
});

test('old lines have their date and fit a phone, and a container is not carried over', async ({
  page,
}) => {
  const first = await deploy(east, 'old-a');
  const second = await deploy(east, 'old-b');
  eastKubelet.write(await first.addPod('one'), 'from another day', new Date(2026, 2, 5, 12));
  await second.addPod('one');
  const path = inDrawer('deployments.apps', 'old-a', 'logs');
  await page.goto(linkTo(product, `${path}&container=app&q=old-`));
  await expect(page.getByRole('log').locator('time')).toHaveText('Mar 05 12:00:00.000');
  await rows(page, 'old-b').click();
  await expect(page.getByLabel('Container', { exact: true })).toHaveValue('');

  await page.setViewportSize({ width: 360, height: 700 });
  await page.goto(linkTo(product, '/logs?kind=deployments.apps&in=default&name=old-a'));
  await expect(lines(page)).toHaveText(['from another day']);
  expect((await lines(page).boundingBox())!.width).toBeGreaterThan(280);
});

test('seven tabs that follow logs leave room for requests, and miss nothing while hidden', async ({
  context,
}) => {
  const container = await (await deploy(east, 'mail')).addPod('one');
  eastKubelet.write(container, 'before');
  const setHidden = (page: Page, value: boolean) =>
    page.evaluate((hidden) => {
      Object.defineProperty(document, 'hidden', { value: hidden, configurable: true });
      document.dispatchEvent(new Event('visibilitychange'));
    }, value);

  const tabs: Page[] = [];
  while (tabs.length < 7) {
    if (tabs.length > 0) await setHidden(tabs.at(-1)!, true);
    const tab = await context.newPage();
    await tab.goto(linkTo(product, '/logs?kind=deploy&in=default&name=mail'));
    await expect(lines(tab)).toHaveText(['before']);
    tabs.push(tab);
  }
  await expect.poll(following).toBe(1);
  expect(await tabs[6]!.evaluate(async () => (await fetch('/api/clusters')).status)).toBe(200);

  eastKubelet.write(container, 'while hidden');
  await setHidden(tabs[0]!, false);
  await expect(lines(tabs[0]!)).toHaveText(['before', 'while hidden']);
});

test('fifty containers are read, the unhealthy first, and the rest are counted', async () => {
  const many = await deploy(west, 'many');
  await Promise.all(Array.from({ length: 52 }, (_, index) => many.addPod(`n${index}`)));
  westKubelet.write(await many.addPod('sick', crashing(1)), 'x'.repeat(20_000));
  const query = { kind: 'deployments', namespace: 'default', name: 'many' };
  const read = () => product.get<HeldLog & LogStatus>('/api/logs', query);

  await expect(async () => {
    const { sources, leftOut, lines: held } = await read();
    expect([sources.length, leftOut]).toEqual([50, 3]);
    expect(held).toMatchObject([{ origin: { pod: 'many-5d9c-sick' }, cut: expect.any(Number) }]);
  }).toPass();
  const sick = await product.get<LogStatus>('/api/logs', { ...query, unhealthy: 'true' });
  expect(sick.sources).toMatchObject([{ origin: { pod: 'many-5d9c-sick' }, state: 'waiting' }]);
  const refusal = await product.fetch('/api/logs?kind=services&namespace=default&name=many');
  expect([refusal.status, await refusal.text()]).toEqual([400, expect.stringMatching(/has logs/)]);
});

test('the grid shows where a release has not landed, until it has', async ({ page }) => {
  await (await deploy(east, 'api-auth')).report(2);
  await (await deploy(east, 'api-web', { image: 'eu.example/shop/web:1.10.0' })).report(2);
  const inNorth = await deploy(north, 'api-web', { image: 'us.example/shop/web:1.10.0' });
  const inWest = await deploy(west, 'api-web', { image: 'us.example/shop/web:1.9.0' });
  await Promise.all([inNorth.report(1), inWest.report(2)]);

  await page.goto(linkTo(product, '/compare?search=api-'));
  await expect(page.getByRole('rowheader')).toHaveText([/api-web.*1\.10\.0.*1 of 3/, /api-auth/]);
  await expect(page.getByRole('columnheader')).toHaveText(['Workload', 'north', 'west', 'east']);
  const cells = (name: string) => page.getByRole('row', { name }).getByRole('cell');
  await expect(cells('api-web')).toHaveText([/1\/2.*Not ready/, /1\.9\.0.*older/, /Landed/]);
  await expect(cells('api-auth')).toHaveText(['absent', 'absent', /Landed/]);
  await expectAccessible(page);

  await west.kubectl(['set', 'image', 'deployment/api-web', 'app=us.example/shop/web:1.10.0']);
  await expect(cells('api-web').nth(1)).toContainText(/1\.10\.0.*gen 1→2/);
  const status = { observedGeneration: 2, replicas: 3, updatedReplicas: 1 };
  await west.request('PATCH', `${APPS}/deployments/api-web/status`, { status });
  await expect(cells('api-web').nth(1)).toContainText(/2\/2· 1 updated/);
  await Promise.all([inNorth.report(2), inWest.report(2)]);
  await button(page, /^Lagging/).click();
  await expect(page.getByText('No workload lags')).toBeVisible();
});

test('the odd cluster comes first with its difference, which can be ignored', async ({ page }) => {
  for (const cluster of [east, north, west]) {
    const env = [{ name: 'TIMEOUT', value: cluster === north ? '5s' : '30s' }];
    await (await deploy(cluster, 'quote', { env })).report(cluster === east ? 1 : 2);
  }
  await page.goto(linkTo(product, '/compare'));
  await expectStarted(page);
  await button(page, 'Compare any object').click();
  await page.getByPlaceholder('Find by name').fill('quote');
  await page.getByRole('option', { name: 'Deployment default/quote' }).click();

  const variants = page.getByRole('list', { name: 'Variants' }).locator('> li');
  await expect(variants).toHaveText([/1 cluster.*north.*1 field/, /2 clusters.*east.*west/]);
  await expect(page.locator('.cm-changedLine')).toHaveText([/value: 30s/, /value: 5s/]);
  await expectAccessible(page);

  await west.request('DELETE', `${APPS}/deployments/quote`);
  await expect(variants).toHaveText([/north/, /Absent from 1 cluster.*west/, /east/]);
  await button(page, /^Ignore .*env\[name=TIMEOUT\]\.value$/).click();
  await expect.poll(() => parameters(page, 'ignore')).toHaveLength(1);
  await page.reload();
  await expect(variants).toHaveText([/Absent/, /Identical in 2 clusters/]);
});

test('integers that differ in their last digit of sixteen are two variants', async ({ page }) => {
  const ledger = (total: string) =>
    `{"apiVersion":"example.com/v1","kind":"Ledger","metadata":{"name":"main"},"spec":{"total":${total}}}`;
  const path = '/apis/example.com/v1/namespaces/default/ledgers';
  await east.create(path, ledger('9007199254740992'));
  await west.create(path, ledger('9007199254740993'));

  await page.goto(linkTo(product, '/compare?kind=ledgers&in=default&name=main'));
  const digits = [/9007199254740992/, /9007199254740993/];
  await expect(page.locator('.cm-changedLine')).toHaveText(digits);
  await expect(page.getByRole('cell', { name: /^9007/ })).toHaveText(digits);
  await expect(page.getByRole('list', { name: 'Variants' })).toContainText(/Absent.*north/);
});

test("allocated addresses are no drift, and no answer has a Secret's value", async () => {
  const value = 'correct-horse-battery';
  for (const cluster of [east, west]) {
    await cluster.kubectl(['create', 'service', 'nodeport', 'edge', '--tcp=80']);
    const secret = {
      apiVersion: 'v1',
      kind: 'Secret',
      metadata: { name: 'key' },
      stringData: { value },
    };
    await cluster.kubectl(['apply', '-f', '-'], JSON.stringify(secret));
  }
  await deploy(east, 'vault', { envFrom: [{ secretRef: { name: 'key' } }] });
  const compare = (kind: string, name: string) =>
    product.get<Comparison>('/api/compare', { kind, namespace: 'default', name });
  const graph = (kind: string, name: string) =>
    product.get<Graph>('/api/graph', { cluster: 'east', kind, namespace: 'default', name });

  const alike = { variants: [{ clusters: ['east', 'west'] }], absent: ['north'] };
  await expect.poll(() => compare('svc', 'edge')).toMatchObject(alike);
  await expect
    .poll(() => compare('secrets', 'key'))
    .toMatchObject({ ...alike, valuesHidden: true });
  await expect
    .poll(async () => (await graph('deploy', 'vault')).relations.dependencies)
    .toMatchObject([{ nodes: [{ name: 'key', presence: 'found' }] }]);
  const answers = [compare('secrets', 'key'), graph('secrets', 'key'), graph('deploy', 'vault')];
  const text = JSON.stringify(await Promise.all(answers));
  for (const form of [value, btoa(value)]) expect(text).not.toContain(form);

  const refusal = await product.fetch('/api/compare?kind=svc&name=edge');
  expect([refusal.status, await refusal.text()]).toEqual([400, expect.stringMatching(/namespace/)]);
});

test('a cluster that is lost neither lacks an object nor has a release landed', async ({
  page,
}) => {
  await (await deploy(north, 'last')).report(2);
  await page.goto(linkTo(product, '/compare?search=default/last'));
  await expect(page.getByRole('rowheader')).toContainText('landed in 1 of 1');
  await north.kill();
  await expect(page.getByRole('rowheader')).toContainText('landed in 0 of 1');
  await expect(page.getByText('This view is incomplete.')).toBeVisible();
  const query = { kind: 'deployments', namespace: 'default', name: 'nowhere' };
  expect(await product.get('/api/compare', query)).toMatchObject({
    variants: [],
    absent: ['east', 'west'],
    unread: ['north'],
    coverage: { complete: false },
  });
});
