import { randomBytes } from 'node:crypto';
import type { Locator, Page } from '@playwright/test';
import type { SimulatedCluster } from '@/lib/demo/simulator';
import {
  banner,
  button,
  expect,
  expectAccessible,
  expectTotal,
  parameters,
  rows,
  test,
} from '@/e2e/browser/support/fixtures';
import { pod, type Seeds } from '@/e2e/browser/support/site';

const withPods =
  (...names: string[]) =>
  (cluster: SimulatedCluster) =>
    names.forEach((name) => cluster.put('pods', pod(name)));

const TWO_CLUSTERS: Seeds = { east: withPods('cart'), west: withPods('cart', 'pay', 'search') };

/** The process always exceeds this budget, so every cache that is large enough is evicted. */
const TINY_BUDGET = { args: ['--memory-budget', '100M'] };

function withHeavyPod(cluster: SimulatedCluster) {
  const heavy = pod('heavy');
  const annotations = { noise: randomBytes(200_000).toString('base64') };
  cluster.put('pods', { ...heavy, metadata: { ...heavy.metadata, annotations } });
  cluster.put('pods', pod('light'));
}

const podLines = (page: Page): Locator => page.getByRole('rowgroup', { name: 'pods', exact: true });

const line = (page: Page, name: string): Locator =>
  podLines(page).getByRole('row', { name: new RegExp(`^${name} `) });

const filterBox = (page: Page): Locator => page.getByLabel('Filter by kind, cluster or state');

test('a kind shows live totals, opens to its clusters, and links to their rows', async ({
  page,
  newSite,
}) => {
  const site = await newSite(TWO_CLUSTERS);
  await page.goto(site.link('/clusters'));
  await page.getByRole('link', { name: 'Cache', exact: true }).click();
  await expect(page.getByRole('meter')).toHaveAttribute(
    'aria-valuetext',
    /^[\d.]+ .B of [\d.]+ .B$/,
  );
  await expect(line(page, 'pods')).toContainText('Livein 2 clusters');
  await expect(line(page, 'pods').getByRole('link')).toHaveText('4');

  await button(page, 'pods').click();
  await expect(line(page, 'west').getByRole('link')).toHaveText('3');
  await expect(line(page, 'east')).not.toContainText('ago');
  site.cluster('east').put('pods', pod('pay'));
  await expect(line(page, 'pods').getByRole('link')).toHaveText('5');
  await expect(line(page, 'east')).toContainText('ago');

  await line(page, 'east').getByRole('link').click();
  await expectTotal(page, 2);
  await page.goBack();
  await expect(line(page, 'east')).toBeVisible();
});

test('the sort, the filter and the open kinds survive a reload', async ({ page, newSite }) => {
  const site = await newSite(TWO_CLUSTERS);
  await page.goto(site.link('/cache?open=pods'));
  const names = podLines(page).getByRole('rowheader');
  await button(page, 'Objects').click();
  await expect(names).toHaveText(['pods', 'west', 'east']);
  await button(page, 'Objects').click();
  await expect.poll(() => parameters(page, 'sort')).toEqual(['objects']);
  await page.reload();
  await expect(names).toHaveText(['pods', 'east', 'west']);

  await filterBox(page).fill('nothing-like-it');
  await button(page, 'Show all caches').click();
  await expect(filterBox(page)).toHaveValue('');
  await filterBox(page).fill('pods WEST');
  await expect.poll(() => parameters(page, 'filter')).toEqual(['pods WEST']);
  await page.reload();
  await expect(page.getByRole('rowheader')).toHaveText(['pods', 'west']);
  await line(page, 'pods').getByRole('link', { name: '3' }).click();
  await expectTotal(page, 3);
});

test('a cache that was evicted says so, and Retry brings it back', async ({ page, newSite }) => {
  const site = await newSite({ east: withPods('cart'), west: withHeavyPod }, TINY_BUDGET);
  await page.goto(site.link('/cache'));
  await expect(page.getByText('1 cache evicted')).toBeVisible();
  await button(page, 'Show').click();
  await expect(page.getByRole('rowheader')).toHaveText(['pods', 'west']);
  await expect(line(page, 'west')).toContainText(/Uncached.*memory budget of 100 MB/);
  for (const colorScheme of ['light', 'dark'] as const) {
    await page.emulateMedia({ colorScheme, reducedMotion: 'reduce' });
    await expectAccessible(page);
  }

  await filterBox(page).fill('');
  site.cluster('west').remove('pods', 'shop', 'heavy');
  await button(page, 'Retry west').click();
  await expect(line(page, 'west')).toContainText('Live');
  await expect(page.getByText('1 cache evicted')).toHaveCount(0);
});

test('a table names the cluster whose rows were evicted, and Retry brings them back', async ({
  page,
  newSite,
}) => {
  const site = await newSite({ east: withPods('cart'), west: withHeavyPod }, TINY_BUDGET);
  await page.goto(site.link('/resources/pods?cluster=west'));
  await expect(page.getByRole('heading', { name: 'These Pods are not cached' })).toBeVisible();
  await page.goto(site.link('/resources/pods'));
  await expect(page.getByText(/west has been uncached.*memory budget/)).toBeVisible();
  await expectTotal(page, 1);

  site.cluster('west').remove('pods', 'shop', 'heavy');
  await button(page, 'Retry west').click();
  await expect(rows(page, 'light', 'west')).toBeVisible();
  await expect(page.getByText('This view is incomplete')).toHaveCount(0);
});

test('a page that is cut off keeps its last report, marked as old', async ({
  page,
  newSite,
  failedRequests,
}) => {
  failedRequests.expected = true;
  const site = await newSite(TWO_CLUSTERS);
  await page.goto(site.link('/cache'));
  const table = page.getByRole('table', { name: 'Caches' });
  await expect(line(page, 'pods').getByRole('link')).toHaveText('4');
  await expect(table).toHaveCSS('background-image', 'none');

  await site.product.stop('SIGKILL');
  await expect(banner(page)).toContainText('Disconnected from Fleetglass');
  await expect(table).toHaveCSS('background-image', /gradient/);
  await expect(line(page, 'pods').getByRole('link')).toHaveText('4');
});
