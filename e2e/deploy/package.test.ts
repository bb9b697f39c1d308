import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { cpSync, readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { inCheckout } from '@/e2e/support/checkout';
import { run } from '@/e2e/support/commands';
import { scratchFolder } from '@/e2e/support/kubeconfigs';
import { startProduct } from '@/e2e/support/product/product';

const ROOT = inCheckout();
const FOLDERS = ['app', 'bin', 'components', 'dist', 'lib', 'scripts'];
const FILES = ['.gitignore', 'next.config.js', 'postcss.config.js', 'package-lock.json'];

const lifetime = new AbortController();
const scratch = scratchFolder(lifetime.signal);
const checkout = join(scratch.folder, 'checkout');

// Other tests are using dist/, so npm gets a copy that it has no reason to build again.
beforeAll(async () => {
  for (const name of [...FOLDERS, ...FILES]) {
    cpSync(join(ROOT, name), join(checkout, name), { recursive: true, verbatimSymlinks: true });
  }
  symlinkSync(join(ROOT, 'node_modules'), join(checkout, 'node_modules'));
  scratch.write('checkout/package.json', readFileSync(join(ROOT, 'package.json')));
  const script = "import('./scripts/product.js').then((it) => console.log(it.digestOfSources()))";
  const digest = await run(process.execPath, ['--eval', script], { cwd: checkout });
  scratch.write('checkout/dist/sources.sha256', digest.trim());
});

afterAll(() => lifetime.abort());

test('the packed tarball, installed elsewhere, serves a page, its files and rows', async () => {
  const packed = await run('npm', ['pack', '--json', '--ignore-scripts'], { cwd: checkout });
  const tarball = join(checkout, JSON.parse(packed)[0].filename);
  const cwd = join(scratch.folder, 'user');
  scratch.write('user/package.json', '{}');
  const quietly = ['--prefer-offline', '--no-audit', '--no-fund'];
  await run('npm', ['install', '--prefix', cwd, ...quietly, tarball], { cwd });

  const command = join(cwd, 'node_modules', '.bin', 'fleetglass');
  const product = await startProduct({ command, args: ['--demo'], env: { NODE_PATH: '' } });
  onTestFinished(() => product.stop());
  const page = await product.fetch('/resources/pods');
  const [, script] = /<script src="([^"]+)"/.exec(await page.text());
  expect([page.status, (await product.fetch(script)).status]).toEqual([200, 200]);
  const { total } = await product.get('/api/rows', { kind: 'pods', wait: 60 });
  expect(total).toBeGreaterThan(0);
  expect(await product.stop('SIGINT')).toBe(0);
  expect(product.output().trim().split('\n')).toHaveLength(1);
}, 240_000);

test('npm start reads paths from where it was typed, and ends on Ctrl-C with a stream open', async () => {
  scratch.write('checkout/typed/here', 'contexts: [{name: found, context: {}}]');
  const args = ['start', '--', '--kubeconfig=here', '--data-dir=data', '--port=0'];
  const npm = spawn('npm', args, { cwd: join(checkout, 'typed'), detached: true });
  // A terminal signals the whole group. The pipes close only when every process in it has ended.
  const signalGroup = (name) => process.kill(-npm.pid, name);
  let output = '';
  let hasEnded = false;
  const ended = once(npm, 'close').then(() => (hasEnded = true));
  onTestFinished(() => hasEnded || signalGroup('SIGKILL'));
  for (const pipe of [npm.stdout, npm.stderr]) pipe.on('data', (text) => (output += text));
  await expect.poll(() => output).toMatch(/showing 1 cluster\. Open \S+\n/);

  const { origin, searchParams } = new URL(/Open (\S+)/.exec(output)[1]);
  const headers = { authorization: `Bearer ${searchParams.get('token')}` };
  const stream = await fetch(`${origin}/api/rows?kind=pods&watch=true`, { headers });
  expect(stream.status).toBe(200);
  signalGroup('SIGINT');
  await ended;
  expect(output).not.toMatch(/error|Building/i);
});
