import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import {
  button,
  drawer,
  expect,
  expectAccessible,
  parameters,
  rows,
  test,
} from '@/e2e/browser/support/fixtures';
import { pod, type Site, startSite } from '@/e2e/browser/support/site';
import {
  dialog,
  editor,
  healthyBelow,
  kiln,
  KILN_DEFINITION,
  kilnRule,
  KILNS,
  previewAndSave,
  putRule,
  result,
  write,
} from '@/e2e/browser/support/workbench';
import type { InterpreterList } from '@/lib/api/features/interpreters';
import { toYaml } from '@/lib/yaml/writer';

const NEW_RULE = '/interpreters/workbench?target-version=example.test/v1&target-kind=Kiln';
const MARKUP = '<img src=x onerror=alert(1)>';
const TEMPLATE = {
  spec: { containers: [{ name: 'fire', resources: { requests: { cpu: '250m' } } }] },
};

let site: Site;

test.beforeAll(async () => {
  site = await startSite({
    east(cluster) {
      cluster.put('customresourcedefinitions.apiextensions.k8s.io', KILN_DEFINITION);
      cluster.put(
        KILNS,
        kiln('cool', 200, { replicas: 3, template: TEMPLATE, secretName: 'glaze' }),
      );
      cluster.put(KILNS, kiln('hot', 1200));
      cluster.put('pods', pod('stoker', { namespace: 'default', labels: { role: 'stoker' } }));
      cluster.put('pods', pod('potter', { namespace: 'default' }));
    },
  });
});

test.afterEach(async ({ page }) => {
  await page.goto('about:blank');
  const { items } = await site.product.get<InterpreterList>('/api/interpreters');
  for (const { name } of items)
    await site.product.fetch(`/api/interpreters/${name}`, { method: 'DELETE' });
});

test.afterAll(() => site?.stop());

/** The workbench puts its first sample into the address, which would cancel a link's navigation. */
async function openKilns(page) {
  await page.goto(site.link('/interpreters/workbench?rule=kilns'));
  await expect.poll(() => parameters(page, 'object')).toHaveLength(1);
}

test('the editor marks an error on its line and completes from the object', async ({ page }) => {
  await page.goto(site.link(NEW_RULE));
  await expect(page.getByRole('textbox', { name: 'YAML' })).toContainText('heat: 200');
  await write(editor(page), 'function InterpretHealth(it)\n  return it.status.heat <\nend\n');
  await expect(page.locator('[data-problem]')).toHaveText('end');
  await expect(result(page)).toContainText('Line 3');
  await write(
    editor(page),
    `function InterpretHealth(it)\n  print("${MARKUP}")\n  return it.no.such\nend`,
  );
  await expect(page.locator('[data-problem]')).toContainText('it.no.such');
  await expect(result(page)).toContainText(MARKUP);
  await expectAccessible(page);

  await write(editor(page), 'function InterpretHealth(it)\n  return it.status');
  await page.keyboard.type('.');
  await page.getByRole('option', { name: /heat\s*200/ }).click();
  await page.keyboard.insertText(' < 1000\nend');
  await expect(result(page)).toContainText('Healthy');
  await page.keyboard.press('Tab');
  await expect(editor(page)).not.toBeFocused();

  await button(page, /^Pick an object/).click();
  await page.getByRole('option', { name: /hot/ }).click();
  await expect(result(page)).toContainText('Degraded');
  await expect.poll(() => parameters(page, 'object')).toEqual(['hot']);
  await button(page, 'Pasted').click();
  await write(page.getByRole('textbox', { name: 'Pasted object' }), toYaml(kiln('cold', 5)));
  await expect(result(page)).toContainText('Healthy');
});

test('every starter script runs, and a rule may be named new', async ({ page }) => {
  await page.goto(site.link(NEW_RULE));
  await expect(result(page)).toContainText('Degraded');
  const results = {
    Replicas: /replica: 3.*cpu: 250m/s,
    Components: 'name: main',
    Status: 'status: {}',
    Dependencies: 'name: glaze',
    Retain: 'unchanged',
    Revise: 'replicas: 5',
    Aggregate: 'readyReplicas: 0',
  };
  for (const [name, text] of Object.entries(results)) {
    await page.getByRole('tab', { name }).click();
    await button(page, 'Use the starter script').click();
    await expect(result(page)).toContainText(text);
  }
  await page.getByLabel('Name', { exact: true }).fill('new');
  await previewAndSave(page, '2 of 2 would turn Degraded');
  await expect(page.getByRole('heading', { level: 1 })).toHaveText('new');

  await button(page, 'Argo CD').click();
  await button(page, 'Use the starter script').click();
  await page.getByLabel('Group/Kind').fill('*.test/*');
  await expect(result(page)).toContainText('Waiting for the Ready condition');
  await previewAndSave(page, '2 of 2 would turn Progressing');
});

test('a draft survives leaving, and gives way to a newer version on request', async ({ page }) => {
  await putRule(site.product, kilnRule('kilns', { InterpretHealth: healthyBelow(1000) }));
  await openKilns(page);
  await write(editor(page), healthyBelow(100));
  await page.getByRole('main').getByRole('link', { name: 'Interpreters' }).click();
  await expect(page.getByRole('rowheader')).toHaveText('kilns Draft');
  await expectAccessible(page);
  await page.getByRole('link', { name: 'kilns', exact: true }).click();
  await expect(editor(page)).toContainText('< 100end');

  await putRule(site.product, kilnRule('kilns', { InterpretHealth: healthyBelow(900) }));
  await button(page, 'Compare').click();
  await button(dialog(page), 'Take theirs').click();
  await expect(editor(page)).toContainText('< 900');

  await write(editor(page), healthyBelow(1));
  await button(page, 'Discard draft').click();
  await button(dialog(page), 'Discard').click();
  await expect(editor(page)).toContainText('< 900');
});

test('a rule that is deleted just after a visit is gone on the next one', async ({ page }) => {
  // No time passes, so whatever the page remembers counts as fresh.
  await page.clock.setFixedTime(Date.now());
  await putRule(site.product, kilnRule('kilns', { InterpretHealth: healthyBelow(1000) }));
  await openKilns(page);
  await write(editor(page), healthyBelow(100));
  await previewAndSave(page, '1 of 2 would turn Degraded');
  await page.getByRole('main').getByRole('link', { name: 'Interpreters' }).click();
  await expect(page.getByRole('rowheader')).toHaveText('kilns');

  await site.product.fetch('/api/interpreters/kilns', { method: 'DELETE' });
  await expect(page.getByText('No rules yet')).toBeVisible();
  await page.goBack();
  await expect(page.getByText('There is no rule of this name')).toBeVisible();
});

test('an import shows its plan before it writes', async ({ page }, { outputDir }) => {
  await putRule(site.product, kilnRule('kilns', { InterpretHealth: healthyBelow(1000) }));
  const files = {
    'example.test/Oven/health.lua': 'return { status = "Healthy" }',
    'example.test/Oven/testdata/oven.yaml': 'kind: Oven',
    'kilns.yaml': toYaml(kilnRule('kilns', { InterpretHealth: healthyBelow(100) })),
    'broken.yaml': toYaml(kilnRule('broken', { InterpretStatus: 'function (' })),
  };
  const folder = join(outputDir, 'rules');
  for (const [path, text] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), text);
  }

  await page.goto(site.link('/interpreters'));
  await button(page, 'Import').click();
  await dialog(page).locator('input[webkitdirectory]').setInputFiles(folder);
  await expect(dialog(page).getByRole('listitem')).toHaveText([
    /^Refusebroken.*line 1/i,
    /^Replacekilns/,
    /^Add.*Oven/,
  ]);
  await expectAccessible(page);
  expect((await site.product.get<InterpreterList>('/api/interpreters')).items).toHaveLength(1);
  await button(page, 'Import 2 rules').click();
  await button(page, 'Done').click();
  await expect(page.getByRole('rowheader')).toHaveCount(2);
  await page.getByLabel('Filter by name').fill('oven');
  await expect(page.getByRole('rowheader')).toHaveCount(1);

  await button(page, 'Import').click();
  await page.getByLabel('YAML to import').fill(files['kilns.yaml']);
  await button(page, 'Check the text').click();
  await expect(dialog(page).getByRole('listitem')).toHaveText([/^Unchangedkilns/]);
  await expect(button(page, 'Import 0 rules')).toBeDisabled();

  await button(page, 'Back').click();
  await button(dialog(page), /^Remove the import/).click();
  await button(dialog(page), 'Remove 2 rules').click();
  await expect(dialog(page)).not.toContainText('Earlier imports');
  const { items } = await site.product.get<InterpreterList>('/api/interpreters');
  expect(items.map(({ name }) => name)).toEqual(['kilns']);
});

test("on a phone, a preview keeps its objects' names and a revision's diff its width", async ({
  page,
}) => {
  await putRule(site.product, kilnRule('kilns', { InterpretHealth: healthyBelow(1000) }));
  await openKilns(page);
  await write(editor(page), healthyBelow(100));
  await button(page, 'Preview and save').click();
  await page.setViewportSize({ width: 390, height: 800 });
  const name = dialog(page).getByRole('link', { name: 'cool' });
  await expect(name).toBeInViewport({ ratio: 1 });
  expect(await name.evaluate((link) => link.scrollWidth - link.clientWidth)).toBe(0);
  await button(dialog(page), 'Cancel').click();
  await button(page, 'Revisions').click();
  const diff = await dialog(page).getByLabel('Changes to Health').boundingBox();
  expect(diff?.width).toBeGreaterThan(250);
});

test('the drawer follows the rules and the object, and links what it needs', async ({ page }) => {
  await page.goto(site.link(`/resources/${KILNS}`));
  await rows(page, 'hot').click();
  await expect(drawer(page).getByRole('link', { name: 'Write a rule' })).toHaveAttribute(
    'href',
    /target-kind=Kiln.*object=hot/,
  );

  const rule = kilnRule('kilns', {
    InterpretHealth: healthyBelow(1000),
    InterpretStatus: 'function ReflectStatus(obj) return { degrees = obj.status.heat } end',
    InterpretReplica: 'function GetReplicas(obj) return 4, { resourceRequest = { cpu = "2" } } end',
    InterpretComponent:
      'function GetComponents(obj) return { { name = "flue", replicas = 2 } } end',
    InterpretDependency: `function GetDependencies(obj) return {
      { apiVersion = "v1", kind = "Pod", name = "potter" },
      { apiVersion = "v1", kind = "Pod", labelSelector = { matchLabels = { role = "stoker" } } },
    } end`,
  });
  await putRule(site.product, rule);
  for (const text of ['degrees: 1200', 'Desired4', 'cpu 2', 'flue2 replicas']) {
    await expect(drawer(page)).toContainText(text);
  }
  await expect(page.getByRole('columnheader', { name: 'Replicas' })).toBeVisible();
  site.cluster('east').put(KILNS, kiln('hot', 1300));
  await expect(drawer(page)).toContainText('degrees: 1300');
  await expectAccessible(page);

  await drawer(page).getByRole('link', { name: 'role=stoker' }).click();
  await expect(rows(page)).toHaveText([/stoker/]);
  await page.goBack();
  await drawer(page).getByRole('link', { name: 'potter' }).click();
  await expect(drawer(page)).toHaveAccessibleName('Pod potter');
  await page.goBack();
  await drawer(page).getByRole('link', { name: 'kilns' }).first().click();
  await expect(result(page)).toContainText('Degraded');
});

test('a script that runs away is suspended, and can be resumed', async ({ page }) => {
  const stuck = 'function InterpretHealth(obj) while obj.status.heat > 5000 do end return true end';
  const names = ['melting-1', 'melting-2', 'melting-3'];
  names.forEach((name) => site.cluster('east').put(KILNS, kiln(name, 9000)));
  await site.product.get('/api/rows', { kind: KILNS, wait: 30 });
  await putRule(site.product, kilnRule('kilns', { InterpretHealth: stuck }));
  await page.goto(site.link('/interpreters?show=trouble'));
  await expect(page.getByRole('table')).toContainText('Suspended');

  names.forEach((name) => site.cluster('east').remove(KILNS, 'default', name));
  await expect(page.getByRole('table').getByRole('link', { name: '2', exact: true })).toBeVisible();
  await button(page, 'Resume kilns').click();
  await expect(page.getByText('Nothing matches')).toBeVisible();
});

test('while the hub is away, the page and the table say that rules are missing', async ({
  page,
  newSite,
}) => {
  const away = await newSite(
    { east: (cluster) => cluster.put('pods', pod('potter')), hub: (cluster) => cluster.goDown() },
    { args: ['--hub', 'hub'] },
  );
  await page.goto(away.link('/interpreters'));
  await expect(page.getByText('The rules are not loaded.')).toBeVisible();
  await expect(page.getByText('--hub-writes')).toBeVisible();
  await page.getByRole('link', { name: 'Pods' }).click();
  await expect(rows(page)).toHaveCount(1);
  await expect(page.getByRole('status').filter({ hasText: /rules/ })).toBeVisible();
});
