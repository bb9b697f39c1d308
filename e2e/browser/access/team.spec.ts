import {
  banner,
  button,
  drawer,
  expect,
  expectAccessible,
  rows,
  test,
} from '@/e2e/browser/support/fixtures';
import { freePort } from '@/e2e/support/ports';
import { startProduct } from '@/e2e/support/product/product';
import { grant, may } from '@/e2e/support/product/team';
import { CLIENT, startOpenIdProvider } from '@/e2e/support/servers/openid-provider';
import { borrowApiServers } from '@/e2e/support/servers/server-pool';

const PODS = '/resources/pods?sort=name';

let fleet, provider, product;

test.beforeAll(async () => {
  const port = await freePort();
  provider = await startOpenIdProvider(`http://127.0.0.1:${port}`);
  provider.groups = { ann: ['shoppers'], mallory: ['system:masters'] };
  fleet = await borrowApiServers(['east']);
  const east = fleet.cluster('east');
  for (const name of ['shop', 'vault']) {
    await east.create('/api/v1/namespaces', { metadata: { name } });
    await east.create(`/api/v1/namespaces/${name}/pods`, {
      metadata: { name: `${name}-pod` },
      spec: { containers: [{ name: 'app', image: 'app:1' }] },
    });
  }
  const subject = { kind: 'Group', name: 'oidc:shoppers' };
  await grant(east, { namespace: 'shop', subject, rules: [may(['get', 'list'], ['pods'])] });
  product = await startProduct({
    args: [
      '--kubeconfig',
      fleet.kubeconfig,
      '--port',
      `${port}`,
      '--group-prefix',
      'oidc:',
      '--auth',
      'oidc',
      '--oidc-issuer',
      provider.issuer,
      '--oidc-client-id',
      CLIENT.id,
    ],
    env: { FLEETGLASS_OIDC_CLIENT_SECRET: CLIENT.secret },
  });
});

test.beforeEach(() => {
  Object.assign(provider, { forged: undefined, tokenSeconds: 600, removed: new Set() });
});

test.afterAll(async () => {
  await product?.stop();
  await fleet?.stop();
  provider?.stop();
});

async function logIn(page, login) {
  await page.getByLabel('Login').fill(login);
  await button(page, 'Continue').click();
}

const statusOf = async (context) =>
  (await context.request.get(`${product.url}/api/clusters`)).status();

test('a user signs in, returns to the page, sees what their permissions allow, and signs out', async ({
  page,
  context,
  failedRequests,
}) => {
  await page.goto(product.url + PODS);
  await logIn(page, 'ann');
  await expect(page).toHaveURL(product.url + PODS);
  const beforeConnecting = await (await context.request.get(product.url + PODS)).text();
  expect(beforeConnecting).toContain('href="/clusters');
  expect(beforeConnecting).not.toContain('href="/cache');
  await expect(rows(page)).toHaveText([/shop-pod/]);
  await expect(page.getByRole('main')).toContainText('Your permissions limit this view');
  await expect(page.getByRole('link', { name: 'Cache', exact: true })).toHaveCount(0);

  await page.getByRole('main').getByRole('link', { name: 'My access' }).click();
  const cells = page.getByRole('table', { name: 'Permissions' }).getByRole('cell');
  await expect(cells).toHaveText(['shop', ...Array(6).fill('No')]);
  await context.request.get(`${product.url}/api/kubeconfig`);
  await expect(button(page, 'Revoke')).toBeVisible();
  await expectAccessible(page);
  await button(page, 'Revoke').click();
  await expect(page.getByText('No kubeconfig is in use')).toBeVisible();

  const stolen = await context.cookies();
  failedRequests.expected = true;
  await button(page, 'Signed in as ann@example.com').click();
  await button(page, 'Sign out').click();
  await expect(page.getByRole('heading', { name: 'You are signed out' })).toBeVisible();
  await context.addCookies(stolen);
  expect(await statusOf(context)).toBe(401);
  await page.getByRole('link', { name: 'Sign in' }).click();
  await expect(page.getByLabel('Login')).toBeVisible();
});

test('a sign-in is renewed unseen, and when it ends the page asks once', async ({
  page,
  failedRequests,
}) => {
  provider.tokenSeconds = 3;
  await page.goto(product.url + PODS);
  await logIn(page, 'ann');
  await expect(rows(page)).toHaveCount(1);
  await page.evaluate(() => {
    const note = () => (window.wasCut ||= document.querySelector('main [role=alert]') !== null);
    new MutationObserver(note).observe(document.body, { childList: true, subtree: true });
  });
  const before = provider.refreshes;
  await expect.poll(() => provider.refreshes).toBeGreaterThan(before + 1);
  expect(await page.evaluate(() => Boolean(window.wasCut))).toBe(false);

  failedRequests.expected = true;
  provider.removed.add('ann');
  await expect(banner(page)).toHaveText(/Your session has ended/);
  provider.removed.clear();
  await page.getByRole('link', { name: 'Sign in' }).click();
  await expect(banner(page)).toHaveCount(0);
  await expect(rows(page)).toHaveText([/shop-pod/]);
});

test('a lost permission takes the object out of an open drawer', async ({
  page,
  failedRequests,
}) => {
  const east = fleet.cluster('east');
  const subject = { kind: 'User', name: 'bo@example.com' };
  const rules = [may(['get', 'list'], ['pods'])];
  const binding = await grant(east, { namespace: 'vault', subject, rules });
  await page.goto(product.url + PODS);
  await logIn(page, 'bo');
  await rows(page, 'vault-pod').click();
  await expect(drawer(page)).toContainText('app:1');
  failedRequests.expected = true;
  await east.request('DELETE', binding);
  await expect(drawer(page)).toContainText('You may not read this object', { timeout: 90_000 });
  await expect(drawer(page)).not.toContainText('app:1');
  await page.goto(product.url);
  await expect(page.getByRole('main')).toContainText('You may see nothing here');
});

test("a Secret's value goes when its reader signs out in another tab", async ({
  page,
  context,
  failedRequests,
}) => {
  const east = fleet.cluster('east');
  const subject = { kind: 'User', name: 'cy@example.com' };
  await grant(east, { namespace: 'vault', subject, rules: [may(['get', 'list'], ['secrets'])] });
  await east.create('/api/v1/namespaces/vault/secrets', {
    metadata: { name: 'db' },
    stringData: { password: 'opened-sesame' },
  });
  const object = 'object-cluster=east&object-namespace=vault&object=db&tab=yaml';
  await page.goto(`${product.url}/resources/secrets?${object}`);
  await logIn(page, 'cy');
  await button(page, 'Reveal password').click();
  await expect(drawer(page)).toContainText('opened-sesame');

  failedRequests.expected = true;
  const other = await context.newPage();
  await other.goto(`${product.url}/access`);
  await button(other, 'Signed in as cy@example.com').click();
  await button(other, 'Sign out').click();
  await expect(banner(page).first()).toHaveText(/Your session has ended/);
  await expect(drawer(page)).not.toContainText('opened-sesame');
});

for (const [what, login, forged, text, cause] of [
  ['another audience', 'ann', { aud: 'other' }, 'did not pass the checks', /"aud/],
  ['an expiry in the past', 'ann', { exp: 1000 }, 'did not pass the checks', /"exp/],
  ['another nonce', 'ann', { nonce: 'other' }, 'did not pass the checks', /"nonce/],
  ['an unverified address', 'ann', { email_verified: false }, 'unverified', /not verified/],
  ['a reserved group', 'mallory', undefined, 'reserved by Kubernetes', /system:masters/],
]) {
  test(`a token with ${what} is refused`, async ({ page, context }) => {
    provider.forged = forged;
    await page.goto(product.url + PODS);
    await logIn(page, login);
    await expect(banner(page)).toContainText(text);
    expect(await statusOf(context)).toBe(401);
    expect(product.output()).toMatch(cause);
    expect(product.output()).not.toContain('eyJ');
  });
}

test('a code that comes back with another state is refused', async ({ page, context }) => {
  const begun = await context.request.get(`${product.url}/signin/start`, { maxRedirects: 0 });
  const url = new URL(begun.headers().location);
  url.searchParams.set('state', `${url.searchParams.get('state')}x`);
  await page.goto(url.href);
  await logIn(page, 'ann');
  await expect(banner(page)).toContainText('was not started in this browser');
  expect(await statusOf(context)).toBe(401);
});
