import { readFileSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { dock, drawerPath, screen, typeLine } from '@/e2e/browser/support/dock';
import {
  button,
  drawer,
  expect,
  expectAccessible,
  rows,
  test,
} from '@/e2e/browser/support/fixtures';
import { linkTo } from '@/e2e/browser/support/site';
import { freePort } from '@/e2e/support/ports';
import { startProduct, type Product } from '@/e2e/support/product/product';
import { startKubelet, type Kubelet } from '@/e2e/support/servers/kubelet';
import { listenUntil } from '@/e2e/support/servers/proxies';
import type { ApiServers } from '@/e2e/support/servers/real-fleet';
import { addRunningPod, isRunning, uniqueSleep } from '@/e2e/support/servers/running-pods';
import { borrowApiServers } from '@/e2e/support/servers/server-pool';

const lifetime = new AbortController();
const kubelets: Record<string, Kubelet> = {};
let fleet: ApiServers;
let product: Product;

test.beforeAll(async () => {
  fleet = await borrowApiServers(['east', 'prod-west']);
  for (const name of ['east', 'prod-west']) {
    kubelets[name] = await startKubelet(fleet, fleet.cluster(name));
    await addRunningPod(fleet.cluster(name), 'cart-a', {
      containers: [{ ports: [{ containerPort: 8080 }] }],
    });
  }
  await addRunningPod(fleet.cluster('east'), 'cart-b');
  await addRunningPod(fleet.cluster('east'), 'bare');
  kubelets.east!.withoutShell('default/bare/app');
  product = await startProduct({ args: ['--kubeconfig', fleet.kubeconfig] });
});

test.afterAll(async () => {
  lifetime.abort();
  await product?.stop();
  for (const kubelet of Object.values(kubelets)) kubelet.stop();
  await fleet?.stop();
});

test('a shell opens with one key, outlasts navigation, and ends with its tab', async ({
  page,
  context,
}) => {
  await page.goto(linkTo(product, '/resources/pods?q=name:cart-b'));
  await expect(rows(page, 'cart-b')).toBeVisible();
  await page.keyboard.press('t');
  await typeLine(page, 'kept=日本🚀; echo "needle-$((40 + 2))"');
  await expect(screen(page)).toContainText('needle-42');
  await expectAccessible(page);

  await page.keyboard.press('Control+`');
  await page.keyboard.press('g');
  await page.keyboard.press('a');
  await expect(page.getByRole('main')).toContainText('A shell in app.');
  await page.goBack();
  await page.keyboard.press('Control+`');
  await context.grantPermissions(['clipboard-read', 'clipboard-write']);
  await page.evaluate(() => navigator.clipboard.writeText('echo "still $kept"'));
  await page.keyboard.press('Control+v');
  await expect(screen(page)).toContainText('echo "still $kept"');
  await page.keyboard.press('Enter');
  await expect(screen(page)).toContainText('still 日本🚀');

  await page.keyboard.press('Control+Shift+F');
  await dock(page).getByRole('textbox', { name: 'Find in the terminal' }).fill('needle-42');
  await expect(dock(page).getByRole('search')).toContainText('1 of 1');
  await page.keyboard.press('Escape');
  await button(dock(page), 'Enlarge the dock').click();

  const sleep = uniqueSleep();
  await typeLine(page, sleep);
  await expect.poll(() => isRunning(sleep)).toBe(true);
  await button(dock(page), 'Close cart-b').click();
  await expect(dock(page)).toHaveCount(0);
  await expect.poll(() => isRunning(sleep)).toBe(false);
});

test('a protected cluster asks for its name, and a lost connection says so and can be opened again', async ({
  page,
}) => {
  await page.goto(linkTo(product, drawerPath('pods', 'prod-west', 'cart-a')));
  await button(drawer(page), 'Shell').dblclick();
  await expect(dock(page).getByRole('listitem')).toHaveCount(1);
  await expect(button(dock(page), 'Open the shell')).toBeDisabled();
  await dock(page).getByLabel('Type prod-west to confirm').fill('prod-west');
  expect(kubelets['prod-west']!.execs).toEqual([]);
  await page.keyboard.press('Enter');
  await typeLine(page, 'echo before-$((1 + 1))');
  await expect(screen(page)).toContainText('before-2');

  await button(dock(page), 'Fold the dock').click();
  kubelets['prod-west']!.cut();
  await button(dock(page), 'cart-a ended').click();
  await expect(dock(page).getByRole('alert')).toContainText('The connection to the pod was lost.');
  await button(dock(page), 'Reconnect').click();
  await expect(dock(page).getByRole('status')).toHaveCount(0);
  await expect(dock(page).getByRole('listitem')).not.toContainText('ended');
  await typeLine(page, 'exit 3');
  await expect(dock(page)).toContainText('The shell ended with exit code 3.');
  await expect(screen(page)).toContainText('before-2');

  await button(drawer(page), 'Shell').dblclick();
  await expect(dock(page).getByRole('listitem')).toHaveText(['cart-aended', 'cart-a']);
});

test('an image without a shell offers a debug container, and adds none unasked', async ({
  page,
}) => {
  await page.goto(linkTo(product, drawerPath('pods', 'east', 'bare')));
  await button(drawer(page), 'Shell').click();
  await expect(dock(page).getByRole('alert')).toContainText('has no shell');
  const images = () =>
    fleet
      .cluster('east')
      .kubectl(['get', 'pod', 'bare', '-ojsonpath={.spec.ephemeralContainers[*].image}']);
  await page.keyboard.type('ls\n');
  await expect(dock(page).getByLabel('Image')).toHaveValue('');
  await dock(page).getByLabel('Image').fill('ls -l');
  await page.keyboard.press('Enter');
  await expect(dock(page).getByRole('alert')).toContainText('image must not contain spaces');
  expect(await images()).toBe('');
  await expect(dock(page).getByLabel('Image')).toHaveValue('');
  await button(dock(page), 'Start a debug container').dblclick();
  await expect(dock(page).getByRole('status')).toContainText('Waiting for the container debug-');
  expect(await images()).toBe('busybox:1.37');
});

test("a command over a query's pods in two clusters is confirmed, and grouped by its result", async ({
  page,
}) => {
  await page.goto(linkTo(product, '/resources/pods?q=cart'));
  await expect(rows(page, 'cart')).toHaveCount(3);
  await page.keyboard.press('!');
  await expect(button(dock(page), '3 pods in 2 clusters')).toBeVisible();
  await page.keyboard.insertText(
    '[ $HOSTNAME = cart-a ] && echo "<b>this</b>" || { echo that >&2; exit 2; }',
  );
  await page.keyboard.press('Enter');
  await dock(page).getByLabel('Type 2 clusters to confirm').fill('2 clusters');
  await page.keyboard.press('Enter');
  await expect(dock(page).getByRole('list', { name: 'Results' }).getByRole('listitem')).toHaveText([
    /^2 pods in 2 clusters\s*Exit code 0\s*<b>this<\/b>/,
    /^1 pod in east.*cart-b.*Exit code 2.*that/s,
  ]);
  await expectAccessible(page);
});

test('a file is uploaded, replaced only when asked, and downloaded', async ({ page }) => {
  await page.goto(linkTo(product, drawerPath('pods', 'east', 'cart-a')));
  await button(drawer(page), 'Files, ports and more').click();
  await page.getByRole('menuitem', { name: 'Files' }).click();
  await expect(button(dock(page), 'Upload')).toBeEnabled();
  const name = 'año & "q".txt';
  const path = join(kubelets.east!.folderOf('default/cart-a'), name);
  const upload = (buffer: Buffer) =>
    dock(page).locator('input[type=file]').setInputFiles({ name, mimeType: 'text/plain', buffer });
  await upload(Buffer.from('first'));
  await expect(dock(page).getByRole('list', { name: 'Files' })).toContainText(name);

  await dock(page).getByRole('group', { name: 'Content' }).press('j');
  await page.keyboard.press('Enter');
  await expect(dock(page).locator('pre')).toHaveText('first');
  await page.keyboard.press('Backspace');
  await expect(button(dock(page), 'Upload')).toBeEnabled();

  const second = Buffer.alloc(3_000_000, 'second');
  await upload(second);
  await expect(dock(page)).toContainText(`${path} exists.`);
  expect(readFileSync(path, 'utf8')).toBe('first');
  await button(dock(page), 'Replace it').click();
  await expect(dock(page)).toContainText('Uploaded 3 MB');
  await expectAccessible(page);

  const saved = page.waitForEvent('download');
  await button(dock(page), `Download ${name}`).click();
  expect(readFileSync(await (await saved).path()).equals(second)).toBe(true);
  await button(dock(page), name).click();
  await expect(dock(page)).toContainText('It is binary, or over 1 MB.');
});

test('uploads that need an answer come first, and a deleted pod takes none', async ({
  page,
  failedRequests,
}) => {
  await addRunningPod(fleet.cluster('east'), 'stocked');
  const folder = kubelets.east!.folderOf('default/stocked');
  for (const name of 'ab') writeFileSync(join(folder, name), 'old');
  await page.goto(linkTo(product, drawerPath('pods', 'east', 'stocked')));
  await button(drawer(page), 'Files, ports and more').click();
  await page.getByRole('menuitem', { name: 'Files' }).click();
  await expect(button(dock(page), 'Upload')).toBeEnabled();
  const files = [...'abc'].map((name) => ({
    name,
    mimeType: 'text/plain',
    buffer: Buffer.from('new'),
  }));
  await dock(page).locator('input[type=file]').setInputFiles(files);
  const copies = dock(page).getByRole('list', { name: 'Copies' }).getByRole('listitem');
  await expect(copies).toHaveText([/a exists/, /b exists/, /Uploaded/]);
  await button(dock(page), 'Replace all').click();
  await expect(copies).toHaveText([/Uploaded/, /Uploaded/, /Uploaded/]);
  expect(readFileSync(join(folder, 'a'), 'utf8')).toBe('new');

  failedRequests.expected = true;
  const path = '/api/v1/namespaces/default/pods/stocked';
  await fleet.cluster('east').request('DELETE', path, { gracePeriodSeconds: 0 });
  await expect(dock(page)).toContainText('The pod was deleted.');
  await expect(button(dock(page), 'Upload')).toBeDisabled();
});

test('a terminal says that its pod is being deleted, and then that it was', async ({
  page,
  failedRequests,
}) => {
  failedRequests.expected = true;
  await addRunningPod(fleet.cluster('east'), 'doomed');
  await page.goto(linkTo(product, drawerPath('pods', 'east', 'doomed')));
  await button(drawer(page), 'Shell').click();
  await typeLine(page, 'true');
  const path = '/api/v1/namespaces/default/pods/doomed';
  await fleet.cluster('east').request('DELETE', path);
  await expect(dock(page).getByRole('status')).toHaveText('The pod is being deleted.');
  await typeLine(page, 'exit 137');
  await fleet.cluster('east').request('DELETE', path, { gracePeriodSeconds: 0 });
  await expect(dock(page).getByRole('status')).toHaveText('The pod was deleted.');
  await expect(button(dock(page), 'Reconnect')).toHaveCount(0);
});

test("a forward outlasts a reload, and its link does not take the dashboard's cookie to the pod", async ({
  page,
  context,
}) => {
  const server = createServer(({ headers }, response) => response.end(`cookie: ${headers.cookie}`));
  const address = await listenUntil(server, lifetime.signal);
  kubelets.east!.serve('default/cart-a', 8080, Number(address.split(':')[1]));
  const port = await freePort();
  await page.goto(linkTo(product, drawerPath('pods', 'east', 'cart-a')));
  await expect(button(drawer(page), 'Shell')).toBeVisible();
  await page.keyboard.press('F');
  await dock(page).getByLabel('Local port').fill(`${port}`);
  await page.keyboard.press('Enter');
  await expect(dock(page).getByRole('list', { name: 'Port-forwards' })).toContainText('Ready');

  await page.reload();
  await button(dock(page), /^Port-forwards\s*1$/).click();
  await expectAccessible(page);
  const opened = context.waitForEvent('page');
  await dock(page)
    .getByRole('link', { name: `localhost:${port}` })
    .click();
  await expect((await opened).locator('body')).toHaveText('cookie: undefined');
  await button(dock(page), `Stop localhost:${port}`).click();
  await expect(dock(page)).toContainText('No port is forwarded');
});

test("the demo's shell says that it is simulated, and its files can be browsed", async ({
  page,
}) => {
  const demo = await startProduct({ args: ['--demo'] });
  try {
    await demo.get('/api/rows', { kind: 'pods', wait: 60 });
    // The demo replaces the pods of its Deployments and Jobs as it runs, but not a DaemonSet's.
    await page.goto(linkTo(demo, '/resources/pods?q=network-agent+cluster:*staging*&inspect=true'));
    await button(drawer(page), 'Shell').click();
    await expect(screen(page)).toContainText('This is a simulated shell');
    await page.keyboard.press('Control+z');
    await typeLine(page, 'cat config.yaml');
    await expect(screen(page)).toContainText('listen: 8080');
    await button(drawer(page), 'Files, ports and more').click();
    await page.getByRole('menuitem', { name: 'Files' }).click();
    await expect(dock(page).getByRole('list', { name: 'Files' })).toContainText('config.yaml');
    await page.goto('about:blank');
  } finally {
    await demo.stop();
  }
});
