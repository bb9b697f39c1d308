import type { Locator, Page } from '@playwright/test';
import { choose, stored, withTwoClusters } from '@/e2e/browser/support/actions';
import { button, expect, expectAccessible, parameters, test } from '@/e2e/browser/support/fixtures';
import { linkTo } from '@/e2e/browser/support/site';
import { dialog, write } from '@/e2e/browser/support/workbench';
import { act } from '@/e2e/support/product/actions';
import { target } from '@/e2e/support/product/writes';
import { CORE } from '@/e2e/support/servers/workloads';

const { east, west, product, read } = withTwoClusters();

const manifest = (page: Page): Locator => page.getByRole('textbox', { name: 'Manifest' });

test('files reach the clusters of a label, and a draft outlasts a reload unless it holds a Secret', async ({
  page,
  failedRequests,
}) => {
  failedRequests.expected = true;
  await page.goto(linkTo(product(), '/apply'));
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
    linkTo(product(), '/compare?kind=configmaps&in=default&name=drifted&ignore=data.zone'),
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
  await act(product(), { type: 'apply', manifest: text, clusters: ['east'] });
  await act(product(), { type: 'set-value', key: 'level', value: 'debug' }, [
    target('configmaps', 'own'),
  ]);
  await page.goto(linkTo(product(), '/apply?to=east'));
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
  await page.goto(linkTo(product(), '/apply?to=east&to=prod-west'));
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
