import { expect, type Page } from '@playwright/test';
import assert from 'node:assert/strict';
import { setTimeout } from 'node:timers/promises';
import { newTab, VIEWPORT, withBrowser } from '@/bench/browser/chromium';
import { watchPaintings } from '@/bench/browser/pixels';
import { LONG_TASK_MS, proveDetector, tasksDuring, type Task } from '@/bench/browser/tasks';
import type { GeneratedFleet } from '@/bench/fleet';
import type { Fleetglass } from '@/bench/fleetglass';
import { appName, noise } from '@/bench/generator/model';
import { Oracle, type KnownPod } from '@/bench/oracle';
import { megabytes, milliseconds, type Note } from '@/bench/report';
import { percentile } from '@/bench/statistics';
import { linkTo } from '@/e2e/browser/support/site';
import { CHANGES_PER_SECOND } from './streams';

const SECONDS = 15;
const FASTEST_CHURN = 10_000;

/** How many rows of the first page are visible. */
const ROWS_IN_VIEW = 20;

/** About two changes a second for a row in view, so that few of them share a frame. */
const HOT_EVERY = 50;

/** The time between the keys of a quick typist, and the time spent reading the result. */
const KEY_MS = 90;
const GLANCE_MS = 400;

const FRAME_MS = 16;
const HEAP_POLL_MS = 100;

/** Once nothing has been painted for this long, every change has arrived. */
const DRAIN_MS = 2000;

/** From the top of the table to a point on the scrollbar's thumb, past the arrow above it. */
const THUMB_DEPTH = 18;

const GRID = '[role=grid]';
const withLongTimeout = expect.configure({ timeout: 60_000 });

/** Measures the table of all pods in Chromium, while the fleet changes. */
export async function measureBrowser(
  fleet: GeneratedFleet,
  fleetglass: Fleetglass,
  note: Note,
): Promise<void> {
  const oracle = await Oracle.of(fleet);
  const pods = oracle.answer({ parameters: {}, passes: () => true }).matching;
  const hot = pods.slice(0, ROWS_IN_VIEW).map(({ index }) => index);
  const churn = (seconds = SECONDS) =>
    fleet.call('churn', { perSecond: CHANGES_PER_SECOND, seconds, hot, hotEvery: HOT_EVERY });

  await withBrowser(async (browser) => {
    const page = await newTab(browser);
    await proveDetector(page);
    const repeatUnderChurn = (step: typeof scroll): Promise<Task[]> =>
      tasksDuring(page, async () => {
        let isChurning = true;
        const churning = churn().finally(() => (isChurning = false));
        for (let round = 0; isChurning; round++) await step(page, round);
        await churning;
      });

    await page.goto(linkTo(fleetglass, '/resources/pods'));
    await withLongTimeout(page.locator(GRID)).toHaveAttribute('aria-rowcount', `${fleet.pods + 1}`);
    // The generator sends no change while it writes a first round of usage, which the table shows.
    await fleetglass.rows({ fieldColumns: 'cpu', limit: 0, wait: 60 });
    const heap = await heapPeakDuring(page, async () => {
      const paintings = await watchPaintings(page);
      for (const perSecond of [CHANGES_PER_SECOND, FASTEST_CHURN]) {
        const hotEvery = (HOT_EVERY * perSecond) / CHANGES_PER_SECOND;
        const { first, dueAt } = await fleet.call('churn', {
          perSecond,
          seconds: SECONDS,
          hot,
          hotEvery,
        });
        await untilQuiet(paintings);
        const delays = (await paintings())
          .filter(([version]) => version >= first)
          .map(([version, at]) => at - dueAt[version - first]!);
        const changeToPixel = percentile(delays, 0.95);
        note(
          `Change to pixel at ${perSecond.toLocaleString('en')} changes a second, p95`,
          milliseconds(changeToPixel),
          { changeToPixel },
        );
      }

      await Promise.all([churn(3), dragToEnd(page, pods.length, pods.at(-1)!)]);
      note('Last row that the scrollbar reaches', pods.length.toLocaleString('en'));

      noteTasks(note, 'scrolling', await repeatUnderChurn(scroll));
      await page.keyboard.press('/');
      noteTasks(note, 'typing', await repeatUnderChurn(typeQuery));
      assert(new URL(page.url()).searchParams.has('q'), 'The typing never became a query.');
    });
    note('Heap of the tab, peak', megabytes(heap), { browserHeap: heap });
  });
}

async function untilQuiet(paintings: () => Promise<unknown[]>): Promise<void> {
  for (let last = -1; ; await setTimeout(DRAIN_MS)) {
    const { length } = await paintings();
    if (length === last) return;
    last = length;
  }
}

function noteTasks(note: Note, activity: string, tasks: Task[]): void {
  const summary = (clock: keyof Task): string => {
    const times = tasks.map((task) => task[clock]);
    const long = times.filter((time) => time > LONG_TASK_MS).length;
    return `${milliseconds(percentile(times, 1))}, ${long}`;
  };
  const row = `Longest task while ${activity}, and number over ${LONG_TASK_MS} ms`;
  note(row, summary('wallMs'), { browserTask: Math.max(...tasks.map(({ wallMs }) => wallMs)) });
  note(`${row}, in CPU time`, summary('cpuMs'));
}

async function heapPeakDuring(page: Page, work: () => Promise<void>): Promise<number> {
  const session = await page.context().newCDPSession(page);
  let peak = 0;
  let isWorking = true;
  const poll = async (): Promise<void> => {
    while (isWorking) {
      peak = Math.max(peak, (await session.send('Runtime.getHeapUsage')).usedSize);
      await setTimeout(HEAP_POLL_MS);
    }
  };
  await Promise.all([poll(), work().finally(() => (isWorking = false))]);
  return peak;
}

/** Throws unless dragging the scrollbar's thumb brings the last row fully into view. */
async function dragToEnd(page: Page, total: number, last: KnownPod): Promise<void> {
  const box = (await page.locator(GRID).boundingBox())!;
  const x = box.x + box.width - 5;
  await page.mouse.move(x, box.y + THUMB_DEPTH);
  await page.mouse.down();
  await page.mouse.move(x, box.y + box.height, { steps: 30 });
  await page.mouse.up();

  const row = page.locator(`[role=row][aria-rowindex="${total + 1}"]`);
  for (const text of [last.name, last.cluster, last.namespace]) {
    await withLongTimeout(row).toContainText(text);
  }
  await withLongTimeout(row.locator('[role=gridcell]').first()).toBeInViewport({ ratio: 0.95 });
}

/** Jumps to a random position, then scrolls with the wheel. */
async function scroll(page: Page, round: number): Promise<void> {
  await page.evaluate(
    ([selector, share]) => {
      const grid = document.querySelector(selector)!;
      grid.scrollTop = grid.scrollHeight * share;
    },
    [GRID, noise(round, 31) / 2 ** 32] as const,
  );
  await setTimeout(GLANCE_MS);
  await page.mouse.move(VIEWPORT.width / 2, VIEWPORT.height / 2);
  for (let notch = 0; notch < 20; notch++) {
    await page.mouse.wheel(0, round % 2 ? -240 : 240);
    await setTimeout(FRAME_MS);
  }
}

async function typeQuery(page: Page, round: number): Promise<void> {
  const queries = [
    appName(round),
    `restarts>${round % 9}`,
    `ns:team-1${round % 10}*`,
    'health:degraded',
  ];
  await page.keyboard.press('Control+a');
  await page.keyboard.type(queries[round % queries.length]!, { delay: KEY_MS });
  await setTimeout(GLANCE_MS);
}
