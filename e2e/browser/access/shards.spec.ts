import { contextOf, kubeconfigOf, scratchFolder } from '@/e2e/support/kubeconfigs';
import { pod } from '@/e2e/support/objects';
import { CLIENT, startOpenIdProvider } from '@/e2e/support/servers/openid-provider';
import { planReplicas } from '@/e2e/support/product/replicas';
import { startSimulatedCluster } from '@/lib/demo/simulator';
import {
  button,
  expect,
  expectAccessible,
  expectTotal,
  leavePages,
  test,
} from '@/e2e/browser/support/fixtures';

let lifetime, args;

test.beforeEach(async () => {
  const { signal } = (lifetime = new AbortController());
  const east = await startSimulatedCluster({ name: 'east' }, signal);
  for (let index = 0; index < 40; index++) east.put('pods', pod(`web-${index}`));
  const file = scratchFolder(signal).write('config', kubeconfigOf({ east: contextOf(east) }));
  args = [`--kubeconfig=${file}`];
});

test.afterEach(async ({ context }) => {
  await leavePages(context);
  lifetime.abort();
});

test('a page names a missing shard for as long as it lacks its pods', async ({ page }) => {
  const replicas = await planReplicas(2, args, lifetime.signal);
  const [first, second] = await replicas.startAll();
  await page.goto(first.link);
  await page.goto(`${first.url}/resources/pods`);
  await expectTotal(page, 40);

  await second.stop('SIGKILL');
  const main = page.getByRole('main');
  const notice = 'This view is incomplete. Shard 1 of 2 is missing, so its objects are left out.';
  await expect(main).toContainText(notice);
  await expect(button(page, /1\/2 shards/)).toBeVisible();
  await expectAccessible(page);
  for (const path of ['/', '/changes', '/clusters', '/audit', '/cache', '/resources/pods']) {
    await page.goto(first.url + path);
    await expect(main).toContainText(notice);
  }
  for (const [path, title] of [
    ['/', 'Nothing is broken'],
    ['/search?q=nobody', 'Nothing matches'],
    ['/changes?text=nobody', 'No change was recorded'],
    ['/resources/pods?q=nobody', 'No Pods match'],
  ]) {
    await page.goto(first.url + path);
    await expect(main).toContainText(`${title} in the shards that answered`);
  }
  await button(page, 'Clear the query').last().click();

  await replicas.start(1);
  await expectTotal(page, 40);
  await expect(main).not.toContainText('incomplete');
});

test('a sign-in holds on every replica, is renewed by one, and ends on all', async ({
  page,
  context,
}) => {
  const replicas = await planReplicas(2, args, lifetime.signal, {
    FLEETGLASS_OIDC_CLIENT_SECRET: CLIENT.secret,
  });
  const [site] = replicas.urls;
  const provider = await startOpenIdProvider(site);
  lifetime.signal.addEventListener('abort', () => provider.stop());
  provider.tokenSeconds = 2;
  args.push('--auth=oidc', `--oidc-issuer=${provider.issuer}`, `--oidc-client-id=${CLIENT.id}`);
  args.push(`--public-url=${site}`);
  await replicas.startAll();
  await page.goto(`${site}/clusters`);
  await page.getByLabel('Login').fill('ann');
  await button(page, 'Continue').click();
  await expect(button(page, /Signed in as ann/)).toBeVisible();
  await page.goto('about:blank');
  // Leaving may have cut off a renewal's answer, and this fetches its cookie.
  await context.request.get(`${site}/api/kinds`);

  const cookie = (await context.cookies(site))
    .map(({ name, value }) => `${name}=${value}`)
    .join('; ');
  const ask = (url, method = 'GET') => fetch(url, { method, headers: { cookie, origin: site } });
  const statuses = () =>
    Promise.all(replicas.urls.map(async (url) => (await ask(`${url}/api/kinds`)).status));
  const before = provider.refreshes;
  await expect
    .poll(async () => {
      expect(await statuses()).toEqual([200, 200]);
      return provider.refreshes;
    })
    .toBeGreaterThan(before);
  expect(await statuses()).toEqual([200, 200]);
  expect(provider.refreshes).toBe(before + 1);

  expect((await ask(`${site}/api/signout`, 'POST')).status).toBe(200);
  expect(await statuses()).toEqual([401, 401]);
});
