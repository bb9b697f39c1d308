import type { Page } from '@playwright/test';
import { banner, button, drawer, expect, rows, test } from '@/e2e/browser/support/fixtures';
import { linkTo, pod, type Seeds } from '@/e2e/browser/support/site';

const ONE_POD: Seeds = { east: (cluster) => cluster.put('pods', pod('cart')) };

/** A headless browser never hides a tab, so this fakes the page's visibility. */
function setHidden(page: Page, hidden: boolean) {
  return page.evaluate((value) => {
    Object.defineProperty(document, 'hidden', { value, configurable: true });
    document.dispatchEvent(new Event('visibilitychange'));
  }, hidden);
}

/** Notes, by the page's own clock, when it asks for a stream. */
async function recordStreams(page: Page): Promise<() => Promise<number[]>> {
  await page.evaluate(() => {
    const original = window.fetch;
    window.streamTimes = [];
    window.fetch = (url, init) => {
      if (url === '/api/stream') window.streamTimes.push(Date.now());
      return original(url, init);
    };
  });
  return () => page.evaluate(() => window.streamTimes);
}

test('hidden tabs release their streams, so a seventh tab still works', async ({
  context,
  newSite,
  newProxy,
}) => {
  const site = await newSite(ONE_POD);
  const proxy = await newProxy(site.product.url);
  const tabs: Page[] = [];
  for (let count = 0; count < 7; count++) {
    if (count > 0) await setHidden(tabs.at(-1), true);
    tabs.push(await context.newPage());
    await tabs.at(-1).goto(linkTo({ ...site.product, url: proxy.url }, '/resources/pods'));
    await expect(rows(tabs.at(-1))).toHaveCount(1);
  }
  await rows(tabs[6]).click();
  await expect(drawer(tabs[6])).toContainText('shop/app:1.0');
  await expect.poll(() => proxy.openStreams).toBe(1);

  site.cluster('east').put('pods', pod('pay'));
  await expect(rows(tabs[6])).toHaveCount(2);
  await expect(rows(tabs[0])).toHaveCount(1);
  await setHidden(tabs[0], false);
  await expect(rows(tabs[0])).toHaveCount(2);
});

test('a 401 stops the page until it has been signed in elsewhere', async ({
  page,
  context,
  newSite,
  failedRequests,
}) => {
  failedRequests.expected = true;
  const site = await newSite(ONE_POD);
  await page.clock.install();
  await page.goto(site.link('/resources/pods'));
  await expect(rows(page)).toHaveCount(1);

  await context.clearCookies();
  await button(page, 'Name').click();
  await expect(banner(page)).toContainText('Your session has ended');
  await expect(rows(page)).toContainText('stale');
  const streams = await recordStreams(page);
  await button(page, 'Name').click();
  await page.clock.runFor(60_000);
  expect(await streams()).toEqual([]);

  const other = await context.newPage();
  const signIn = await page.getByRole('link', { name: 'Sign in' }).getAttribute('href');
  await other.goto(site.product.url + signIn);
  await other.getByLabel('Token').fill('not the token');
  await button(other, 'Sign in').click();
  await expect(banner(other)).toContainText('not accepted');
  await other.getByLabel('Token').fill(site.product.token);
  await button(other, 'Sign in').click();
  await expect(other).toHaveURL(/resources\/pods\?sort=/);

  await page.evaluate(() => window.dispatchEvent(new Event('focus')));
  await expect(button(page, '1/1 live')).toBeVisible();
  await expect(banner(page)).toHaveCount(0);
});

test('while the server is away the page says so, backs off, and then reconnects', async ({
  page,
  newSite,
  failedRequests,
}) => {
  failedRequests.expected = true;
  const site = await newSite(ONE_POD);
  await page.goto(site.link('/resources/pods'));
  await expect(rows(page)).toHaveCount(1);
  await expect(button(page, '1/1 live')).toBeVisible();
  const streams = await recordStreams(page);

  await site.product.stop('SIGKILL');
  await expect(banner(page)).toContainText('Disconnected from Fleetglass');
  await expect(button(page, 'Not live')).toBeVisible();
  await expect(rows(page)).toContainText('stale');
  await expect.poll(async () => (await streams()).length).toBeGreaterThanOrEqual(3);
  const [first, second, third] = await streams();
  expect(second - first).toBeGreaterThan(700);
  expect(third - second).toBeGreaterThan(1400);

  site.cluster('east').put('pods', pod('pay'));
  await site.startAgain();
  await expect(rows(page)).toHaveCount(2);
  await expect(rows(page, 'stale')).toHaveCount(0);
  await expect(banner(page)).toHaveCount(0);
});

test('a proxy that buffers the stream is named as the likely cause', async ({
  page,
  newSite,
  newProxy,
}) => {
  const site = await newSite(ONE_POD);
  const proxy = await newProxy(site.product.url);
  proxy.buffers = true;
  await page.goto(linkTo({ ...site.product, url: proxy.url }, '/resources/pods'));
  await expect(banner(page)).toContainText('a proxy that buffers');

  proxy.buffers = false;
  await expect(rows(page)).toHaveCount(1);
  await expect(banner(page)).toHaveCount(0);
});

test('a stream whose heartbeats stop is given up and opened again', async ({
  page,
  newSite,
  newProxy,
}) => {
  const site = await newSite(ONE_POD);
  const proxy = await newProxy(site.product.url);
  await page.clock.install();
  await page.goto(linkTo({ ...site.product, url: proxy.url }, '/clusters'));
  await expect(button(page, '1/1 live')).toBeVisible();

  proxy.buffers = true;
  await page.clock.fastForward(30_000);
  await expect(banner(page)).toContainText('No updates are arriving');
  proxy.buffers = false;

  await expect(button(page, '1/1 live')).toBeVisible();
});
