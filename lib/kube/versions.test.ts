import { expect, test } from 'vitest';
import { compareApiVersions, isOlderVersion } from './versions';

test('resource versions compare as decimals of any length, and opaque ones not at all', () => {
  expect(isOlderVersion('9', '10')).toBe(true);
  expect(isOlderVersion('9007199254740992', '9007199254740993')).toBe(true);
  expect(isOlderVersion('10', '10')).toBe(false);
  expect(isOlderVersion('', '10')).toBe(false);
  expect(isOlderVersion('a', 'b')).toBe(false);
});

test('API versions sort as Kubernetes prefers them', () => {
  const best = [
    'v10',
    'v2',
    'v1',
    'v11beta2',
    'v3beta1',
    'v12alpha1',
    'v11alpha2',
    'foo1',
    'foo10',
  ];
  expect(best.toReversed().sort(compareApiVersions)).toEqual(best);
});
