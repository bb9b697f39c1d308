import type { Page } from '@playwright/test';
import { newTab, withBrowser } from '@/bench/browser/chromium';
import { proveDetector, tasksDuring, type Task } from '@/bench/browser/tasks';
import type { RealFleet } from '@/bench/fleet';
import type { Fleetglass } from '@/bench/fleetglass';
import { milliseconds, type Note } from '@/bench/report';
import { timed } from '@/bench/statistics';
import { linkTo } from '@/e2e/browser/support/site';
import type { Row } from '@/lib/api/window';

/** Lazy scripts and later frames have arrived by then. */
const SETTLE_MS = 1500;
const LONGEST_WAIT_MS = 60_000;

const FAILING_SECONDS = 20;

const ROWS = 'main [role=row][aria-rowindex="2"]';
const TABLE = 'main tbody th, main tbody td';

/** A page, and a selector that matches once it shows its content. */
type Visit = [title: string, path: string, content: string];

const LIVE_PAGES = {
  overview: ['Overview', '/', 'main h2:text("What is broken")'],
  pods: ['Pods', '/resources/pods', ROWS],
  changes: ['Changes', '/changes', 'main [aria-label*="Pick a range"]'],
  releases: ['Compare, the release grid', '/compare', TABLE],
} satisfies Record<string, Visit>;

function visitsOf({ cluster, namespace, name }: Row): Visit[] {
  const object = new URLSearchParams({ kind: 'deployments.apps', in: namespace, name });
  const drawer = new URLSearchParams({
    'object-cluster': cluster,
    'object-namespace': namespace,
    object: name,
  });
  const loaded = 'main:has(h1):not(:has(.animate-spin))';
  return [
    ...Object.values(LIVE_PAGES),
    ['A Deployment in the drawer', `/resources/deployments.apps?${drawer}`, 'aside dl'],
    ['Explore', '/explore', 'main li a'],
    ['Pods by cluster and node', '/resources/pods?by=cluster&by=node&sum=cpu-request', TABLE],
    ['Pods by image and cluster', '/resources/pods?by=image&by=cluster&layout=pivot', TABLE],
    ['Pods by namespace, as a chart', '/resources/pods?by=namespace&layout=chart', 'main li a'],
    ['Search', `/search?q=${name}`, TABLE],
    ['Compare, one object', `/compare?${object}`, 'main li'],
    ['Apply', '/apply', '.cm-content'],
    ['Logs', '/logs', loaded],
    ['Event types', '/event-types', loaded],
    ['Clusters', '/clusters', TABLE],
    ['Interpreters', '/interpreters', loaded],
    ['Workbench', '/interpreters/workbench?apiVersion=apps/v1&kind=Deployment', '.cm-content'],
    ['Controllers', '/controllers', loaded],
    ['Cache', '/cache', TABLE],
    ['Audit log', '/audit', loaded],
    ['My access', '/access', loaded],
  ];
}

async function open(page: Page, fleetglass: Fleetglass, [, path, content]: Visit): Promise<void> {
  await page.goto(linkTo(fleetglass, path), { waitUntil: 'commit' });
  await page.locator(content).first().waitFor({ timeout: LONGEST_WAIT_MS });
}

/** As they came over the wire, with the scripts within the document. */
function scriptBytesOf(page: Page): Promise<number> {
  return page.evaluate(() => {
    const files = (performance.getEntriesByType('resource') as PerformanceResourceTiming[])
      .filter(({ name }) => new URL(name).pathname.endsWith('.js'))
      .map(({ transferSize }) => transferSize);
    const inline = [...document.scripts].map(({ text }) => text.length);
    return [...files, ...inline].reduce((sum, bytes) => sum + bytes, 0);
  });
}

/** Opens each page with an empty cache, and notes its time to content, script bytes and elements. */
export async function measurePages(fleetglass: Fleetglass, note: Note): Promise<void> {
  const { rows } = await fleetglass.rows({ kind: 'deployments', limit: 1 });
  await withBrowser(async (browser) => {
    for (const visit of visitsOf(rows[0]!)) {
      const page = await newTab(browser);
      const [, time] = await timed(() => open(page, fleetglass, visit));
      await page.waitForTimeout(SETTLE_MS);
      const scriptBytes = await scriptBytesOf(page);
      const elements = await page.evaluate(() => document.querySelectorAll('*').length);
      const [title] = visit;
      note(`${title}: time to content`, milliseconds(time));
      note(`${title}: scripts`, `${Math.round(scriptBytes / 1000)} kB`, { scriptBytes });
      note(`${title}: DOM nodes`, elements.toLocaleString('en'));
      await page.close();
    }
  });
}

/** The longest task, by each clock, of a tab that shows a page during `work`. */
export function longestTaskDuring(
  fleetglass: Fleetglass,
  visit: Visit,
  work: () => Promise<unknown>,
): Promise<Task> {
  return withBrowser(async (browser) => {
    const page = await newTab(browser);
    await proveDetector(page);
    await open(page, fleetglass, visit);
    await page.waitForTimeout(SETTLE_MS);
    const tasks = await tasksDuring(page, work);
    const longest = (clock: keyof Task): number =>
      tasks.reduce((most, task) => Math.max(most, task[clock]), 0);
    return { wallMs: longest('wallMs'), cpuMs: longest('cpuMs') };
  });
}

/** A third of the pods fail before each of the pages that then change most, and recover. */
export async function measureTabs(
  fleet: RealFleet,
  fleetglass: Fleetglass,
  note: Note,
): Promise<void> {
  const setCrashing = async (every: number): Promise<void> => {
    const { crashingPods } = await fleet.call('setCrashing', every, FAILING_SECONDS);
    await fleetglass.until(
      { q: 'health:degraded', limit: 0 },
      ({ total }) => total === crashingPods,
    );
  };
  for (const visit of Object.values(LIVE_PAGES)) {
    const { wallMs, cpuMs } = await longestTaskDuring(fleetglass, visit, () => setCrashing(3));
    const row = `${visit[0]}: longest task while a third of the pods fail`;
    note(row, milliseconds(wallMs), { browserTask: wallMs });
    note(`${row}, in CPU time`, milliseconds(cpuMs));
    await setCrashing(0);
  }
}
