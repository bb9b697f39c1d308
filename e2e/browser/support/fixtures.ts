import { text } from 'node:stream/consumers';
import AxeBuilder from '@axe-core/playwright';
import {
  test as base,
  type BrowserContext,
  expect,
  type Locator,
  type Page,
} from '@playwright/test';
import { CHROMIUM_ARGS, findChromium } from './chromium';
import { type Proxy, startProxy } from './proxy';
import { type Seeds, type Site, type SiteOptions, startSite } from './site';

export { expect };

interface Fixtures {
  /** Set by a test in which requests are meant to fail, as the browser logs each of those. */
  failedRequests: { expected: boolean };
  cleanConsole: void;
  /** What these two start is stopped when the test ends. */
  newSite: (seeds: Seeds, options?: SiteOptions) => Promise<Site>;
  newProxy: (target: string) => Promise<Proxy>;
}

/** A test's page lives for seconds, too briefly to repay optimizing compilers or extra processes. */
const SHORT_VISITS = [
  '--js-flags=--no-turbofan --no-maglev --min-semi-space-size=16 --no-parallel-scavenge',
  '--in-process-gpu',
  '--enable-features=NetworkServiceInProcess2',
];

export const test = base.extend<Fixtures>({
  launchOptions: [
    async ({}, use) =>
      use({ executablePath: await findChromium(), args: [...CHROMIUM_ARGS, ...SHORT_VISITS] }),
    { scope: 'worker', timeout: 600_000 },
  ],

  failedRequests: ({}, use) => use({ expected: false }),

  // Chromium reports a breach of the content security policy as a console error too.
  cleanConsole: [
    async ({ context, failedRequests }, use) => {
      const errors: string[] = [];
      context.on('weberror', (event) => errors.push(String(event.error().stack)));
      context.on('console', (message) => {
        const isExcused =
          failedRequests.expected && /^Failed to load resource/.test(message.text());
        if (message.type() === 'error' && !isExcused)
          errors.push(`${message.text()} at ${message.location().url}`);
      });
      await use();
      expect(errors).toEqual([]);
    },
    { auto: true },
  ],

  async newSite({ context }, use) {
    const sites: Site[] = [];
    await use(async (seeds, options) => {
      const site = await startSite(seeds, options);
      sites.push(site);
      return site;
    });
    await leavePages(context);
    await Promise.all(sites.map((site) => site.stop()));
  },

  async newProxy({ context }, use) {
    const proxies: Proxy[] = [];
    await use(async (target) => {
      const proxy = await startProxy(target);
      proxies.push(proxy);
      return proxy;
    });
    await leavePages(context);
    proxies.forEach((proxy) => proxy.stop());
  },
});

/** Goes before a server is stopped: a page that is still open would log its failed requests. */
export async function leavePages(context: BrowserContext): Promise<void> {
  await Promise.all(context.pages().map((page) => page.goto('about:blank')));
}

/** The drawn rows of the resource table that hold all of these texts. */
export function rows(page: Page, ...texts: string[]): Locator {
  const all = page.getByRole('grid').locator('[role=row][aria-selected]');
  return texts.reduce((found, hasText) => found.filter({ hasText }), all);
}

export const drawer = (page: Page): Locator => page.getByRole('complementary');

export const queryBox = (page: Page): Locator => page.getByRole('combobox', { name: 'Query' });

export const banner = (page: Page): Locator => page.getByRole('main').getByRole('alert');

export function button(within: Page | Locator, name: string | RegExp): Locator {
  return within.getByRole('button', { name, exact: true });
}

/** The server draws buttons that do nothing until the page's scripts have started. */
export async function expectStarted(page: Page): Promise<void> {
  await expect(button(page, /\d live/)).toBeVisible();
}

export function parameters(page: Page, name: string): string[] {
  return new URL(page.url()).searchParams.getAll(name);
}

/** Clicks Export, and returns the lines of the file. */
export async function exportedLines(page: Page): Promise<string[]> {
  const download = page.waitForEvent('download');
  await page.getByRole('link', { name: 'Export' }).click();
  return (await text(await (await download).createReadStream())).trim().split('\r\n');
}

interface AxeScope {
  /** Checks only these rules. */
  rules?: string[];
  /** A selector for a part of the page to skip. */
  without?: string;
}

export async function expectAccessible(
  page: Page,
  { rules, without }: AxeScope = {},
): Promise<void> {
  // Left to itself, the builder would send axe's megabyte of source again for each check.
  const axeSource = (await page.evaluate(() => 'axe' in window)) ? ';' : undefined;
  // No page has a frame, so axe needs no second tab in which to join results.
  const axe = new AxeBuilder({ page, axeSource })
    .setLegacyMode()
    .options({ resultTypes: ['violations'] });
  if (rules) axe.withRules(rules);
  if (without) axe.exclude(without);
  const { violations } = await axe.analyze();
  const serious = violations.filter(({ impact }) => impact === 'serious' || impact === 'critical');
  expect(serious.map(({ id, nodes }) => [id, nodes[0]?.html, nodes[0]?.failureSummary])).toEqual(
    [],
  );
}

export async function expectTotal(page: Page, total: number): Promise<void> {
  await expect(page.getByRole('grid')).toHaveAttribute('aria-rowcount', String(total + 1));
}
