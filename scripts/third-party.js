// Describes the packages that a build holds, in each form that a person or a scanner reads.
// docs/security.md says which tool reads which file.
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { readLockfile, ROOT } from './shell.js';

/** @typedef {import('./shipped-packages.js').ShippedPackage} ShippedPackage */

/**
 * @param {string} dist
 * @param {ShippedPackage[]} packages
 */
export function writeThirdPartyFiles(dist, packages) {
  writeFileSync(join(dist, 'THIRD-PARTY-NOTICES.txt'), noticesOf(packages));
  const files = { 'sbom.cdx.json': sbomOf(packages), ...manifestsOf(packages) };
  for (const [file, content] of Object.entries(files)) {
    mkdirSync(dirname(join(dist, file)), { recursive: true });
    writeFileSync(join(dist, file), `${JSON.stringify(content, null, 2)}\n`);
  }
}

/**
 * @param {ShippedPackage[]} packages
 * @returns {string}
 */
function noticesOf(packages) {
  const sections = packages.flatMap((one) => [
    noticeOf(one, ''),
    ...one.embedded.map((copy) => noticeOf(copy, `, within ${one.name}`)),
  ]);
  const preface = 'Fleetglass contains the following third-party software.';
  return `${[preface, ...sections].join(`\n\n${'-'.repeat(80)}\n`)}\n`;
}

/**
 * @param {ShippedPackage} shipped
 * @param {string} place
 * @returns {string}
 */
function noticeOf({ name, version, license, notice }, place) {
  const title = [name, version].filter(Boolean).join(' ');
  const text = notice || 'The package has no licence file.';
  return `${title}${place} (${license ?? 'its manifest names no licence'})\n\n${text}`;
}

/**
 * A CycloneDX document. It has no time or serial number, so the same build gives the same bytes.
 * @param {ShippedPackage[]} packages
 * @returns {object}
 */
function sbomOf(packages) {
  const { name, version, dependencies } = JSON.parse(
    readFileSync(join(ROOT, 'package.json'), 'utf8'),
  );
  const lock = readLockfile();
  const installed = Object.keys(dependencies).map((one) => ({
    ...npmComponentOf({ name: one, ...lock[`node_modules/${one}`], notice: '', embedded: [] }),
    description: 'Not in dist: npm installs it, with its own dependencies, beside Fleetglass.',
  }));
  const components = [...packages.map(npmComponentOf), ...installed];
  const own = purlOf({ name, version });
  return {
    bomFormat: 'CycloneDX',
    specVersion: '1.6',
    version: 1,
    metadata: { component: { type: 'application', 'bom-ref': own, name, version } },
    components,
    dependencies: [{ ref: own, dependsOn: components.map(({ purl }) => purl) }],
  };
}

/** @param {ShippedPackage} shipped */
function npmComponentOf(shipped) {
  const purl = purlOf(shipped);
  const sha512 = /^sha512-(\S+)/.exec(shipped.integrity ?? '')?.[1];
  const content = sha512 && Buffer.from(sha512, 'base64').toString('hex');
  return {
    ...componentOf(shipped),
    'bom-ref': purl,
    purl,
    ...(content && { hashes: [{ alg: 'SHA-512', content }] }),
    ...(shipped.embedded.length > 0 && { components: shipped.embedded.map(componentOf) }),
  };
}

/** @param {ShippedPackage} shipped */
function componentOf({ name, version, license }) {
  return {
    type: 'library',
    name,
    version,
    ...(license && { licenses: [{ expression: license }] }),
  };
}

/** @param {Pick<ShippedPackage, 'name' | 'version'>} shipped */
function purlOf({ name, version }) {
  return `pkg:npm/${name.replace('@', '%40')}@${version}`;
}

/**
 * An npm project without any code. `npm audit` reads its lock file, and image scanners read the
 * manifests in its node_modules. No code lies under this folder, so nothing resolves to them.
 * @param {ShippedPackage[]} packages
 * @returns {Record<string, object>} By path in dist.
 */
function manifestsOf(packages) {
  /** @type {Record<string, string>} */
  const dependencies = {};
  const project = { name: 'fleetglass-third-party', dependencies };
  /** @type {Record<string, object>} */
  const locked = { '': project };
  /** @type {Record<string, object>} */
  const manifests = {};
  for (const { name, version, license, integrity } of packages) {
    const alias = Object.hasOwn(dependencies, name) ? `${name}-${version}` : name;
    dependencies[alias] = alias === name ? `${version}` : `npm:${name}@${version}`;
    locked[`node_modules/${alias}`] = { name, version, license, integrity };
    manifests[`third-party/node_modules/${alias}/package.json`] = { name, version, license };
  }
  return {
    ...manifests,
    'third-party/package.json': { ...project, private: true },
    'third-party/package-lock.json': { name: project.name, lockfileVersion: 3, packages: locked },
  };
}
