import { spawnSync } from 'node:child_process';
import { chmodSync, chownSync, readFileSync, statSync } from 'node:fs';
import { expect, test } from 'vitest';
import { scratchFolder } from '@/e2e/support/kubeconfigs';
import { testSignal } from '@/e2e/support/local-fleet';
import { UPLOAD } from './files';
import { PROLOGUE } from './script';

const NOBODY = 65_534;

test('a user who is not root replaces their own read-only file, which stays read-only', () => {
  const { folder, write } = scratchFolder(testSignal());
  const file = write('config', 'old');
  const user = process.getuid() === 0 ? { uid: NOBODY, gid: NOBODY } : {};
  if (user.uid) for (const path of [folder, file]) chownSync(path, NOBODY, NOBODY);
  chmodSync(file, 0o440);
  const args = ['-c', `${PROLOGUE}\n${UPLOAD.text}`, UPLOAD.name, './config', '3', 'true', 'id'];
  const { status, stderr } = spawnSync('sh', args, { ...user, cwd: folder, input: 'new' });
  expect([status, String(stderr)]).toEqual([0, '']);
  expect([readFileSync(file, 'utf8'), statSync(file).mode & 0o777]).toEqual(['new', 0o440]);
});
