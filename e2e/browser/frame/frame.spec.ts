import type { Page } from '@playwright/test';
import { type Product, startProduct } from '@/e2e/support/product/product';
import {
  button,
  drawer,
  expect,
  expectAccessible,
  parameters,
  queryBox,
  rows,
  test,
} from '@/e2e/browser/support/fixtures';
import { linkTo, pod } from '@/e2e/browser/support/site';

let demo: Product;

test.beforeAll(async () => {
  demo = await startProduct({ args: ['--demo'] });
});

test.afterAll(() => demo?.stop());

async function runCommand(page: Page, text: string, title: string | RegExp) {
  await page.keyboard.press('Control+k');
  await page.getByRole('combobox', { name: 'Command' }).fill(text);
  await expect(page.getByRole('option', { selected: true })).toContainText(title);
  await page.keyboard.press('Enter');
  await expect(page.getByRole('dialog')).toHaveCount(0);
}

test('the printed link opens the overview of a fleet that is labelled as a demo', async ({
  page,
}) => {
  await page.goto(demo.link);
  await expect(page).toHaveURL(`${demo.url}/`);
  await expect(page.getByText('Demo fleet')).toBeVisible();
  await expect(page.getByRole('region', { name: 'What is broken' })).toContainText('fraud-check');
});

test('Ctrl-K finds kinds, clusters, text, actions and pages', async ({ page }) => {
  await page.goto(linkTo(demo, '/resources/pods'));
  await expect(rows(page).first()).toBeVisible();
  await expect(page.getByRole('link', { name: 'StatefulSets' }).first()).toBeVisible();
  await runCommand(page, 'sts', 'StatefulSets');
  await expect(page.getByRole('grid', { name: 'StatefulSets' })).toBeVisible();
  await runCommand(page, 'dev-eu', 'dev-eu-1');
  await expect.poll(() => parameters(page, 'cluster')).toEqual(['dev-eu-1']);
  await runCommand(page, 'health:healthy', 'Search StatefulSets');
  await expect(queryBox(page)).toHaveValue('health:healthy');
  await runCommand(page, 'pause', 'Pause the table');
  await expect(page.getByText('The table is paused')).toBeVisible();
  await runCommand(page, 'clusters', /^Clustersg f$/);
  await expect(page.getByRole('table', { name: 'Clusters' })).toBeVisible();
});

test('a kind that is pinned or unpinned stays so', async ({ page }) => {
  await page.goto(demo.link);
  await button(page, 'Unpin Jobs').click();
  await page.getByLabel('Filter kinds').fill('configm');
  await button(page, 'Pin ConfigMaps').click();
  await page.reload();
  const pinned = page.getByRole('list', { name: 'Pinned kinds' });
  await expect(pinned.getByRole('link', { name: 'ConfigMaps' })).toBeVisible();
  await expect(pinned.getByRole('link', { name: 'Jobs', exact: true })).toHaveCount(0);

  await page.goto(linkTo(demo, '/resources/secrets'));
  await expect(page.getByRole('link', { name: 'Secrets', exact: true })).toBeInViewport();
});

test('a paused cluster is counted apart from one that fails', async ({ page, newSite }) => {
  const site = await newSite({
    east: (cluster) => cluster.put('pods', pod('cart')),
    west: (cluster) => cluster.goDown(),
  });
  await page.goto(site.link('/clusters'));
  await expect(page.getByRole('row', { name: /^west/ })).toContainText('Unreachable');
  await expect(button(page, '1/2 live')).toBeVisible();
  await expect(button(page, 'Retry west')).toBeVisible();
  await expect(page.getByText('Demo fleet')).toHaveCount(0);

  await button(page, 'Pause west').click();
  await expect(button(page, '1/1 live · 1 paused')).toBeVisible();
  await page.getByLabel('Filter by name').fill('paused');
  await expect(page.getByRole('rowheader')).toHaveText([/west/]);
  site.cluster('west').comeBack();
  await button(page, 'Resume west').click();
  await expect(button(page, '2/2 live')).toBeVisible();
});

test('forbidden, unreachable and empty views each say what they are', async ({ page, newSite }) => {
  const site = await newSite({
    locked: (cluster) =>
      cluster.intercept(({ kindId }) => (kindId === 'pods' ? { status: 403 } : undefined)),
    down: (cluster) => cluster.goDown(),
    empty: () => {},
    nodeless: (cluster) =>
      cluster.intercept(({ kindId }) => (kindId === 'nodes' ? { status: 403 } : undefined)),
  });
  await page.goto(site.link('/?cluster=nodeless'));
  await expect(page.getByRole('main')).toContainText('Not everything in these clusters');
  await expect(page.getByRole('link', { name: 'nodeless 0 pods' })).toBeVisible();
  for (const [cluster, name] of [
    ['locked', 'You may not list Pods'],
    ['down', 'No cluster is answering'],
    ['empty', 'No Pods here'],
  ]) {
    await page.goto(site.link(`/resources/pods?cluster=${cluster}`));
    await expect(page.getByRole('heading', { name })).toBeVisible();
  }
});

test('a kubeconfig without contexts is explained', async ({ page, newSite }) => {
  const site = await newSite({});
  for (const path of ['/', '/clusters', '/cache']) {
    await page.goto(site.link(path));
    await expect(page.getByRole('heading', { name: 'No clusters' })).toBeVisible();
  }
});

for (const colorScheme of ['light', 'dark'] as const) {
  test(`axe finds nothing serious in the ${colorScheme} scheme`, async ({ page }) => {
    await page.emulateMedia({ colorScheme, reducedMotion: 'reduce' });
    await page.goto(`${demo.url}/signin`);
    await expectAccessible(page);

    await page.goto(linkTo(demo, '/resources/pods?q=health:degraded&sort=-restarts'));
    await rows(page).first().click();
    await expect(drawer(page)).toContainText('Containers');
    await expectAccessible(page);
    await page.keyboard.press('3');
    await expect(page.getByRole('textbox', { name: 'YAML' })).toContainText('apiVersion');
    await expectAccessible(page);

    await page.goto(linkTo(demo, '/clusters'));
    await expect(page.getByRole('rowheader')).toHaveCount(6);
    await expectAccessible(page);
    await page.keyboard.press('Control+k');
    await expect(page.getByRole('option').first()).toBeVisible();
    await expectAccessible(page);
  });
}
