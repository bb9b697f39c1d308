import { expect, test } from 'vitest';
import { appliedFingerprint } from './applied-fields';

function secret(word: string, uid = '1', manager = 'fleetglass') {
  const fieldsV1 = { 'f:data': { 'f:word': {} } };
  const managedFields = [{ manager, operation: 'Apply', fieldsV1 }];
  return { metadata: { name: 'login', uid, managedFields }, data: { word } };
}

test("a value cannot be guessed without the key, nor by comparing with another object's", () => {
  const fingerprints = [
    appliedFingerprint(secret('a'), 'key'),
    appliedFingerprint(secret('b'), 'key'),
    appliedFingerprint(secret('a'), 'other key'),
    appliedFingerprint(secret('a', '2'), 'key'),
  ];
  expect(new Set(fingerprints).size).toBe(4);
});

test('an object that did not exist may appear, as long as Fleetglass has applied nothing to it', () => {
  const absent = appliedFingerprint(undefined, 'key');
  expect(appliedFingerprint(secret('a', '1', 'controller'), 'key')).toBe(absent);
  expect(appliedFingerprint(secret('a'), 'key')).not.toBe(absent);
});
