import { createRequire } from 'node:module';
import { findExecutable, firstThatWorks, isExecutable, run } from '@/e2e/support/commands';

export const CHROMIUM_ARGS = [
  // Without a graphics card it would emulate one, which is slower than drawing directly.
  '--disable-gpu',
  // The rest keep the browser from calling out on its own.
  '--disable-background-networking',
  '--disable-component-update',
  '--disable-sync',
  '--disable-quic',
  '--no-first-run',
];

/** The full browser draws its toolbar for each test, which takes as long as a short test. */
const SHELL = 'chromium-headless-shell';

const NAMES = [SHELL, 'chromium', 'chromium-browser', 'google-chrome', 'google-chrome-stable'];

/** Ubuntu's package is a stub that asks for a snap, so a program counts only if it runs. */
async function fromPath(): Promise<string> {
  for (const name of NAMES) {
    const path = findExecutable(name);
    if (path && (await run(path, ['--version']).catch(() => ''))) return path;
  }
  throw new Error(`none of ${NAMES.join(', ')} is there and runs`);
}

async function fromDebian(): Promise<string> {
  const aptGet = findExecutable('apt-get');
  if (!aptGet || process.getuid?.() !== 0) throw new Error('it takes apt-get and root');
  const env = { ...process.env, DEBIAN_FRONTEND: 'noninteractive' };
  const waitForOthers = ['-o', 'DPkg::Lock::Timeout=300'];
  // One broken source fails the update, though the others may well have the package.
  await run(aptGet, [...waitForOthers, 'update'], { env }).catch(() => {});
  const install = ['install', '--yes', '--no-install-recommends', SHELL];
  await run(aptGet, [...waitForOthers, ...install], { env });
  return fromPath();
}

async function fromPlaywright(): Promise<string> {
  const { chromium } = await import('@playwright/test');
  const path = chromium.executablePath();
  if (!isExecutable(path)) {
    const cli = createRequire(import.meta.url).resolve('@playwright/test/cli');
    await run(process.execPath, [cli, 'install', '--no-shell', 'chromium']);
  }
  await run(path, ['--version']);
  return path;
}

/** The path of a Chromium that runs, installed if need be. */
export function findChromium(): Promise<string> {
  return firstThatWorks(
    { PATH: fromPath, "Debian's package": fromDebian, "Playwright's own": fromPlaywright },
    'The browser tests need Chromium. Put it on PATH, or run ' +
      '"npx playwright install --with-deps chromium".',
  );
}
