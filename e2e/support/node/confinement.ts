import { spawn } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { createInterface } from 'node:readline';
import { HIERARCHIES, moveToCgroup } from './cgroups';

/**
 * The node's users and groups are these ids of the machine, which lie above those that useradd and
 * systemd give out. Mapping its root to the machine's root would leave the machine's sysctls
 * writable, and a kubelet writes them.
 */
export const FIRST_ID = 1_900_000_000;
export const ID_COUNT = 65_536;

export const NAMESPACES = ['--mount', '--pid', '--net', '--cgroup', '--uts', '--ipc'];

const MACHINE_SYSCTLS = ['vm/overcommit_memory', 'kernel/panic', 'kernel/core_pattern'];
const DEVICES = ['null', 'zero', 'full', 'random', 'urandom', 'tty'];

/** Only a program that starts after the ids are mapped has privileges in the user namespace. */
const AWAIT_MAPPING = 'echo unshared && read -r _ && exec "$@"';

/** Starts in the folder that becomes the root. Afterwards no mount leads back to the machine. */
const ENTER_ROOT = `
set -e
for name in ${MACHINE_SYSCTLS.join(' ')}; do
  if [ -w "/proc/sys/$name" ]; then
    echo "The node is not confined: it could write the machine's sysctl $name." >&2
    exit 1
  fi
done

root=$PWD
mount --bind "$root" "$root"
cd "$root"
mount -t proc proc proc
mount -t sysfs sysfs sys
mount -t tmpfs -o mode=755 tmpfs sys/fs/cgroup
for hierarchy in ${HIERARCHIES.join(' ')}; do
  folder=sys/fs/cgroup/\${hierarchy#name=}
  case $hierarchy in name=*) hierarchy=none,$hierarchy ;; esac
  mkdir "$folder"
  mount -t cgroup -o "$hierarchy" cgroup "$folder"
done

for name in ${DEVICES.join(' ')}; do
  touch "dev/$name"
  mount --bind "/dev/$name" "dev/$name"
done
mkdir dev/pts dev/shm dev/mqueue
mount -t devpts -o newinstance,ptmxmode=666 devpts dev/pts
mount -t tmpfs tmpfs dev/shm
mount -t mqueue mqueue dev/mqueue
ln -s pts/ptmx dev/ptmx
ln -s /proc/self/fd dev/fd

mkdir machine
bin/pivot_root . machine
/bin/umount -l /machine
/bin/rmdir /machine
/bin/mount --make-rshared /
cd /
echo confined
exec /bin/sh "$1"
`;

export interface Confined {
  /** A process in the node's network namespace. */
  pid: number;
  ended: Promise<unknown>;
  /** What it printed, once it has ended. */
  failure(): string | undefined;
}

/**
 * Runs a script as process 1 of its own user, mount, pid, network, cgroup, UTS and IPC namespaces,
 * with `root` as its `/`. Killing the cgroup's processes ends it.
 */
export async function confine(root: string, cgroup: string[], init: string): Promise<Confined> {
  const inner = ['unshare', ...NAMESPACES, '--kill-child', 'sh', '-c', ENTER_ROOT, 'sh', init];
  const child = spawn('unshare', ['--user', 'sh', '-c', AWAIT_MAPPING, 'sh', ...inner], {
    uid: FIRST_ID,
    gid: FIRST_ID,
    cwd: root,
    env: { NODE_ENV: 'test', PATH: '/usr/bin:/bin', HOME: '/root' },
    detached: true,
  });
  let errors = '';
  let hasEnded = false;
  child.stderr.on('data', (text) => (errors += text));
  child.stdin.on('error', () => {});
  child.once('error', (error) => (errors += error.message));
  const ended = new Promise((resolve) => child.once('close', resolve));
  void ended.then(() => (hasEnded = true));

  const steps = createInterface(child.stdout)[Symbol.asyncIterator]();
  async function reached(step: string): Promise<void> {
    if ((await steps.next()).value === step) return;
    await ended;
    throw new Error(`The node's namespaces could not be set up:\n${errors}`);
  }

  const pid = child.pid!;
  try {
    await reached('unshared');
    moveToCgroup(cgroup, pid);
    for (const map of ['uid_map', 'gid_map']) {
      writeFileSync(`/proc/${pid}/${map}`, `0 ${FIRST_ID} ${ID_COUNT}`);
    }
    child.stdin.write('\n');
  } finally {
    child.stdin.end();
  }
  await reached('confined');
  // It only waits for process 1, which would stay a zombie if both were killed at once.
  moveToCgroup(cgroup.map(dirname), pid);
  return { pid, ended, failure: () => (hasEnded ? errors : undefined) };
}
