import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { openDatabase, type DatabaseFile } from '@/lib/database/database';
import { redactStored } from './redact-stored';

/**
 * History has a file of its own, so that its writes never hold a lock that a request waits for, and
 * so that its size can be bounded and all of it purged. A released migration never changes.
 */
export const HISTORY_FILE: DatabaseFile = {
  name: 'history.db',
  firstPragmas: 'PRAGMA auto_vacuum = INCREMENTAL',
  // A power cut may take the last moments of history, which then show as a gap.
  pragmas: 'PRAGMA synchronous = NORMAL; PRAGMA journal_size_limit = 4000000',
  // Format 1 was redacted by names alone, and may hold passwords.
  beforeMigrating: (database, format) => (format === 1 ? redactStored(database) : undefined),
  migrations: [
    `CREATE TABLE entries (
       id INTEGER PRIMARY KEY AUTOINCREMENT, at INTEGER NOT NULL, first_at INTEGER NOT NULL,
       count INTEGER NOT NULL, type TEXT NOT NULL, cluster TEXT NOT NULL, kind TEXT NOT NULL,
       namespace TEXT NOT NULL, name TEXT NOT NULL, uid TEXT NOT NULL, title TEXT NOT NULL,
       workload TEXT, manager TEXT, late INTEGER NOT NULL, guard_kind TEXT NOT NULL,
       guard_namespace TEXT NOT NULL, worth INTEGER NOT NULL, bytes INTEGER NOT NULL
     ) STRICT;
     CREATE INDEX entries_by_time ON entries (at);
     CREATE INDEX entries_by_name ON entries (name, at);
     CREATE INDEX entries_by_worth ON entries (cluster, worth, at);
     CREATE TABLE details (
       id INTEGER PRIMARY KEY, fields TEXT NOT NULL, more_fields INTEGER NOT NULL, object BLOB
     ) STRICT;
     CREATE TRIGGER details_go_too AFTER DELETE ON entries
       BEGIN DELETE FROM details WHERE id = old.id; END;
     CREATE TABLE guard_kinds (kind TEXT PRIMARY KEY) STRICT;
     CREATE TABLE watches (
       cluster TEXT NOT NULL, kind TEXT NOT NULL, began INTEGER NOT NULL, ended INTEGER
     ) STRICT;
     CREATE INDEX watches_by_kind ON watches (kind, cluster, began);
     CREATE TABLE losses (
       cluster TEXT NOT NULL, began INTEGER NOT NULL, ended INTEGER NOT NULL, cause TEXT NOT NULL
     ) STRICT;
     CREATE TABLE pulse (only INTEGER PRIMARY KEY, at INTEGER NOT NULL) STRICT;`,
    `UPDATE entries SET worth = CASE
       WHEN kind = 'nodes' THEN 3
       WHEN kind = 'pods' AND type IN ('health', 'warning') THEN 0
       WHEN workload IS NOT NULL THEN 1
       WHEN type = 'updated' OR (type IN ('created', 'deleted') AND kind <> 'pods') THEN 3
       ELSE 2 END;
     ALTER TABLE pulse ADD COLUMN shards INTEGER NOT NULL DEFAULT 0;`,
    'DROP INDEX entries_by_name;',
  ],
};

/** While history is turned off nothing opens its file, which must lose its passwords all the same. */
export function migrateHistory(folder: string, onError: (error: unknown) => void): void {
  try {
    if (existsSync(join(folder, HISTORY_FILE.name))) openDatabase(folder, HISTORY_FILE).close();
  } catch (error) {
    onError(error);
  }
}
