import fc from 'fast-check';
import { expect, test } from 'vitest';
import { keyLayout } from './key-layout';

const awkward = fc.constantFrom('/', '%', '%2F', '%25', 'clusters', '/clusters/', '\ud800', '.');
const part = fc
  .string({ unit: fc.oneof(awkward, fc.string({ unit: 'binary' })), minLength: 1 })
  .filter(Boolean);

test('any cluster and object name survives the key layout', () => {
  const identity = fc.record({
    cluster: part,
    namespace: fc.oneof(fc.constant(''), part),
    name: part,
  });
  fc.assert(
    fc.property(part, part, identity, (group, resource, given) => {
      const layout = keyLayout({ group, resource });
      expect(layout.identityOf(layout.keyOf(given))).toEqual(given);
    }),
    { numRuns: 500 },
  );
});

test('a resource that is called clusters does not hide the cluster', () => {
  const layout = keyLayout({ group: 'cluster.x-k8s.io', resource: 'clusters' });
  const key = '/cluster.x-k8s.io/clusters/clusters/c1/ns/x';
  expect(layout.keyOf({ cluster: 'c1', namespace: 'ns', name: 'x' })).toBe(key);
  expect(layout.identityOf(key)?.cluster).toBe('c1');
});

test.each([
  '',
  '/core/pods/default/nginx',
  '/core/pods/clusters/',
  '/core/pods/clusters/c1',
  '/core/pods/clusters/a/b/c/d',
])('%j names no object', (key) =>
  expect(keyLayout({ group: '', resource: 'pods' }).identityOf(key)).toBeUndefined(),
);
