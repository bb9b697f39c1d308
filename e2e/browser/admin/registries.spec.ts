import {
  button,
  expect,
  expectAccessible,
  expectTotal,
  test,
} from '@/e2e/browser/support/fixtures';
import { pod } from '@/e2e/browser/support/site';
import { healthyBelow } from '@/e2e/browser/support/workbench';
import { saveRegistry, selecting } from '@/e2e/support/product/registries';
import { saveRule } from '@/e2e/support/product/rules';
import { objectOf } from '@/lib/api/features/rule';
import type { SimulatedCluster } from '@/lib/demo/simulator';

function seed(cluster: SimulatedCluster) {
  for (const namespace of ['shop', 'pay']) cluster.put('pods', pod('cart', { namespace }));
  cluster.put('configmaps', { metadata: { name: 'settings', namespace: 'shop' } });
}

test('registries are previewed, added from a view, kept through a reload and a conflict, and deleted', async ({
  page,
  newSite,
  failedRequests,
}) => {
  failedRequests.expected = true;
  const site = await newSite({ east: seed, west: seed });
  const dialog = page.getByRole('dialog');
  const starts = dialog.getByRole('table', { name: 'Starts being cached' });
  const stops = dialog.getByRole('table', { name: 'Stops being cached' });
  await page.goto(site.link('/resources/pods'));
  await expectTotal(page, 4);

  await page.goto(site.link('/cache'));
  await button(page, 'New registry').click();
  await dialog.getByLabel('Kind 1', { exact: true }).fill('Pod');
  await dialog.getByLabel('Namespace 1').fill('shop');
  await expect(page).toHaveURL(/add=/);
  await page.reload();
  await expect(stops.getByRole('row', { name: 'pods east, west all but shop 2' })).toBeVisible();
  await expect(dialog).toContainText('The first registry replaces the default kinds.');
  await expectAccessible(page);
  await button(dialog, 'Include the default kinds').click();
  await expect(dialog).toContainText('Nothing starts or stops being cached.');
  await button(dialog, 'Save').click();
  await expect(dialog).toBeHidden();

  await page.goto(site.link('/resources/configmaps?cluster=east'));
  await expect(page.getByText('These ConfigMaps are not cached')).toBeVisible();
  await page.getByRole('link', { name: 'Add to the cache' }).first().click();
  await expect(starts.getByRole('row', { name: 'configmaps east all' })).toBeVisible();
  await button(dialog, 'Save').click();

  await button(page.getByRole('region', { name: 'Registries' }), 'configmaps').click();
  await dialog.getByLabel('Namespace 1').fill('No_Good');
  await expect(dialog).toContainText('"No_Good" is not a namespace');
  await dialog.getByLabel('Namespace 1').fill('shop');
  await button(dialog, 'YAML').click();
  await page.goBack();
  await expect(dialog).toBeHidden();
  await page.goForward();
  await expect(dialog).toContainText('Your unsaved draft was restored.');
  await saveRegistry(site.product, 'configmaps', selecting(['ConfigMap']));
  await expect(dialog.getByRole('alert')).toContainText('Someone has changed this registry');
  await expect(dialog.getByLabel('Registry YAML')).toContainText('namespace: shop');
  await button(dialog, 'Keep mine').click();
  await button(dialog, 'Save').click();
  await expect(page.getByText('ConfigMap in shop from east')).toBeVisible();
  await expectAccessible(page);

  await button(page, 'Delete configmaps').click();
  await expect(stops.getByRole('row', { name: /^configmaps east shop/ })).toBeVisible();
  await button(dialog, 'Delete').click();
  await expect(button(page, 'Delete configmaps')).toBeHidden();
  await expect(page.getByText('ConfigMap in shop from east')).toBeHidden();
});

test('every view that lacks a kind which the registries leave out names it, and offers to cache it', async ({
  page,
  newSite,
}) => {
  const site = await newSite({ east: seed });
  await saveRegistry(site.product, 'nodes', selecting(['Node']));
  const target = { apiVersion: 'v1', kind: 'ConfigMap' };
  const scripts = { InterpretHealth: healthyBelow(1) };
  await saveRule(site.product, objectOf({ name: 'settings', target, scripts }));
  const notice = (kinds: string) =>
    page.getByRole('status').filter({ hasText: `Not cached: ${kinds}` });

  await page.goto(site.link('/interpreters'));
  await expect(notice('ConfigMap.')).toBeVisible();
  await page.getByRole('link', { name: 'settings' }).click();
  await expect(notice('ConfigMap.')).toBeVisible();
  await page.locator('.cm-content').first().pressSequentially(' ');
  await button(page, /Preview and save/).click();
  await expect(page.getByRole('dialog')).toContainText('Not cached: ConfigMap.');
  await expect(page.getByRole('dialog')).toContainText('No object of this target could be tried');

  await page.goto(site.link('/compare?kind=configmaps&in=shop&name=settings'));
  await expect(notice('ConfigMap.')).toBeVisible();
  await page.goto(site.link('/logs'));
  await button(page, 'Choose a workload or a pod').click();
  await page.getByPlaceholder('Find by name').fill('cart');
  await expect(notice('Pod, Deployment')).toBeVisible();

  await page.goto(site.link('/search?q=cart'));
  await expect(page.getByText('Nothing matches in 3 cached kinds')).toBeVisible();
  await expect(notice('Pod, Deployment')).toBeVisible();
  await expectAccessible(page);
  await page.getByRole('link', { name: 'Add to the cache' }).click();
  await button(page.getByRole('dialog'), 'Save').click();
  await expect(page.getByRole('dialog')).toBeHidden();
  await page.goto(site.link('/search?q=cart'));
  await expect(page.getByRole('link', { name: 'cart' })).toHaveCount(2);
  await expect(notice('')).toHaveCount(0);
});
