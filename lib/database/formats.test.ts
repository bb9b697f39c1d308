import { createHash } from 'node:crypto';
import { join } from 'node:path';
import Libsql from 'libsql';
import { expect, test } from 'vitest';
import { scratchFolder } from '@/e2e/support/kubeconfigs';
import { testSignal } from '@/e2e/support/local-fleet';
import { auditRequest } from '@/lib/api/features/audit';
import { HISTORY_FILE } from '@/lib/history/archive/schema';
import { AuditRecords } from './audit-records';
import { ClusterRecords } from './cluster-records';
import { openDatabase } from './database';
import { Documents } from './documents';
import { MIGRATIONS } from './migrations';
import { SavedItems } from './saved-items';

const SINCE = '2020-01-01T00:00:00Z';
const THING = { metadata: { name: 'a' } };

/** For each format: what it could store for the first time, and how that reads today. */
const SAMPLES = [
  {
    sql: `INSERT INTO paused_clusters VALUES ('eu "1"', '${SINCE}');
      INSERT INTO context_names VALUES ('/file', 'eu', 'eu@file');`,
    read: (database) => {
      const records = new ClusterRecords(database);
      return [records.pausedSince('eu "1"'), records.nameOf('/file', 'eu').name];
    },
    expected: [SINCE, 'eu@file'],
  },
  {
    sql: `INSERT INTO revisions VALUES (1, 'things', 'a', '${SINCE}', 0, '${JSON.stringify(THING)}');`,
    read: (database) => new Documents(database, 'things').listAt(1),
    expected: [THING],
  },
  {
    sql: `INSERT INTO saved_items VALUES ('views', 'me', 'a', '{"path":"/"}');`,
    read: (database) => new SavedItems(database, 'views').list('me'),
    expected: [{ path: '/' }],
  },
  {
    sql: `INSERT INTO audit VALUES (1, '${SINCE}', 'me', 'api', 'delete', 'eu', 'pods', 'shop', 'a', '', 'done', '');`,
    read: (database) =>
      new AuditRecords(database).find(auditRequest.parse({})).items.map(({ action }) => action),
    expected: ['delete'],
  },
  {
    sql: `INSERT INTO saved_items VALUES ('pauses', '', 'us', '"${SINCE}"');
      INSERT INTO saved_changes VALUES (NULL, 'pauses', '', 'us', 1);`,
    read: (database) => new ClusterRecords(database).pausedSince('us'),
    expected: SINCE,
  },
];

test.each(MIGRATIONS.map((_, index) => index + 1))(
  'a database of format %i opens with all its data, and accepts new writes',
  (format) => {
    const { folder } = scratchFolder(testSignal());
    const old = new Libsql(join(folder, 'fleetglass.db'));
    for (let index = 0; index < format; index++) old.exec(MIGRATIONS[index] + SAMPLES[index].sql);
    old.exec(`PRAGMA user_version = ${format}`);
    old.close();

    const database = openDatabase(folder);
    for (const { read, expected } of SAMPLES.slice(0, format))
      expect(read(database)).toEqual(expected);
    const records = new ClusterRecords(database);
    records.resume('eu "1"');
    expect(records.pausedSince('eu "1"')).toBeUndefined();
    expect(database.prepare('PRAGMA user_version').get().user_version).toBe(MIGRATIONS.length);
  },
);

test('a migration that has made databases never changes', () => {
  const digestOf = (sql) =>
    createHash('sha256').update(sql.replace(/\s+/g, ' ')).digest('hex').slice(0, 8);
  expect(MIGRATIONS.map(digestOf)).toMatchInlineSnapshot(`
    [
      "5bb45171",
      "2fd64250",
      "e2e041a4",
      "73254ff1",
      "aa8677ff",
    ]
  `);
  expect(HISTORY_FILE.migrations.map(digestOf)).toMatchInlineSnapshot(`
    [
      "949fcacb",
      "61b4d3e2",
      "24f8b27d",
    ]
  `);
});
