import { messageOf } from '@/lib/api/errors';

/** Causes by the error codes of SQLite and of the system. The advice applies to the data folder. */
const KNOWN_CAUSES: [codes: RegExp, cause: string, advice?: string][] = [
  [/^(SQLITE_FULL|SQLITE_IOERR_SHMSIZE|ENOSPC|EDQUOT)$/, 'the disk is full', 'Free some space'],
  [
    /^(SQLITE_READONLY|SQLITE_CANTOPEN|SQLITE_PERM|EROFS|EACCES|EPERM)/,
    'it cannot be written',
    "Give Fleetglass's user the folder and its files, or choose another with --data-dir",
  ],
  [
    /^SQLITE_(BUSY|LOCKED)/,
    'another program has locked it',
    'End that program, or choose another --data-dir',
  ],
  [
    /^SQLITE_(CORRUPT|NOTADB)/,
    'it is damaged',
    'Put a backup in its place with "fleetglass restore", or move it away to start afresh',
  ],
  [
    /^(SQLITE_IOERR|EIO$|EFBIG)/,
    'the disk refused to read or write it, and may be full or failing',
  ],
  [
    /^(EEXIST|ENOTDIR|EISDIR)$/,
    'a file is where a folder must be, or the reverse',
    'Check --data-dir',
  ],
];

/** For damage that a check found, where SQLite raised no error of its own. */
export function damageError(): Error {
  return Object.assign(new Error('it is damaged'), { code: 'SQLITE_CORRUPT' });
}

/** Describes an error from the data folder, with advice on what to do. */
export function causeOf(error: unknown): string {
  return wordsFor(error).join('. ');
}

/** Describes an error from a file outside the data folder, to which the advice would not apply. */
export function causeWithoutAdvice(error: unknown): string {
  return wordsFor(error)[0];
}

export function isDatabaseError(error: unknown): boolean {
  return codeOf(error).startsWith('SQLITE_');
}

function wordsFor(error: unknown): [cause: string, advice?: string] {
  const found = KNOWN_CAUSES.find(([codes]) => codes.test(codeOf(error)));
  if (!found) return [messageOf(error)];
  const [, ...words] = found;
  return words;
}

export function codeOf(error: unknown): string {
  if (!(error instanceof Error)) return '';
  // libsql gives this one no code when it comes from preparing a statement.
  if (error.message.includes('readonly database')) return 'SQLITE_READONLY';
  return 'code' in error ? String(error.code) : '';
}
