// Works out which third-party packages a build holds, from what the bundlers put into it.
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { filesUnder, readLockfile, ROOT } from './shell.js';

/**
 * @typedef {object} ShippedPackage
 * @property {string} name
 * @property {string} [version] Unknown for a copy that another package carries without one.
 * @property {string} [license] As its manifest gives it.
 * @property {string} [integrity] Of its tarball, from the lock file.
 * @property {string} notice Its licence and notice files.
 * @property {ShippedPackage[]} embedded The packages that it carries copies of.
 */

const PACKAGE_FOLDER = /^(?:node_modules\/(?:@[^/]+\/)?[^/]+\/)+/;
const EMBEDDED_IN_NEXT = /^node_modules\/next\/dist\/compiled\/(?:@[^/]+\/)?[^/]+\//;

/** @type {ShippedPackage} wasmoon's WebAssembly is a build of Lua, which its files do not credit. */
const LUA = {
  name: 'lua',
  version: '5.4',
  license: 'MIT',
  notice:
    "Copyright Lua.org, PUC-Rio. The terms are those of wasmoon's MIT licence, given above.\n" +
    'See https://www.lua.org/license.html.',
  embedded: [],
};

/**
 * The files of node_modules that Next.js has compiled into pages and routes, or copied beside them.
 * @param {string} server The standalone server, as it ships.
 * @returns {string[]} Relative to the project.
 */
export function filesInNextBuild(server) {
  const compiled = ['.next/static', '.next/server']
    .flatMap((folder) => pathsUnder(folder, '.map'))
    .flatMap((path) => sourcesOf(JSON.parse(readFileSync(path, 'utf8'))))
    .flatMap((source) => /node_modules\/\S+/.exec(decodeURIComponent(source)) ?? []);
  // Tailwind replaces these imports with their text before Next.js makes a source map.
  const styles = pathsUnder('app', '.css')
    .flatMap((path) => [...readFileSync(path, 'utf8').matchAll(/^@import '([^.][^']*)'/gm)])
    .map(([, name]) => `node_modules/${name}/`);
  const copied = filesUnder(server).filter((file) => file.startsWith('node_modules/'));
  return [...compiled, ...styles, ...copied];
}

/**
 * The packages that these files belong to, in the order of their names.
 * @param {string[]} files Relative to the project.
 * @returns {ShippedPackage[]}
 */
export function packagesOf(files) {
  const lock = readLockfile();
  const packages = foldersOf(files, PACKAGE_FOLDER).map((folder) => {
    const locked = lock[folder];
    if (!locked) throw new Error(`The build holds ${folder}, which the lock file does not list.`);
    return {
      ...readPackage(folder),
      integrity: locked.integrity,
      embedded: embeddedIn(folder, files),
    };
  });
  // One version can be installed in several folders.
  const distinct = new Map(packages.map((one) => [`${one.name} ${one.version}`, one]));
  return [...distinct].sort(([a], [b]) => (a < b ? -1 : 1)).map(([, one]) => one);
}

/**
 * @param {string} folder
 * @param {string[]} files
 * @returns {ShippedPackage[]}
 */
function embeddedIn(folder, files) {
  if (folder === 'node_modules/wasmoon') return [LUA];
  if (folder !== 'node_modules/next') return [];
  return foldersOf(files, EMBEDDED_IN_NEXT)
    .filter((copy) => existsSync(join(ROOT, copy, 'package.json')))
    .map((copy) => ({ ...readPackage(copy), name: copy.replace(/^.*\/compiled\//, '') }));
}

/**
 * @param {string} folder
 * @returns {ShippedPackage}
 */
function readPackage(folder) {
  const read = (/** @type {string} */ file) => readFileSync(join(ROOT, folder, file), 'utf8');
  const { name, version, license } = JSON.parse(read('package.json'));
  const notice = readdirSync(join(ROOT, folder))
    .filter((file) => /^(licen[cs]e|copying|notice)/i.test(file))
    .map((file) => read(file).trim())
    .join('\n\n');
  return { name, version, license, notice, embedded: [] };
}

/**
 * @param {string[]} files
 * @param {RegExp} pattern Matches the start of a path, up to a slash.
 * @returns {string[]}
 */
function foldersOf(files, pattern) {
  return [...new Set(files.flatMap((file) => pattern.exec(file)?.[0].slice(0, -1) ?? []))].sort();
}

/**
 * @param {string} folder Relative to the project.
 * @param {string} extension
 * @returns {string[]}
 */
function pathsUnder(folder, extension) {
  const files = filesUnder(join(ROOT, folder)).filter((file) => file.endsWith(extension));
  return files.map((file) => join(ROOT, folder, file));
}

/** @typedef {{ sources?: string[], sections?: { map: SourceMap }[] }} SourceMap */

/**
 * @param {SourceMap} sourceMap
 * @returns {string[]}
 */
function sourcesOf({ sources = [], sections = [] }) {
  return [...sources, ...sections.flatMap(({ map }) => sourcesOf(map))];
}
