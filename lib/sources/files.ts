import { readFileSync } from 'node:fs';
import { legacyHookDecode } from '@exodus/bytes/encoding-lite.js';
import { messageOf } from '@/lib/api/errors';

const FILE_CAUSES: Record<string, string> = {
  ENOENT: 'it does not exist',
  ENOTDIR: 'part of its path is not a folder',
  EACCES: 'permission is denied',
  EISDIR: 'it is a folder',
};

/** Why a file could not be read or understood, without its path. */
export function fileCause(error: unknown): string {
  const code = error instanceof Error && 'code' in error ? String(error.code) : '';
  return FILE_CAUSES[code] ?? messageOf(error);
}

export function readTextFile(path: string): string {
  try {
    return legacyHookDecode(readFileSync(path));
  } catch (error) {
    throw new Error(`cannot read ${path}: ${fileCause(error)}`);
  }
}
