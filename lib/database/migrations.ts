/**
 * Entry N takes a database from format N to format N + 1. A released entry never changes; a change
 * of format is a new entry at the end.
 */
export const MIGRATIONS: readonly string[] = [
  `CREATE TABLE paused_clusters (name TEXT PRIMARY KEY, since TEXT NOT NULL) STRICT;
   CREATE TABLE context_names (
     file TEXT NOT NULL, context TEXT NOT NULL, name TEXT NOT NULL, PRIMARY KEY (file, context)
   ) STRICT;`,
];

export const FORMAT_VERSION = MIGRATIONS.length;
