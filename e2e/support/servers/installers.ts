import { createHash } from 'node:crypto';
import { mkdir, readdir, rename, writeFile } from 'node:fs/promises';
import { basename, join } from 'node:path';
import { findExecutable, run } from '@/e2e/support/commands';

export const KUBERNETES_VERSION = '1.34.3';

/** Of the series that this Kubernetes is released with. conda-forge has an older one. */
const ETCD_VERSION = '3.6.5';

export const PROGRAMS = ['etcd', 'kube-apiserver', 'kubectl', 'kube-controller-manager'] as const;

/** Puts its programs into `target`. `scratch` is on the same disk, and is removed afterwards. */
export type Installer = (target: string, scratch: string) => Promise<void>;

export const CONDA_PACKAGES = [
  `kubernetes-server=${KUBERNETES_VERSION}`,
  `kubernetes-client=${KUBERNETES_VERSION}`,
  'etcd',
];

export const HELM_VERSION = '4.2.0';
export const HELM_PACKAGE = `kubernetes-helm=${HELM_VERSION}`;

/** The programs must be linked statically, because they are moved out of their environment. */
export function condaInstaller(packages: string[], programs: readonly string[]): Installer {
  return async (target, scratch) => {
    const micromamba = findExecutable('micromamba');
    if (!micromamba) throw new Error('it is not on PATH');
    const prefix = join(scratch, 'environment');
    await run(micromamba, [
      'create',
      '--yes',
      '--quiet',
      '--prefix',
      prefix,
      // With a root of its own it shares no package cache with an install that runs beside it.
      '--root-prefix',
      join(scratch, 'root'),
      '--override-channels',
      '--channel',
      'conda-forge',
      ...packages,
    ]);
    for (const name of programs) await rename(join(prefix, 'bin', name), join(target, name));
  };
}

/** Unpacks the packages without installing them, and takes the programs at these paths. */
export function debianInstaller(packages: string[], paths: string[]): Installer {
  return async (target, scratch) => {
    const aptGet = (...args: string[]) => run('apt-get', args, { cwd: scratch });
    await aptGet('download', ...packages).catch(async () => {
      // The machine's lists may be missing or old. Lists of our own need neither root nor apt's lock.
      const lists = join(scratch, 'lists');
      await mkdir(join(lists, 'partial'), { recursive: true });
      const own = ['-o', `Dir::State::Lists=${lists}`, '-o', `Dir::Cache=${scratch}`];
      await aptGet(...own, 'update').catch(() => {});
      await aptGet(...own, 'download', ...packages);
    });
    const archives = (await readdir(scratch)).filter((name) => name.endsWith('.deb'));
    for (const archive of archives) await run('dpkg', ['-x', archive, 'files'], { cwd: scratch });
    for (const path of paths)
      await rename(join(scratch, 'files', path), join(target, basename(path)));
  };
}

async function download(url: string): Promise<Buffer> {
  try {
    const response = await fetch(url);
    if (!response.ok) throw new Error(`status ${response.status}`);
    return Buffer.from(await response.arrayBuffer());
  } catch (error) {
    const cause = error instanceof Error ? (error.cause ?? error.message) : error;
    throw new Error(`cannot download ${url}: ${cause}`);
  }
}

/** The checksum file holds one bare sum, or lines of a sum and a file name. */
async function downloadChecked(folder: string, name: string, checksums: string): Promise<Buffer> {
  const lines = (await download(`${folder}/${checksums}`)).toString().trim().split('\n');
  const [expected] =
    lines.map((line) => line.trim().split(/[\s*]+/)).find(([, file = name]) => file === name) ?? [];
  const content = await download(`${folder}/${name}`);
  if (createHash('sha256').update(content).digest('hex') !== expected) {
    throw new Error(`${folder}/${name} does not match its published checksum`);
  }
  return content;
}

export interface ReleaseSites {
  kubernetes: string;
  etcd: string;
}

export const RELEASE_SITES: ReleaseSites = {
  kubernetes: 'https://dl.k8s.io/release',
  etcd: 'https://github.com/etcd-io/etcd/releases/download',
};

export function releaseInstaller(
  sites: ReleaseSites,
  { platform, arch }: { platform: string; arch: string } = process,
): Installer {
  return async (target, scratch) => {
    if (platform !== 'linux') throw new Error('kube-apiserver is released for Linux only');
    const architecture = arch === 'x64' ? 'amd64' : arch;

    const folder = `${sites.kubernetes}/v${KUBERNETES_VERSION}/bin/linux/${architecture}`;
    for (const name of PROGRAMS.filter((program) => program !== 'etcd')) {
      const content = await downloadChecked(folder, name, `${name}.sha256`);
      await writeFile(join(target, name), content, { mode: 0o755 });
    }

    const release = `etcd-v${ETCD_VERSION}-linux-${architecture}`;
    const archive = `${release}.tar.gz`;
    const content = await downloadChecked(`${sites.etcd}/v${ETCD_VERSION}`, archive, 'SHA256SUMS');
    await writeFile(join(scratch, archive), content);
    await run('tar', ['-xzf', archive, `${release}/etcd`], { cwd: scratch });
    await rename(join(scratch, release, 'etcd'), join(target, 'etcd'));
  };
}
