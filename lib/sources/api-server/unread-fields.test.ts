import fc from 'fast-check';
import { expect, test } from 'vitest';
import { JsonSplitter } from './json-splitter';
import { parseWithout, UnreadFields } from './unread-fields';

/** Text that looks like the end of a list, or like an unread field, from within a string. */
const text = fc.string({
  unit: fc.constantFrom(...'a"\\{}[],é', ']},', '],', ']},"spec":{', '"env":[', 'env'),
  maxLength: 4,
});
const key = fc.oneof(text, fc.constantFrom('env', 'managedFields', 'spec', 'a"env'));
const { value } = fc.letrec((tie) => ({
  value: fc.oneof(
    { maxDepth: 4 },
    text,
    fc.array(tie('value'), { maxLength: 3 }),
    fc.dictionary(key, tie('value'), { maxKeys: 3 }),
  ),
}));
const item = fc.dictionary(key, value, { maxKeys: 4 });

function split(items, size) {
  const splitter = new JsonSplitter(/"items":$/, 1, new UnreadFields(['managedFields', 'env']));
  const bytes = Buffer.from(JSON.stringify({ items }));
  const found = [];
  for (let at = 0; at < bytes.length; at += size)
    found.push(...splitter.push(bytes.subarray(at, at + size)));
  splitter.finish();
  return found;
}

function emptied(whole, level = 1) {
  if (typeof whole === 'string') return whole;
  if (Array.isArray(whole)) return whole.map((one) => emptied(one, level + 1));
  return Object.fromEntries(
    Object.entries(whole).map(([name, one]) => {
      const isUnread = name === 'env' || (name === 'managedFields' && level === 2);
      if (!isUnread || typeof one === 'string') return [name, emptied(one, level + 1)];
      return [name, Array.isArray(one) ? [] : {}];
    }),
  );
}

test('unread fields are parsed as empty, and nothing else is', () => {
  let omitted = 0;
  fc.assert(
    fc.property(fc.array(item), (items) => {
      const found = split(items, 1e9);
      expect(found.map(({ bytes, unread }) => parseWithout(bytes, unread))).toEqual(
        items.map((one) => emptied(one)),
      );
      omitted += found.filter(({ unread }) => unread.length > 0).length;
    }),
    { numRuns: 1000 },
  );
  expect(omitted).toBeGreaterThan(200);
});

test('wherever the chunks are cut, items keep their bytes and every field that is read', () => {
  fc.assert(
    fc.property(fc.array(item), fc.integer({ min: 1, max: 60 }), (items, size) => {
      const found = split(items, size);
      expect(found.map(({ bytes }) => `${bytes}`)).toEqual(items.map((one) => JSON.stringify(one)));
      expect(found.map(({ bytes, unread }) => emptied(parseWithout(bytes, unread)))).toEqual(
        items.map((one) => emptied(one)),
      );
    }),
    { numRuns: 500 },
  );
});
