import { expect, test } from 'vitest';
import { scratchFolder } from '@/e2e/support/kubeconfigs';
import { testSignal } from '@/e2e/support/local-fleet';
import { openDatabase } from '@/lib/database/database';
import { Revocations } from './revocations';

const newDatabase = () => openDatabase(scratchFolder(testSignal()).folder);

test('a sign-in holds only with the database that issued it, until it is ended', () => {
  const database = newDatabase();
  const session = {
    id: 'a',
    databaseId: new Revocations(database).databaseId(),
    expiresAt: Date.now() + 1e6,
  };
  expect(new Revocations(database).holds(session)).toBe(true);
  expect(new Revocations(newDatabase()).holds(session)).toBe(false);
  new Revocations(database).add(session);
  expect(new Revocations(database).holds(session)).toBe(false);
});
