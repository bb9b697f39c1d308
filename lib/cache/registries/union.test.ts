import { expect, test } from 'vitest';
import { selecting } from '@/e2e/support/product/registries';
import { isTargeted } from './affinity';
import { Union } from './union';

const PODS = { group: '', kind: 'Pod', namespaced: true };
const CLUSTERS = [
  { name: 'bare' },
  { name: 'labelled', labels: { env: 'prod', region: 'eu', zone: 'eu-a' } },
  {
    name: 'member',
    labels: { env: 'test', region: 'eu' },
    topology: { provider: 'aws', region: 'us', zones: ['us-a', 'us-b'] },
  },
];
const where = (key, operator, ...values) => ({ matchExpressions: [{ key, operator, values }] });

test.each([
  [{ clusterNames: [], labelSelector: {} }, 'bare labelled member'],
  [{ clusterNames: ['bare', 'member'], exclude: ['bare'] }, 'member'],
  [{ clusterNames: ['member'], labelSelector: { matchLabels: { env: 'prod' } } }, ''],
  [{ labelSelector: where('env', 'NotIn', 'prod') }, 'bare member'],
  [{ labelSelector: where('env', 'DoesNotExist') }, 'bare'],
  [{ fieldSelector: where('region', 'In', 'eu') }, 'labelled'],
  [{ fieldSelector: where('provider', 'NotIn', 'aws') }, 'bare labelled'],
  [{ fieldSelector: where('zone', 'In', 'us-b', 'eu-a') }, 'labelled member'],
  [{ fieldSelector: where('zone', 'NotIn', 'us-b') }, 'bare labelled'],
])('%j targets "%s"', (affinity, names) => {
  const targeted = CLUSTERS.filter((cluster) => isTargeted(affinity, cluster));
  expect(targeted.map(({ name }) => name).join(' ')).toBe(names);
});

test('a namespace that is meant for one cluster does not spread to another', () => {
  const registries = [selecting(['Pod@b']), selecting(['Pod@a'], { clusterNames: ['bare'] })];
  const extents = CLUSTERS.map((cluster) => new Union(registries, cluster).extentOf(PODS));
  expect(extents).toEqual([['a', 'b'], ['b'], ['b']]);
});

test('no namespace means all, as does any on a kind without them; the version does not count', () => {
  const registries = [selecting(['Pod@a', 'Pod', 'Pod@b', 'Node@a', 'apps/v9/Deployment'])];
  const union = new Union(registries, CLUSTERS[0]);
  expect(union.extentOf(PODS)).toBe('all');
  expect(union.extentOf({ group: '', kind: 'Node', namespaced: false })).toBe('all');
  expect(union.extentOf({ group: 'apps', kind: 'Deployment', namespaced: true })).toBe('all');
  expect(union.extentOf({ ...PODS, group: 'metrics.k8s.io' })).toBe('none');
});
