import { rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import Libsql from 'libsql';
import { causeOf, damageError } from './errors';
import { privateFile } from './folder';
import { MIGRATIONS } from './migrations';
import { atomically } from './transaction';

export type Database = Libsql.Database;

export interface DatabaseFile {
  name: string;
  /** Entry N migrates the database from format N to format N + 1. */
  migrations: readonly string[];
  /** Work that cannot be done in the migration's transaction. It must be safe to repeat. */
  beforeMigrating?(database: Database, format: number): void;
  /** What must be set before a new file has anything in it. */
  firstPragmas?: string;
  pragmas: string;
  /** Run an integrity check at each opening, which only a small file can afford. */
  isChecked?: boolean;
}

const SYNC_EACH_WRITE = 'PRAGMA synchronous = FULL';

export const MAIN_FILE: DatabaseFile = {
  name: 'fleetglass.db',
  migrations: MIGRATIONS,
  pragmas: SYNC_EACH_WRITE,
  isChecked: true,
};

export const WAIT_FOR_LOCKS = 'PRAGMA busy_timeout = 5000';

/** Opens a database, made or migrated as needed. One that is refused is left as it was. */
export function openDatabase(folder: string, kept = MAIN_FILE): Database {
  let database: Database | undefined;
  const path = join(folder, kept.name);
  let isNew = false;
  try {
    const found = statSync(path, { throwIfNoEntry: false });
    // SQLite would take it for a new database, and all that it held would be silently gone.
    if (found?.size === 0) throw damageError();
    isNew = !found;
    database = new Libsql(privateFile(folder, kept.name));
    database.exec(WAIT_FOR_LOCKS);
    const format = checkDatabase(database, kept);
    if (format === 0 && kept.firstPragmas) database.exec(kept.firstPragmas);
    database.exec(`PRAGMA journal_mode = WAL; ${kept.pragmas}`);
    kept.beforeMigrating?.(database, format);
    // This runs even with nothing to migrate, so that a lock shows now and not at the first save.
    migrate(database, kept.migrations);
    return database;
  } catch (error) {
    database?.close();
    if (isNew && statSync(path, { throwIfNoEntry: false })?.size === 0) rmSync(path);
    throw new Error(`Cannot open the database ${path}: ${causeOf(error)}.`);
  }
}

/** Returns its format. Throws unless this release can use it. */
export function checkDatabase(database: Database, { migrations, isChecked }: DatabaseFile): number {
  const format = formatOf(database);
  if (format > migrations.length) {
    throw new Error(
      `it has format ${format} and this release reads up to ${migrations.length}, so it needs ` +
        'a newer Fleetglass',
    );
  }
  if (format <= 0 && valueOf(database, 'SELECT count(*) FROM sqlite_schema') !== 0) {
    throw new Error("it is another program's. Choose another folder with --data-dir");
  }
  if (isChecked && valueOf(database, 'PRAGMA quick_check(1)') !== 'ok') throw damageError();
  return format;
}

function valueOf(database: Database, query: string): unknown {
  return (database.prepare(query).raw().get() as unknown[])[0];
}

function formatOf(database: Database): number {
  return valueOf(database, 'PRAGMA user_version') as number;
}

/** The format is read again inside, since another process may have come first. */
export function migrate(database: Database, migrations: readonly string[]): void {
  atomically(database, () => {
    const due = migrations.slice(formatOf(database));
    if (due.length > 0)
      database.exec(`${due.join('\n')} PRAGMA user_version = ${migrations.length}`);
  });
}

/** Makes a write that reaches the disk with the next ordinary one. It outlasts a crash of the process. */
export function withoutSync(database: Database, write: () => void): void {
  database.exec('PRAGMA synchronous = NORMAL');
  try {
    write();
  } finally {
    database.exec(SYNC_EACH_WRITE);
  }
}
