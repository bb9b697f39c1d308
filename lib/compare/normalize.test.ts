import { expect, test } from 'vitest';
import { normalizerFor } from './normalize';

const metadata = { name: 'a' };

test('a map that held only what is left out equals no map, and other empty maps stay', () => {
  const essence = normalizerFor('deployments.apps', ['spec.resources.limits']);
  const annotations = { 'deployment.kubernetes.io/revision': '7' };
  const full = {
    metadata: { ...metadata, annotations },
    spec: { resources: { limits: 1 }, dir: {} },
  };
  const expected = { metadata, spec: { dir: {} } };
  expect(essence(full)).toEqual(expected);
  expect(essence({ metadata, spec: { resources: {}, dir: {} } })).toEqual(expected);
});

test('an item of a list is ignored by its name, its place or a wildcard', () => {
  const env = [
    { name: 'A', value: '1' },
    { name: 'B', value: '2' },
  ];
  const left = (path: string) => normalizerFor('x', [path])({ metadata, spec: { env } });
  for (const path of ['spec.env[name=B]', 'spec.env[1]', '*[name=B]']) {
    expect(left(path)).toEqual({ metadata, spec: { env: [env[0]] } });
  }
  expect(left('spec.env[*].value')).toEqual({
    metadata,
    spec: { env: [{ name: 'A' }, { name: 'B' }] },
  });
});

test('an allocated address is left out, but a headless Service stays one', () => {
  const of = (clusterIP: string) =>
    normalizerFor('services', [])({ metadata, spec: { clusterIP } });
  expect(of('10.0.0.1')).toEqual({ metadata });
  expect(of('None')).toEqual({ metadata, spec: { clusterIP: 'None' } });
});

test('the order of keys does not count', () => {
  const text = (data: object) =>
    JSON.stringify(normalizerFor('configmaps', [])({ metadata, data }));
  expect(text({ b: '1', a: '2' })).toBe(text({ a: '2', b: '1' }));
});

test("what a cloud's or Rancher's controllers write is left out, and what a user asks of them stays", () => {
  const chosen = { 'cloud.google.com/load-balancer-type': 'Internal' };
  const written = {
    ...metadata,
    finalizers: ['service.kubernetes.io/load-balancer-cleanup', 'example.com/keep'],
    labels: { 'objectset.rio.cattle.io/hash': '1f' },
    annotations: {
      ...chosen,
      'cloud.google.com/neg-status': '{"zones":["a"]}',
      'field.cattle.io/publicEndpoints': '[]',
      'service.kubernetes.io/firewall-rule': 'k8s2-x',
    },
  };
  expect(normalizerFor('services', [])({ metadata: written })).toEqual({
    metadata: { ...metadata, annotations: chosen, finalizers: ['example.com/keep'] },
  });
});

test('replicas count where a user scaled, and not where an autoscaler did', () => {
  const scaledBy = (manager: string, replicas: number) => {
    const fieldsV1 = { 'f:spec': { 'f:replicas': {} } };
    const managedFields = [{ manager, subresource: 'scale', fieldsV1 }];
    const object = { metadata: { ...metadata, managedFields }, spec: { replicas } };
    return normalizerFor('deployments.apps', [])(object);
  };
  expect(scaledBy('kube-controller-manager', 3)).toEqual(scaledBy('kube-controller-manager', 8));
  expect(scaledBy('kubectl', 3)).not.toEqual(scaledBy('kubectl', 8));
});

test('a workload that a user scaled to zero differs, although it has an autoscaler', () => {
  const at = (replicas: number) =>
    normalizerFor('deployments.apps', [])({ metadata, spec: { replicas } }, true);
  expect(at(3)).toEqual(at(8));
  expect(at(0)).not.toEqual(at(8));
});
