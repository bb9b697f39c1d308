import { dock, drawerPath, screen, typeLine } from '@/e2e/browser/support/dock';
import { button, expect, rows } from '@/e2e/browser/support/fixtures';
import { linkTo } from '@/e2e/browser/support/site';
import { test } from '@/e2e/support/node/fixtures';
import { deleteWorkloads, processesIn, runDeployment, runPod } from '@/e2e/support/node/workloads';
import { startProduct } from '@/e2e/support/product/product';
import { execIn, openSocket } from '@/e2e/support/product/sockets';

const inPod = (name: string) => ({ cluster: 'node', kind: 'pods', namespace: 'default', name });

test.afterEach(async ({ node, page }) => {
  await page.close();
  await deleteWorkloads(node);
});

test('a shell takes any text and its size, and closing the tab ends all but what was detached', async ({
  node,
  page,
  product,
}) => {
  await runPod(node, 'shell');
  await page.goto(linkTo(product, '/resources/pods?q=name:shell'));
  await expect(rows(page, 'shell')).toBeVisible();
  await page.keyboard.press('t');
  await typeLine(
    page,
    "printf '\\346\\227\\245\\346\\234\\254 \\360\\237\\232\\200\\n'; echo é | wc -c",
  );
  await expect(screen(page)).toContainText(/日本 🚀\s*3/);

  await button(dock(page), 'Enlarge the dock').click();
  await expect.poll(() => screen(page).locator('> div').count()).toBeGreaterThan(30);
  await screen(page).click({ force: true });
  await typeLine(page, 'echo "rows: $(stty size)"');
  await expect(screen(page)).toContainText(`rows: ${await screen(page).locator('> div').count()} `);

  await typeLine(
    page,
    `(trap "" HUP; exec sleep 7001) </dev/null >/tmp/out 2>&1 & sleep 7002 & sh -c 'trap "" HUP; sleep 7003; exit'`,
  );
  await expect.poll(() => processesIn(node, 'shell')).toMatch(/\ssleep 7003\n/);
  await button(dock(page), 'Close shell').click();
  await expect.poll(() => processesIn(node, 'shell')).not.toMatch(/sleep 700[23]|fleetglass|ash/);
  expect(await processesIn(node, 'shell')).toContain('sleep 7001');
});

test('a shell ends in the pod even if Fleetglass is killed', async ({ node }) => {
  await runPod(node, 'orphan');
  const product = await startProduct({ args: ['--kubeconfig', node.kubeconfig] });
  await product.get('/api/rows', { kind: 'pods', wait: 30 });
  const terminal = openSocket(product, '/api/terminal', inPod('orphan'));
  await terminal.send('sleep 7004\r');
  await expect.poll(() => processesIn(node, 'orphan')).toContain('sleep 7004');
  await product.stop('SIGKILL');
  await expect.poll(() => processesIn(node, 'orphan')).not.toMatch(/sleep 7004|fleetglass/);
});

test('an image without a shell gets a debug container, which sees it and stops with the tab', async ({
  node,
  page,
  product,
}) => {
  await runPod(node, 'bare', { image: node.images.noShell, securityContext: { runAsUser: 1000 } });
  await page.goto(linkTo(product, drawerPath('pods', 'node', 'bare')));
  await button(page, 'Shell').click();
  await expect(dock(page).getByRole('alert')).toContainText('The container app has no shell.');
  await dock(page).getByLabel('Image').fill(node.images.busybox);
  await button(dock(page), 'Start a debug container').click();
  await typeLine(page, 'cat /proc/1/root/www/index.html; wget -qO- localhost:8080 | tr a-z A-Z');
  await expect(screen(page)).toContainText(/Hello from a pod\s*HELLO FROM A POD/);

  await button(dock(page), 'Close bare').click();
  const status = (path: string) =>
    node.kubectl(['get', 'pod', 'bare', `--output=jsonpath={.status.${path}}`]);
  await expect
    .poll(() => status('ephemeralContainerStatuses[0].state.terminated.exitCode'))
    .toBe('0');
  expect(await status('containerStatuses[0].restartCount')).toBe('0');
  const debug = await status('ephemeralContainerStatuses[0].name');
  expect(await node.kubectl(['logs', 'bare', '--container', debug])).toBe('');
});

test('a node shell is in the node, in a pod that has a deadline and is deleted afterwards', async ({
  node,
  page,
  product,
}) => {
  const pods = (path: string) =>
    node.kubectl(['get', 'pods', `--output=jsonpath={.items[*].${path}}`]);
  await page.goto(linkTo(product, drawerPath('nodes', 'node', node.name, '')));
  await button(page, 'Shell').click();
  await dock(page).getByLabel('Image').fill('localhost/Capitals');
  await button(dock(page), 'Start a node shell').click();
  await expect(dock(page).getByRole('alert')).toContainText('did not start: InvalidImageName');
  await expect.poll(() => pods('metadata.name')).toBe('');

  await dock(page).getByLabel('Image').fill(node.images.busybox);
  await button(dock(page), 'Start a node shell').click();
  await typeLine(page, 'ls -d /var/lib/kube*; pidof kubelet | wc -w');
  await expect(screen(page)).toContainText(/\/var\/lib\/kubelet\s*1/);
  expect(await pods('spec.activeDeadlineSeconds')).toBe('28800');
  await typeLine(page, 'exit 3');
  await expect(dock(page)).toContainText('The shell ended with exit code 3.');
  await expect.poll(() => pods('metadata.name')).toBe('');
});

test('attach reaches the main process, and leaves it running', async ({ node, product }) => {
  await runPod(node, 'attached', { command: ['sh'], stdin: true, tty: true });
  for (const line of ['answer=$((6 * 7)); echo first $answer', 'echo second $answer']) {
    const terminal = openSocket(product, '/api/terminal', { ...inPod('attached'), mode: 'attach' });
    await terminal.send(`${line}\r`);
    await expect.poll(terminal.output).toMatch(/(first|second) 42/);
    terminal.socket.close();
    await terminal.ended;
  }
});

test('a command over a workload is grouped by its result, and one that outlasts its timeout is ended', async ({
  node,
  page,
  product,
}) => {
  await runDeployment(node, 'many', 3);
  const [odd] = (
    await node.kubectl(['get', 'pods', '--output=jsonpath={.items[*].metadata.name}'])
  ).split(' ');
  await node.kubectl(['exec', odd!, '--', 'rm', '/www/index.html']);
  await page.goto(linkTo(product, drawerPath('deployments.apps', 'node', 'many')));
  await expect(button(page, 'Shell')).toBeVisible();
  await page.keyboard.press('!');
  await dock(page).getByLabel('Command', { exact: true }).fill('cat /www/index.html');
  await button(dock(page), 'Run in 3 pods').click();
  await expect(dock(page).getByRole('list', { name: 'Results' }).getByRole('listitem')).toHaveText([
    /^2 pods in node.*Exit code 0.*Hello from a pod/s,
    new RegExp(`^1 pod in node.*${odd}.*Exit code 1.*No such file`, 's'),
  ]);

  for (const slow of [
    { command: ['sleep', '7005'] },
    { command: ['sh', '-c', 'sleep 7005'] },
    { command: ['cd /; sleep "7005"'], shell: true },
  ]) {
    const results = await execIn(product, { ...slow, targets: [inPod(odd!)], timeoutSeconds: 1 });
    expect(results).toMatchObject([
      { exitCode: null, error: 'It did not finish within 1 s. It was ended.' },
    ]);
    expect(await processesIn(node, odd!)).not.toContain('7005');
  }
  const [missing] = await execIn(product, { command: ['nonesuch'], targets: [inPod(odd!)] });
  expect(missing!.error).toMatch(/^The container has no program /);
  expect(missing!.error).not.toMatch(/[\da-f]{64}/);
});
