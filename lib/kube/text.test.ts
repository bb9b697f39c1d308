import { expect, test } from 'vitest';
import { compareNaturally } from './text';

test.each([
  [['broker', 'broker-0', 'broker-2', 'broker-007', 'broker-10', 'broker-10-a', 'broker-b']],
  [['10.0.0.9', '10.0.0.20', '10.0.0.100', '10.0.2.1', '10.0.10.1']],
  [['run-99999999', 'run-100000000', 'run-9999999999999999999', 'run-10000000000000000000']],
  [['a1', 'a01', 'a001', 'a2']],
])('%j is in order', (sorted) => {
  expect(sorted.toReversed().sort(compareNaturally)).toEqual(sorted);
});
