import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { EVERYTHING } from '@/lib/access/scope';
import { auditRequest } from '@/lib/api/features/audit';
import { AuditRecords } from '@/lib/database/audit-records';
import { openDatabase } from '@/lib/database/database';
import { Audit } from './audit';

const ADMIN = { id: 'ann', isAdmin: true, permissions: EVERYTHING };
const GUEST = { id: 'bob', isAdmin: false, permissions: EVERYTHING };
const KINDS = [{ id: 'networkpolicies.networking.k8s.io', kind: 'NetworkPolicy' }];
const deed = (action, name, cluster = 'east') => ({
  via: 'api',
  action,
  kind: 'pods',
  name,
  cluster,
});

function start(kept) {
  const folder = mkdtempSync(join(tmpdir(), 'fleetglass-audit-'));
  const database = openDatabase(folder);
  onTestFinished(() => {
    database.close();
    rmSync(folder, { recursive: true });
  });
  const audit = new Audit(new AuditRecords(database, kept), vi.fn());
  const names = (request = {}, caller = ADMIN) =>
    audit.read(auditRequest.parse(request), caller, KINDS).items.map(({ name }) => name);
  return { audit, database, names };
}

test('entries are found by cluster, type and words, and only an admin reads everyone’s', () => {
  const { audit, names } = start();
  audit.begin(ADMIN, deed('delete', 'Cart_1'));
  audit.begin(GUEST, deed('reveal', 'login', 'west'));
  expect([names(), names({}, GUEST)]).toEqual([['login', 'Cart_1'], ['login']]);
  expect([names({ cluster: 'east' }), names({ type: 'reveal' })]).toEqual([['Cart_1'], ['login']]);
  expect([names({ text: 'cart_ ANN' }), names({ text: '%' })]).toEqual([['Cart_1'], []]);
});

test('an entry is found by the words in which the page shows it', () => {
  const { audit, names } = start();
  const policy = { via: 'k8s', kind: KINDS[0].id, namespace: 'shop' };
  audit.begin(ADMIN, { ...deed('delete', 'web'), ...policy });
  audit.begin(ADMIN, { ...deed('delete', 'shop'), namespace: 'web' })('done');
  for (const text of ['shop/web', 'NetworkPolicy shop/w', '/k8s', 'Outcome unknown']) {
    expect([text, names({ text })]).toEqual([text, ['web']]);
  }
});

test('a flood of reveals pushes out no write', () => {
  const { audit, names } = start(2);
  audit.begin(ADMIN, deed('delete', 'cart'));
  for (const name of 'abcde') audit.begin(ADMIN, deed('reveal', name));
  expect(names()).toEqual(['e', 'd', 'cart']);
});

test('what cannot be recorded is not done', async () => {
  const { audit, database } = start();
  database.exec('PRAGMA query_only = true');
  const act = vi.fn();
  await expect(audit.track(ADMIN, deed('delete', 'cart'), act)).rejects.toThrow('nothing was done');
  expect(act).not.toHaveBeenCalled();
});

test('entries that begin together are stored before any returns, and each is settled by itself', async () => {
  const { audit, names } = start();
  const begin = async (name) => {
    const settle = await audit.beginInBatch(ADMIN, deed('apply', name));
    expect(names()).toContain(name);
    settle(name === 'b' ? 'failed' : 'done');
  };
  await Promise.all([...'abc'].map(begin));
  await begin('d');
  expect([names({ text: 'done' }), names({ text: 'failed' })]).toEqual([['d', 'c', 'a'], ['b']]);
});

test('a batch that cannot be recorded refuses all of its entries, and not the next', async () => {
  const { audit, database, names } = start();
  const begin = (name) => audit.beginInBatch(ADMIN, deed('apply', name));
  database.exec('PRAGMA query_only = true');
  const refusals = await Promise.all([...'ab'].map((name) => begin(name).catch(String)));
  expect(refusals).toEqual(Array(2).fill(expect.stringContaining('nothing was done')));
  database.exec('PRAGMA query_only = false');
  await begin('c');
  expect(names()).toEqual(['c']);
});
