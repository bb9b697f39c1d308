import type { Page } from '@playwright/test';
import { sharedClock } from '@/bench/generator/world';

type Painting = [version: number, at: number];

const CLOCK_SAMPLES = 20;

/**
 * The offset from the page's clock to the shared one, taken from the quickest of several round
 * trips.
 */
async function clockOffset(page: Page): Promise<number> {
  let best = { trip: Infinity, offset: 0 };
  for (let sample = 0; sample < CLOCK_SAMPLES; sample++) {
    const sentAt = sharedClock();
    const pageTime = await page.evaluate(() => performance.now());
    const trip = sharedClock() - sentAt;
    if (trip < best.trip) best = { trip, offset: sentAt + trip / 2 - pageTime };
  }
  return best.offset;
}

/** Runs in the page. A new version is recorded only if it changes the row's text. */
function recordPaintings(): Painting[] {
  const paintings: Painting[] = [];
  const rows = document.querySelectorAll<HTMLElement>('[role=row][data-version]');
  for (const row of rows) {
    let text = row.textContent;
    new MutationObserver(() => {
      if (row.textContent === text) return;
      text = row.textContent;
      const version = Number(row.dataset.version);
      // A task that is queued from an animation frame runs after that frame is painted.
      requestAnimationFrame(() => setTimeout(() => paintings.push([version, performance.now()])));
    }).observe(row, { attributeFilter: ['data-version'] });
  }
  return paintings;
}

/**
 * Starts watching the rows on screen. The returned function gives the times of their changes, on
 * the shared clock.
 */
export async function watchPaintings(page: Page): Promise<() => Promise<Painting[]>> {
  const offset = await clockOffset(page);
  const paintings = await page.evaluateHandle(recordPaintings);
  return async () => (await paintings.jsonValue()).map(([version, at]) => [version, at + offset]);
}
