import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { Locator, Page, Route } from '@playwright/test';
import {
  button,
  drawer,
  expect,
  expectAccessible,
  parameters,
  rows,
  test,
} from '@/e2e/browser/support/fixtures';
import { linkTo } from '@/e2e/browser/support/site';
import { dialog, write } from '@/e2e/browser/support/workbench';
import { pod } from '@/e2e/support/objects';
import { act } from '@/e2e/support/product/actions';
import { type Product, startProduct } from '@/e2e/support/product/product';
import { target, workload } from '@/e2e/support/product/writes';
import type { ApiServers } from '@/e2e/support/servers/real-fleet';
import { borrowApiServers } from '@/e2e/support/servers/server-pool';
import { APPS, CORE, deploy } from '@/e2e/support/servers/workloads';

let fleet: ApiServers;
let product: Product;
let folder: string;

const east = () => fleet.cluster('east');
const west = () => fleet.cluster('prod-west');
const read = (what: string, path: string, cluster = east()) =>
  cluster.kubectl(['get', what, '-o', `jsonpath={${path}}`]);
const manifest = (page: Page): Locator => page.getByRole('textbox', { name: 'Manifest' });
const stored = (page: Page) => page.evaluate(() => JSON.stringify([localStorage, sessionStorage]));

async function openObject(
  page: Page,
  kind: string,
  name: string,
  namespace = 'default',
): Promise<void> {
  const object = `object-cluster=east&object-namespace=${namespace}&object=${name}&tab=yaml`;
  await page.goto(linkTo(product, `/resources/${kind}?${object}`));
  await expect(button(drawer(page), 'Actions')).toBeVisible();
}

async function choose(page: Page, action: string, menu = 'Actions'): Promise<void> {
  await button(page, menu).click();
  await page.getByRole('menuitem', { name: action }).click();
}

/** Presses Esc twice and then holds it, none of which may answer the question that it raises. */
async function escapeToQuestion(page: Page, question: string): Promise<void> {
  await page.keyboard.press('Escape');
  await page.keyboard.down('Escape');
  await page.keyboard.down('Escape');
  await page.keyboard.up('Escape');
  await expect(dialog(page).getByRole('alert')).toContainText(question);
  await expect(button(page, 'Keep going')).toBeFocused();
}

test.beforeAll(async () => {
  fleet = await borrowApiServers(['east', 'prod-west']);
  folder = mkdtempSync(join(tmpdir(), 'fleetglass-verbs-'));
  const config = join(folder, 'settings');
  writeFileSync(
    config,
    'clusters: { east: { labels: { tier: web } }, prod-west: { labels: { tier: web } } }',
  );
  product = await startProduct({ args: ['--kubeconfig', fleet.kubeconfig, '--config', config] });
  await product.get('/api/rows', { kind: 'pods', wait: 30 });
});

test.afterAll(async () => {
  await product?.stop();
  await fleet?.stop();
  rmSync(folder, { recursive: true, force: true });
});

test('files reach the clusters of a label, and a draft outlasts a reload unless it holds a Secret', async ({
  page,
  failedRequests,
}) => {
  failedRequests.expected = true;
  await page.goto(linkTo(product, '/apply'));
  const text =
    'apiVersion: v1\r\nkind: ConfigMap\r\nmetadata:\r\n  name: from-file\r\ndata:\r\n  word: grüße\r\n';
  const buffer = Buffer.from(`\ufeff${text}`, 'utf16le');
  await page
    .locator('input[type=file]')
    .setInputFiles({ name: 'a.yaml', mimeType: 'text/plain', buffer });
  await expect(manifest(page)).toContainText('word: grüße');
  await page.getByLabel('Name or labels').fill('tier=web');
  await page.keyboard.press('Enter');
  await expect.poll(() => parameters(page, 'to')).toEqual(['east', 'prod-west']);
  await page.reload();
  await expect(manifest(page)).toContainText('word: grüße');

  const dataTransfer = await page.evaluateHandle(() => {
    const secret =
      'apiVersion: v1\nkind: Secret\nmetadata:\n  name: dropped\nstringData:\n  word: ';
    const transfer = new DataTransfer();
    transfer.items.add(new File([secret], 'b.yaml'));
    return transfer;
  });
  await manifest(page).dispatchEvent('drop', { dataTransfer });
  await expect(manifest(page)).toContainText(/grüße---apiVersion.*dropped/);
  await button(page, 'Dry run in 2 clusters').click();
  await expect(page.locator('[data-problem]')).toHaveAttribute(
    'data-problem',
    /stringData.word has no value/,
  );
  await expectAccessible(page);

  await manifest(page).press('ControlOrMeta+End');
  await page.keyboard.insertText('hunter2');
  expect(await stored(page)).not.toMatch(/hunter2|from-file/);
  await page.keyboard.press('ControlOrMeta+Enter');
  await expect(dialog(page).getByRole('figure')).toHaveText([
    /^The same in 2 clusters.*word: grüße/,
    /word: \(hidden\)/,
  ]);
  await dialog(page).getByLabel('Type 2 clusters to confirm').fill('2 clusters');
  await button(page, 'Apply 4 objects').click();
  await expect(dialog(page)).toContainText('Result: 4 done.');
  expect(await read('cm/from-file', '.data.word', west())).toBe('grüße');
});

test('Compare makes one cluster like another, takes over a field on request, and says what stays', async ({
  page,
}) => {
  const metadata = { name: 'drifted' };
  await east().create(`${CORE}/configmaps`, { metadata, data: { level: 'debug', extra: 'x' } });
  await west().create(`${CORE}/configmaps`, { metadata, data: { level: 'info', zone: 'w' } });
  await page.goto(
    linkTo(product, '/compare?kind=configmaps&in=default&name=drifted&ignore=data.zone'),
  );
  await expect(page.getByRole('link', { name: 'Make prod-west like east' })).toBeVisible();
  await choose(page, 'Make east like prod-west', 'Other ways');
  await expect(manifest(page)).toContainText('level: info');
  await button(page, 'Dry run in 1 cluster').click();
  await expect(dialog(page).getByRole('list', { name: 'Conflicts' })).toContainText(
    '.data.level is owned by',
  );
  await expect(dialog(page)).toContainText(
    'It would still differ from the manifest in data.extra.',
  );
  await expect(button(page, /^Apply/)).toHaveCount(0);
  await button(page, 'Take over 1 field').click();
  await button(page, 'Apply 1 object').click();
  await expect(dialog(page)).toContainText('Result: 1 done.');
  expect(JSON.parse(await read('cm/drifted', '.data'))).toEqual({ extra: 'x', level: 'info' });
});

test('an apply that conflicts with an edit in Fleetglass says so', async ({ page }) => {
  const text = '{apiVersion: v1, kind: ConfigMap, metadata: {name: own}, data: {level: info}}';
  await act(product, { type: 'apply', manifest: text, clusters: ['east'] });
  await act(product, { type: 'set-value', key: 'level', value: 'debug' }, [
    target('configmaps', 'own'),
  ]);
  await page.goto(linkTo(product, '/apply?to=east'));
  await write(manifest(page), text);
  await button(page, 'Dry run in 1 cluster').click();
  await expect(dialog(page)).toContainText('An edit or action in Fleetglass changed .data.level.');
  await expect(dialog(page).getByRole('list', { name: 'Conflicts' })).toHaveText(
    '.data.level was changed by an edit or action in Fleetglass',
  );
  await button(page, 'Take over 1 field').click();
  await button(page, 'Apply 1 object').click();
  await expect(dialog(page)).toContainText(
    'Took over .data.level, which an edit or action in Fleetglass had changed.',
  );
  expect(await read('cm/own', '.data.level')).toBe('info');
});

test("an apply's waves are kept for the same clusters, and dropped for others", async ({
  page,
}) => {
  await page.goto(linkTo(product, '/apply?to=east&to=prod-west'));
  await write(manifest(page), '{apiVersion: v1, kind: ConfigMap, metadata: {name: planned}}');
  const inWaves = dialog(page).getByLabel('Run in waves');
  async function dryRunAgain(where: string, meanwhile?: () => Promise<void>) {
    await expect(dialog(page)).toContainText('Would be created.');
    await button(dialog(page), 'Close').click();
    await meanwhile?.();
    await button(page, `Dry run in ${where}`).click();
  }
  await button(page, 'Dry run in 2 clusters').click();
  await inWaves.check();
  await button(page, 'Move east').press('Enter');
  await expect(page.getByRole('menuitem')).toHaveText([
    'Move to wave 2',
    'Move to a new last wave',
  ]);
  await page.getByRole('menuitem').last().press('Enter');
  await expect(dialog(page).getByRole('list', { name: 'Order of the waves' })).toHaveText(
    'Wave 1prod-westWave 2east',
  );
  await expect(button(page, 'Move east')).toBeFocused();
  await dryRunAgain('2 clusters');
  await expect(inWaves).toBeChecked();

  const toggle = () => page.getByRole('checkbox', { name: 'prod-west' }).click();
  await dryRunAgain('1 cluster', toggle);
  await dryRunAgain('2 clusters', toggle);
  await expect(inWaves).not.toBeChecked();
});

test('a new image goes in waves, and a retry does not pass the wave that halted', async ({
  page,
}) => {
  const staged = await deploy(east(), 'cart');
  await deploy(west(), 'cart');
  await page.goto(linkTo(product, '/resources/deployments.apps?q=cart'));
  await expect(rows(page)).toHaveCount(2);
  await page.getByRole('checkbox', { name: 'Select all rows' }).click();
  await choose(page, 'Set image', 'More');
  await expect(dialog(page).getByRole('radio', { name: 'app shop/cart:1.0.0' })).toBeChecked();
  await dialog(page).getByRole('textbox', { name: 'Image' }).fill('shop/cart:2');
  await button(page, 'Dry run').click();
  await dialog(page).getByLabel('Run in waves').check();
  await expect(dialog(page).getByRole('list', { name: 'Order of the waves' })).toHaveText(
    'Wave 1eastWave 2prod-west',
  );
  await dialog(page).getByLabel('Halt after').fill('1');
  await dialog(page).getByLabel('Must stay healthy for').fill('0');
  await expectAccessible(page);
  await dialog(page).getByLabel('Type 2 clusters to confirm').fill('2 clusters');
  await button(page, 'Set the image of 2 objects').click();
  const waves = dialog(page).getByRole('list', { name: 'Waves' }).getByRole('listitem');
  await expect(waves).toHaveText([/Halted.*cart in east waits for its controller/, /Not tried/]);
  await expect(dialog(page).getByRole('status')).toHaveText(
    /^Halted at wave 1 of 2\. It was not healthy after 1 s: cart in east .* Result: 1 done, 1 not tried\.$/,
  );
  await expect(dialog(page).getByRole('region', { name: 'east' })).toContainText(
    'Written, not healthy',
  );

  await button(page, 'Retry 1 object').click();
  await expect(dialog(page).getByRole('status')).toHaveText(
    'Dry run: 1 done, 1 ready. The last run halted at 1 unhealthy object.',
  );
  await expect(dialog(page)).toContainText('Written, not healthy');
  await dialog(page).getByLabel('Halt after').fill('60');
  await dialog(page).getByLabel('Type prod-west to confirm').fill('prod-west');
  await button(page, 'Set the image of 1 object').click();
  await expect(waves).toHaveText([/Waiting for health/, /Queued/]);
  await escapeToQuestion(page, 'Cancel the rest of the run?');
  await button(page, 'Keep going').click();
  expect(await read('deploy/cart', '..image', west())).toBe('shop/cart:1.0.0');
  await staged.report(2);
  await expect(dialog(page)).toContainText('Result: 2 done.');
  await expect(dialog(page)).not.toContainText('not healthy');
  expect(await read('deploy/cart', '..image', west())).toBe('shop/cart:2');
});

test('a drain asks about a bare pod, names the budget that blocks it, and follows the pod out', async ({
  page,
}) => {
  const budgets = '/apis/policy/v1/namespaces/default/poddisruptionbudgets';
  const allow = (disruptionsAllowed: number) =>
    east().request('PATCH', `${budgets}/db/status`, {
      status: { observedGeneration: 1, disruptionsAllowed },
    });
  const bare = pod('db-0', { labels: { app: 'db' } });
  await east().create('/api/v1/nodes', { metadata: { name: 'worker' } });
  await east().create(`${CORE}/pods`, {
    ...bare,
    spec: { ...(bare.spec as object), nodeName: 'worker' },
  });
  await east().request('PATCH', `${CORE}/pods/db-0/status`, {
    status: { phase: 'Running', conditions: [{ type: 'Ready', status: 'True' }] },
  });
  await east().create(budgets, {
    metadata: { name: 'db' },
    spec: { minAvailable: 1, selector: { matchLabels: { app: 'db' } } },
  });
  await allow(0);
  const group = (name: string) => dialog(page).getByRole('list', { name, exact: true });

  await openObject(page, 'nodes', 'worker', '');
  await choose(page, 'Drain');
  await expect(group('Would stop the drain')).toContainText('db-0 No controller would replace it.');
  await dialog(page).getByLabel('Also evict 1 pod that no controller would replace').check();
  await expect(group('Blocked by a disruption budget')).toContainText('The disruption budget db');
  await expectAccessible(page);
  await button(page, 'Drain 1 node').click();
  await expect(group('Blocked')).toContainText('The disruption budget db');
  await escapeToQuestion(page, 'Stop the drain?');
  await page.keyboard.press('Enter');
  await expect(dialog(page).getByRole('alert')).toBeHidden();
  await allow(1);
  await expect(group('Terminating')).toContainText('db-0');
  await east().request('DELETE', `${CORE}/pods/db-0`, { gracePeriodSeconds: 0 });
  await expect(dialog(page)).toContainText('Result: 1 done.');
});

test("a drain's timeout that is typed during a dry run is kept, and a failed dry run undoes its options", async ({
  page,
  failedRequests,
}) => {
  const bare = pod('scratch-0');
  const volumes = [{ name: 'scratch', emptyDir: {} }];
  await east().create('/api/v1/nodes', { metadata: { name: 'options' } });
  await east().create(`${CORE}/pods`, {
    ...bare,
    spec: { ...(bare.spec as object), volumes, nodeName: 'options' },
  });
  await openObject(page, 'nodes', 'options', '');
  await choose(page, 'Drain');
  const force = dialog(page).getByLabel('that no controller would replace');
  const emptyDir = dialog(page).getByLabel('with an emptyDir volume');
  await expect(force).toBeVisible();
  const held: Route[] = [];
  await page.route('**/api/actions/preview', (route) => void held.push(route));
  const tickBoth = async () => {
    held.length = 0;
    await force.check();
    await expect.poll(() => held.length).toBe(1);
    await emptyDir.check();
    await expect.poll(() => held.length).toBe(2);
    return held[1]!;
  };

  failedRequests.expected = true;
  await (await tickBoth()).abort();
  await expect(dialog(page)).toContainText('The connection to Fleetglass was lost.');
  await expect(force).not.toBeChecked();
  await expect(emptyDir).not.toBeChecked();

  const second = await tickBoth();
  await dialog(page).getByLabel('Give up on a node after').fill('1');
  await second.continue();
  await button(page, 'Drain 1 node').click();
  await expect(dialog(page)).toContainText('timed out after 1 s');
});

test('a stopped drain says first that the node stays cordoned, and offers to uncordon it', async ({
  page,
}) => {
  const slow = pod('slow-0');
  await east().create('/api/v1/nodes', { metadata: { name: 'spare' } });
  await east().create(`${CORE}/pods`, {
    ...slow,
    spec: { ...(slow.spec as object), nodeName: 'spare' },
  });
  await openObject(page, 'nodes', 'spare', '');
  await choose(page, 'Drain');
  await dialog(page).getByLabel('Also evict 1 pod that no controller would replace').check();
  await button(page, 'Drain 1 node').click();
  await expect(dialog(page).getByRole('list', { name: 'Terminating' })).toContainText('slow-0');
  await escapeToQuestion(page, 'Stop the drain?');
  await button(page, 'Stop the drain').click();
  await expect(dialog(page).getByText('The node stays cordoned.')).toHaveText(
    'The node stays cordoned. The drain was cancelled, with 0 of 1 pod gone.',
  );
  expect(await read('node/spare', '.spec.unschedulable')).toBe('true');

  await button(page, 'Uncordon 1 node').click();
  await button(page, 'Uncordon 1 object').click();
  await expect(dialog(page)).toContainText('Result: 1 done.');
  expect(await read('node/spare', '.spec.unschedulable')).toBe('');
});

test("a value keeps its CRLF and its lack of a last newline, and a Secret's is revealed and not stored", async ({
  page,
}) => {
  const data = { 'app.ini': btoa('a = 1\r\nb = 2'), logo: '/wA=' };
  await east().create(`${CORE}/secrets`, { metadata: { name: 'files' }, data });
  await openObject(page, 'secrets', 'files');
  await button(page, 'Edit the value of logo').click();
  await expect(dialog(page)).toContainText('logo is binary');
  await dialog(page).getByLabel('Key').selectOption('app.ini');
  const editor = dialog(page).getByRole('textbox', { name: 'Value' });
  await editor.press('ControlOrMeta+End');
  await page.keyboard.type('\nc = hunter2');
  await button(page, 'Dry run').click();
  await button(page, 'Save 1 object').click();
  await expect(dialog(page)).toContainText('Result: 1 done.');
  expect(atob(await read('secret/files', '.data.app\\.ini'))).toBe('a = 1\r\nb = 2\r\nc = hunter2');
  expect(await stored(page)).not.toContain('hunter2');
  expect(await product.get('/api/audit', { type: 'reveal', text: 'app.ini' })).toMatchObject({
    total: 1,
  });
});

test("a trigger's result links to the new Job", async ({ page }) => {
  const containers = [{ name: 'task', image: 'shop/task:1' }];
  const template = { spec: { restartPolicy: 'Never', containers } };
  await east().create('/apis/batch/v1/namespaces/default/cronjobs', {
    metadata: { name: 'nightly' },
    spec: { schedule: '0 3 * * *', jobTemplate: { spec: { template } } },
  });
  await openObject(page, 'cronjobs.batch', 'nightly');
  await choose(page, 'Trigger');
  const link = dialog(page).getByRole('link', { name: 'Open the Job' });
  await expect(dialog(page)).toContainText('Would create the Job');
  await expect(link).toBeHidden();
  await button(page, 'Trigger 1 object').click();
  const opened = page.context().waitForEvent('page');
  await link.click();
  const job = await read('jobs', '.items[0].metadata.name');
  await expect(drawer(await opened)).toHaveAccessibleName(`Job ${job}`);
});

test('a menu offers what suits the object as it is now', async ({ page, failedRequests }) => {
  const offered = page.getByRole('menuitem').filter({ hasText: /rollout|finalizer|Trigger|Drain/ });
  await east().create(
    `${APPS}/deployments`,
    workload('moody', { finalizers: ['example.com/hold'] }),
  );
  await openObject(page, 'deployments.apps', 'moody');
  await choose(page, 'Pause rollout');
  await button(page, 'Pause 1 object').click();
  await button(page, 'Done').click();
  await button(page, 'Actions').click();
  await expect(offered).toHaveText(['Undo rollout', 'Resume rollout']);

  await east().request('DELETE', `${APPS}/deployments/moody`);
  await page.getByRole('menuitem', { name: 'Remove a finalizer' }).click();
  await button(page, 'Dry run').click();
  await expect(dialog(page)).toContainText(
    'This skips the cleanup that example.com/hold stands for.',
  );
  // The drawer learns from a 404 that its object has gone.
  failedRequests.expected = true;
  await button(page, 'Remove it from 1 object').click();
  await expect(dialog(page)).toContainText('Result: 1 done.');
  await button(page, 'Done').click();
  await expect(drawer(page)).toContainText('This object was deleted');
  expect((await east().request('GET', `${APPS}/deployments/moody`)).status).toBe(404);
});

test('the summary of a Terminating namespace names the finalizers of both its lists', async ({
  page,
}) => {
  await east().create('/api/v1/namespaces', {
    metadata: { name: 'held', finalizers: ['example.com/hold'] },
  });
  await east().request('DELETE', '/api/v1/namespaces/held');
  await openObject(page, 'namespaces', 'held', '');
  await page.getByRole('tab', { name: 'Summary' }).click();
  await expect(drawer(page)).toContainText('Held by the finalizers example.com/hold, kubernetes');
});
