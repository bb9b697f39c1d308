import { createHash } from 'node:crypto';
import { cpSync, existsSync, readFileSync, readdirSync, rmSync, statSync } from 'node:fs';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { bundle } from './bundle.js';
import { ensurePackages, ROOT, runTool } from './shell.js';

const DIST = join(ROOT, 'dist');
const STAMP = join(DIST, 'sources.sha256');

const SOURCES = ['app', 'bin', 'components', 'lib', 'scripts'];
const SETTINGS = ['next.config.js', 'postcss.config.js', 'package.json', 'package-lock.json'];

/**
 * Builds dist/, which is all that the package ships.
 * @returns {Promise<void>}
 */
export async function buildProduct() {
  await ensurePackages();
  console.error('Building Fleetglass…');
  const digest = digestOfSources();
  await runTool('next', ['build']);

  rmSync(DIST, { recursive: true, force: true });
  const server = join(DIST, 'server');
  cpSync(join(ROOT, '.next', 'standalone'), server, { recursive: true, verbatimSymlinks: true });
  cpSync(join(ROOT, '.next', 'static'), join(server, '.next', 'static'), { recursive: true });
  writeFileSync(join(server, 'package.json'), '{ "type": "module" }\n');
  // The command has its own server, and no image is optimized.
  for (const unused of ['server.js', 'node_modules/sharp', 'node_modules/@img']) {
    rmSync(join(server, unused), { recursive: true, force: true });
  }
  await bundle(DIST, false);
  writeFileSync(STAMP, digest);
}

/**
 * Builds unless dist/ was made from the sources as they are now.
 * @returns {Promise<void>}
 */
export async function ensureProduct() {
  await ensurePackages();
  if (!existsSync(STAMP) || readFileSync(STAMP, 'utf8') !== digestOfSources()) await buildProduct();
}

/** @returns {string} */
export function digestOfSources() {
  const files = SOURCES.flatMap((folder) =>
    readdirSync(join(ROOT, folder), { recursive: true }).map((file) => join(folder, String(file))),
  );
  const hash = createHash('sha256');
  for (const file of [...files, ...SETTINGS].sort()) {
    const path = join(ROOT, file);
    if (file.endsWith('.test.ts') || !statSync(path).isFile()) continue;
    hash.update(file).update(readFileSync(path));
  }
  return hash.digest('hex');
}
