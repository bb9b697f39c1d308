import { type Product, startProduct } from '@/e2e/support/product/product';
import type { ApiServers } from '@/e2e/support/servers/real-fleet';
import { borrowApiServers } from '@/e2e/support/servers/server-pool';
import { button, drawer, expect, rows, test } from '@/e2e/browser/support/fixtures';
import { linkTo } from '@/e2e/browser/support/site';

let fleet: ApiServers;
let product: Product;

const run = (cluster: string, name: string) =>
  fleet.cluster(cluster).kubectl(['run', name, '--image=shop/app:1.0']);

test.beforeAll(async () => {
  fleet = await borrowApiServers(['east', 'west']);
  product = await startProduct({ args: ['--kubeconfig', fleet.kubeconfig] });
});

test.afterAll(async () => {
  await product?.stop();
  await fleet?.stop();
});

test('pods of one name in two clusters are two rows, and follow kubectl', async ({ page }) => {
  await Promise.all([run('east', 'cart'), run('west', 'cart')]);
  await page.goto(linkTo(product, '/resources/pods?q=cart'));
  await expect(rows(page)).toHaveText([/cart.*east/, /cart.*west/]);

  await rows(page, 'west').click();
  await expect(drawer(page)).toContainText('run=cart');
  await fleet.cluster('west').kubectl(['label', 'pod', 'cart', 'tier=gold']);
  await expect(drawer(page)).toContainText('tier=gold');

  await run('east', 'cart-2');
  await expect(rows(page)).toHaveText([/cart.*east/, /cart-2.*east/, /cart.*west/]);
  await expect(rows(page, 'west')).toHaveAttribute('aria-selected', 'true');
});

test('a killed server leaves stale rows, and its return removes what was deleted', async ({
  page,
}) => {
  await Promise.all([run('east', 'pay-safe'), run('west', 'pay-kept'), run('west', 'pay-lost')]);
  await page.goto(linkTo(product, '/resources/pods?q=pay'));
  await expect(rows(page)).toHaveCount(3);
  await expect(button(page, '2/2 live')).toBeVisible();

  const west = fleet.cluster('west');
  await west.kill();
  await expect(rows(page, 'stale')).toHaveText([/pay-kept/, /pay-lost/]);
  await expect(page.getByText('This view is incomplete. west has been stale')).toBeVisible();
  await button(page, '1/2 live').click();
  await expect(page.getByRole('dialog')).toContainText(/west\s*Stale\s*data from/);

  await west.deleteStored('pods/default/pay-lost');
  await west.restart();
  await expect(rows(page)).toHaveText([/pay-safe/, /pay-kept/], { timeout: 90_000 });
  await expect(rows(page, 'stale')).toHaveCount(0);
  await expect(button(page, '2/2 live')).toBeVisible();
});
