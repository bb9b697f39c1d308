import { text } from 'node:stream/consumers';
import {
  banner,
  button,
  drawer,
  expect,
  expectTotal,
  parameters,
  queryBox,
  rows,
  test,
} from '@/e2e/browser/support/fixtures';
import { linkTo, pod, type Site, startSite } from '@/e2e/browser/support/site';

const WEB_PODS = 1500;
const ALL_PODS = WEB_PODS + 3;

let site: Site;

test.beforeAll(async () => {
  site = await startSite({
    east(cluster) {
      const options = { namespace: 'pay', labels: { team: 'money' } };
      cluster.put('pods', pod('ledger-a', { ...options, restarts: 2 }));
      cluster.put('pods', pod('ledger-b', { ...options, restarts: 17, crashing: true }));
      cluster.put('pods', pod('ledger-c', { ...options, restarts: 9, ageMinutes: 30 }));
    },
    west(cluster) {
      for (let index = 0; index < WEB_PODS; index++) {
        cluster.put('pods', pod(`web-${String(index).padStart(4, '0')}`));
      }
    },
  });
});

test.afterAll(() => site?.stop());

test.beforeEach(async ({ page }) => {
  await page.goto(site.link('/resources/pods'));
  await expectTotal(page, ALL_PODS);
});

test('the query completes keys and values, and Back undoes it', async ({ page }) => {
  await page.keyboard.press('/');
  await page.keyboard.type('-stat');
  await page.keyboard.press('Tab');
  await expect(queryBox(page)).toHaveValue('-status:');
  await page.keyboard.type('run');
  await expect(page.getByRole('option')).toHaveText([/Running/]);
  await page.keyboard.press('Tab');
  await page.keyboard.press('Enter');
  await expect(rows(page)).toHaveText([/ledger-b/]);
  await expect.poll(() => parameters(page, 'q')).toEqual(['-status:Running']);

  await page.goBack();
  await expectTotal(page, ALL_PODS);
  await expect(queryBox(page)).toHaveValue('');
});

test('a mistake is underlined and explained, and the last good rows stay', async ({ page }) => {
  await queryBox(page).fill('ledger');
  await expectTotal(page, 3);
  await queryBox(page).fill('ledger restrats>1');
  await expect(banner(page)).toContainText('Did you mean "restarts"?');
  await expect(page.locator('mark')).toHaveText('restrats');
  await expect(rows(page)).toHaveCount(3);

  await queryBox(page).fill('x'.repeat(5000));
  await expect(banner(page)).toContainText('4 KiB');
  await queryBox(page).fill('no-such-pod');
  await expect(page.getByRole('heading', { name: 'No Pods match' })).toBeVisible();
  await expect(button(page, '2/2 live')).toBeVisible();
  await queryBox(page).fill('cluster:mistyped');
  await expect(page.getByRole('heading', { name: 'No cluster matches the query' })).toBeVisible();
});

test('a segment of the health bar filters, and the others stay on offer', async ({ page }) => {
  await button(page, '1 Degraded').click();
  await expect(queryBox(page)).toHaveValue('health:degraded');
  await expect(rows(page)).toHaveText([/ledger-b/]);
  await expect(button(page, '1,502 Healthy')).toBeVisible();
  await button(page, '1 Degraded').click();
  await expectTotal(page, ALL_PODS);
});

test('a first click sorts the most restarts, or the newest, to the top', async ({ page }) => {
  await button(page, 'Restarts').click();
  await expect(rows(page).first()).toContainText('ledger-b');
  await button(page, 'Age').click();
  await expect(rows(page).first()).toContainText('ledger-c');
  const age = page.getByRole('columnheader', { name: 'Age' });
  await expect(age).toHaveAttribute('aria-sort', 'ascending');
});

test('the keyboard moves, opens and closes, and Back reopens', async ({ page }) => {
  for (const key of ['j', 'ArrowDown', 'j', 'k', 'Enter']) await page.keyboard.press(key);
  await expect(drawer(page)).toHaveAccessibleName('Pod ledger-b');
  await page.keyboard.press('j');
  await expect.poll(() => parameters(page, 'object')).toEqual(['ledger-c']);
  await page.keyboard.press('Escape');
  await expect.poll(() => parameters(page, 'object')).toEqual([]);
  await page.goBack();
  await expect(drawer(page)).toHaveAccessibleName('Pod ledger-c');
});

test('scrolling reaches any row without a new stream for each', async ({ page }) => {
  let streams = 0;
  page.on('request', (request) => request.url().endsWith('/api/stream') && streams++);
  for (let step = 0; step < 40; step++) await page.keyboard.press('j');
  await expect(rows(page, 'web-0036')).toBeInViewport();
  expect(streams).toBe(0);

  await page.getByRole('grid').evaluate((grid) => grid.scrollTo(0, 32 * 800));
  await expect(rows(page, 'web-0800')).toBeInViewport();
  await page.keyboard.press('End');
  await expect(rows(page, 'web-1499')).toHaveAttribute('aria-selected', 'true');
  await expect(rows(page, 'web-1499')).toBeInViewport();
});

test('the scrollbar and the keys reach row two million', async ({ page, newProxy }) => {
  const total = 2_000_000;
  const fleet = await site.product.get('/api/clusters');
  const sample = await site.product.get('/api/rows', { kind: 'pods', limit: 1 });
  const windowAt = ({ offset, limit }) => {
    const length = Math.min(limit, total - offset);
    const row = (_, index) => ({ ...sample.rows[0], name: `row-${offset + index + 1}.` });
    return { ...sample, total, offset, rows: Array.from({ length }, row) };
  };
  const proxy = await newProxy(site.product.url);
  proxy.answerStream = (topics, response) =>
    topics.forEach(({ topic, request }, id) => {
      if (topic === 'forwards') return;
      const data = topic === 'fleet' ? fleet : windowAt(request);
      response.write(`event: snapshot\ndata: ${JSON.stringify({ id, data })}\n\n`);
    });
  await page.goto(linkTo({ ...site.product, url: proxy.url }, '/resources/pods'));
  await expectTotal(page, total);

  const grid = page.getByRole('grid');
  await grid.evaluate((one) => one.scrollTo(0, (one.scrollHeight - one.clientHeight) / 2));
  await expect(rows(page, 'row-1000000.')).toBeInViewport();
  await grid.evaluate((one) => one.scrollTo(0, one.scrollHeight));
  await expect(rows(page, 'row-2000000.')).toBeInViewport({ ratio: 0.8 });
  await page.keyboard.press('End');
  for (let step = 0; step < 40; step++) await page.keyboard.press('k');
  await expect(rows(page, 'row-1999960.')).toHaveAttribute('aria-selected', 'true');
  await expect(rows(page, 'row-1999960.')).toBeInViewport({ ratio: 0.8 });
});

test('chosen columns and widths are remembered', async ({ page }) => {
  await button(page, 'Columns').click();
  await page.getByRole('option', { name: 'Ready', exact: true }).click();
  await page.getByRole('option', { name: /^team/ }).click();
  await page.keyboard.press('Escape');
  await expect(rows(page, 'money')).toHaveCount(3);

  const handle = page.getByRole('separator', { name: 'Resize Name', exact: true });
  const before = Number(await handle.getAttribute('aria-valuenow'));
  const { x, y } = await handle.boundingBox();
  await page.mouse.move(x + 4, y + 4);
  await page.mouse.down();
  await page.mouse.move(x + 104, y + 4);
  await page.mouse.up();
  await handle.press('ArrowRight');

  await page.goto(site.link('/resources/po'));
  await expect(rows(page, 'money')).toHaveCount(3);
  await expect(page.getByRole('columnheader', { name: 'Ready' })).toHaveCount(0);
  await expect(handle).toHaveAttribute('aria-valuenow', String(before + 116));
  await expect.poll(() => parameters(page, 'columns')[0]).toContain('label:team');

  await button(page, 'Columns').click();
  await button(page, 'Reset columns and widths').click();
  await expect(page.getByRole('columnheader', { name: 'Ready' })).toBeVisible();
  await expect.poll(() => parameters(page, 'columns')).toEqual([]);
});

test('nonsense in the browser’s storage does no harm', async ({ page }) => {
  await page.evaluate(() => {
    localStorage.setItem('fleetglass:columns:pods', '[7, "gone", "label:not a key"]');
    localStorage.setItem('fleetglass:widths:pods', '{"name": "wide", "age": -5}');
    localStorage.setItem('fleetglass:pinned-kinds', '{{{');
  });
  await page.reload();
  await expect(rows(page, 'ledger-b')).toContainText('CrashLoopBackOff');
  await expect(page.getByRole('link', { name: 'Deployments' })).toBeVisible();
});

test('the export holds every row of the query, in the columns on show', async ({ page }) => {
  await page.goto(site.link('/resources/pods?q=web&sort=-name&columns=name,cluster'));
  await expectTotal(page, WEB_PODS);
  const download = page.waitForEvent('download');
  await page.getByRole('link', { name: 'Export' }).click();
  const lines = (await text(await (await download).createReadStream())).trim().split(/\r?\n/);
  expect(lines).toHaveLength(WEB_PODS + 1);
  expect(lines[1]).toBe('web-1499,west');
});

test('a double click on Export saves one file', async ({ page }) => {
  await page.goto(site.link('/resources/pods?q=web'));
  await expectTotal(page, WEB_PODS);
  const saved = [];
  page.on('download', (download) => saved.push(new URL(download.url()).searchParams.get('q')));
  await page.getByRole('link', { name: 'Export' }).dblclick();
  await expect.poll(() => saved).not.toEqual([]);
  await page.goto(site.link('/resources/pods?q=web-1499'));
  await expectTotal(page, 1);
  await page.getByRole('link', { name: 'Export' }).click();
  await expect.poll(() => saved).toEqual(['web', 'web-1499']);
});

test('a paused table holds still and says so, while the drawer stays live', async ({ page }) => {
  await rows(page, 'ledger-a').click();
  await page.keyboard.press('p');
  await expect(page.getByText('The table is paused')).toBeVisible();

  const east = site.cluster('east');
  const original = east.get('pods', 'pay', 'ledger-a');
  east.put('pods', pod('ledger-a', { namespace: 'pay', crashing: true }));
  await expect(drawer(page)).toContainText('CrashLoopBackOff');
  await expect(rows(page, 'ledger-a')).toContainText('Running');
  await page.keyboard.press('p');
  await expect(rows(page, 'ledger-a')).toContainText('CrashLoopBackOff');
  east.put('pods', original);
});

test('the scope narrows the table and goes along to other kinds', async ({ page }) => {
  await button(page, /^Scope by namespace/).click();
  await page.getByRole('option', { name: 'pay' }).click();
  await page.keyboard.press('Escape');
  await expectTotal(page, 3);
  await button(page, /^Scope by cluster/).click();
  await page.getByRole('option', { name: 'west' }).click();
  await page.keyboard.press('Escape');
  await expect(page.getByRole('heading', { name: 'No Pods here' })).toBeVisible();

  await page.getByRole('link', { name: 'Services' }).click();
  await expect(page).toHaveURL(/resources\/services\?cluster=west&namespace=pay$/);
});

test('completions count the rows that the other terms leave', async ({ page }) => {
  await queryBox(page).fill('ledger status:');
  await expect(page.getByRole('option')).toHaveText([/Running\s*2$/, /CrashLoopBackOff\s*1$/]);
});

test('the drawer follows a jump to a row that is still on its way', async ({ page }) => {
  await rows(page, 'ledger-a').click();
  await expect(drawer(page)).toHaveAccessibleName('Pod ledger-a');
  await page.keyboard.press('G');
  await expect(drawer(page)).toHaveAccessibleName('Pod web-1499');
});

test('a paused table exports and ticks the rows that it shows', async ({ page }) => {
  await page.goto(site.link('/resources/pods?q=ledger&columns=name,restarts'));
  await expectTotal(page, 3);
  await page.keyboard.press('p');
  await expect(page.getByText('The table is paused')).toBeVisible();
  const east = site.cluster('east');
  east.put('pods', pod('ledger-late', { namespace: 'pay' }));
  const total = async () => (await site.product.get('/api/rows', { kind: 'pods' })).total;
  await expect.poll(total).toBe(ALL_PODS + 1);
  try {
    const download = page.waitForEvent('download');
    await page.getByRole('link', { name: 'Export' }).click();
    const lines = (await text(await (await download).createReadStream())).trim().split('\r\n');
    expect(lines).toEqual(['Name,Restarts', 'ledger-a,2', 'ledger-b,17', 'ledger-c,9']);
    await page.getByRole('columnheader').getByRole('checkbox').click();
    await expect(page.getByRole('group', { name: 'Selection' })).toContainText('3 selected');
  } finally {
    east.remove('pods', 'pay', 'ledger-late');
  }
});

test('a search starts at its first page in a new scope, and says when the scope hides all', async ({
  page,
}) => {
  const matches = page.getByRole('table', { name: 'Matches' }).locator('tbody tr');
  await page.goto(site.link('/search?q=e+kind:pods&offset=100'));
  await expect(matches).toHaveCount(100);
  await button(page, /^Scope by cluster/).click();
  await page.getByRole('option', { name: 'east' }).click();
  await expect(matches).toHaveCount(3);
  await page.goto(site.link('/search?q=ledger&offset=500'));
  await expect(matches).toHaveCount(3);

  await page.goto(site.link('/search?q=ledger&cluster=west'));
  await expect(page.getByRole('heading', { name: 'Nothing matches in this scope' })).toBeVisible();
  await button(page, 'Search the whole fleet').click();
  await expect(matches).toHaveCount(3);
});

async function saveView(page, name, path) {
  const response = await page.request.post(`${site.product.url}/api/views`, {
    headers: { origin: site.product.url },
    data: { name, path },
  });
  expect(response.ok()).toBe(true);
}

test('a saved view opens with its own columns, less what is gone, and says so', async ({
  page,
}) => {
  await saveView(page, 'Plain', '/resources/pods?q=ledger');
  const worn = 'cluster=east&cluster=retired&sort=-shade&columns=name,tint&q=ledger+hue:red';
  await saveView(page, 'Worn', `/resources/pods?${worn}`);
  await page.evaluate(() => localStorage.setItem('fleetglass:columns:pods', '["name"]'));
  await page.reload();
  await page.getByRole('link', { name: 'Plain' }).click();
  await expectTotal(page, 3);
  await expect(page.getByRole('columnheader', { name: 'Restarts' })).toBeVisible();

  await page.getByRole('link', { name: 'Worn' }).click();
  await expect(page.getByRole('main')).toContainText(/retired.* is not in the fleet/);
  await expect(page.getByRole('main')).toContainText('no column shade, tint or hue');
  await expect(rows(page)).toHaveText(['ledger-a', 'ledger-b', 'ledger-c']);
});

test('a double click deletes one saved view', async ({ page }) => {
  for (const name of ['Twin a', 'Twin b']) await saveView(page, name, '/resources/pods');
  const deletions: string[] = [];
  page.on('request', (request) => request.method() === 'DELETE' && deletions.push(request.url()));
  await page.getByRole('link', { name: 'Twin a' }).hover();
  await button(page, 'Delete the view Twin a').click();
  await expect(page.getByRole('link', { name: 'Twin a' })).toHaveCount(0);
  await page.mouse.down({ clickCount: 2 });
  await page.mouse.up({ clickCount: 2 });
  await button(page, 'Undo').click();
  await expect(page.getByRole('link', { name: /^Twin/ })).toHaveCount(2);
  expect(deletions).toHaveLength(1);
});

test.describe('on a phone', () => {
  test.use({ viewport: { width: 390, height: 800 }, hasTouch: true, isMobile: true });

  test("a saved view's delete button is in sight, and can be undone", async ({ page }) => {
    await saveView(page, 'Pocket', '/resources/pods?q=web');
    await button(page, 'Menu').tap();
    const link = page.getByRole('link', { name: 'Pocket' });
    const remove = button(page, 'Delete the view Pocket');
    await expect(remove).toHaveCSS('opacity', '1');
    await remove.tap();
    await expect(link).toHaveCount(0);
    await button(page, 'Undo').tap();
    await expect(link).toHaveAttribute('href', /q=web/);
  });
});

test("in a mass failure a tile has its cluster's count, and the last problem can be reached", async ({
  page,
  newSite,
}) => {
  const seeds = Object.fromEntries(Array.from({ length: 12 }, (_, at) => [`calm-${at}`, () => {}]));
  const failing = await newSite({
    ...seeds,
    failing(cluster) {
      for (let at = 0; at < 203; at++) cluster.put('pods', pod(`p-${at}`, { crashing: true }));
    },
  });
  await page.goto(failing.link('/'));
  await expect(
    page.getByRole('link', { name: /^failing: 203/ }).locator('[aria-hidden]'),
  ).toHaveText('203');
  await button(page, 'Next page').click();
  const problems = page.getByRole('region', { name: 'What is broken' });
  await expect(problems.getByRole('listitem')).toHaveCount(3);
});
