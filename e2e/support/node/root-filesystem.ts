import { linkSync, realpathSync, statSync } from 'node:fs';
import { basename, join } from 'node:path';
import { findExecutable, run } from '@/e2e/support/commands';
import { FIRST_ID } from './confinement';
import { copyProgram, installBusybox, makeFolder } from './files';

export const PROGRAM_FOLDER = '/usr/bin';

const EMPTY_FOLDERS = ['/dev', '/proc', '/root', '/run', '/sys', '/var/lib', '/var/log'];

/** A kubelet passes options that busybox's own do not know. */
const MACHINE_PROGRAMS = ['mount', 'umount'];

async function librariesOf(program: string): Promise<string[]> {
  // It fails for a program that is linked statically.
  const listing = await run('ldd', [program]).catch(() => '');
  return listing.match(/\/\S+(?= \(0x)/g) ?? [];
}

/** A hard link shares its owner and mode with the original, so neither may be changed afterwards. */
function linkOrCopy(program: string, root: string): void {
  const path = join(PROGRAM_FOLDER, basename(program));
  // Others must be able to read and run it, but not to change it, and it must not be setuid.
  if ((statSync(program).mode & 0o6007) === 0o5) {
    try {
      return linkSync(realpathSync(program), join(root, path));
    } catch {
      // It is on another disk.
    }
  }
  copyProgram(program, root, path);
}

/**
 * Completes the folder that becomes the node's `/`, and gives it to the node's root user. It holds
 * all that the node needs, so that a pod with a hostPath sees none of this machine's files.
 */
export async function completeRoot(root: string, busybox: string, programs: string[]) {
  for (const path of [...EMPTY_FOLDERS, PROGRAM_FOLDER]) makeFolder(root, path);
  makeFolder(root, '/tmp', 0o1777);
  await installBusybox(busybox, root);
  const all = [...programs, ...MACHINE_PROGRAMS.map((name) => findExecutable(name)!)];
  const libraries = await Promise.all(all.map(librariesOf));
  for (const library of new Set(libraries.flat())) copyProgram(library, root, library);
  await run('chown', ['-R', '--no-dereference', `${FIRST_ID}:${FIRST_ID}`, root]);
  for (const program of all) linkOrCopy(program, root);
}
