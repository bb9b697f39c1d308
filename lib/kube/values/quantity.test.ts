import { expect, test } from 'vitest';
import { parseQuantity } from './quantity';

test.each([
  ['0', 0],
  ['-1.5', -1.5],
  ['+.5', 0.5],
  ['9m', 0.009],
  ['100n', 1e-7],
  ['2k', 2000],
  ['1E', 1e18],
  ['1E3', 1000],
  ['1e-2', 0.01],
  ['1.5Ki', 1536],
  ['10Gi', 10 * 2 ** 30],
])('%s is worth %d', (text, value) => {
  expect(parseQuantity(text)).toBe(value);
});

test.each(['', 'Running', '1/2', '1K', '1ki', '1 Gi', '127.0.0.1', '-', '0x10', '1e', '1e999'])(
  '%j is not a quantity',
  (text) => {
    expect(parseQuantity(text)).toBeUndefined();
  },
);
