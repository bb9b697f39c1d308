import { readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import Libsql from 'libsql';
import { beforeEach, expect, test } from 'vitest';
import { scratchFolder } from '@/e2e/support/kubeconfigs';
import { ClusterRecords } from './cluster-records';
import { openDatabase } from './database';
import { Documents } from './documents';
import { FORMAT_VERSION, MIGRATIONS } from './migrations';

let scratch;

beforeEach(() => {
  const lifetime = new AbortController();
  scratch = scratchFolder(lifetime.signal);
  return () => lifetime.abort();
});

test('a new database has the current format and is private to its user', () => {
  const folder = join(scratch.folder, 'not yet', 'made #1?');
  const { user_version: format } = openDatabase(folder).prepare('PRAGMA user_version').get();
  expect(format).toBe(FORMAT_VERSION);
  const modes = readdirSync(folder).map((file) => statSync(join(folder, file)).mode & 0o777);
  expect(new Set(modes)).toEqual(new Set([0o600]));
});

test('a database of format 1 opens whole, and takes documents', () => {
  const old = new Libsql(join(scratch.folder, 'fleetglass.db'));
  old.exec(`${MIGRATIONS[0]} PRAGMA user_version = 1;
    INSERT INTO paused_clusters VALUES ('eu', '2020-01-01T00:00:00Z')`);
  old.close();
  const database = openDatabase(scratch.folder);
  expect(new ClusterRecords(database).pausedSince('eu')).toBe('2020-01-01T00:00:00Z');
  const documents = new Documents(database, 'things');
  documents.append({ metadata: { name: 'a' } });
  expect(documents.listAt(documents.latestSequence)).toEqual([{ metadata: { name: 'a' } }]);
});

test('a database of a newer release is refused and left as it was', () => {
  const file = join(scratch.folder, 'fleetglass.db');
  const newer = new Libsql(file);
  newer.exec(`CREATE TABLE future (x); PRAGMA user_version = ${FORMAT_VERSION + 1}`);
  newer.close();
  const before = readFileSync(file);
  expect(() => openDatabase(scratch.folder)).toThrow(
    `it has format ${FORMAT_VERSION + 1} and this release reads up to ${FORMAT_VERSION}`,
  );
  expect(readFileSync(file)).toEqual(before);
  expect(readdirSync(scratch.folder)).toEqual(['fleetglass.db']);
});

test('a file that is no database is named and left as it was', () => {
  const file = scratch.write('fleetglass.db', 'notes '.repeat(100));
  expect(() => openDatabase(scratch.folder)).toThrow(`${file}: file is not a database`);
  expect(readFileSync(file, 'utf8')).toBe('notes '.repeat(100));
});

test.each(['arn:aws:eks:eu-west-1:1:cluster/prod', "'; --", '0123', '生产 🚀', 'a\0b'])(
  'what is recorded for %j is there for the next process, and for no other name',
  (name) => {
    const records = new ClusterRecords(openDatabase(scratch.folder));
    records.pause(name);
    const since = records.pausedSince(name);
    records.pause(name);
    records.remember('/file', name, `${name}@file`);

    const later = new ClusterRecords(openDatabase(scratch.folder));
    expect([later.pausedSince(name), later.pausedSince('a')]).toEqual([since, undefined]);
    expect(Date.parse(since)).not.toBeNaN();
    expect(later.nameOf('/file', name).name).toBe(`${name}@file`);
    later.resume(name);
    expect(records.pausedSince(name)).toBeUndefined();
  },
);
