import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join, relative } from 'node:path';

export const ROOT = join(import.meta.dirname, '..');

/**
 * @param {string} folder
 * @returns {string[]} Relative to the folder, with forward slashes.
 */
export function filesUnder(folder) {
  return readdirSync(folder, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map(({ parentPath, name }) => relative(folder, join(parentPath, name)).replaceAll('\\', '/'));
}

/**
 * @typedef {object} LockEntry
 * @property {string} [version]
 * @property {string} [integrity]
 * @property {boolean} [optional]
 */

/** @returns {Record<string, LockEntry>} By the folder in which each package is installed. */
export function readLockfile() {
  return JSON.parse(readFileSync(join(ROOT, 'package-lock.json'), 'utf8')).packages;
}

/**
 * @typedef {object} RunOptions
 * @property {boolean} [printsAtEnd] Holds its output back, so that it does not mix with another's.
 * @property {boolean} [keepsGoing] A failure sets the exit code, and lets the other programs finish.
 */

/**
 * Runs a program in the project's folder. If it fails, this process ends too, and interrupts the
 * other programs that it is running.
 * @param {string} program
 * @param {string[]} args
 * @param {RunOptions} [options]
 * @returns {Promise<void>}
 */
export async function run(program, args, { printsAtEnd = false, keepsGoing = false } = {}) {
  const env = { ...process.env, NEXT_TELEMETRY_DISABLED: '1' };
  const shell = process.platform === 'win32' && program === 'npm';
  // Standard output is left to the product and the tests: `npm pack` reads its own from there.
  const stdout = process.env.npm_lifecycle_event === 'prepare' ? 2 : 1;
  /** @type {import('node:child_process').StdioOptions} */
  const stdio = printsAtEnd ? ['ignore', 'pipe', 'pipe'] : ['inherit', stdout, 2];
  const child = spawn(program, args, { cwd: ROOT, env, shell, stdio });
  /** @type {Buffer[]} */
  const output = [];
  for (const pipe of [child.stdout, child.stderr]) pipe?.on('data', (chunk) => output.push(chunk));

  const forward = (/** @type {NodeJS.Signals} */ signal) => child.kill(signal);
  const interrupt = () => child.kill('SIGINT');
  process.on('SIGINT', forward).on('SIGTERM', forward).on('exit', interrupt);
  const [code] = await once(child, 'close');
  process.off('SIGINT', forward).off('SIGTERM', forward).off('exit', interrupt);
  if (printsAtEnd) await new Promise((done) => process.stdout.write(Buffer.concat(output), done));
  if (code === 0) return;
  process.exitCode = code ?? 1;
  if (!keepsGoing) process.exit();
}

/**
 * Runs a command that an installed package provides.
 * @param {string} name The package.
 * @param {string[]} args
 * @param {RunOptions} [options]
 * @returns {Promise<void>}
 */
export function runTool(name, args, options) {
  const folder = join(ROOT, 'node_modules', name);
  const { bin } = JSON.parse(readFileSync(join(folder, 'package.json'), 'utf8'));
  const script = typeof bin === 'string' ? bin : Object.values(bin)[0];
  return run(process.execPath, [join(folder, script), ...args], options);
}

/**
 * Installs the packages unless those of the lockfile are there. This file needs none of them.
 * @returns {Promise<void>}
 */
export async function ensurePackages() {
  const [major = 0, minor = 0] = process.versions.node.split('.').map(Number);
  if (major < 20 || (major === 20 && minor < 19)) {
    console.error(`Fleetglass needs Node 20.19 or later; this is ${process.versions.node}.`);
    process.exit(1);
  }
  if (matchesLockfile()) return;
  console.error('Installing packages…');
  const local = ['--global=false', '--prefix', ROOT];
  await run('npm', [
    'ci',
    ...local,
    '--include=dev',
    '--ignore-scripts',
    '--no-audit',
    '--no-fund',
  ]);
}

/** @returns {boolean} */
function matchesLockfile() {
  return Object.entries(readLockfile()).every(([folder, { version, optional }]) => {
    const manifest = join(ROOT, folder, 'package.json');
    if (!existsSync(manifest)) return optional;
    return JSON.parse(readFileSync(manifest, 'utf8')).version === version;
  });
}
