import { expect, test } from 'vitest';
import { formatAmount } from './amounts';

test.each([
  [0, 'cores', '0'],
  [0.0001, 'cores', '1m'],
  [0.1 + 0.2, 'cores', '300m'],
  [0.9999, 'cores', '1'],
  [1.2, 'cores', '1.2'],
  [12_345.6, 'cores', '12,346'],
  [512 * 2 ** 20, 'bytes', '512Mi'],
  [2 ** 30 - 1, 'bytes', '1Gi'],
  [1.5 * 2 ** 40, 'bytes', '1.5Ti'],
  [0, 'bytes', '0'],
  [0.2, 'percent', '<1%'],
  [93.4, 'percent', '93%'],
] as const)('%d %s is written %s', (value, unit, text) => {
  expect(formatAmount(value, unit)).toBe(text);
});
