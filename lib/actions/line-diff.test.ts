import fc from 'fast-check';
import { expect, test } from 'vitest';
import { lineDiff } from './line-diff';

test('a change keeps the keys above it and two lines on each side', () => {
  const textOf = (image: string) =>
    `kind: Pod\nspec:\n  a: 1\n  containers:\n  - name: app\n    b: 1\n    c: 1\n    d: 1\n    image: ${image}\n    e: 1\n    f: 1\n    g: 1\n`;
  expect(lineDiff(textOf('v1'), textOf('v2')).split('\n')).toEqual([
    ' spec:',
    '   containers:',
    '   - name: app',
    '@@',
    '     c: 1',
    '     d: 1',
    '-    image: v1',
    '+    image: v2',
    '     e: 1',
    '     f: 1',
  ]);
});

test('the signed lines account for all that differs between two texts', () => {
  const anyLines = fc.array(fc.constantFrom('a:', '  b: 1', '  b: 2', '  - c', 'd: 3'));
  const textOf = (lines: string[]) => lines.map((line) => `${line}\n`).join('');
  fc.assert(
    fc.property(anyLines, anyLines, (before, after) => {
      const lines = lineDiff(textOf(before), textOf(after)).split('\n');
      const signed = (sign: string) =>
        lines.filter((line) => line[0] === sign).map((line) => line.slice(1));
      expect([...before, ...signed('+')].sort()).toEqual([...after, ...signed('-')].sort());
      expect(lines.join('') === '').toBe(textOf(before) === textOf(after));
    }),
  );
});
