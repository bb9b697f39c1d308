import type { Page } from '@playwright/test';
import {
  bell,
  BELL_DEFINITION,
  BELLS,
  CRACKED,
  EVENT_TYPE_DEFINITION,
  lines,
  link,
  RUNG,
  SOURCE_LABEL,
  TYPES_ANNOTATION,
} from '@/e2e/browser/support/event-sources';
import {
  banner,
  button,
  drawer,
  expect,
  expectAccessible,
  expectStarted,
  parameters,
  rows,
  test,
} from '@/e2e/browser/support/fixtures';
import { linkTo } from '@/e2e/browser/support/site';
import { type Product, startProduct } from '@/e2e/support/product/product';
import type { ApiServers } from '@/e2e/support/servers/real-fleet';
import { borrowApiServers } from '@/e2e/support/servers/server-pool';
import { DEFINITIONS } from '@/lib/demo/server/kinds';
import type { SimulatedCluster } from '@/lib/demo/simulator';

const GROUP = `event-source/${BELLS}`;

const heading = (page: Page, name: string) => page.getByRole('heading', { name, exact: true });

function withBells(...events: { type: string }[]) {
  return (cluster: SimulatedCluster) => {
    cluster.put(DEFINITIONS, BELL_DEFINITION);
    cluster.put(BELLS, bell('north', ...events));
  };
}

test.describe('against a real API server', () => {
  let fleet: ApiServers;
  let product: Product;

  const kubectl = (args: string[], object?: object) =>
    fleet.cluster('east').kubectl(args, object && JSON.stringify(object));
  const apply = (object: object) => kubectl(['apply', '-f', '-'], object);

  test.beforeAll(async () => {
    fleet = await borrowApiServers(['east']);
    product = await startProduct({ args: ['--kubeconfig', fleet.kubeconfig] });
  });

  test.afterAll(async () => {
    await product?.stop();
    await fleet?.stop();
  });

  test('both pages follow a source CRD from its label to the label’s removal', async ({ page }) => {
    const types = await page.context().newPage();
    await types.goto(linkTo(product, '/event-types'));
    await page.goto(linkTo(product, '/controllers'));
    await expect(heading(types, 'No event types')).toBeVisible();
    await expect(heading(page, 'No controller is running')).toBeVisible();
    await expect(page.getByRole('main')).toContainText(SOURCE_LABEL);

    await apply(BELL_DEFINITION);
    const group = lines(page, GROUP);
    await expect(group).toContainText(/Running.*v1/);
    await kubectl(['create', 'service', 'clusterip', 'listener', '--tcp=80']);
    await apply(bell('north', RUNG, CRACKED));
    await expect(lines(types, RUNG.type)).toContainText(RUNG.description);

    await test.step('links lead to the schema, the objects and the CRD', async () => {
      await button(types, CRACKED.type).click();
      await expect(lines(types, CRACKED.type)).toContainText(CRACKED.schema);
      await expect(link(types, CRACKED.schema)).toHaveCount(0);
      await button(types, RUNG.type).click();
      await expect(link(types, RUNG.schema)).toHaveAttribute('href', RUNG.schema);
      await expect.poll(() => parameters(types, 'open')).toHaveLength(2);
      await expectAccessible(types);
      for (const name of ['north', 'listener']) {
        await link(lines(types, RUNG.type), `default/${name}`).click();
        await expect(drawer(types)).toContainText(name);
        await types.goBack();
      }
      await button(page, BELLS).click();
      await expect.poll(() => parameters(page, 'open')).toHaveLength(1);
      await link(group, 'CRD in east').click();
      await expect(drawer(page)).toContainText(`${SOURCE_LABEL}=true`);
      await page.goBack();
      await link(group, 'Objects in east').click();
      await expect(rows(page)).toHaveText([/north/]);
      await page.goBack();
    });

    await test.step('a bad annotation shows, and the types stay', async () => {
      await kubectl(['annotate', '--overwrite', 'crd', BELLS, `${TYPES_ANNOTATION}=[{`]);
      await expect(group).toContainText(TYPES_ANNOTATION);
      await expect(lines(types, RUNG.type)).toContainText('default/north');
      await expect(lines(types, RUNG.type)).not.toContainText(RUNG.description);
      await expectAccessible(page);
    });

    await test.step('after Restart, its one source has been reconciled once', async () => {
      const reconciles = group.getByRole('row', { name: /^east/ }).getByRole('cell').nth(3);
      await expect(reconciles).toHaveText(/^[2-9]$/);
      await button(group, 'Restart in east').click();
      await expect(reconciles).toHaveText('1');
      await expect(group).toContainText(TYPES_ANNOTATION);
    });

    await kubectl(['label', 'crd', BELLS, `${SOURCE_LABEL}-`]);
    await expect(heading(page, 'No controller is running')).toBeVisible();
    await expect(heading(types, 'No event types')).toBeVisible();
    await expectAccessible(page);
  });
});

test('failing and lost instances stand out, and filters live in the URL', async ({
  page,
  newSite,
}) => {
  const site = await newSite({
    east: withBells(RUNG),
    south: withBells(RUNG),
    west(cluster) {
      withBells(RUNG)(cluster);
      cluster.intercept(({ kindId }) => (kindId === BELLS ? { status: 403 } : undefined));
    },
  });
  await page.goto(site.link('/controllers'));
  const group = lines(page, GROUP);
  await expect(group).toContainText(/Failing.*west: .*forbidden/i);
  await button(page, BELLS).click();
  const clusters = group.getByRole('rowheader').filter({ hasNotText: BELLS });
  await expect(clusters).toHaveText(['west', 'east', 'south']);

  await button(page, 'Running 2').click();
  await expect(clusters).toHaveText(['east', 'south']);
  await expect.poll(() => parameters(page, 'show')).toEqual(['running']);
  site.cluster('south').goDown();
  await expect(clusters).toHaveText(['east']);
  await button(page, 'Not live 1').click();
  await expect(group).toContainText(/south\s*Stale/);
  await expect(page.getByText('south has been stale')).toBeVisible();
  await expectAccessible(page);

  await page.goto(site.link(`/controllers?cluster=east&filter=west&open=${GROUP}`));
  await button(page, 'Show all controllers').click();
  await expect(clusters).toHaveCount(3);
});

test('the last error leads to its object', async ({ page, newSite }) => {
  // The simulator refuses every write.
  function east(cluster: SimulatedCluster) {
    withBells(RUNG)(cluster);
    cluster.put(DEFINITIONS, EVENT_TYPE_DEFINITION);
  }
  const site = await newSite({ east }, { args: ['--write-event-types'] });
  await page.goto(site.link(`/controllers?show=failing&open=${GROUP}`));
  await expect(lines(page, GROUP)).toContainText('cannot create EventType');
  await link(lines(page, GROUP), 'default/north').click();
  await expect(drawer(page)).toContainText('north');
});

test('the catalogue distinguishes missing from unknown, and outlasts a failed request', async ({
  page,
  newSite,
  failedRequests,
}) => {
  const site = await newSite({ east: withBells(RUNG, CRACKED), south: withBells(RUNG), west() {} });
  await page.goto(site.link('/clusters'));
  await expectStarted(page);
  await page.getByRole('button', { name: /go to/ }).click();
  await page.getByRole('option', { name: 'Event types' }).click();
  await button(page, CRACKED.type).click();
  const cracked = lines(page, CRACKED.type);
  await expect(cracked).toContainText(/Missing in\s*south\s*west/);
  site.cluster('south').goDown();
  await expect(cracked).toContainText(/Missing in\s*west\s*Unknown in\s*south/);
  await expect(lines(page, RUNG.type)).toContainText('1 not live');
  await expectAccessible(page);

  const search = page.getByRole('textbox', { name: /^Search by type/ });
  await search.fill('cracked');
  await expect(lines(page, RUNG.type)).toHaveCount(0);
  await expect.poll(() => parameters(page, 'q')).toEqual(['cracked']);
  await search.fill('silence');
  await button(page, 'Show all event types').click();
  await expect(lines(page, RUNG.type)).toBeVisible();

  failedRequests.expected = true;
  await page.route('**/api/event-types/catalogue*', (route) => route.fulfill({ status: 503 }));
  site.cluster('east').put(BELLS, bell('second', CRACKED));
  await expect(banner(page)).toContainText('This list may be out of date');
  await expect(cracked).toContainText('default/north');
  await search.fill('second');
  await expect(heading(page, 'The event types cannot be shown')).toBeVisible();
  await page.unrouteAll();
  site.cluster('east').put(BELLS, bell('second', CRACKED, RUNG));
  await expect(cracked).toContainText('default/second');
});
