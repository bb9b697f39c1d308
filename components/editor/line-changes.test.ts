import { ChangeSet, Text } from '@codemirror/state';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { lineChanges } from './line-changes';

const lines = fc.array(fc.nat(200).map(String), { maxLength: 150, size: 'max' });
const texts = fc.oneof(
  lines.map((all) => all.join('\n')),
  fc.string({ unit: fc.constantFrom('a', 'b', '\n') }),
);

test('the changes turn any text into any other', () => {
  fc.assert(
    fc.property(texts, texts, (before, after) => {
      const changes = ChangeSet.of(lineChanges(before, after), before.length);
      expect(changes.apply(Text.of(before.split('\n'))).toString()).toBe(after);
    }),
  );
});

test('the lines between two changes are left alone', () => {
  expect(lineChanges('v1\nsame\nend\n', 'v2\nsame\nnew\nend\n')).toEqual([
    { from: 0, to: 3, insert: 'v2\n' },
    { from: 8, to: 8, insert: 'new\n' },
  ]);
});
