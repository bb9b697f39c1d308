import { choose, escapeToQuestion, stored, withTwoClusters } from '@/e2e/browser/support/actions';
import {
  button,
  drawer,
  expect,
  expectAccessible,
  rows,
  test,
} from '@/e2e/browser/support/fixtures';
import { linkTo } from '@/e2e/browser/support/site';
import { dialog } from '@/e2e/browser/support/workbench';
import { workload } from '@/e2e/support/product/writes';
import { APPS, CORE, deploy } from '@/e2e/support/servers/workloads';

const { east, west, product, read, openObject } = withTwoClusters();

test('a new image goes in waves, and a retry does not pass the wave that halted', async ({
  page,
}) => {
  const staged = await deploy(east(), 'cart');
  await deploy(west(), 'cart');
  await page.goto(linkTo(product(), '/resources/deployments.apps?q=cart'));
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
  expect(await product().get('/api/audit', { type: 'reveal', text: 'app.ini' })).toMatchObject({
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
