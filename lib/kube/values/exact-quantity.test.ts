import { expect, test } from 'vitest';
import { addQuantities, canonicalQuantity } from './exact-quantity';

test.each([
  ['0.5', '500m'],
  [0.25, '250m'],
  ['1000', '1k'],
  ['1500', '1500'],
  ['1024Mi', '1Gi'],
  ['1.5Gi', '1536Mi'],
  ['0.5Ki', '512'],
  ['1.001Ki', '1025024m'],
  ['12e6', '12e6'],
  ['1E4', '10e3'],
  ['1e-2', '10e-3'],
  ['2E', '2E'],
  ['-0.0Gi', '0'],
  ['+.1n', '1n'],
  ['-0.1n', '-1n'],
  ['9007199254740993', '9007199254740993'],
  ['100Ei', '9223372036854775807'],
])('%j is written as %s', (value, canonical) => {
  expect(canonicalQuantity(value)).toBe(canonical);
});

test.each(['', 'Gi', '1GB', '1 Gi', '1ki', '1e', '1.2.3', '1e999999999', '1e-999999999', NaN])(
  '%j is refused by name',
  (value) => {
    expect(() => canonicalQuantity(value)).toThrow(`"${value}" is not a quantity`);
  },
);

test('a huge text is refused, and the error shows only its start', () => {
  expect(() => canonicalQuantity('9'.repeat(1e6))).toThrow(/^"9{40}…" is not a quantity/);
});

test('a sum is exact, and takes the notation of its first operand that is not zero', () => {
  expect(addQuantities([])).toBe('0');
  expect(addQuantities(['0.1', '0.2'])).toBe('300m');
  expect(addQuantities(['0', '1Gi', '1048576'])).toBe('1025Mi');
  expect(addQuantities(['1048576', '1Gi'])).toBe('1074790400');
});
