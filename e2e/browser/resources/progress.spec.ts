import { ROWS_PER_BATCH } from '@/lib/ingest/informer-sink';
import {
  button,
  drawer,
  expect,
  expectAccessible,
  expectTotal,
  queryBox,
  rows,
  test,
} from '@/e2e/browser/support/fixtures';
import { pod } from '@/e2e/browser/support/site';

/** Progress is reported a batch at a time, and the list hangs after its first batch. */
const HELD_BACK = 600;

test('a table counts what has been listed, and is usable, while a cluster syncs', async ({
  page,
  newSite,
}) => {
  let release = () => {};
  const site = await newSite({
    east: (cluster) => ['cart', 'pay'].forEach((name) => cluster.put('pods', pod(name))),
    west(cluster) {
      for (let index = 0; index < ROWS_PER_BATCH + HELD_BACK; index++)
        cluster.put('pods', pod(`search-${index}`));
      let sent = 0;
      release = cluster.intercept(({ kindId, verb, query }) => {
        if (kindId !== 'pods' || verb !== 'list') return;
        if (sent >= ROWS_PER_BATCH) return 'hang';
        sent += Number(query.get('limit'));
      });
    },
  });
  await page.goto(site.link('/resources/pods'));
  const listed = (2 + ROWS_PER_BATCH).toLocaleString('en');
  const progress = page.getByText(
    `Syncing: 1 of 2 clusters done. ${listed} objects listed so far.`,
  );
  const bar = page.getByRole('progressbar', { name: 'Clusters synced' });
  await expect(progress).toBeVisible();
  await expect(bar).toHaveAttribute('aria-valuenow', '1');
  await expect(bar).toHaveAttribute('aria-valuemax', '2');
  for (const colorScheme of ['light', 'dark'] as const) {
    await page.emulateMedia({ colorScheme, reducedMotion: 'reduce' });
    await expectAccessible(page);
  }

  await button(page, 'Waiting for 1').click();
  await expect(page.getByRole('list', { name: 'Causes' })).toContainText('west');
  await page.keyboard.press('Escape');
  await queryBox(page).fill('cart');
  await expectTotal(page, 1);
  await expect(progress).toBeVisible();
  await queryBox(page).press('Enter');
  await rows(page, 'cart').click();
  await expect(drawer(page)).toContainText('Containers');

  release();
  // The page that hangs is never answered, so only a new connection can end the list.
  site.cluster('west').goDown();
  site.cluster('west').comeBack();
  await button(page, 'Clear the query').click();
  await expectTotal(page, 2 + ROWS_PER_BATCH + HELD_BACK);
  await expect(bar).toHaveCount(0);
});
