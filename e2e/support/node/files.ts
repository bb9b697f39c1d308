import { chmodSync, copyFileSync, mkdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { run } from '@/e2e/support/commands';

/** Writes files under a root, by their paths from it. Whatever the umask, all may read them. */
export function writeFiles(root: string, files: Record<string, string>): void {
  for (const [path, content] of Object.entries(files)) {
    makeFolder(root, dirname(path));
    writeFileSync(join(root, path), content);
    chmodSync(join(root, path), 0o644);
  }
}

export function makeFolder(root: string, path: string, mode = 0o755): void {
  if (path !== dirname(path)) makeFolder(root, dirname(path));
  mkdirSync(join(root, path), { recursive: true });
  chmodSync(join(root, path), mode);
}

export function copyProgram(source: string, root: string, path: string): void {
  makeFolder(root, dirname(path));
  copyFileSync(source, join(root, path));
  chmodSync(join(root, path), 0o755);
}

/** Fills the root's `/bin` with busybox and its commands. */
export async function installBusybox(busybox: string, root: string): Promise<void> {
  copyProgram(busybox, root, '/bin/busybox');
  const commands = (await run(busybox, ['--list'])).trim().split('\n');
  for (const name of commands.filter((command) => command !== 'busybox')) {
    symlinkSync('busybox', join(root, 'bin', name));
  }
}
