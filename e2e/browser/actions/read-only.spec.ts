import { button, drawer, expect, rows, test } from '@/e2e/browser/support/fixtures';
import { pod } from '@/e2e/browser/support/site';

test('--read-only offers no write, and still copies a command for a shell', async ({
  page,
  context,
  newSite,
}) => {
  await context.grantPermissions(['clipboard-read', 'clipboard-write']);
  const site = await newSite(
    { "ann's lab": (cluster) => cluster.put('pods', pod('cart')) },
    { args: ['--read-only'] },
  );
  await page.goto(site.link('/resources/pods?tab=yaml'));
  await rows(page, 'cart').click();
  await expect(button(page, 'Copy the YAML')).toBeVisible();
  await expect(button(drawer(page), /Actions|Edit/)).toHaveCount(0);
  await expect(page.getByRole('grid').getByRole('checkbox')).toHaveCount(0);

  await button(page, 'Shell and port-forward commands').click();
  await button(page, 'Copy: Shell in app').click();
  await expect
    .poll(() => page.evaluate(() => navigator.clipboard.readText()))
    .toContain(
      `/kubeconfig kubectl --context='ann'\\''s lab' --namespace=shop exec -it pods/cart --container=app -- sh`,
    );
});
