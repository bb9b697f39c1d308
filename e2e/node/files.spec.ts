import { createHash, randomBytes } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { dock, drawerPath } from '@/e2e/browser/support/dock';
import { button, expect } from '@/e2e/browser/support/fixtures';
import { linkTo } from '@/e2e/browser/support/site';
import { run } from '@/e2e/support/commands';
import { scratchFolder } from '@/e2e/support/kubeconfigs';
import { test } from '@/e2e/support/node/fixtures';
import { deleteWorkloads, processesIn, runDeployment, runPod } from '@/e2e/support/node/workloads';
import { kubeconfigFrom, kubectlWith } from '@/e2e/support/product/gateway';
import { openSocket } from '@/e2e/support/product/sockets';

const SIZE = 200_000_000;
const POD = { cluster: 'node', namespace: 'default', name: 'files' };

const lifetime = new AbortController();
const scratch = scratchFolder(lifetime.signal);
const digestOf = (path: string) => createHash('sha256').update(readFileSync(path)).digest('hex');
let large: string;

test.beforeAll(async ({ node }) => {
  large = scratch.write('large.bin', randomBytes(SIZE));
  await runPod(node, 'files');
});

test.afterAll(async ({ node }) => {
  lifetime.abort();
  await deleteWorkloads(node);
});

test('200 MB go into a pod and back in the browser, whole', async ({ node, page, product }) => {
  await page.goto(linkTo(product, drawerPath('pods', 'node', 'files')));
  await expect(button(page, 'Shell')).toBeVisible();
  await page.keyboard.press('f');
  await button(dock(page), 'tmp').click();
  await expect(dock(page)).toContainText('This folder is empty');
  await dock(page).locator('input[type=file]').setInputFiles(large);
  await expect(dock(page).getByRole('progressbar')).toBeVisible();
  await expect(dock(page)).toContainText('Uploaded 200 MB', { timeout: 120_000 });
  expect(await node.kubectl(['exec', 'files', '--', 'sha256sum', '/tmp/large.bin'])).toContain(
    digestOf(large),
  );

  const saved = page.waitForEvent('download', { timeout: 120_000 });
  await button(dock(page), 'Download large.bin').click();
  expect(digestOf(await (await saved).path())).toBe(digestOf(large));
});

test('200 MB go into a pod and back with kubectl cp through the gateway', async ({ product }) => {
  const kubectl = await kubectlWith(await kubeconfigFrom(product), lifetime.signal);
  const copy = join(scratch.folder, 'copy.bin');
  expect(await kubectl(`cp ${large} files:/tmp/copied.bin`)).toBe('');
  expect(await kubectl(`--context=fleetglass/node cp files:tmp/copied.bin ${copy}`)).toBe('');
  expect(digestOf(copy)).toBe(digestOf(large));
});

test('a folder arrives as an archive without the links that lead out of it', async ({
  node,
  product,
}) => {
  const script =
    'mkdir -p /data/in && cd /data && echo 1 >in/a && ln in/a hard && ln -s in/a near && ln -s /etc/passwd far';
  await node.kubectl(['exec', 'files', '--', 'sh', '-c', script]);
  const response = await product.fetch(
    `/api/files/download?${new URLSearchParams({ ...POD, path: '/data' })}`,
  );
  const archive = scratch.write('archive/data.tar', Buffer.from(await response.arrayBuffer()));
  const cwd = join(scratch.folder, 'archive');
  await run('tar', ['-xf', archive], { cwd });
  expect(
    await run('sh', ['-c', 'ls data; cat data/hard data/near data-LEFT-OUT.txt'], { cwd }),
  ).toBe('hard\nin\nnear\n1\n1\n"./far": it is a link to "/etc/passwd".\n');
});

test('a copy that is cancelled leaves no process and no part of a file', async ({
  node,
  product,
}) => {
  await node.kubectl([
    'exec',
    'files',
    '--',
    'sh',
    '-c',
    'mkdir /cut; echo old >/cut/file; truncate -s 50G /huge',
  ]);
  const upload = openSocket(product, '/api/files/upload', {
    ...POD,
    path: '/cut/file',
    size: SIZE,
    overwrite: true,
  });
  await upload.send(randomBytes(3_000_000));
  upload.socket.terminate();
  const response = await product.fetch(
    `/api/files/download?${new URLSearchParams({ ...POD, path: '/huge' })}`,
  );
  const reader = response.body!.getReader();
  await reader.read();
  await reader.cancel();
  await expect.poll(() => processesIn(node, 'files')).not.toMatch(/fleetglass|head|cat/);
  expect(await node.kubectl(['exec', 'files', '--', 'sh', '-c', 'ls -A /cut; cat /cut/file'])).toBe(
    'file\nold\n',
  );
});

test("a workload's files open in another pod once the first is deleted", async ({
  node,
  page,
  product,
  failedRequests,
}) => {
  failedRequests.expected = true;
  await runDeployment(node, 'replaced', 2);
  await page.goto(linkTo(product, drawerPath('deployments.apps', 'node', 'replaced')));
  await expect(button(page, 'Shell')).toBeVisible();
  await page.keyboard.press('f');
  await button(dock(page), 'tmp').click();
  await expect(dock(page)).toContainText('This folder is empty');
  const shown = dock(page).getByRole('link', { name: /replaced-/ });
  const [first] = /replaced-\w+-\w{5}/.exec(await shown.innerText())!;
  await node.kubectl(['delete', 'pod', first]);
  await expect(dock(page)).toContainText('The pod was deleted.');
  await button(dock(page), 'Open in another pod').click();
  await expect(shown).not.toContainText(first);
  await expect(button(dock(page), 'Upload')).toBeEnabled();
  await expect(dock(page).getByLabel('Path')).toHaveValue('/tmp');
});
