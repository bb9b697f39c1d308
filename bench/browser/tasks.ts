import type { Page } from '@playwright/test';
import assert from 'node:assert/strict';

export const LONG_TASK_MS = 50;

/** `cpuMs` leaves out the time in which other processes had the core. */
export interface Task {
  wallMs: number;
  cpuMs: number;
}

interface TraceEvent {
  name: string;
  pid: number;
  tid: number;
  dur?: number;
  tdur?: number;
}

const MARK = 'main thread of the page';

/** Every task of the page's main thread during `work`. The Long Tasks API would hide short ones. */
export async function tasksDuring(page: Page, work: () => Promise<unknown>): Promise<Task[]> {
  const browser = page.context().browser()!;
  await browser.startTracing(page, { categories: ['toplevel', 'blink.user_timing'] });
  await work();
  // A full trace buffer drops its newest events, so a missing end mark reveals a truncated trace.
  await page.evaluate((name) => void performance.mark(name), MARK);
  const trace = (await browser.stopTracing()).toString();
  const { traceEvents } = JSON.parse(trace) as { traceEvents: TraceEvent[] };
  const mark = traceEvents.find(({ name }) => name === MARK);
  assert(mark, 'The trace was cut short.');
  return traceEvents
    .filter(({ pid, tid }) => pid === mark.pid && tid === mark.tid)
    .filter(({ name }) => name === 'ThreadControllerImpl::RunTask')
    .map(({ dur = 0, tdur = 0 }) => ({ wallMs: dur / 1000, cpuMs: tdur / 1000 }));
}

/**
 * Checks the measurement itself: a deliberately long task must be reported as long by both clocks.
 */
export async function proveDetector(page: Page): Promise<void> {
  const block = (ms: number): Promise<void> =>
    new Promise((resolve) =>
      setTimeout(() => {
        for (const end = performance.now() + ms; performance.now() < end;);
        resolve();
      }),
    );
  const tasks = await tasksDuring(page, () => page.evaluate(block, 10 * LONG_TASK_MS));
  assert(
    tasks.some(({ wallMs, cpuMs }) => wallMs >= 9 * LONG_TASK_MS && cpuMs > LONG_TASK_MS),
    'The trace missed a long task.',
  );
}
