import type { Page } from '@playwright/test';
import {
  button,
  expect,
  expectAccessible,
  leavePages,
  parameters,
  rows,
  test,
} from '@/e2e/browser/support/fixtures';
import { linkTo } from '@/e2e/browser/support/site';
import {
  dialog,
  editor,
  healthyBelow,
  kiln,
  KILN_DEFINITION,
  kilnRule,
  KILNS,
  previewAndSave,
  result,
  rollBack,
  write,
} from '@/e2e/browser/support/workbench';
import { inCheckout } from '@/e2e/support/checkout';
import { type Product, startProduct } from '@/e2e/support/product/product';
import type { ApiServers } from '@/e2e/support/servers/real-fleet';
import { borrowApiServers } from '@/e2e/support/servers/server-pool';
import { ruleOf } from '@/lib/api/features/rule';

const RULES_DEFINITION = inCheckout('deploy/customization-crd.yaml');
const RULES = 'resourceinterpretercustomizations';

let fleet: ApiServers;
let product: Product | undefined;

const kubectl = (args: string[], object?: object) =>
  fleet.cluster('east').kubectl(args, object && JSON.stringify(object));
const apply = (object: object) => kubectl(['apply', '-f', '-'], object);

test.beforeAll(async () => {
  fleet = await borrowApiServers(['east']);
  await Promise.all([apply(KILN_DEFINITION), kubectl(['apply', '-f', RULES_DEFINITION])]);
  await kubectl(['wait', '--for=condition=Established', '--timeout=120s', 'crd', '--all']);
  const items = [kiln('cool', 200), kiln('hot', 1200), kiln('warm', 700)];
  await apply({ apiVersion: 'v1', kind: 'List', items });
});

test.afterEach(async ({ context }) => {
  await leavePages(context);
  await product?.stop();
});

test.afterAll(() => fleet?.stop());

/** Starts the command, and opens the Interpreters page and, in a second tab, the kilns. */
async function open(page: Page, args: string[]): Promise<Page> {
  product = await startProduct({ args: ['--kubeconfig', fleet.kubeconfig, ...args] });
  const table = await page.context().newPage();
  await table.goto(linkTo(product, `/resources/${KILNS}`));
  await expect(rows(table)).toHaveCount(3);
  await page.goto(linkTo(product, '/interpreters'));
  return table;
}

test('teaching a CRD: a rule is written, previewed, saved and rolled back, and a table follows', async ({
  page,
}) => {
  const table = await open(page, []);
  await page.getByRole('link', { name: /^Kiln .*Write a rule/ }).click();
  await write(editor(page), healthyBelow(1000));
  await expect(result(page)).toContainText('Healthy');

  await button(page, 'Preview and save').click();
  await expect(dialog(page)).toContainText('1 of 3 would turn Degraded');
  await expect(dialog(page).getByRole('link')).toHaveAttribute('href', /object=hot/);
  await expect(button(dialog(page), 'Save')).toBeVisible();
  await expectAccessible(page);
  await expect(rows(table, 'Degraded')).toHaveCount(0);
  await button(dialog(page), 'Save').click();
  await expect(rows(table, 'Degraded')).toHaveText([/hot/]);
  await expect.poll(() => parameters(page, 'rule')).toEqual(['kiln.example.test']);

  await write(editor(page), healthyBelow(500));
  await previewAndSave(page, '1 of 3 would turn Degraded');
  await expect(rows(table, 'Degraded')).toHaveText([/hot/, /warm/]);

  await rollBack(page, 1, '1 of 3 would turn Healthy');
  await expect(rows(table, 'Degraded')).toHaveText([/hot/]);
  await expect(editor(page)).toContainText('< 1000');

  await button(page, 'Delete the rule').click();
  await button(dialog(page), 'Delete').click();
  await expect(page.getByText('No rules yet')).toBeVisible();
  await expect(rows(table, 'Degraded')).toHaveCount(0);
  await page.getByRole('link', { name: 'Restore…' }).click();
  await rollBack(page, 2, '2 of 3 would turn Degraded');
  await expect(rows(table, 'Degraded')).toHaveText([/hot/, /warm/]);
});

test('with a hub, kubectl and the page see each other’s changes', async ({
  page,
  failedRequests,
}) => {
  const table = await open(page, ['--hub', 'east', '--hub-writes']);
  const theirs = (heat: number) =>
    apply(kilnRule('kilns', { InterpretHealth: healthyBelow(heat) }, { labels: { team: 'clay' } }));
  const inHub = async () => JSON.parse(await kubectl(['get', RULES, 'kilns', '-o', 'json']));
  await expect(page.getByText('Stored in the hub east')).toBeVisible();

  await theirs(1000);
  await expect(rows(table, 'Degraded')).toHaveText([/hot/]);
  await page.getByRole('link', { name: 'kilns', exact: true }).click();
  await write(editor(page), healthyBelow(500));

  await theirs(2000);
  await expect(page.getByText('A newer version has been saved')).toBeVisible();
  await page.reload();
  await expect(editor(page)).toContainText('< 500');
  await button(page, 'Preview and save').click();
  await expect(dialog(page)).toContainText(/Someone saved a newer version.*< 2000.*< 500/);
  await button(dialog(page), 'Overwrite with mine…').click();
  await expect(dialog(page)).toContainText('2 of 3 would turn Degraded');
  await expect(dialog(page)).toContainText('A Karmada that runs there will act on it');

  // This edit lands after the page has sent its save, so only the server can notice it.
  failedRequests.expected = true;
  await page.route(
    '**/api/interpreters/kilns',
    (route) => theirs(3000).then(() => route.continue()),
    { times: 1 },
  );
  const refusal = page.waitForResponse((response) => response.status() === 409);
  await button(dialog(page), 'Save').click();
  await refusal;
  await expect(dialog(page)).toContainText(/Someone saved a newer version.*< 3000.*< 500/);
  await button(dialog(page), 'Overwrite with mine…').click();
  await button(dialog(page), 'Save').click();
  await expect(rows(table, 'Degraded')).toHaveText([/hot/, /warm/]);
  const saved = await inHub();
  expect(ruleOf(saved).scripts).toEqual({ InterpretHealth: healthyBelow(500) });
  expect(saved.metadata.labels).toEqual({ team: 'clay' });

  await rollBack(page, 1, '1 of 3 would turn Healthy');
  await expect(rows(table, 'Degraded')).toHaveText([/hot/]);
  expect(ruleOf(await inHub()).scripts).toEqual({ InterpretHealth: healthyBelow(1000) });

  await kubectl(['delete', RULES, 'kilns']);
  await expect(page.getByText('There is no rule of this name')).toBeVisible();
  await expect(rows(table, 'Degraded')).toHaveCount(0);
});
