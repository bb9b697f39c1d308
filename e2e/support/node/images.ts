import { createHash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { run } from '@/e2e/support/commands';
import { copyProgram, installBusybox, makeFolder, writeFiles } from './files';

/** Each has the page `/www/index.html`. */
export const IMAGES = {
  /** By default it waits, and ends on SIGTERM. */
  busybox: 'localhost/busybox:1',
  /** It has only `httpd` and `sleep`. By default it serves its page on port 8080. */
  noShell: 'localhost/no-shell:1',
};

const COMMON_FILES = {
  '/etc/passwd': 'root:x:0:0:root:/:/bin/sh\n',
  '/etc/group': 'root:x:0:\n',
  '/www/index.html': 'Hello from a pod\n',
};

/** Packs a folder as a layer, and gives its entry for the manifest. */
async function pack(scratch: string, name: keyof typeof IMAGES, command: string[]) {
  const root = join(scratch, name);
  writeFiles(root, COMMON_FILES);
  makeFolder(root, '/tmp', 0o1777);
  const layer = `${name}.tar`;
  await run('tar', ['-cf', layer, '-C', name, '.'], { cwd: scratch });
  const digest = createHash('sha256')
    .update(readFileSync(join(scratch, layer)))
    .digest('hex');
  const config = {
    os: 'linux',
    architecture: process.arch === 'x64' ? 'amd64' : process.arch,
    config: { Env: ['PATH=/bin'], Cmd: command },
    rootfs: { type: 'layers', diff_ids: [`sha256:${digest}`] },
  };
  writeFiles(scratch, { [`${name}.json`]: JSON.stringify(config) });
  return { RepoTags: [IMAGES[name]], Config: `${name}.json`, Layers: [layer] };
}

/** Writes both images into one archive, in the format of `docker save`. */
export async function buildImages(busybox: string, scratch: string, archive: string) {
  await installBusybox(busybox, join(scratch, 'busybox'));
  // Busybox acts as the command that it is named after.
  for (const path of ['/bin/httpd', '/bin/sleep']) {
    copyProgram(busybox, join(scratch, 'noShell'), path);
  }
  const manifest = [
    await pack(scratch, 'busybox', ['sh', '-c', 'trap "exit 0" TERM; sleep 365d & wait']),
    await pack(scratch, 'noShell', ['httpd', '-f', '-p', '8080', '-h', '/www']),
  ];
  writeFiles(scratch, { 'manifest.json': JSON.stringify(manifest) });
  const members = manifest.flatMap(({ Config, Layers }) => [Config, ...Layers]);
  await run('tar', ['-cf', archive, 'manifest.json', ...members], { cwd: scratch });
}
