import { readdirSync } from 'node:fs';
import type { Page } from '@playwright/test';
import { inCheckout } from '@/e2e/support/checkout';
import { urlOf } from '@/components/data/http';
import { act } from '@/e2e/support/product/actions';
import { CONTROLS } from '@/lib/kube/controls';
import {
  AWKWARD_FLEET,
  NAMESPACE,
  TRAP,
  TRAP_AS_SHOWN,
  WORKLOAD,
  workload,
} from '@/e2e/browser/support/awkward-fleet';
import { button, expect, expectAccessible, test } from '@/e2e/browser/support/fixtures';
import { type Site, startSite } from '@/e2e/browser/support/site';

const ROUTES = readdirSync(inCheckout('app'), { recursive: true })
  .map((file) => `/${String(file).replaceAll('\\', '/')}`)
  .filter((file) => file.endsWith('/page.tsx'))
  .map((file) => file.replace(/\/\([^/]*\)|\/page\.tsx$/g, '') || '/');

const SUBJECT = { kind: 'deployments.apps', in: NAMESPACE, name: WORKLOAD };
const OPEN = { 'object-cluster': TRAP, 'object-namespace': NAMESPACE, object: WORKLOAD };

/**
 * For each page, the URLs at which it shows most, and a text to wait for. Other pages are opened
 * without parameters.
 */
const VISITS = {
  '/': [['/', TRAP_AS_SHOWN]],
  '/resources/[kind]': [
    ['/resources/pods', TRAP_AS_SHOWN],
    ['/resources/pods?by=cluster&by=namespace&sum=restarts', 'objects in'],
    ['/resources/pods?by=cluster&layout=chart', 'objects in'],
    [urlOf('/resources/deployments.apps', OPEN), 'Annotations'],
    [urlOf('/resources/deployments.apps', { ...OPEN, tab: 'yaml' }), 'apiVersion'],
  ],
  '/search': [['/search?q=ledger', TRAP_AS_SHOWN]],
  '/explore': [['/explore', 'privileged']],
  '/changes': [['/changes', TRAP_AS_SHOWN]],
  '/compare': [
    ['/compare', TRAP_AS_SHOWN],
    [urlOf('/compare', SUBJECT), 'unchanged lines'],
  ],
  '/apply': [[urlOf('/apply', SUBJECT), 'A copy of']],
  '/logs': [[urlOf('/logs', SUBJECT), '2 containers']],
  '/event-types': [['/event-types', TRAP_AS_SHOWN]],
  '/clusters': [['/clusters', TRAP_AS_SHOWN]],
  '/interpreters': [['/interpreters', 'BellSource']],
  '/interpreters/workbench': [['/interpreters/workbench', 'The script compiles']],
  '/controllers': [['/controllers?open=event-source/bellsources.town.example.com', TRAP_AS_SHOWN]],
  '/cache': [['/cache?open=pods', TRAP_AS_SHOWN]],
  '/audit': [['/audit', TRAP_AS_SHOWN]],
};

const FRAME = 'nav, header';
const DESK = { width: 1280, height: 720 };
const PHONE = { width: 390, height: 760 };
/** The bound that the Web Vitals give for a good page. */
const MOST_SHIFT = 0.1;

let site: Site;

test.use({ viewport: DESK, contextOptions: { reducedMotion: 'reduce' } });

test.beforeAll(async () => {
  site = await startSite(AWKWARD_FLEET);
  // A page that is opened during the first sync moves as its clusters come in, and rightly so.
  await expect
    .poll(async () => JSON.stringify(await site.product.get('/api/overview')))
    .not.toContain('"syncing"');
  site.cluster(TRAP).put('deployments.apps', workload('v3'));
  const target = { cluster: TRAP, kind: SUBJECT.kind, namespace: NAMESPACE, name: WORKLOAD };
  await act(site.product, { type: 'restart' }, [target]);
});

test.afterAll(() => site?.stop());

async function expectSteady(page: Page): Promise<void> {
  const shifts = await page.evaluate(() => {
    const observer = new PerformanceObserver(() => {});
    observer.observe({ type: 'layout-shift', buffered: true });
    return observer.takeRecords().map(({ value, sources }) => ({
      value,
      moved: sources.map(({ node }) => node?.outerHTML?.slice(0, 100)),
    }));
  });
  const sum = shifts.reduce((total, { value }) => total + value, 0);
  expect(sum, JSON.stringify(shifts, null, 2)).toBeLessThan(MOST_SHIFT);
}

/** The frame clips what sticks out of it, so the document's width alone would prove nothing. */
function tooWide(page: Page): Promise<string[]> {
  return page
    .locator('html, header, main, aside, [role=dialog]')
    .evaluateAll((parts) =>
      parts.filter((one) => one.scrollWidth > one.clientWidth).map(({ tagName }) => tagName),
    );
}

async function expectSound(page: Page, without?: string): Promise<void> {
  await expect(page.locator('[data-trap]')).toHaveCount(0);
  expect((await page.locator('body').innerText()).match(CONTROLS)).toBeNull();
  await expectAccessible(page, { without });

  await page.emulateMedia({ colorScheme: 'dark' });
  // The scheme changes nothing but colours.
  await expectAccessible(page, { without, rules: ['color-contrast', 'link-in-text-block'] });

  await page.setViewportSize(PHONE);
  await expect.poll(() => tooWide(page)).toEqual([]);
  await page.setViewportSize(DESK);
  await page.emulateMedia({ colorScheme: 'light' });
}

async function visit(page: Page, route: string, path: string, text: string): Promise<void> {
  expect(path, 'A page with a parameter needs an entry in VISITS').not.toContain('[');
  const isFramed = route !== '/signin';
  if (!isFramed) await page.context().clearCookies();
  await page.goto(isFramed ? site.link(path) : site.product.url + path);
  if (isFramed) await expect(button(page, '3/4 live')).toBeVisible();
  await expect(page.getByRole('main')).toContainText(text);
  await expect(page.getByRole('heading', { name: /^Loading/ })).toHaveCount(0);
  await expectSteady(page);
  // The frame is the same on every page, and most of what axe would have to read.
  await expectSound(page, route === '/' ? undefined : FRAME);
  if (!isFramed) return;
  await page.keyboard.press('?');
  await expect(page.getByRole('dialog', { name: 'Keyboard shortcuts' })).toBeVisible();
}

// One tab walks them all, since a new one would compile every script again.
test('every page is steady, inert and accessible, and fits a phone', async ({ page }) => {
  test.slow();
  expect(ROUTES).toEqual(expect.arrayContaining(Object.keys(VISITS)));
  for (const route of ROUTES) {
    for (const [path, text] of VISITS[route] ?? [[route, '']]) {
      await test.step(path.slice(0, 60), () => visit(page, route, path, text));
    }
  }
});

test('the dialogs of the frame are inert and accessible, and fit a phone', async ({ page }) => {
  await page.goto(site.link('/access'));
  await expect(button(page, '3/4 live')).toBeVisible();
  for (const [key, text] of [
    ['?', 'Next line'],
    [':', TRAP_AS_SHOWN],
    ['c', TRAP_AS_SHOWN],
  ]) {
    await page.keyboard.press(key);
    await expect(page.getByRole('dialog')).toContainText(text);
    await expectSound(page, FRAME);
    await page.keyboard.press('Escape');
    await expect(page.getByRole('dialog')).toHaveCount(0);
  }
});

test('on a phone the state of the fleet is in view, and a menu leads on', async ({ page }) => {
  await page.setViewportSize(PHONE);
  await page.goto(site.link(urlOf('/', { cluster: TRAP, namespace: NAMESPACE })));
  await expect(button(page, '3/4 live')).toBeInViewport({ ratio: 1 });
  await button(page, 'Menu').click();
  await page.getByRole('dialog').getByRole('link', { name: 'Pods' }).click();
  await expect(page.getByRole('grid', { name: 'Pods' })).toBeVisible();
  await expect(page.getByRole('dialog')).toHaveCount(0);

  for (const path of ['/resources/pods', '/resources/deployments.apps', '/search?q=ledger']) {
    await page.goto(site.link(path));
    const heading = page.getByRole('columnheader', { name: 'Cluster', exact: true });
    await expect(page.getByRole('main')).toContainText(TRAP_AS_SHOWN);
    await expect(heading).toBeInViewport({ ratio: 0.95 });
  }
  await page.goto(site.link('/clusters?filter=down'));
  await expect(page.getByRole('cell', { name: /^Unreachable/ })).toBeInViewport({ ratio: 1 });
});

test('a cluster whose pods cannot be listed is not shown as well', async ({ page }) => {
  await page.goto(site.link('/'));
  const clusters = page.getByRole('region', { name: 'Clusters', exact: true });
  await expect(clusters.getByRole('link', { name: /locked/ })).toHaveText('lockedPartial');
});
