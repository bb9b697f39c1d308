import { expect, test } from 'vitest';
import { withClusterIdentity } from './identity';
import { keyLayout } from './key-layout';

test('one source may span clusters, identity comes from the key alone, and nothing is stamped', async () => {
  const object = Object.freeze({
    metadata: Object.freeze({ name: 'other', clusterName: 'wrong' }),
  });
  const keys = [
    '/core/pods/clusters/eu-1/shop/cart',
    '/core/pods/clusters/a%2Fb/shop/cart',
    '/stray',
  ];
  const source = withClusterIdentity(keyLayout({ group: '', resource: 'pods' }))({
    async *list() {
      yield {
        changes: keys.map((key) => ({ type: 'ADDED', key, object })),
        skipped: [],
        version: '7',
      };
    },
  });
  const { value } = await source.list()[Symbol.asyncIterator]().next();
  expect(value).toMatchObject({
    version: '7',
    changes: [
      { type: 'ADDED', cluster: 'eu-1', name: 'cart', storageKey: keys[0] },
      { type: 'ADDED', cluster: 'a/b', name: 'cart', storageKey: keys[1] },
    ],
    skipped: [{ message: 'the key /stray names no cluster' }],
  });
  expect(value.changes[0].object).toBe(object);
});
