import { createHash } from 'node:crypto';
import { cpSync, existsSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { brotliCompressSync, gzipSync } from 'node:zlib';
import { bundle } from './bundle.js';
import { ensurePackages, filesUnder, ROOT, runTool } from './shell.js';
import { filesInNextBuild, packagesOf } from './shipped-packages.js';
import { writeThirdPartyFiles } from './third-party.js';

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
  copyStaticFiles(join(ROOT, '.next', 'static'), join(server, '.next', 'static'));
  writeFileSync(join(server, 'package.json'), '{ "type": "module" }\n');
  // The command has its own server. No image is optimized, so sharp and its dependencies go too.
  const sharp = ['sharp', '@img', 'detect-libc', 'semver'].map((name) => `node_modules/${name}`);
  for (const unused of ['server.js', ...sharp]) {
    rmSync(join(server, unused), { recursive: true, force: true });
  }
  const bundled = await bundle(DIST, false);
  writeThirdPartyFiles(DIST, packagesOf([...bundled, ...filesInNextBuild(server)]));
  writeFileSync(STAMP, digest);
}

/**
 * Leaves out the source maps, and puts compressed copies beside each script and style sheet.
 * @param {string} from
 * @param {string} to
 */
function copyStaticFiles(from, to) {
  cpSync(from, to, { recursive: true, filter: (file) => !file.endsWith('.map') });
  for (const file of filesUnder(to).filter((one) => /\.(js|css)$/.test(one))) {
    const path = join(to, file);
    const code = readFileSync(path, 'utf8').replace(/\n\/[/*]# sourceMappingURL=[^\n]*\s*$/, '');
    writeFileSync(path, code);
    writeFileSync(`${path}.br`, brotliCompressSync(code));
    writeFileSync(`${path}.gz`, gzipSync(code, { level: 9 }));
  }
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
    filesUnder(join(ROOT, folder)).map((file) => join(folder, file)),
  );
  const hash = createHash('sha256');
  for (const file of [...files, ...SETTINGS].sort()) {
    if (!file.endsWith('.test.ts')) hash.update(file).update(readFileSync(join(ROOT, file)));
  }
  return hash.digest('hex');
}
