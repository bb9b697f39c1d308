import { basename, join } from 'node:path';
import { firstThatWorks, isExecutable } from '@/e2e/support/commands';
import {
  condaInstaller,
  debianInstaller,
  type Installer,
  KUBERNETES_VERSION,
  PROGRAMS,
} from '@/e2e/support/servers/installers';
import { cacheFolder, findPrograms, installInto } from '@/e2e/support/servers/programs';

const CONDA_PACKAGES = ['kubernetes-node', 'kubernetes-server'].map(
  (name) => `${name}=${KUBERNETES_VERSION}`,
);
const CONDA_PROGRAMS = ['kubelet', 'kube-scheduler'];

const DEBIAN_PACKAGES = ['containerd', 'runc', 'busybox-static', 'containernetworking-plugins'];
const DEBIAN_PROGRAMS = [
  'bin/busybox',
  'usr/bin/containerd',
  'usr/bin/containerd-shim-runc-v2',
  'usr/bin/ctr',
  'usr/sbin/runc',
  'usr/lib/cni/loopback',
  'usr/lib/cni/static',
];

async function cached(name: string, programs: string[], install: Installer, advice: string) {
  const folder = cacheFolder(process.env, name);
  const paths = programs.map((program) => join(folder, basename(program)));
  if (!paths.every(isExecutable)) {
    await firstThatWorks({ [folder]: () => installInto(folder, install) }, advice);
  }
  return paths;
}

/**
 * The paths of all the programs that a node runs. Those that only a node needs have cache folders
 * of their own, so that no other test waits for them.
 */
export async function findNodePrograms(): Promise<string[]> {
  const controlPlane = await findPrograms([...PROGRAMS]);
  const kubernetes = await cached(
    `kubernetes-node-${KUBERNETES_VERSION}`,
    CONDA_PROGRAMS,
    condaInstaller(CONDA_PACKAGES, CONDA_PROGRAMS),
    `A real node needs micromamba on PATH, to install ${CONDA_PROGRAMS.join(' and ')}.`,
  );
  const runtime = await cached(
    'container-runtime',
    DEBIAN_PROGRAMS,
    debianInstaller(DEBIAN_PACKAGES, DEBIAN_PROGRAMS),
    `A real node needs Debian 12's packages ${DEBIAN_PACKAGES.join(', ')}.`,
  );
  return [...Object.values(controlPlane), ...kubernetes, ...runtime];
}
