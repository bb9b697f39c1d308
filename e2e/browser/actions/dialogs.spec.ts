import type { Page } from '@playwright/test';
import { act } from '@/e2e/support/product/actions';
import { toYaml } from '@/lib/yaml/writer';
import { button, drawer, expect, rows, test } from '@/e2e/browser/support/fixtures';
import { type Site, startSite } from '@/e2e/browser/support/site';
import { dialog, write } from '@/e2e/browser/support/workbench';

let site: Site;

test.beforeAll(async () => {
  site = await startSite({ east: () => undefined });
});

test.afterAll(() => site?.stop());

const east = () => site.cluster('east');
const editor = (page: Page) => dialog(page).getByRole('textbox', { name: 'Draft' });
const levelOf = (name: string) => east().get('configmaps', 'default', name).data.level;

function settings(name: string, level = 'info'): object {
  const metadata = { name, namespace: 'default' };
  return { apiVersion: 'v1', kind: 'ConfigMap', metadata, data: { level } };
}

async function edit(page: Page, kind: string, name: string): Promise<void> {
  await page.goto(site.link(`/resources/${kind}`));
  await rows(page, name).click();
  await expect(button(drawer(page), 'Actions')).toBeVisible();
  await expect(page).toHaveURL(/object=/);
  await page.keyboard.press('e');
  await expect(editor(page)).toContainText(name);
}

/** Opens the editor on a new ConfigMap, and changes its one value. */
async function beginDraft(page: Page, name: string): Promise<void> {
  east().put('configmaps', settings(name));
  await edit(page, 'configmaps', name);
  await write(editor(page), toYaml(settings(name, 'debug')));
}

test('neither a double click nor a held key passes the review', async ({ page }) => {
  await beginDraft(page, 'hasty');
  await button(page, 'Dry run').click();
  const save = button(page, 'Save 1 object');
  await save.hover();
  await page.mouse.down({ clickCount: 2 });
  await page.mouse.up({ clickCount: 2 });
  await button(page, 'Back').click();

  await button(page, 'Dry run').focus();
  await page.keyboard.down('Enter');
  await save.focus();
  await page.keyboard.down('Enter');
  await page.keyboard.up('Enter');
  await button(page, 'Back').click();
  expect(levelOf('hasty')).toBe('info');
});

test('the held key that opens the editor types nothing, and a later one repeats', async ({
  page,
}) => {
  east().put('configmaps', settings('held'));
  await page.goto(site.link('/resources/configmaps'));
  await rows(page, 'held').click();
  await expect(button(drawer(page), 'Actions')).toBeVisible();
  await page.keyboard.down('e');
  await expect(editor(page)).toBeFocused();
  await page.keyboard.down('e');
  await page.keyboard.up('e');
  await page.keyboard.down('z');
  await page.keyboard.down('z');
  await expect(editor(page)).toContainText(/^zzapiVersion/);
});

test("Esc in the editor's search box closes that box alone", async ({ page }) => {
  east().put('configmaps', settings('searched'));
  await edit(page, 'configmaps', 'searched');
  await editor(page).press('ControlOrMeta+f');
  const box = dialog(page).getByRole('textbox', { name: 'Find' });
  await box.press('Escape');
  await expect(box).toBeHidden();
  await expect(editor(page)).toBeFocused();
  await page.keyboard.press('Escape');
  await expect(dialog(page)).toBeHidden();
});

test('a draft outlasts a reload and Back, and its result outlasts the object', async ({ page }) => {
  await beginDraft(page, 'patient');
  await page.reload();
  await expect(button(drawer(page), 'Actions')).toBeVisible();
  await page.keyboard.press('e');
  await expect(editor(page)).toContainText('level: debug');
  await expect(dialog(page)).toContainText('Your unsaved draft was restored.');
  await page.goBack();
  await expect(drawer(page)).toBeHidden();
  await expect(page).not.toHaveURL(/object=/);
  await button(page, 'Dry run').click();
  await button(page, 'Save 1 object').click();
  await expect(dialog(page)).toContainText('Result: 1 done.');
  expect(levelOf('patient')).toBe('debug');
  expect(await page.evaluate(() => JSON.stringify(localStorage))).not.toContain('debug');
});

test('a draft that another tab discards is guarded by a prompt', async ({ page, context }) => {
  await beginDraft(page, 'shared');
  const other = await context.newPage();
  await edit(other, 'configmaps', 'shared');
  await other.keyboard.press('Escape');
  await button(other, 'Discard it').click();
  await other.close();
  const asksToStay = () =>
    page.evaluate(() => !window.dispatchEvent(new Event('beforeunload', { cancelable: true })));
  await expect.poll(asksToStay).toBe(true);
  await expect(editor(page)).toContainText('level: debug');
});

test('an expired draft is removed from the browser by any page', async ({ page }) => {
  const key = 'fleetglass:edit-drafts';
  await page.goto(site.link('/clusters'));
  await page.evaluate((key) => {
    const draft = { base: 'a', draft: 'b' };
    const drafts = { old: { ...draft, at: 0 }, fresh: { ...draft, at: Date.now() } };
    localStorage.setItem(key, JSON.stringify(drafts));
  }, key);
  await page.reload();
  const stored = () => page.evaluate((key) => Object.keys(JSON.parse(localStorage[key])), key);
  await expect.poll(stored).toEqual(['fresh']);
});

test("a Secret's draft is never stored, and conflicts if its value has changed", async ({
  page,
}) => {
  const metadata = { name: 'login', namespace: 'default' };
  const secret = (data: object) => ({ apiVersion: 'v1', kind: 'Secret', metadata, data });
  east().put('secrets', secret({ word: btoa('first') }));
  await edit(page, 'secrets', 'login');
  await write(editor(page), toYaml({ ...secret({ word: '' }), stringData: { word: 'hunter2' } }));
  const stored = await page.evaluate(() => JSON.stringify([localStorage, sessionStorage]));
  expect(stored).not.toContain('hunter2');
  const prompt = page.waitForEvent('dialog');
  await page.close({ runBeforeUnload: true });
  expect((await prompt).type()).toBe('beforeunload');
  await (await prompt).dismiss();

  east().put('secrets', secret({ word: btoa('rotated') }));
  await button(page, 'Dry run').click();
  await expect(dialog(page)).toContainText(/edited in data\.word\.\s*Conflict/);
  await button(page, 'Use my values').click();
  await button(page, 'Save 1 object').click();
  await expect(dialog(page)).toContainText('Result: 1 done.');
  expect(east().get('secrets', 'default', 'login').data).toEqual({ word: btoa('hunter2') });
});

test('a dialog says in words that the connection is cut, and offers to sign in', async ({
  page,
  context,
  failedRequests,
}) => {
  failedRequests.expected = true;
  await beginDraft(page, 'cut-off');
  await page.route('**/api/actions/preview', (route) => route.abort(), { times: 1 });
  await button(page, 'Dry run').click();
  await expect(dialog(page).getByRole('alert')).toContainText('connection to Fleetglass');

  await context.clearCookies();
  await button(page, 'Dry run').click();
  await expect(dialog(page).getByRole('link', { name: 'Sign in' })).toHaveAttribute(
    'target',
    '_blank',
  );
  await context.request.get(site.link('/'));
  await button(page, 'Dry run').click();
  await expect(button(page, 'Save 1 object')).toBeVisible();
});

test('Esc twice during a run lets the write under way end, and reports it', async ({ page }) => {
  for (const name of ['pair-a', 'pair-b']) east().put('configmaps', settings(name));
  await page.goto(site.link('/resources/configmaps?q=pair'));
  await expect(rows(page)).toHaveCount(2);
  await page.getByRole('checkbox', { name: 'Select all rows' }).click();
  await button(page, 'Delete').click();
  await button(page, 'Delete 2 objects').hover();
  east().freeze();
  try {
    await button(page, 'Delete 2 objects').click();
    const cancelled = page.waitForResponse(/\/api\/actions\?run=/);
    await expect(button(page, 'Cancel the rest')).toBeEnabled();
    await page.keyboard.press('Escape');
    await page.keyboard.press('Escape');
    await cancelled;
  } finally {
    east().thaw();
  }
  await expect(dialog(page)).toContainText('Result: 1 done, 1 not tried.');
});

test('the audit log leaves a page beyond its end, and gives What the most room', async ({
  page,
}) => {
  east().put('configmaps', settings('audited'));
  const target = { cluster: 'east', kind: 'configmaps', namespace: 'default', name: 'audited' };
  await act(site.product, { type: 'label', labels: { tier: 'gold' } }, [target]);
  await page.setViewportSize({ width: 1280, height: 800 });
  await page.goto(site.link('/audit?offset=500&text=default/audited'));
  await expect(page.getByRole('row', { name: /tier=gold/ })).toBeVisible();
  const widths = await page
    .getByRole('columnheader')
    .evaluateAll((cells) => cells.map((cell) => [cell.textContent, cell.clientWidth] as const));
  expect(widths.toSorted((one, other) => other[1] - one[1])[0]?.[0]).toBe('What');
});

test("on a phone, an audit entry's object, change and outcome are in sight", async ({ page }) => {
  east().put('configmaps', settings('pocket'));
  const target = { cluster: 'east', kind: 'configmaps', namespace: 'default', name: 'pocket' };
  await act(site.product, { type: 'label', labels: { tier: 'tin' } }, [target]);
  await page.setViewportSize({ width: 390, height: 800 });
  await page.goto(site.link('/audit?text=default/pocket'));
  for (const name of ['pocket', 'tier=tin', 'Done']) {
    await expect(page.getByRole('cell', { name })).toBeInViewport({ ratio: 1 });
  }
});
