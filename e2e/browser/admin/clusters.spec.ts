import { readFileSync } from 'node:fs';
import { scratchFolder } from '@/e2e/support/kubeconfigs';
import { printToken, waitFor, writePlugin } from '@/e2e/support/plugins';
import { button, expect, expectStarted, test } from '@/e2e/browser/support/fixtures';

test('Sign in runs a plugin that kept failing, and shows its prompt', async ({ page, newSite }) => {
  const lifetime = new AbortController();
  try {
    const scratch = scratchFolder(lifetime.signal);
    const script = [
      '[ -e willing ] || { echo "the login has expired" >&2; exit 1; }',
      'echo "Visit http://127.0.0.1/device to sign in" >&2',
      waitFor('approved'),
      printToken('$1'),
    ];
    const plugin = writePlugin(scratch, 'login', script.join('\n'));
    const site = await newSite({ east: () => {} }, { userOf: ({ token }) => plugin.user(token) });
    await page.goto(site.link('/clusters'));
    const row = page.getByRole('row', { name: /^east/ });
    await expect(button(page, 'Sign in east')).toBeVisible();
    await expect(row).toContainText('the login has expired');
    await expect(row).toContainText('Sign-in failed');

    scratch.write('willing', '');
    await button(page, 'Sign in east').click();
    await expect(row.getByRole('link', { name: 'http://127.0.0.1/device' })).toBeVisible();
    scratch.write('approved', '');
    await expect(button(page, '1/1 live')).toBeVisible();
    await expect(button(page, 'Sign in east')).toHaveCount(0);
  } finally {
    lifetime.abort();
  }
});

test('Retry asks a cluster again that has refused everything', async ({ page, newSite }) => {
  let grantPermissions = () => {};
  const site = await newSite({
    // The automatic retry after a refusal comes later than an expectation's timeout.
    east(cluster) {
      grantPermissions = cluster.intercept(({ kindId }) => (kindId ? { status: 403 } : undefined));
    },
  });
  await page.goto(site.link('/clusters'));
  await expect(page.getByRole('row', { name: /^east/ })).toContainText('Forbidden');

  grantPermissions();
  await button(page, 'Retry east').click();
  await expect(button(page, '1/1 live')).toBeVisible();
  await expect(button(page, 'Retry east')).toHaveCount(0);
});

test('the kubeconfig for the whole fleet can be downloaded', async ({ page, newSite }) => {
  const site = await newSite({ east() {} });
  await page.goto(site.link('/clusters'));
  await expectStarted(page);
  await button(page, 'Use with kubectl').click();
  const download = page.waitForEvent('download');
  await page.getByRole('link', { name: 'Download the kubeconfig' }).click();
  expect(readFileSync(await (await download).path(), 'utf8')).toContain('/k8s/clusters/east');
});
