import type { Page } from '@playwright/test';
import { urlOf } from '@/components/data/http';
import {
  button,
  drawer,
  expect,
  expectAccessible,
  expectTotal,
  exportedLines,
  parameters,
  queryBox,
  rows,
  test,
} from '@/e2e/browser/support/fixtures';
import { QUESTIONS_FLEET, QUESTIONS_OPTIONS } from '@/e2e/browser/support/questions-fleet';
import { type Site, startSite } from '@/e2e/browser/support/site';

const PRIVILEGED = '.spec.initContainers[*].securityContext.privileged';

let site: Site;

test.beforeAll(async () => {
  site = await startSite(QUESTIONS_FLEET, QUESTIONS_OPTIONS);
});

test.afterAll(() => site?.stop());

const open = (page: Page, state: Record<string, string> = {}, kind = 'pods') =>
  page.goto(site.link(urlOf(`/resources/${kind}`, state)));

const heading = (page: Page, name: string) => page.getByRole('columnheader', { name, exact: true });

test('a path and its value are completed, and no half-typed path is sent', async ({ page }) => {
  await page.clock.install();
  await open(page);
  await expectTotal(page, 7);
  await queryBox(page).fill('has:.');
  await page.keyboard.type('privil');
  await expect(page.getByRole('option')).toHaveText([`${PRIVILEGED}boolean · true`]);
  await expectAccessible(page, { without: 'nav, header' });
  await page.clock.runFor(1000);
  expect(parameters(page, 'q')).toEqual([]);
  await page.keyboard.press('Tab');
  await expect.poll(() => parameters(page, 'q')).toEqual([`has:${PRIVILEGED}`]);
  await expect(rows(page)).toHaveText([/tuner/]);

  await queryBox(page).fill('-.sta');
  for (const [option, typed] of [
    [/^\.status\s*object/, '.ph'],
    [/^\.status\.phase/, ':Run'],
    [/^Running\s*6/, ''],
  ] as const) {
    await expect(page.getByRole('option').first()).toHaveText(option);
    await page.keyboard.press('Tab');
    await page.keyboard.type(typed);
  }
  await expect(queryBox(page)).toHaveValue('-.status.phase:Running ');
  await expect(rows(page)).toHaveText([/done/]);
});

test('a path with a comma is a column and a sort key, also after a reload and in the export', async ({
  page,
}) => {
  const path = ".spec.containers[0]['name','image']";
  await open(page, { columns: 'name', q: 'ns:shop cart' });
  await button(page, 'Columns').click();
  await page.keyboard.type(path);
  await page.getByRole('option', { name: path }).click();
  await page.getByRole('dialog').getByRole('combobox').fill('zone');
  await page.getByRole('option', { name: /kubernetes.io\/zone\s*Node label/ }).click();
  await page.getByRole('dialog').getByRole('combobox').fill('.privil');
  await expect(page.getByRole('option', { selected: true })).toContainText(PRIVILEGED);
  await page.keyboard.press('Escape');
  await heading(page, path).getByRole('button').click();
  await expect.poll(() => parameters(page, 'sort')).toEqual([path]);
  await page.reload();
  await expect(rows(page).first()).toHaveText('cart-4app,shop/cart:1.9west-a');
  expect((await exportedLines(page))[1]).toBe('cart-4,"app,shop/cart:1.9",west-a');
});

test('a path that no object has says so, and leads to the nearest one', async ({ page }) => {
  await open(page, { q: '.spec.containers.name:proxy' });
  await expect(page.getByText('has the field .spec.containers.name').first()).toBeVisible();
  await button(page, 'Use .spec.containers[*].name').click();
  await expect(queryBox(page)).toHaveValue('.spec.containers[*].name:proxy');
  await expect(rows(page)).toHaveText([/meshed/]);

  await queryBox(page).fill('.spec.priority');
  await page.keyboard.press('Enter');
  await expect(page.getByText('For a field, write .spec.priority:VALUE')).toBeVisible();
});

test('a field of the YAML becomes a column and a filter, by mouse and by keys', async ({
  page,
}) => {
  await open(page, {
    'object-cluster': 'east',
    'object-namespace': 'pay',
    object: 'meshed',
    tab: 'yaml',
  });
  await drawer(page).getByText('name: proxy').click();
  await button(drawer(page), 'Add as column').dblclick();
  await expect(heading(page, '.spec.containers[*].name')).toBeAttached();
  await expect(rows(page, 'meshed')).toContainText('app,proxy');
  await expectAccessible(page, { without: 'nav, header' });

  await drawer(page).getByRole('textbox', { name: 'YAML' }).focus();
  await page.keyboard.press('ArrowDown');
  await page.keyboard.press('=');
  await expect(queryBox(page)).toHaveValue('.spec.containers[*].image:proxy');
  await expect(rows(page)).toHaveText([/meshed/]);
});

test("a ConfigMap's summary leads to what uses it", async ({ page }) => {
  await open(
    page,
    { 'object-cluster': 'east', 'object-namespace': 'shop', object: 'settings' },
    'configmaps',
  );
  await page.getByRole('link', { name: 'Pods that use it' }).click();
  await expect(rows(page)).toHaveText([/tuner/]);
  await page.goBack();
  await page.getByRole('link', { name: 'Search other kinds' }).click();
  await expect(page.getByRole('table').getByRole('link', { name: 'tuner' })).toBeVisible();
});

test('usage is shown where it is served, with old and missing samples told apart', async ({
  page,
}) => {
  await open(page, { q: 'cart' });
  const bar = rows(page, 'cart-1').getByRole('img').last();
  await expect(rows(page, 'cart-1')).toContainText('250m480Mi');
  await expect(bar).toHaveAccessibleName('188% of the request of 256Mi, 94% of the limit of 512Mi');
  await expect(rows(page, 'cart-2')).toContainText(/1\.2sampled 6\dm128Misampled 6\dm/);
  await expect(rows(page, 'cart-3')).toContainText('0––');
  await expect(
    page.getByText('In east, some samples of usage are over three minutes old'),
  ).toHaveCount(1);
  await button(page, 'Details').click();
  await expect(page.getByRole('list', { name: 'Causes' }).getByRole('listitem')).toHaveText([
    /old\.east$/,
    /no usage.*west$/,
  ]);
  await page.keyboard.press('Escape');
  await expect(page.getByText('This view is incomplete')).toHaveCount(0);
  await expectAccessible(page, { without: 'nav, header' });
  expect((await exportedLines(page))[1]).toContain(`,0.25,${480 * 2 ** 20},`);

  await queryBox(page).fill('memory-percent>99');
  await expect(
    page.getByRole('heading', { name: 'No match where the values are known' }),
  ).toBeVisible();
  await expect(page.getByText('This view is incomplete')).toHaveText(/incomplete/);

  await open(page, {}, 'nodes');
  await expect(rows(page, 'east').getByRole('img').first()).toHaveAccessibleName(
    '25% of allocatable',
  );
  await open(page, { cluster: 'west' });
  await expect(heading(page, 'IP')).toBeVisible();
  await expect(heading(page, 'CPU')).toHaveCount(0);
});

test('while values are on their way the table says so, and does not select all', async ({
  page,
  newSite,
}) => {
  const slow = await newSite(QUESTIONS_FLEET, { withMetrics: ['east', 'west'] });
  slow
    .cluster('west')
    .intercept(({ kindId }) => (kindId?.endsWith('.metrics.k8s.io') ? 'hang' : undefined));
  await page.goto(slow.link('/resources/pods?q=memory-percent>90'));
  await expect(rows(page)).toHaveText([/cart-1/]);
  await expect(page.getByText('The answer is incomplete until then')).toBeVisible();
  await expect(page.getByText('Syncing:')).toHaveCount(0);
  await page.keyboard.press('*');
  await expect(page.getByRole('group', { name: 'Selection' })).toContainText(
    'not yet known which rows match',
  );

  await queryBox(page).fill('memory-percent>99');
  await expect(page.getByRole('heading', { name: 'Reading CPU and memory usage' })).toBeVisible();
});
