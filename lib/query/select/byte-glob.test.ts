import { expect, test } from 'vitest';
import { TextColumn } from '@/lib/storage/columns/text-column';
import { canBeSpelt } from './byte-glob';

function alphabetOf(text) {
  const column = new TextColumn();
  const bytes = new TextEncoder().encode(text);
  column.resize(1);
  column.writer({ storage: 'text', bytes, bounds: Uint32Array.of(0, bytes.length) })(0, 0);
  return column.alphabet;
}

test.each([
  [['', '10.', '7'], ' 10.0.0.7 ', true],
  [['', 'shop', ''], ' Shop.EXAMPLE ', true],
  [['', ''], '', true],
  [['', 'web-1', ''], ' 10.0.0.7 ', false],
])('%j can be spelt with the letters of %j: %s', (glob, text, expected) => {
  expect(canBeSpelt(glob, alphabetOf(text))).toBe(expected);
});
