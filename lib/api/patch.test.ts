import fc from 'fast-check';
import { expect, test } from 'vitest';
import { applyPatch, diffJson } from './patch';

const key = fc.constantFrom('id', 'name', 'value', 'fields', 'count', '__proto__');
const { json } = fc.letrec((tie) => ({
  json: fc.oneof(
    { maxDepth: 3 },
    fc.constantFrom(null, 0, 1, 'a', true),
    fc.array(tie('json'), { maxLength: 4 }),
    fc.array(fc.tuple(key, tie('json')), { maxLength: 2 }).map(Object.fromEntries),
  ),
}));
const overTheWire = (value) => JSON.parse(JSON.stringify(value));

test('a patch turns any value into any other, to the order of its keys', () => {
  fc.assert(
    fc.property(fc.array(json), fc.array(json), (before, added) => {
      const after = [...added, ...overTheWire(before).reverse().slice(1)];
      const patch = diffJson(before, after);
      const result = patch ? applyPatch(overTheWire(before), overTheWire(patch)) : before;
      expect(JSON.stringify(result)).toBe(JSON.stringify(after));
      expect(diffJson(after, overTheWire(after))).toBeUndefined();
    }),
    { numRuns: 1000 },
  );
});

test('a line that moves and changes is sent as that change, and the others keep their identity', () => {
  const lines = ['a', 'b', 'c', 'd'].map((id) => ({ id, count: 1, text: id.repeat(100) }));
  const after = overTheWire([{ ...lines[3], count: 2 }, ...lines.slice(0, 3)]);
  const patch = diffJson(lines, after);
  expect(patch).toEqual({
    items: [
      { from: 3, patch: { fields: { count: { value: 2 } } } },
      { from: 0, count: 3 },
    ],
  });
  expect(applyPatch(lines, patch)[1]).toBe(lines[0]);
});

test('a field that is undefined is as good as absent', () => {
  expect(diffJson({ a: 1, b: undefined }, { a: 1 })).toBeUndefined();
  expect(
    applyPatch({ a: 1, b: 2 }, overTheWire(diffJson({ a: 1, b: 2 }, { a: 1, b: undefined }))),
  ).toEqual({ a: 1 });
});
