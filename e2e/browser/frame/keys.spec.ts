import type { Page } from '@playwright/test';
import { ADMIN_PAGES, FLEET_PAGES } from '@/components/frame/pages';
import { type Product, startProduct } from '@/e2e/support/product/product';
import { button, drawer, expect, parameters, rows, test } from '@/e2e/browser/support/fixtures';
import { cartProblem } from '@/e2e/browser/support/incident';
import { linkTo } from '@/e2e/browser/support/site';

let demo: Product;

test.beforeAll(async () => {
  demo = await startProduct({ args: ['--demo'] });
});

test.afterAll(() => demo?.stop());

async function press(page: Page, strokes: string) {
  for (const key of strokes.split(' ')) await page.keyboard.press(key);
}

async function open(page: Page, path: string) {
  await page.goto(linkTo(demo, path));
  await expect(button(page, /\d live/)).toBeVisible();
}

const heading = (page: Page, name: string) => page.getByRole('heading', { level: 1, name });

test('each page has keys of its own that lead there with the scope', async ({ page }) => {
  await open(page, '/access?namespace=shop');
  for (const { title, stroke, path } of [...FLEET_PAGES, ...ADMIN_PAGES]) {
    if (path === '/access') continue;
    await press(page, stroke);
    await expect(heading(page, title)).toBeVisible();
    await expect.poll(() => parameters(page, 'namespace')).toEqual(['shop']);
    if (path === '/search') await press(page, 'Escape');
  }
});

test('a key after g does not also do what it does alone', async ({ page }) => {
  await open(page, '/resources/nodes');
  await expect(rows(page).first()).toBeVisible();
  await press(page, 'j j g g');
  await expect(rows(page).first()).toHaveAttribute('aria-selected', 'true');
  await press(page, 'g c');
  await expect(heading(page, 'Changes')).toBeVisible();
  await expect(page.getByRole('dialog')).toHaveCount(0);
  await press(page, '/ g o ?');
  await expect(page.getByLabel('Filter by name')).toHaveValue('go?');
});

test('j and k walk the lines of a page that is no table', async ({ page }) => {
  await open(page, '/cache');
  const lines = page
    .getByRole('table', { name: 'Caches' })
    .getByRole('button', { expanded: false });
  await lines.first().focus();
  await press(page, 'j j k');
  await expect(lines.nth(1)).toBeFocused();
});

test('a problem opens its first object, which keys then read and act on', async ({ page }) => {
  await open(page, '/');
  await cartProblem(page).getByRole('link', { name: 'Inspect' }).press('Enter');
  await expect(drawer(page)).toContainText('Last exit');
  await expect.poll(() => parameters(page, 'inspect')).toEqual([]);
  await press(page, 'y');
  await expect(drawer(page)).toContainText('apiVersion');
  await press(page, 'a');
  await expect(page.getByRole('menuitem', { name: 'Evict' })).toBeVisible();
  await press(page, 'Escape');
  await expect(button(page, 'Actions')).toBeFocused();
  await press(page, 'e');
  await expect(page.getByRole('dialog', { name: /^Edit YAML/ })).toBeVisible();
  await page.goBack();
  await expect(heading(page, 'Overview')).toBeVisible();
});

test('every row of a query is ticked and restarted without the mouse', async ({ page }) => {
  await open(page, '/resources/deployments.apps?q=name:cart');
  await expect(rows(page).first()).toBeVisible();
  await press(page, '*');
  await expect(page.getByRole('group', { name: 'Selection' })).toContainText('selected in');
  await press(page, ':');
  await page.getByRole('combobox', { name: 'Command' }).fill('restart');
  await expect(page.getByRole('option', { selected: true })).toContainText('selected rows');
  await press(page, 'Enter');
  const phrase = await page.getByRole('dialog').locator('form strong').innerText();
  await page.keyboard.type(phrase);
  await press(page, 'Enter');
  await expect(page.getByRole('dialog')).toContainText(/Result: \d+ done/);
});
