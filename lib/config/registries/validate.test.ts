import { expect, test } from 'vitest';
import { registry, selecting } from '@/e2e/support/product/registries';
import { registryProblem } from './validate';

const pods = selecting(['Pod']);
const withSelector = (selector) => ({ resourceSelectors: [{ kind: 'Pod', ...selector }] });
const withExpression = (selector, expression) => ({
  ...pods,
  targetCluster: { [selector]: { matchExpressions: [expression] } },
});

test.each([
  [withSelector({ apiVersion: 'a/b/c' }), '[0].apiVersion: "a/b/c" is not'],
  [withSelector({ apiVersion: 'apps/' }), '[0].apiVersion: "apps/" is not'],
  [withSelector({}), '[0].apiVersion is required'],
  [withSelector({ apiVersion: 'v1', namespace: 'No_Good' }), '"No_Good" is not a namespace'],
  [withSelector({ apiVersion: 'v1', namespace: 7 }), 'namespace must be a string'],
  [withSelector({ apiVersion: 'v1', namespce: 'a' }), 'Did you mean "namespace"?'],
  [{ resourceSelectors: [null] }, 'resourceSelectors[0] must be a map'],
  [{}, 'spec.resourceSelectors is required'],
  [{ ...pods, targetCluster: '' }, 'spec.targetCluster must be a map'],
  [{ ...pods, targetCluster: { clusterNames: 'a' } }, 'clusterNames must be a list'],
  [{ ...pods, targetCluster: { labelSelector: { matchLabels: { 'a b': 'c' } } } }, '"a b"'],
  [withExpression('fieldSelector', { key: 'city', operator: 'In', values: ['a'] }), '"city"'],
  [withExpression('fieldSelector', { key: 'zone', operator: 'Exists' }), 'one of In, NotIn.'],
  [withExpression('labelSelector', { key: 'a', operator: 'In' }), 'must not be empty for In'],
  [withExpression('labelSelector', { key: 'a', operator: 'Exists', values: ['b'] }), 'be empty'],
  [{ ...pods, backendStore: { openSearch: { addresses: ['search:9200'] } } }, 'https URL'],
])('%j is refused with its cause', (spec, cause) => {
  expect(registryProblem(registry('one', spec)).message).toContain(cause);
});

test('what an API server adds, nulls and an empty namespace are accepted', () => {
  const spec = { ...withSelector({ apiVersion: 'v1', namespace: '' }), targetCluster: null };
  expect(registryProblem({ ...registry('one', spec), status: {} })).toBeUndefined();
});
