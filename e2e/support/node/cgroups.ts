import { chownSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join, relative } from 'node:path';

/** The cgroup v1 hierarchies without which a kubelet or runc does not start. */
export const HIERARCHIES = [
  'blkio',
  'cpu',
  'cpuacct',
  'cpuset',
  'devices',
  'freezer',
  'memory',
  'name=systemd',
  'pids',
];

/**
 * The folders of a process's cgroup, one in each hierarchy, from its `cgroup` and `mountinfo` files.
 * Throws if the machine's cgroups are laid out in a way that the node does not support.
 */
export function cgroupFolders(memberships: string, mountinfo: string): string[] {
  const groups = [...memberships.matchAll(/^\d+:([^:]+):(.*)$/gm)];
  if (groups.length === 0) throw new Error('it has only cgroup v2, and the node needs cgroup v1');
  const mounts = [...mountinfo.matchAll(/^\S+ \S+ \S+ (\S+) (\S+) .* - cgroup \S+ (\S+)$/gm)];

  return HIERARCHIES.map((hierarchy) => {
    const lists = (names = '') => names.split(',').includes(hierarchy);
    const [, controllers, path] = groups.find((group) => lists(group[1])) ?? [];
    const [, mountRoot, mountPoint] = mounts.find((mount) => lists(mount[3])) ?? [];
    if (!path || !mountRoot || !mountPoint) {
      throw new Error(`the cgroup v1 hierarchy ${hierarchy} is not mounted`);
    }
    if (controllers !== hierarchy) {
      throw new Error(`the cgroup controllers ${controllers} are mounted together`);
    }
    return join(mountPoint, relative(mountRoot, path));
  });
}

export function ownCgroupFolders(): string[] {
  const read = (name: string) => readFileSync(`/proc/self/${name}`, 'utf8');
  return cgroupFolders(read('cgroup'), read('mountinfo'));
}

/** Makes a cgroup that this user may subdivide. */
export function createCgroup(folders: string[], owner: number): void {
  for (const folder of folders) {
    mkdirSync(folder);
    const files = readdirSync(folder);
    // A new cpuset has no processors and no memory, and so takes no process.
    for (const name of ['cpuset.cpus', 'cpuset.mems'].filter((one) => files.includes(one))) {
      writeFileSync(join(folder, name), readFileSync(join(folder, '..', name)));
    }
    for (const name of ['.', ...files]) chownSync(join(folder, name), owner, owner);
  }
}

export function moveToCgroup(folders: string[], pid: number): void {
  for (const folder of folders) writeFileSync(join(folder, 'cgroup.procs'), String(pid));
}
