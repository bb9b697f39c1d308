import { type Product, startProduct } from '@/e2e/support/product/product';
import { button, expect, test } from '@/e2e/browser/support/fixtures';
import { cartProblem, rollBack } from '@/e2e/browser/support/incident';

let demo: Product;

test.beforeAll(async () => {
  demo = await startProduct({ args: ['--demo'] });
});

test.afterAll(() => demo?.stop());

test("the demo's incident is traced and cured from its line on the overview", async ({ page }) => {
  await page.goto(demo.link);
  const problem = cartProblem(page);
  const main = page.getByRole('main');

  await problem.getByRole('link', { name: 'Logs' }).click();
  await expect(main).toContainText('session.store_url');
  await page.goBack();
  await problem.getByRole('link', { name: 'Changes' }).click();
  await expect(main).toContainText('cart:2.9.0');
  await page.goBack();
  await problem.getByRole('link', { name: 'Compare' }).click();
  await expect(main).toContainText('cart:2.9.0');
  await page.goBack();

  await rollBack(page);
  await button(page, 'Roll back 2 objects').click();
  await expect(page.getByRole('dialog')).toContainText('Result: 2 done.');
  await page.keyboard.press('Escape');
  await expect(page.getByRole('region', { name: 'What is broken' })).toContainText('fraud-check');
  await expect(problem).toHaveCount(0);
});
