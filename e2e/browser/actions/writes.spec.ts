import { mkdtempSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { Locator, Page } from '@playwright/test';
import {
  button,
  drawer,
  expect,
  expectAccessible,
  rows,
  test,
} from '@/e2e/browser/support/fixtures';
import { linkTo } from '@/e2e/browser/support/site';
import { crd } from '@/e2e/support/objects';
import { post } from '@/e2e/support/product/actions';
import { type Product, startProduct } from '@/e2e/support/product/product';
import {
  installCrds,
  poolCrd,
  POOLS,
  target,
  WIDGET_CRD,
  WIDGETS,
  workload,
} from '@/e2e/support/product/writes';
import type { ApiServers } from '@/e2e/support/servers/real-fleet';
import { borrowApiServers } from '@/e2e/support/servers/server-pool';
import { APPS, CORE } from '@/e2e/support/servers/workloads';
import type { AuditLog } from '@/lib/api/features/audit';

const CLUSTERS = ['east', 'prod-west'];
const APPLICATIONS = '/apis/argoproj.io/v1/namespaces/default/applications';

let fleet: ApiServers;
let product: Product;
let dataDir: string;

const east = () => fleet.cluster('east');
const read = (what: string, path: string, cluster = 'east') =>
  fleet.cluster(cluster).kubectl(['get', what, '-o', `jsonpath={${path}}`]);
const dialog = (page: Page): Locator => page.getByRole('dialog');

async function openEditor(page: Page, kind: string, name: string): Promise<Locator> {
  const object = `object-cluster=east&object-namespace=default&object=${name}&tab=yaml`;
  await page.goto(linkTo(product, `/resources/${kind}?${object}`));
  await button(drawer(page), 'Edit').click();
  const editor = dialog(page).getByRole('textbox', { name: 'Draft' });
  await expect(editor).toContainText(name);
  return editor;
}

async function retype(editor: Locator, change: (text: string) => string): Promise<void> {
  const lines = await editor.locator('.cm-line').allTextContents();
  await editor.press('ControlOrMeta+a');
  await editor.page().keyboard.insertText(change(lines.join('\n')));
}

async function save(page: Page): Promise<void> {
  await button(dialog(page), 'Save 1 object').click();
  await expect(dialog(page)).toContainText('Result: 1 done.');
}

test.use({ viewport: { width: 1440, height: 1200 } });

test.beforeAll(async () => {
  fleet = await borrowApiServers(CLUSTERS);
  const applications = crd({ group: 'argoproj.io', plural: 'applications', kind: 'Application' });
  await installCrds(east(), [WIDGET_CRD, applications, poolCrd({ isScalable: true })]);
  await installCrds(fleet.cluster('prod-west'), [poolCrd({ isScalable: false })]);
  await fleet.startControllers(east(), ['deployment']);
  dataDir = mkdtempSync(join(tmpdir(), 'fleetglass-writes-'));
  const args = ['--kubeconfig', fleet.kubeconfig, '--data-dir', dataDir, '--log-level', 'info'];
  product = await startProduct({ args });
  await product.get('/api/rows', { kind: 'pods', wait: 30 });
});

test.afterAll(async () => {
  await product?.stop();
  await fleet?.stop();
  rmSync(dataDir, { recursive: true, force: true });
});

test('an urgent fix reaches many clusters after a dry run, warnings and a confirmation', async ({
  page,
}) => {
  const annotations = { 'argocd.argoproj.io/tracking-id': 'shop:apps/Deployment:default/cart' };
  await east().create(APPLICATIONS, {
    apiVersion: 'argoproj.io/v1',
    kind: 'Application',
    metadata: { name: 'shop' },
  });
  // A dry run waits only so long for an owner's kind to be listed.
  await expect
    .poll(() => product.get('/api/rows', { kind: 'applications.argoproj.io' }).catch(String))
    .toMatchObject({ total: 1 });
  for (const name of CLUSTERS) {
    await fleet.cluster(name).create(`${APPS}/deployments`, workload('cart', { annotations }));
  }
  await east().kubectl(['autoscale', 'deployment/cart', '--min=2', '--max=4']);
  const replicas = () =>
    Promise.all(CLUSTERS.map((name) => read('deploy/cart', '.spec.replicas', name)));

  await page.goto(linkTo(product, '/resources/deployments.apps?q=cart'));
  await expect(rows(page)).toHaveCount(2);
  await page.getByRole('checkbox', { name: 'Select all rows' }).click();
  await expect(page.getByText('2 selected in 2 clusters')).toBeVisible();
  await button(page, 'Scale').click();
  await expect(dialog(page).getByRole('listitem')).toHaveText([/default\/cart/, /default\/cart/]);
  await page.keyboard.type('6\n');

  const inWest = dialog(page).getByRole('region', { name: 'prod-west' });
  await expect(dialog(page).getByRole('figure')).toHaveText(
    /^The same in 2 clusters: east, prod-west\s*spec:− +replicas: 2\+ +replicas: 6$/,
  );
  await expect(inWest).toContainText(
    /protected.*Argo CD's application shop.*same change as in east/,
  );
  await expect(inWest.getByRole('link', { name: 'Open shop' })).toHaveAttribute(
    'href',
    /applications\.argoproj\.io.*object-cluster=east/,
  );
  await expect(dialog(page).getByRole('region', { name: 'east' })).toContainText(
    'The autoscaler cart sets its replicas (2 to 4)',
  );
  await expect(button(page, 'Scale 2 objects')).toBeDisabled();
  await expectAccessible(page);
  expect(await replicas()).toEqual(['2', '2']);

  await page.keyboard.type('2 clusters\n');
  await expect(dialog(page)).toContainText('Result: 2 done.');
  expect(await replicas()).toEqual(['6', '6']);
  await button(page, 'Done').click();
  await page.getByRole('link', { name: 'Audit log' }).click();
  await expect(page.getByRole('row', { name: /scale/ })).toHaveText([
    /operator.*prod-west.*default\/cart.*from 2 to 6.*Done/,
    /operator.*east.*default\/cart.*from 2 to 6.*Done/,
  ]);
  await expectAccessible(page);
});

test('invalid YAML names its line and keeps the draft, and lookalike strings stay strings', async ({
  page,
}) => {
  const data = { a: 'on', b: 'yes', c: 'y', d: '0644' };
  await east().create(`${CORE}/configmaps`, { metadata: { name: 'flags' }, data });
  const editor = await openEditor(page, 'configmaps', 'flags');
  await expect(editor).toContainText('a: "on"');
  await retype(editor, (text) => `${text.trimEnd()}\n  e: "open`);
  await button(page, 'Dry run').click();
  await expect(dialog(page).getByRole('alert')).toContainText('line 11 is not valid YAML');
  await page.keyboard.press('Escape');
  await button(page, 'Keep it').click();
  await retype(editor, (text) => `${text}"`);
  await button(page, 'Dry run').click();
  await save(page);
  expect(JSON.parse(await read('cm/flags', '.data'))).toEqual({ ...data, e: 'open' });
});

test('an edit keeps every digit, survives a new status, and conflicts only in its own field', async ({
  page,
}) => {
  const metadata = '{"name":"big","labels":{"tier":"tin"}}';
  await east().create(
    WIDGETS,
    `{"apiVersion":"example.com/v1","kind":"Widget","metadata":${metadata},"spec":{"ids":[9007199254740993,1]}}`,
  );
  const editor = await openEditor(page, 'widgets.example.com', 'big');
  await retype(editor, (text) => text.replace('tin', 'gold').replace('- 1', '- 9007199254740995'));
  await east().request('PATCH', `${WIDGETS}/big`, { status: { phase: 'Busy' }, spec: { size: 2 } });
  await button(page, 'Dry run').click();
  await expect(dialog(page)).toContainText(
    /− +tier: tin\+ +tier: gold.*− +- 1\+ +- 9007199254740995/,
  );

  await east().kubectl(['label', 'widget/big', 'tier=lead', '--overwrite']);
  await button(page, 'Back').click();
  await button(page, 'Dry run').click();
  await expect(dialog(page)).toContainText(/edited in metadata\.labels\.tier\.\s*Conflict/);
  await button(page, 'Use my values').click();
  await save(page);
  const { text } = await east().request('GET', `${WIDGETS}/big`);
  expect(text).toContain('"spec":{"ids":[9007199254740993,9007199254740995],"size":2}');
  expect(text).toContain('"tier":"gold"');
});

test('an undo goes further back when the revision before is bad too', async ({ page }) => {
  const revision = () =>
    read('deploy/till', '.metadata.annotations.deployment\\.kubernetes\\.io/revision');
  await east().create(`${APPS}/deployments`, workload('till'));
  await expect.poll(revision).toBe('1');
  await east().kubectl(['set', 'image', 'deploy/till', 'app=shop/app:bad']);
  await expect.poll(revision).toBe('2');
  await east().kubectl(['rollout', 'restart', 'deploy/till']);
  await expect.poll(revision).toBe('3');

  await page.goto(linkTo(product, '/resources/deployments.apps?q=till'));
  await rows(page, 'till').click();
  await button(page, 'Actions').click();
  await page.getByRole('menuitem', { name: 'Undo rollout' }).click();
  await expect(dialog(page)).toContainText('Would roll back to revision 2.');
  await button(page, 'Choose a revision').click();
  const choices = page.getByRole('menuitemradio');
  await expect(choices).toHaveText([
    /^Revision 2 .* ago shop\/app:bad$/,
    /^Revision 1 .* shop\/app:1$/,
  ]);
  await choices.last().click();
  await expect(dialog(page)).toContainText(
    /revision 1\..*− +image: shop\/app:bad\+ +image: shop\/app:1/,
  );
  await expect(button(page, 'Choose a revision')).toBeFocused();
  await button(page, 'Roll back 1 object').click();
  await expect(dialog(page)).toContainText('Result: 1 done.');
  expect(await read('deploy/till', '..image')).toBe('shop/app:1');
});

test('a custom resource is scaled where its cluster serves the subresource', async ({ page }) => {
  const pool = { apiVersion: 'example.com/v1', kind: 'Pool', metadata: { name: 'workers' } };
  for (const name of CLUSTERS)
    await fleet.cluster(name).create(POOLS, { ...pool, spec: { size: 2 } });

  await page.goto(linkTo(product, '/resources/pools.example.com'));
  await expect(rows(page)).toHaveCount(2);
  await page.getByRole('checkbox', { name: 'Select all rows' }).click();
  await button(page, 'Scale').click();
  await dialog(page).getByLabel('Replicas').fill('0');
  await button(page, 'Dry run').click();
  await expect(dialog(page).getByRole('listitem')).toHaveText([
    /Replicas would go from 2 to 0/,
    /no scale subresource in this cluster/,
  ]);
  await button(page, 'Scale 1 of 2 objects').click();
  await expect(dialog(page)).toContainText('1 done');
  const sizes = CLUSTERS.map((name) => read('pool/workers', '.spec.size', name));
  expect(await Promise.all(sizes)).toEqual(['0', '2']);
});

test("a Secret's values are shown on request alone, and are kept nowhere", async ({ page }) => {
  const values = ['first-hunter2', 'second-hunter2', 'third-hunter2'] as const;
  const stringData = { password: values[0], token: values[1] };
  const secret = { apiVersion: 'v1', kind: 'Secret', metadata: { name: 'login' }, stringData };
  await east().kubectl(['apply', '-f', '-'], JSON.stringify(secret));
  const answers: Promise<string>[] = [];
  page.on('response', (response) => {
    if (/\/api\/(object|actions)/.test(response.url()))
      answers.push(response.text().catch(() => ''));
  });

  const editor = await openEditor(page, 'secrets', 'login');
  await retype(editor, (text) => `${text}\nstringDaat:\n  token: ${values[2]}`);
  await button(page, 'Dry run').click();
  await expect(dialog(page)).toContainText('Dry run: 1 failed.');
  await button(page, 'Back').click();
  await retype(editor, (text) => text.replace('Daat', 'Data'));
  await button(page, 'Dry run').click();
  await expect(dialog(page).locator('del, ins')).toHaveText([
    '− token: (hidden)',
    '+ token: (hidden, new)',
  ]);
  await save(page);
  await button(page, 'Done').click();
  // A value is forgotten when a newer version of its Secret arrives.
  const { metadata } = (await east().request('GET', `${CORE}/secrets/login`)).json;
  await expect(drawer(page)).toContainText(`resourceVersion: "${metadata.resourceVersion}"`);
  await expect(drawer(page)).not.toContainText('hunter2');
  await button(page, 'Reveal password').click();
  await expect(drawer(page)).toContainText(values[0]);
  const revealed = await post(product, '/api/secrets/reveal', {
    ...target('secrets', 'login'),
    key: 'token',
  });
  expect(await revealed.json()).toEqual({ value: values[2], isBinary: false });
  await product.get(`/k8s/clusters/east${CORE}/secrets/login`);
  await product.get(`/k8s${CORE}/secrets`);

  const log = await product.get<AuditLog>('/api/audit', { text: 'secrets' });
  expect(
    log.items.map(({ via, action, name, outcome }) => `${via} ${action} ${name} ${outcome}`),
  ).toEqual([
    'k8s reveal  done',
    'k8s reveal login done',
    'api reveal login done',
    'api reveal login done',
    'api edit login done',
  ]);
  const cached = ['rows?kind=secrets', 'search?q=login', 'changes?kind=secrets', 'audit'];
  const kept = [
    product.output(),
    ...readdirSync(dataDir).map((file) => readFileSync(join(dataDir, file), 'latin1')),
    ...(await Promise.all(
      cached.map(async (path) => JSON.stringify(await product.get(`/api/${path}`))),
    )),
    ...(await Promise.all(answers)),
  ].join();
  for (const value of values) {
    expect([kept.includes(value), kept.includes(btoa(value))]).toEqual([false, false]);
  }
});

test('a bulk write with one cluster down says what happened to each object', async ({ page }) => {
  for (const cluster of CLUSTERS) {
    for (const name of ['bulk-a', 'bulk-b']) {
      await fleet.cluster(cluster).create(`${CORE}/configmaps`, { metadata: { name } });
    }
  }
  await page.goto(linkTo(product, '/resources/configmaps?q=bulk'));
  await expect(rows(page)).toHaveCount(4);
  for (const key of 'jxjjjX') await page.keyboard.press(key);
  await button(page, 'Label').click();
  await dialog(page).getByLabel('Labels').fill('fix=yes');
  await button(page, 'Dry run').click();
  await dialog(page).getByLabel('Type 2 clusters to confirm').fill('2 clusters');
  await fleet.cluster('prod-west').kill();
  await button(page, 'Label 4 objects').click();

  await expect(dialog(page).getByRole('listitem')).toHaveText([
    /bulk-a.*Done/,
    /bulk-b.*Done/,
    /bulk-a.*Failed/,
    /bulk-b.*stopped at bulk-a in prod-west.*Not tried/,
  ]);
  expect(await read('cm/bulk-b', '.metadata.labels.fix')).toBe('yes');
  await button(page, 'Retry 2 objects').click();
  await expect(dialog(page)).toContainText('Dry run: 2 done, 2 failed.');
});
