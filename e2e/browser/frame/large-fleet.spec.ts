import type { Locator, Page } from '@playwright/test';
import {
  button,
  expect,
  expectAccessible,
  expectStarted,
  test,
} from '@/e2e/browser/support/fixtures';
import { pod, type Site, startSite } from '@/e2e/browser/support/site';

const numbered = (prefix, count) =>
  Array.from({ length: count }, (_, at) => `${prefix}-${`${at}`.padStart(2, '0')}`);

const CLUSTERS = numbered('cluster', 36);
const WORKLOADS = numbered('app', 36);

/** Only these have the first workload, so its links are further apart than a screen is wide. */
const SPARSE = [CLUSTERS[1], CLUSTERS[34]];

function deployment(name) {
  const template = { spec: { containers: [{ name: 'app', image: 'shop/app:1.0' }] } };
  const counts = { replicas: 1, updatedReplicas: 1, readyReplicas: 1, availableReplicas: 1 };
  return {
    metadata: { name, namespace: 'shop', generation: 1 },
    spec: { replicas: 1, template },
    status: { observedGeneration: 1, ...counts },
  };
}

const seed = (cluster) => {
  for (const name of WORKLOADS.slice(SPARSE.includes(cluster.name) ? 0 : 1))
    cluster.put('deployments.apps', deployment(name));
  cluster.put('pods', pod('web', { namespace: `of-${cluster.name}`, crashing: true }));
};

let site: Site;

test.use({ viewport: { width: 1280, height: 600 } });

test.beforeAll(async () => {
  site = await startSite(Object.fromEntries(CLUSTERS.map((name) => [name, seed])));
  await expect
    .poll(async () => JSON.stringify(await site.product.get('/api/overview')), { timeout: 60_000 })
    .not.toContain('"syncing"');
});

test.afterAll(() => site?.stop());

const focused = (page: Page): Locator => page.locator(':focus');

function scrollToEnd(inner: Locator): Promise<void> {
  return inner.evaluate((element) => {
    while (getComputedStyle(element).overflowY !== 'auto') element = element.parentElement;
    element.scrollTo(element.scrollWidth, element.scrollHeight);
  });
}

test('the release grid draws only what is in view, and Tab still visits every link in order', async ({
  page,
}) => {
  await page.goto(site.link('/compare'));
  const grid = page.getByRole('table', { name: 'Releases by cluster' });
  const heading = (name) => grid.getByRole('link', { name, exact: true });
  await expect(grid).toHaveAttribute('aria-rowcount', '37');
  await expect(grid).toHaveAttribute('aria-colcount', '37');
  await expect(grid.getByRole('columnheader', { name: CLUSTERS[0] })).toBeVisible();
  expect(await grid.getByRole('cell').count()).toBeLessThan(250);
  await expectAccessible(page);

  const press = async (key, title) => {
    await page.keyboard.press(key);
    await expect(focused(page)).toHaveAttribute('title', new RegExp(title));
    await expect(focused(page)).toBeInViewport();
  };
  await heading('app-00').focus();
  for (const cluster of SPARSE) await press('Tab', `in ${cluster}`);
  await press('Tab', 'Compare app-01');
  await press('Tab', `in ${CLUSTERS[0]}`);
  await press('Shift+Tab', 'Compare app-01');
  await press('Shift+Tab', `in ${SPARSE[1]}`);
  await press('Shift+Tab', `in ${SPARSE[0]}`);

  await scrollToEnd(grid);
  const column = grid.getByRole('columnheader', { name: CLUSTERS[35] });
  const corner = grid.locator('[aria-rowindex="37"] > [aria-colindex="37"]');
  await expect(corner).toBeInViewport();
  await expect(corner.getByRole('link')).toHaveAttribute('href', /cluster-35.*app-35/);
  expect((await corner.boundingBox()).x).toBe((await column.boundingBox()).x);
  const coversCells = await grid.locator('[aria-rowindex="37"] > th').evaluate((pinned) => {
    const { left, width, bottom } = pinned.getBoundingClientRect();
    const xs = Array.from({ length: 20 }, (_, step) => left + ((step + 0.5) * width) / 20);
    return xs.every((x) => pinned.contains(document.elementFromPoint(x, bottom - 18)));
  });
  expect(coversCells).toBe(true);
  await press('Tab', `in ${SPARSE[1]}`);
});

test('the Clusters page draws only the lines in view, and j reaches all of them', async ({
  page,
}) => {
  await page.goto(site.link('/clusters'));
  const table = page.getByRole('table', { name: 'Clusters' });
  await table.getByRole('link', { name: CLUSTERS[0] }).focus();
  expect(await table.getByRole('row').count()).toBeLessThan(20);
  await expectAccessible(page);
  for (const name of CLUSTERS.slice(1)) {
    await page.keyboard.press('j');
    await expect(focused(page)).toHaveText(name);
  }
  await expect(focused(page)).toBeInViewport();
});

test("the overview's long lists scroll to their last line, and keep an open menu", async ({
  page,
}) => {
  await page.goto(site.link('/'));
  const problems = page.locator('li[aria-setsize="36"]');
  await button(problems.first(), 'Mute').click();
  expect(await problems.count()).toBeLessThan(20);
  await scrollToEnd(problems.first());
  await expect(problems.last()).toHaveAttribute('aria-posinset', '36');
  await expect(button(page, 'Mute for 1 hour')).toBeFocused();

  const readiness = page.getByRole('group', { name: "Clusters' readiness" });
  await scrollToEnd(readiness);
  await expect(readiness.getByRole('row').last()).toContainText(CLUSTERS[35]);
});

for (const path of ['/', '/resources/pods', '/compare']) {
  test(`the scripts of ${path} take under 300 kB on the wire`, async ({ page }) => {
    const sizes: Promise<number>[] = [];
    page.on('requestfinished', (request) => {
      if (request.resourceType() === 'script')
        sizes.push(request.sizes().then(({ responseBodySize }) => responseBodySize));
    });
    await page.goto(site.link(path));
    await expectStarted(page);
    const bytes = (await Promise.all(sizes)).reduce((sum, size) => sum + size, 0);
    expect(bytes).toBeGreaterThan(100_000);
    expect(bytes).toBeLessThan(300_000);
  });
}

test('a script is sent in the smallest encoding that the client accepts', async () => {
  const html = await (await site.product.fetch('/')).text();
  const path = /src="(\/_next[^"]+\.js)"/.exec(html)[1];
  const texts = new Set();
  for (const [accepted, encoding] of [
    ['gzip, br', 'br'],
    ['gzip, br;q=0', 'gzip'],
    ['identity', null],
  ]) {
    const answer = await site.product.fetch(path, { headers: { 'accept-encoding': accepted } });
    expect(answer.headers.get('content-encoding')).toBe(encoding);
    expect(answer.headers.get('content-type')).toContain('javascript');
    expect(answer.headers.get('cache-control')).toContain('immutable');
    expect(answer.headers.get('vary')).toMatch(/accept-encoding/i);
    texts.add(await answer.text());
  }
  expect(texts.size).toBe(1);
});
