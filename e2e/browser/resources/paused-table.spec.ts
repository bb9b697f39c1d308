import { pod } from '@/e2e/support/objects';
import { startProduct } from '@/e2e/support/product/product';
import { borrowApiServers } from '@/e2e/support/servers/server-pool';
import { behindProxy, grant, may, PROXY_SECRET } from '@/e2e/support/product/team';
import { banner, button, expect, queryBox, rows, test } from '@/e2e/browser/support/fixtures';

test('a paused table drops rows and groups as their permission is lost, and all when the session ends', async ({
  page,
  context,
  failedRequests,
}) => {
  const fleet = await borrowApiServers(['east']);
  const east = fleet.cluster('east');
  const bindings = [];
  for (const namespace of ['shop', 'vault']) {
    await east.create('/api/v1/namespaces', { metadata: { name: namespace } });
    await east.create(
      `/api/v1/namespaces/${namespace}/pods`,
      pod(`${namespace}-pod`, { namespace }),
    );
    const rules = [may(['list', 'watch'], ['pods'])];
    bindings.push(await grant(east, { namespace, subject: { kind: 'User', name: 'ann' }, rules }));
  }
  const product = await startProduct(behindProxy(['--kubeconfig', fleet.kubeconfig]));
  try {
    await context.setExtraHTTPHeaders({
      authorization: `Bearer ${PROXY_SECRET}`,
      'x-forwarded-user': 'ann',
    });
    await page.goto(`${product.url}/resources/pods`);
    await expect(rows(page)).toHaveCount(2);
    await button(page, 'Pause').click();
    const grouped = await context.newPage();
    await grouped.goto(`${product.url}/resources/pods?by=namespace`);
    await expect(grouped.getByRole('link', { name: 'vault' })).toBeVisible();
    await queryBox(grouped).fill('zone:a');
    await expect(grouped.getByText('It is not known which Pods match')).toBeVisible();
    await expect(grouped.getByRole('main')).toContainText('you may not list nodes');
    await queryBox(grouped).fill('');
    await expect(grouped.getByRole('link', { name: 'vault' })).toBeVisible();
    await button(grouped, 'Pause').click();
    await east.request('DELETE', bindings[1]);
    await expect(grouped.getByText('The paused groups were cleared')).toBeVisible();
    await expect(grouped.getByRole('main')).not.toContainText('vault');
    await grouped.close();
    await expect(rows(page)).toHaveText([/shop-pod/]);
    await expect(page.getByText('1 row in 1 cluster and 1 namespace')).toBeVisible();

    failedRequests.expected = true;
    await context.setExtraHTTPHeaders({});
    await button(page, 'Columns').click();
    await expect(banner(page)).toContainText('Your session has ended');
    await expect(rows(page)).toHaveCount(0);
  } finally {
    await page.goto('about:blank');
    await product.stop();
    await fleet.stop();
  }
});
