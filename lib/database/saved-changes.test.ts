import fc from 'fast-check';
import Libsql from 'libsql';
import { expect, test } from 'vitest';
import { MIGRATIONS } from './migrations';
import { SavedChanges } from './saved-changes';
import { SavedItems } from './saved-items';

function replica(before = '') {
  const database = new Libsql(':memory:');
  database.exec([...MIGRATIONS.slice(0, 4), before, ...MIGRATIONS.slice(4)].join(''));
  return { items: new SavedItems(database, 'views'), changes: new SavedChanges(database) };
}

const send = (from, to) => to.changes.merge(from.changes.since(0, 1000).changes);

test('replicas that write and exchange in any order end with the same items', () => {
  const step = fc.record({
    at: fc.nat(2),
    name: fc.constantFrom('a', 'b'),
    value: fc.option(fc.nat()),
    sendsTo: fc.option(fc.nat(2), { freq: 2 }),
  });
  fc.assert(
    fc.property(fc.array(step, { maxLength: 20 }), (steps) => {
      const all = [replica(), replica(), replica()];
      for (const { at, name, value, sendsTo } of steps) {
        if (value === null) all[at].items.delete('me', name);
        else all[at].items.put('me', name, [name, value]);
        if (sendsTo !== null) send(all[at], all[sendsTo]);
      }
      for (const from of all) for (const to of all) send(from, to);
      for (const one of all) expect(one.items.listAll()).toEqual(all[0].items.listAll());
      expect(send(all[0], all[1])).toBe(false);
    }),
    { numRuns: 50 },
  );
});

test('a deletion outranks what it has seen, though that came from a clock that is ahead', () => {
  const one = replica();
  const other = replica();
  const ahead = [{ item: ['views', 'me', 'a'], at: Date.now() + 3600_000, json: '1' }];
  for (const { changes } of [one, other]) changes.merge(ahead);
  expect(one.items.delete('me', 'a')).toBe(true);
  send(other, one);
  send(one, other);
  expect([one.items.listAll(), other.items.listAll()]).toEqual([[], []]);
});

test('what was saved in format 4 reaches a new replica', () => {
  const old = replica(`INSERT INTO saved_items VALUES ('views', 'me', 'a', '1');`);
  const fresh = replica();
  send(old, fresh);
  expect(fresh.items.list('me')).toEqual([1]);
});
