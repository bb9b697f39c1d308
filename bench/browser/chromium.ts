import { chromium, type Browser, type Page } from '@playwright/test';
import { CHROMIUM_ARGS, findChromium } from '@/e2e/browser/support/chromium';

export const VIEWPORT = { width: 1440, height: 900 };

/** Runs `work` with a Chromium that shows its scrollbars. */
export async function withBrowser<Result>(
  work: (browser: Browser) => Promise<Result>,
): Promise<Result> {
  const browser = await chromium.launch({
    executablePath: await findChromium(),
    args: CHROMIUM_ARGS,
    ignoreDefaultArgs: ['--hide-scrollbars'],
  });
  return work(browser).finally(() => browser.close());
}

/** A tab with an empty cache. */
export function newTab(browser: Browser): Promise<Page> {
  return browser.newPage({ viewport: VIEWPORT });
}
