import type { SimulatedCluster } from '@/lib/demo/simulator';
import { saveRegistry, selecting } from '@/e2e/support/registries';
import { button, expect, expectAccessible, expectTotal, test } from './fixtures';
import { pod } from './site';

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
  await expect(dialog).toContainText('The first registry ends the defaults.');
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
  await expect(dialog).toContainText('Your unsaved draft is back.');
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
