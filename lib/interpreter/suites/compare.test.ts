import { expect, test } from 'vitest';
import { differences } from './compare';

const asking = (resourceRequest) => ({ resourceRequest });

test.each([
  ['requires', asking({ cpu: 0.5, memory: '1Gi' }), asking({ cpu: '500m', memory: '1073741824' })],
  ['requires', { nodeClaim: { tolerations: [] } }, null],
  ['components', [{ name: 'b' }, { name: 'a' }], [{ name: 'a', replicas: 0 }, { name: 'b' }]],
  ['dependencies', null, []],
  ['revised', { a: [{ at: '{{EXCLUDE}}' }] }, { a: [{ at: 'now' }] }],
])('%s of %j is met by %j', (key, expected, actual) => {
  expect(differences(key, expected, actual)).toEqual([]);
});

test.each([
  ['requires', asking({ memory: '1G' }), asking({ memory: '1Gi' }), 'expected "1G", got "1Gi"'],
  ['requires', { nodeClaim: { nodeSelector: { a: '' } } }, null, 'got nothing'],
  ['status', { a: {} }, { a: [] }, 'status.a: expected {}, got []'],
  ['status', { a: '1' }, { a: 1 }, 'status.a: expected "1", got 1'],
  ['status', {}, { a: null }, 'status.a: expected nothing, got null'],
  ['revised', { a: [1] }, { a: [1, 2] }, 'revised.a[1]: expected nothing, got 2'],
  ['healthy', '{{EXCLUDE}}', true, 'got true'],
])('%s of %j is not met by %j', (key, expected, actual, difference) => {
  expect(differences(key, expected, actual)).toEqual([expect.stringContaining(difference)]);
});
