import { chmodSync, writeFileSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import Libsql from 'libsql';
import { beforeEach, expect, test } from 'vitest';
import { scratchFolder } from '@/e2e/support/kubeconfigs';
import { ClusterRecords } from './cluster-records';
import { openDatabase } from './database';
import { causeOf } from './errors';
import { MIGRATIONS } from './migrations';
import { SavedItems } from './saved-items';

let scratch;

beforeEach(() => {
  const lifetime = new AbortController();
  scratch = scratchFolder(lifetime.signal);
  return () => lifetime.abort();
});

test('a new database has the current format and is private to its user', () => {
  const folder = join(scratch.folder, 'not yet', 'made #1?');
  const { user_version: format } = openDatabase(folder).prepare('PRAGMA user_version').get();
  expect(format).toBe(MIGRATIONS.length);
  const modes = readdirSync(folder).map((file) => statSync(join(folder, file)).mode & 0o777);
  expect(new Set(modes)).toEqual(new Set([0o600]));
});

test('a database of a newer release is refused and left as it was', () => {
  const file = join(scratch.folder, 'fleetglass.db');
  const newer = new Libsql(file);
  newer.exec(`CREATE TABLE future (x); PRAGMA user_version = ${MIGRATIONS.length + 1}`);
  newer.close();
  const before = readFileSync(file);
  expect(() => openDatabase(scratch.folder)).toThrow(
    `it has format ${MIGRATIONS.length + 1} and this release reads up to ${MIGRATIONS.length}`,
  );
  expect(readFileSync(file)).toEqual(before);
  expect(readdirSync(scratch.folder)).toEqual(['fleetglass.db']);
});

test('a file that is no database is named and left as it was', () => {
  const file = scratch.write('fleetglass.db', 'notes '.repeat(100));
  expect(() => openDatabase(scratch.folder)).toThrow(`${file}: it is damaged`);
  expect(readFileSync(file, 'utf8')).toBe('notes '.repeat(100));
});

test("a database with a damaged page, a cut one and another program's are left as they were", () => {
  const file = join(scratch.folder, 'fleetglass.db');
  const database = openDatabase(scratch.folder);
  new SavedItems(database, 'views').put('me', 'a', 'x'.repeat(50_000));
  database.exec('PRAGMA wal_checkpoint(TRUNCATE)');
  const sound = readFileSync(file);
  const foreign = new Libsql(join(scratch.folder, 'other'));
  foreign.exec('CREATE TABLE notes (text)');
  for (const [name, bytes, cause] of [
    ['page', Buffer.from(sound).fill(7, 8192, 24_576), 'it is damaged'],
    ['cut', sound.subarray(0, 20_000), 'it is damaged'],
    ['foreign', readFileSync(join(scratch.folder, 'other')), "another program's"],
  ]) {
    const copy = scratch.write(`${name}/fleetglass.db`, bytes);
    expect(() => openDatabase(join(scratch.folder, name))).toThrow(cause);
    expect(readFileSync(copy).equals(bytes)).toBe(true);
  }
});

test('a folder that may not be written, or is a file, is named with what to do', () => {
  chmodSync(scratch.folder, 0o555);
  const isRoot = process.geteuid() === 0;
  if (isRoot) process.seteuid(65_534);
  try {
    expect(() => openDatabase(scratch.folder)).toThrow('it cannot be written. Give');
  } finally {
    if (isRoot) process.seteuid(0);
    chmodSync(scratch.folder, 0o700);
  }
  writeFileSync(join(scratch.folder, 'file'), '');
  expect(() => openDatabase(join(scratch.folder, 'file'))).toThrow('Check --data-dir');
});

test('on a full disk a save says so and loses nothing, and the next one works when there is room', () => {
  const database = openDatabase(scratch.folder);
  const items = new SavedItems(database, 'views');
  items.put('me', 'a', 'first');
  database.exec('PRAGMA max_page_count = 1');
  const causeOfSave = () => {
    try {
      items.put('me', 'a', 'x'.repeat(100_000));
    } catch (error) {
      return causeOf(error);
    }
  };
  expect([causeOfSave(), items.list('me')]).toEqual([
    'the disk is full. Free some space',
    ['first'],
  ]);
  database.exec('PRAGMA max_page_count = 10000');
  expect([causeOfSave(), items.get('me', 'a').length]).toEqual([undefined, 100_000]);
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
