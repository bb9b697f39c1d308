import { button, drawer, expect, rows, test } from '@/e2e/browser/support/fixtures';
import { pod } from '@/e2e/browser/support/site';

test('--read-only offers no write', async ({ page, newSite }) => {
  const site = await newSite(
    { "ann's lab": (cluster) => cluster.put('pods', pod('cart')) },
    { args: ['--read-only'] },
  );
  await page.goto(site.link('/resources/pods?tab=yaml'));
  await rows(page, 'cart').click();
  await expect(button(page, 'Copy the YAML')).toBeVisible();
  await expect(page.getByRole('banner')).toContainText('Read-only');
  await expect(button(drawer(page), /Actions|Edit/)).toHaveCount(0);
  await expect(page.getByRole('grid').getByRole('checkbox')).toHaveCount(0);
  await expect(page.getByRole('link', { name: 'Apply' })).toHaveCount(0);
  await page.goto(site.link('/apply'));
  await expect(page.getByText('Nothing can be applied')).toBeVisible();
});
