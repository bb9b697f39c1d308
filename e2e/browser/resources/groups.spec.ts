import type { Page } from '@playwright/test';
import {
  button,
  expect,
  expectAccessible,
  expectTotal,
  exportedLines,
  parameters,
  queryBox,
  rows,
  test,
} from '@/e2e/browser/support/fixtures';
import { cart, QUESTIONS_FLEET, QUESTIONS_OPTIONS } from '@/e2e/browser/support/questions-fleet';
import { pod, type Site, startSite } from '@/e2e/browser/support/site';

let site: Site;

test.beforeAll(async () => {
  site = await startSite(QUESTIONS_FLEET, QUESTIONS_OPTIONS);
});

test.afterAll(() => site?.stop());

const groups = (page: Page) =>
  page.getByRole('table', { name: 'Groups' }).locator('tr[data-index]');

const question = (page: Page, name: RegExp) => page.getByRole('listitem', { name });

test('keys group a table, open a group, and Back returns to the groups', async ({ page }) => {
  await page.goto(site.link('/resources/pods'));
  await expectTotal(page, 7);
  await page.keyboard.press('b');
  await page.getByRole('dialog').getByRole('combobox').fill('zone');
  await page.keyboard.press('Enter');
  await page.keyboard.press('Escape');
  await expect(groups(page)).toHaveText([/^east-a5/, /^west-a2/]);
  await expect.poll(() => parameters(page, 'by')).toEqual(['zone']);

  for (const key of ['j', 'ArrowDown', 'Enter']) await page.keyboard.press(key);
  await expect(queryBox(page)).toHaveValue('zone:west-a');
  await expect(rows(page)).toHaveText([/cart-3/, /cart-4/]);
  await expect.poll(() => parameters(page, 'by')).toEqual([]);
  await page.goBack();
  await expect(groups(page)).toHaveCount(2);
});

test('sums order the groups, say what they leave out, and are charted', async ({ page }) => {
  await page.goto(site.link('/resources/pods?by=namespace&sum=memory'));
  await expect(groups(page)).toHaveText([
    /^shop5672Mi\* \(2 of 5 objects have no value\)/,
    /^pay2– \(2 of 2 objects have no value\)/,
  ]);
  await button(page, 'Sums').click();
  await page.getByRole('option', { name: 'CPU Request' }).click();
  await page.keyboard.press('Escape');
  await button(page, 'CPU Request').click();
  await expect(groups(page)).toHaveText([/^pay.*8\.5/, /^shop.*2\.5/]);
  expect((await exportedLines(page))[1]).toMatch(/^pay,2,,8\.5,/);

  await button(page, 'Chart').click();
  const bars = page.getByRole('list', { name: 'CPU Request by Namespace' }).getByRole('link');
  await bars.first().hover();
  await expect(bars.first().getByText('8.5 · 2 objects')).toBeVisible();
  await bars.last().click();
  await expectTotal(page, 5);
});

test('groups are live, hold still while paused, and mark a lost cluster', async ({
  page,
  newSite,
}) => {
  const own = await newSite(QUESTIONS_FLEET);
  await page.goto(own.link('/resources/pods?by=cluster'));
  await expect(groups(page)).toHaveText([/^east5/, /^west2/]);
  own.cluster('west').put('pods', cart('cart-5', '2.0'));
  await expect(groups(page)).toHaveText([/^east5/, /^west3/]);

  await page.keyboard.press('p');
  await expect(page.getByText('The table is paused')).toBeVisible();
  own.cluster('east').put('pods', cart('cart-6', '2.0'));
  await expect
    .poll(async () => (await own.product.get('/api/rows', { kind: 'pods' })).total)
    .toBe(9);
  own.cluster('west').goDown();
  await expect(groups(page)).toHaveText([/^east5/, /^weststale/]);
  expect(await exportedLines(page)).toEqual([
    'Cluster,Count,Healthy,"Incomplete: west is stale"',
    'east,5,5,',
    'west,3,3,',
  ]);
  await page.keyboard.press('p');
  await expect(groups(page)).toHaveText([/^east6/, /^weststale/]);
  await expect(page.getByText('This view is incomplete. west has been stale')).toBeVisible();
});

test('of more than 1,000 groups the rest is counted, and few are drawn', async ({
  page,
  newSite,
}) => {
  const own = await newSite({
    east(cluster) {
      for (let index = 0; index < 1005; index++) cluster.put('pods', pod(`web-${index}`));
    },
  });
  await page.goto(own.link('/resources/pods?by=name'));
  await expect(
    page.getByText('The largest 1,000 are shown. The other 5 count 5 objects.'),
  ).toBeVisible();
  await expect(groups(page).first()).toBeVisible();
  expect(await groups(page).count()).toBeLessThan(40);
});

test('a key that the kind lacks is named, and can be left', async ({ page }) => {
  await page.goto(site.link('/resources/pods?by=colour'));
  await expect(page.getByRole('main')).toContainText(/These groups cannot be shown.*colour/);
  await button(page, 'Do not group').click();
  await expectTotal(page, 7);
});

test('Explore starts no polling, and each question finds its awkward case', async ({
  page,
  newSite,
}) => {
  const own = await newSite(QUESTIONS_FLEET, QUESTIONS_OPTIONS);
  await page.goto(own.link('/explore'));
  await expect(button(page, 'Production ns-label:env=prod')).toBeVisible();
  await expect(button(page, 'Team ns-label:team')).toBeVisible();
  expect(own.cluster('east').metrics.requests).toBe(0);

  for (const [title, link, found] of [
    [/privileged/, /Pods$/, [/^tuner/]],
    [/no memory limit/, /Pods$/, [/^meshed/]],
    [/moving tag/, /Pods$/, [/^meshed/, /^tuner/]],
    [/near their memory limit/, /Pods$/, [/^cart-1.*94%/]],
    [/far above usage/, /CPU$/, [/^tuner.*2%/]],
    [/single replica/, /StatefulSets$/, [/^ledger.*east/]],
  ] as const) {
    await question(page, title).getByRole('link', { name: link }).click();
    await expect(rows(page)).toHaveText([...found]);
    await page.goBack();
  }
  await question(page, /each team/)
    .getByRole('link')
    .click();
  await expect(groups(page)).toHaveText([/^web52\.51\.25Gi/, /^money1500m256Mi/]);
});

test('the versions of a chosen image are a pivot, which exports as it is laid out', async ({
  page,
}) => {
  await page.goto(site.link('/explore?image=tuner'));
  await button(page, 'Image tuner').click();
  await page.getByRole('option', { name: 'shop/cart' }).click();
  await question(page, /versions/)
    .getByRole('link', { name: /shop\/cart/ })
    .click();
  await expect(groups(page)).toHaveText(['shop/cart:2.021', 'shop/cart:1.91']);
  await expectAccessible(page, { without: 'nav, header' });
  expect(await exportedLines(page)).toEqual([
    'Image,east,west',
    'shop/cart:2.0,2,1',
    'shop/cart:1.9,,1',
  ]);
  await page.getByRole('link', { name: /^shop\/cart:2.0 · west/ }).click();
  await expect(rows(page)).toHaveText([/cart-3/]);
});
