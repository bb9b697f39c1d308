import { expect, test } from 'vitest';
import { cgroupFolders, HIERARCHIES } from './cgroups';

/** A process in the cgroup `/box/job`, on a machine that mounts `/box` of each hierarchy. */
function foldersWith(hierarchies: string[]): string[] {
  const memberships = hierarchies.map((name, index) => `${index + 1}:${name}:/box/job`);
  const mounts = hierarchies.map(
    (name) => `33 32 0:30 /box /sys/fs/cgroup/${name} rw shared:9 - cgroup cgroup rw,${name}`,
  );
  return cgroupFolders([...memberships, '0::/'].join('\n'), mounts.join('\n'));
}

test("a cgroup's folder is its path below the root of the mount", () => {
  expect(foldersWith(HIERARCHIES)).toEqual(HIERARCHIES.map((name) => `/sys/fs/cgroup/${name}/job`));
});

test('cgroup v2, co-mounted controllers and a missing hierarchy are each refused by name', () => {
  const others = HIERARCHIES.filter((name) => name !== 'cpu' && name !== 'cpuacct');
  expect(() => foldersWith([])).toThrow('only cgroup v2');
  expect(() => foldersWith([...others, 'cpu,cpuacct'])).toThrow('cpu,cpuacct are mounted together');
  expect(() => foldersWith([...others, 'cpu'])).toThrow('cpuacct is not mounted');
});
