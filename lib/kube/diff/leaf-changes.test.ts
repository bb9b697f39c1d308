import { isDeepStrictEqual } from 'node:util';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { leafChanges, valueAtSteps } from './leaf-changes';

const changes = (before, after) =>
  leafChanges(before, after).map(({ path, before, after }) => [path, before, after]);

test('items with names are paired by name, so an insertion is one change', () => {
  const app = (image) => ({ name: 'app', image, args: ['-v', image] });
  expect(changes({ list: [app('a')] }, { list: [{ name: 'proxy' }, app('b')] })).toEqual([
    ['list[name=app].image', 'a', 'b'],
    ['list[name=app].args[1]', 'a', 'b'],
    ['list[name=proxy].name', undefined, 'proxy'],
  ]);
});

test('another order of named items is a change', () => {
  const a = { name: 'a' };
  const b = { name: 'b' };
  expect(changes({ env: [a, b] }, { env: [b, a] })).toEqual([['env["(order)"]', 'a, b', 'b, a']]);
});

test('an empty map is a leaf only where the other side has nothing', () => {
  expect(changes({ labels: {} }, { labels: { 'a.b/c': 'x' }, emptyDir: {} })).toEqual([
    ['labels["a.b/c"]', undefined, 'x'],
    ['emptyDir', undefined, {}],
  ]);
});

test('large integers are told apart by their last digit', () => {
  expect(changes([9007199254740993n], [9007199254740993n])).toEqual([]);
  expect(changes([9007199254740993n], [9007199254740992n])).toHaveLength(1);
});

test('two values have changes exactly when they differ, and each leads to its leaf', () => {
  const json = fc.jsonValue({ maxDepth: 3 }).map((value) => JSON.parse(JSON.stringify(value)));
  fc.assert(
    fc.property(json, json, (before, after) => {
      expect(leafChanges(before, structuredClone(before))).toEqual([]);
      const found = leafChanges(before, after);
      expect(found.length === 0).toBe(isDeepStrictEqual(before, after));
      for (const change of found.filter((one) => one.after !== undefined)) {
        expect(valueAtSteps(after, change.steps)).toEqual(change.after);
      }
    }),
  );
});
