import { spawnSync } from 'node:child_process';
import { accessSync, constants, readFileSync } from 'node:fs';
import { release, tmpdir } from 'node:os';
import { findExecutable } from '@/e2e/support/commands';
import { ownCgroupFolders } from './cgroups';
import { FIRST_ID, ID_COUNT, NAMESPACES } from './confinement';

const COMMANDS = ['unshare', 'nsenter', 'mount', 'umount', 'ldd', 'tar', 'openssl'];

function requireIdRange(map: 'uid_map' | 'gid_map'): void {
  const isCovered = readFileSync(`/proc/self/${map}`, 'utf8')
    .split('\n')
    .map((line) => line.trim().split(/\s+/).map(Number))
    .some(([first = 0, , count = 0]) => first <= FIRST_ID && FIRST_ID + ID_COUNT <= first + count);
  if (!isCovered) throw new Error(`its ${map} lacks the ${ID_COUNT} ids from ${FIRST_ID}`);
}

function requireAsNodeUser(problem: string, program: string, args: string[]): void {
  const options = { uid: FIRST_ID, gid: FIRST_ID, cwd: '/', encoding: 'utf8' } as const;
  const { status, stderr, error } = spawnSync(program, args, options);
  if (status === 0) return;
  const detail = error?.message ?? stderr.trim();
  throw new Error(detail ? `${problem} (${detail})` : problem);
}

function check(): void {
  if (process.platform !== 'linux') throw new Error('it does not run Linux');
  if (process.getuid?.() !== 0) throw new Error('the command was not run as root');
  const [major = 0, minor = 0] = release().split('.').map(Number);
  if (major < 5 || (major === 5 && minor < 11)) {
    throw new Error('overlay mounts in a user namespace need Linux 5.11 or later');
  }
  const missing = COMMANDS.filter((name) => !findExecutable(name));
  if (missing.length > 0) throw new Error(`${missing.join(', ')} not found on PATH`);

  for (const folder of ownCgroupFolders()) accessSync(folder, constants.W_OK);
  requireIdRange('uid_map');
  requireIdRange('gid_map');
  const trial = ['--map-root-user', ...NAMESPACES, '--fork', '--mount-proc', 'true'];
  requireAsNodeUser('an unprivileged user cannot make namespaces', 'unshare', trial);
  requireAsNodeUser(`an unprivileged user cannot enter ${tmpdir()}`, 'test', ['-x', tmpdir()]);
}

/** Why this machine cannot host a confined node, if it cannot. Finding out changes nothing. */
export function whyNoNode(): string | undefined {
  try {
    check();
    return undefined;
  } catch (error) {
    return `This machine cannot host a real node: ${(error as Error).message}.`;
  }
}
