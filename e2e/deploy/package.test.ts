import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { cpSync, readdirSync, readFileSync, symlinkSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { gunzipSync } from 'node:zlib';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { inCheckout } from '@/e2e/support/checkout';
import { run } from '@/e2e/support/commands';
import { scratchFolder } from '@/e2e/support/kubeconfigs';
import { startProduct } from '@/e2e/support/product/product';
import { listenUntil } from '@/e2e/support/servers/proxies';

const ROOT = inCheckout();
const FOLDERS = ['app', 'bin', 'bundled', 'components', 'dist', 'lib', 'scripts'];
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

const sbom = JSON.parse(readFileSync(inCheckout('dist/sbom.cdx.json'), 'utf8'));
const shipped = sbom.components.map(({ name, version }) => `${name}@${version}`);

/** The packages that `npm audit --omit=dev` asks a registry about. */
async function auditedIn(cwd) {
  const asked = [];
  const registry = createServer(async (request, response) => {
    const versions = Object.entries(JSON.parse(gunzipSync(await buffer(request))));
    asked.push(...versions.flatMap(([name, all]) => all.map((one) => `${name}@${one}`)));
    response.end('{}');
  });
  const url = `http://${await listenUntil(registry, lifetime.signal)}`;
  const flags = [`--registry=${url}`, '--noproxy=127.0.0.1', '--no-update-notifier'];
  await run('npm', ['audit', '--omit=dev', `--prefix=${cwd}`, ...flags], { cwd });
  return asked;
}

test('every package that ships is declared, so that npm audit --omit=dev asks about it', async () => {
  const audited = await auditedIn(ROOT);
  const advice = 'Add it with "npm install --save-exact --workspace bundled NAME".';
  expect(
    shipped.filter((one) => !audited.includes(one)),
    advice,
  ).toEqual([]);
  expect(audited.filter((one) => /^(vitest|eslint)@/.test(one))).toEqual([]);
});

test('the SBOM and the notices name the packages of the server, the pages, the fonts and Lua', () => {
  const read = (file) => readFileSync(inCheckout(`dist/${file}`), 'utf8');
  // esbuild writes the path of each source above its code.
  const sources = readdirSync(inCheckout('dist'))
    .filter((file) => file.endsWith('.js'))
    .flatMap((file) => [
      ...read(file).matchAll(/^\/\/ \S*node_modules\/((?:@[^/]+\/)?[^/]+)\S*\n+(?!\/\/ |\n)/gm),
    ])
    .map(([, name]) => name);
  expect(sources).toEqual(expect.arrayContaining(['pino', 'wasmoon']));
  const inPages = ['cmdk', '@codemirror/merge', 'tailwindcss', '@fontsource-variable/inter'];
  const names = sbom.components.map(({ name }) => name);
  const expected = [...sources, ...inPages, 'next', 'styled-jsx', 'libsql', 'koffi'];
  expect(expected.filter((name) => !names.includes(name))).toEqual([]);
  expect(names).not.toContain('sharp');
  expect(sbom.components[names.indexOf('wasmoon')].components).toMatchObject([{ name: 'lua' }]);

  const notices = read('THIRD-PARTY-NOTICES.txt');
  const unnamed = shipped.filter((one) => !notices.includes(`\n${one.replace(/@(?=\d)/, ' ')} (`));
  expect(unnamed.sort()).toEqual(
    [/^koffi@/, /^libsql@/].map((name) => expect.stringMatching(name)),
  );
  expect(notices).toContain('SIL OPEN FONT LICENSE');
});

test('the packed tarball, installed elsewhere, fetches only the native addons, can be audited, and serves', async () => {
  const packed = await run('npm', ['pack', '--json', '--ignore-scripts'], { cwd: checkout });
  const tarball = join(checkout, JSON.parse(packed)[0].filename);
  const cwd = join(scratch.folder, 'user');
  scratch.write('user/package.json', '{}');
  const quietly = ['--prefer-offline', '--no-audit', '--no-fund'];
  await run('npm', ['install', '--prefix', cwd, ...quietly, tarball], { cwd });

  const fetched = readdirSync(join(cwd, 'node_modules')).filter((name) => !/^\.|libsql/.test(name));
  expect(fetched).toEqual(['@koromix', '@neon-rs', 'detect-libc', 'fleetglass', 'koffi']);
  const thirdParty = join(cwd, 'node_modules', 'fleetglass', 'dist', 'third-party');
  const inDist = shipped.filter((one) => !/^(libsql|koffi)@/.test(one)).sort();
  expect((await auditedIn(thirdParty)).sort()).toEqual(inDist);
  const manifests = readdirSync(thirdParty, { recursive: true })
    .filter((file) => /^node_modules.*package\.json$/.test(file))
    .map((file) => JSON.parse(readFileSync(join(thirdParty, file), 'utf8')));
  expect(manifests.map(({ name, version }) => `${name}@${version}`).sort()).toEqual(inDist);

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
