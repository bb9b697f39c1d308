import fc from 'fast-check';
import { expect, test } from 'vitest';
import { WordSet } from './word-set';

test('sets of words are complete exactly where a text in two parts has each word', () => {
  const textOf = (letters, limits) => fc.string({ unit: fc.constantFrom(...letters), ...limits });
  const text = textOf('aAbä', { size: 'medium' });
  const words = fc.array(textOf('abä', { minLength: 1, maxLength: 3 }), {
    maxLength: 20,
    size: 'max',
  });
  const check = (head, tail, wanted) => {
    const bytes = Buffer.from(tail);
    const isFound = WordSet.of(wanted).every((set) => {
      const { partial, seen } = set.progressAfter(head);
      return set.isComplete(partial, seen, bytes, 0, bytes.length);
    });
    expect(isFound).toBe(wanted.every((word) => (head + tail).toLowerCase().includes(word)));
  };
  fc.assert(fc.property(text, text, words, check), { numRuns: 500 });
});
