import { pod } from '@/e2e/support/objects';
import { startProduct } from '@/e2e/support/product/product';
import { BY_KIND, keyIn, startSharedEtcd } from '@/e2e/support/servers/shared-etcd';
import { button, drawer, expect, rows, test } from '@/e2e/browser/support/fixtures';

const lifetime = new AbortController();
let product;

test.beforeAll(async () => {
  const etcd = await startSharedEtcd(lifetime.signal);
  const secret = { metadata: { name: 'login', namespace: 'default' }, data: { password: 'YQ==' } };
  await etcd.putAll([
    [keyIn(BY_KIND, 'tenant', 'pods', 'default/cart'), JSON.stringify(pod('cart'))],
    [keyIn(BY_KIND, 'tenant', 'secrets', 'default/login'), JSON.stringify(secret)],
    [keyIn(BY_KIND, 'tenant', 'configmaps', 'default/sealed'), 'k8s:enc:aesgcm:v1:key:…'],
  ]);
  product = await startProduct({ args: ['--etcd', etcd.url, '--etcd-layout', BY_KIND] });
});

test.afterAll(async () => {
  await product?.stop();
  lifetime.abort();
});

test('a cluster from etcd offers no write, log, shell or reveal, and says what it cannot read', async ({
  page,
}) => {
  await page.goto(product.link);
  await page.goto(`${product.url}/resources/pods?tab=yaml`);
  await rows(page, 'cart').click();
  await expect(button(page, 'Copy the YAML')).toBeVisible();
  await expect(drawer(page)).toContainText('read-only, from etcd');
  await expect(button(drawer(page), /Actions|Edit|Shell/)).toHaveCount(0);
  await expect(drawer(page).getByRole('tab', { name: 'Logs' })).toHaveCount(0);
  await expect(page.getByRole('link', { name: 'Logs' })).toHaveCount(0);
  await expect(page.getByRole('grid').getByRole('checkbox')).toHaveCount(0);

  await page.goto(`${product.url}/resources/secrets?tab=yaml`);
  await rows(page, 'login').click();
  await expect(drawer(page)).toContainText('cannot be revealed');
  await expect(button(drawer(page), /Reveal/)).toHaveCount(0);

  await page.goto(`${product.url}/resources/configmaps`);
  await expect(page.getByText(/^These .* cannot be read$/)).toBeVisible();
  await expect(page.getByRole('main')).toContainText('default/sealed is encrypted at rest');
});
