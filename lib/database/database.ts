import { closeSync, mkdirSync, openSync } from 'node:fs';
import { join } from 'node:path';
import Libsql from 'libsql';
import { messageOf } from '@/lib/api/errors';
import { FORMAT_VERSION, MIGRATIONS } from './migrations';

export type Database = Libsql.Database;

const FILE_NAME = 'fleetglass.db';

/** Opens the embedded database, made or migrated as needed. One from a newer release is refused. */
export function openDatabase(folder: string): Database {
  const file = join(folder, FILE_NAME);
  let database: Database | undefined;
  try {
    mkdirSync(folder, { recursive: true, mode: 0o700 });
    closeSync(openSync(file, 'a', 0o600));
    database = new Libsql(file);
    database.exec('PRAGMA busy_timeout = 5000');
    const format = formatOf(database);
    if (format > FORMAT_VERSION) {
      throw new Error(
        `it has format ${format} and this release reads up to ${FORMAT_VERSION}, so it needs ` +
          'a newer Fleetglass',
      );
    }
    database.exec('PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL');
    if (format < FORMAT_VERSION) migrate(database);
    return database;
  } catch (error) {
    database?.close();
    const advice = 'Another folder can be chosen with --data-dir.';
    throw new Error(`Cannot open the database ${file}: ${messageOf(error)}. ${advice}`);
  }
}

function formatOf(database: Database): number {
  return (database.prepare('PRAGMA user_version').get() as { user_version: number }).user_version;
}

/** All or nothing. The format is read again inside, since another process may have come first. */
function migrate(database: Database): void {
  const run = database.transaction(() => {
    for (const migration of MIGRATIONS.slice(formatOf(database))) database.exec(migration);
    database.exec(`PRAGMA user_version = ${FORMAT_VERSION}`);
  });
  run.immediate();
}
