import { mkdir, mkdtemp, rename, rm } from 'node:fs/promises';
import { homedir } from 'node:os';
import { dirname, join } from 'node:path';
import { findExecutable, firstThatWorks, pathFolders } from '@/e2e/support/commands';
import {
  CONDA_PACKAGES,
  condaInstaller,
  debianInstaller,
  HELM_PACKAGE,
  HELM_VERSION,
  type Installer,
  KUBERNETES_VERSION,
  PROGRAMS,
  RELEASE_SITES,
  releaseInstaller,
} from './installers';

export type ProgramName = (typeof PROGRAMS)[number];

const INSTALLERS: Record<string, Installer> = {
  micromamba: condaInstaller(CONDA_PACKAGES, PROGRAMS),
  "the makers' releases": releaseInstaller(RELEASE_SITES),
};

export function cacheFolder(env: NodeJS.ProcessEnv, name: string): string {
  return join(env.XDG_CACHE_HOME || join(homedir(), '.cache'), 'fleetglass', name);
}

/** The folder is renamed into place when it is complete, so two installs can run at once. */
export async function installInto(folder: string, install: Installer): Promise<void> {
  await mkdir(dirname(folder), { recursive: true });
  const scratch = await mkdtemp(`${folder}-partial-`);
  try {
    const target = join(scratch, 'programs');
    await mkdir(target);
    await install(target, scratch);
    await rename(target, folder).catch((error: NodeJS.ErrnoException) => {
      if (error.code !== 'ENOTEMPTY' && error.code !== 'EEXIST') throw error;
    });
  } finally {
    await rm(scratch, { recursive: true, force: true });
  }
}

/**
 * The paths of control-plane programs: from KUBEBUILDER_ASSETS, then PATH, else installed into the
 * user's cache folder. Throws, saying what to install, when there is no way to get one.
 */
export async function findPrograms<Name extends ProgramName>(
  names: Name[],
  { env = process.env, installers = INSTALLERS } = {},
): Promise<Record<Name, string>> {
  const cache = cacheFolder(env, `kubernetes-${KUBERNETES_VERSION}`);
  const assets = env.KUBEBUILDER_ASSETS ? [env.KUBEBUILDER_ASSETS] : [];
  const folders = [...assets, ...pathFolders(env), cache];

  const locate = (): Record<Name, string> => {
    // Programs beside the API server match its version, while a kubectl on PATH may not.
    const server = findExecutable('kube-apiserver', folders);
    const preferred = server ? [...assets, dirname(server), ...folders] : folders;
    const found = names.map((name) => [name, findExecutable(name, preferred)]);
    const missing = found.filter(([, path]) => !path).map(([name]) => name);
    if (missing.length > 0) throw new Error(`${missing.join(', ')} not found`);
    return Object.fromEntries(found);
  };

  const installs = Object.entries(installers).map(([way, install]) => [
    way,
    () => installInto(cache, install).then(locate),
  ]);
  return firstThatWorks(
    {
      [`KUBEBUILDER_ASSETS, PATH and ${cache}`]: async () => locate(),
      ...Object.fromEntries(installs),
    },
    `A real control plane needs ${names.join(', ')}. Install them, for example with ` +
      `"micromamba create -p DIR -c conda-forge ${CONDA_PACKAGES.join(' ')}", ` +
      'and put their folder on PATH or in KUBEBUILDER_ASSETS.',
  );
}

/** From PATH, else installed into a cache folder of its own, so that no other test waits for it. */
export async function findHelm({
  env = process.env,
  install = condaInstaller([HELM_PACKAGE], ['helm']),
} = {}): Promise<string> {
  const cache = cacheFolder(env, `helm-${HELM_VERSION}`);
  const locate = (): string => {
    const found = findExecutable('helm', [...pathFolders(env), cache]);
    if (!found) throw new Error('helm not found');
    return found;
  };
  return firstThatWorks(
    {
      [`PATH and ${cache}`]: async () => locate(),
      micromamba: () => installInto(cache, install).then(locate),
    },
    "The chart's tests need Helm 3 or 4. Install it, for example with " +
      `"micromamba create -p DIR -c conda-forge ${HELM_PACKAGE}", and put its folder on PATH.`,
  );
}

/** Prometheus and promtool, from PATH or else from Debian's package. conda-forge's lacks promtool. */
export async function findPrometheus(): Promise<{ prometheus: string; promtool: string }> {
  const cache = cacheFolder(process.env, 'prometheus');
  const locate = async () => {
    const folders = [...pathFolders(), cache];
    const prometheus = findExecutable('prometheus', folders);
    const promtool = findExecutable('promtool', folders);
    if (!prometheus || !promtool) throw new Error('prometheus or promtool not found');
    return { prometheus, promtool };
  };
  const install = debianInstaller(['prometheus'], ['usr/bin/prometheus', 'usr/bin/promtool']);
  return firstThatWorks(
    {
      [`PATH and ${cache}`]: locate,
      "Debian's package": () => installInto(cache, install).then(locate),
    },
    'The tests of charts need prometheus and promtool. Put their folder on PATH.',
  );
}
