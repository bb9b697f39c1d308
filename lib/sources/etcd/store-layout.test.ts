import fc from 'fast-check';
import { expect, test } from 'vitest';
import { StoreLayout, templateProblem } from './store-layout';

const BY_KIND = '/registry/{resource}/clusters/{cluster}';
const BY_CLUSTER = '/{cluster}/{resource}';

test.each([
  [BY_KIND, '/registry/pods/clusters/eu-1/shop/cart', 'eu-1', 'pods'],
  [BY_KIND, '/registry/services/specs/clusters/c1/shop/cart', 'c1', 'services/specs'],
  [BY_KIND, '/registry/a.io/clusters/clusters/c1/clusters/clusters', 'c1', 'a.io/clusters'],
  [BY_KIND, '/registry/minions/clusters/clusters/node', 'clusters', 'minions'],
  [BY_KIND, '/registry/pods/default/cart', undefined, undefined],
  [BY_KIND, '/registry/pods/clusters/cart', undefined, undefined],
  [BY_KIND, '/other/pods/clusters/c1/shop/cart', undefined, undefined],
  ['/{resource}/tenants/{cluster}', '/pods/tenants/t1/shop/cart', 't1', 'pods'],
  [BY_CLUSTER, '/eu.1/a.io/clusters/shop/cart', 'eu.1', 'a.io/clusters'],
  [BY_CLUSTER, '/eu-1/health', undefined, undefined],
  [BY_CLUSTER, '/\xff/pods/shop/cart', undefined, undefined],
  ['/k8s-{cluster}/registry/{resource}', '/k8s-a/registry/pods/shop/cart', 'a', 'pods'],
])('in %s, the key %s is of the cluster %s and the folder %s', (template, key, cluster, folder) => {
  const keyPrefix = new StoreLayout(template).parsePrefix(key);
  expect([keyPrefix?.cluster, keyPrefix?.folder]).toEqual([cluster, folder]);
});

test('a key leads back to its cluster and folder whatever follows, and lies in the scope of its watch', () => {
  const name = fc.oneof(
    fc.constantFrom('clusters', 'services', 'pods', 'a.io'),
    fc.string({ unit: 'grapheme', minLength: 1 }).filter((text) => !text.includes('/')),
  );
  fc.assert(
    fc.property(
      fc.constantFrom(BY_KIND, BY_CLUSTER),
      name,
      fc.constantFrom('pods', 'services/specs', 'a.io/clusters'),
      fc.array(name, { minLength: 1, maxLength: 2 }),
      (template, cluster, folder, path) => {
        const layout = new StoreLayout(template);
        const prefix = layout.prefixOf(cluster, folder);
        expect(layout.parsePrefix(prefix + path.join('/'))).toEqual({ cluster, folder, prefix });
        expect(prefix.startsWith(layout.scopeOf(folder))).toBe(true);
      },
    ),
  );
});

test.each([
  '{cluster}/{resource}',
  '/{cluster}',
  '/{cluster}/{cluster}',
  '/{cluster}{resource}',
  '/{cluster}/{kind}',
  '/{cluster}/{resource}/more',
  '/my-{resource}/{cluster}',
])('the template %s is refused', (template) => {
  expect(templateProblem(template)).toMatch(/^must /);
});
