import { chmodSync, closeSync, mkdirSync, openSync, readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import Libsql from 'libsql';
import { causeOf } from './errors';

const OUR_FILES = /^(fleetglass\.(db|lock)|history\.db|replaced-|demo$)/;

/** Long enough for a previous server that is shutting down to release the lock. */
const LOCK_TIMEOUT_MS = 2000;

/** Makes the folder and the file as needed, for their user alone. Returns the file's path. */
export function privateFile(folder: string, name: string): string {
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  const { mode, uid } = statSync(folder);
  // A folder that holds anything else, or is another user's, keeps its mode.
  const isOurs = (): boolean => readdirSync(folder).every((one) => OUR_FILES.test(one));
  if ((mode & 0o077) !== 0 && uid === process.getuid?.() && isOurs())
    chmodSync(folder, mode & 0o700);
  const file = join(folder, name);
  closeSync(openSync(file, 'a', 0o600));
  return file;
}

/**
 * Keeps other servers and restores out until the returned function is called. It is a file lock, so
 * it is released however the process ends.
 */
export function lockFolder(folder: string): () => void {
  let lock: Libsql.Database | undefined;
  try {
    const held = (lock = new Libsql(privateFile(folder, 'fleetglass.lock')));
    held.exec(
      `PRAGMA busy_timeout = ${LOCK_TIMEOUT_MS}; PRAGMA journal_mode = OFF; BEGIN EXCLUSIVE`,
    );
    return () => void held.close();
  } catch (error) {
    lock?.close();
    const isHeld = (error as { code?: string }).code === 'SQLITE_BUSY';
    const cause = isHeld
      ? 'it is locked, because another Fleetglass is running with it. End that one, or choose another folder with --data-dir'
      : causeOf(error);
    throw new Error(`Cannot use the data folder ${folder}: ${cause}.`);
  }
}
