import { expect, test } from 'vitest';
import { podDependencies } from './pod-dependencies';
import { podRequirements } from './pod-requirements';

const asking = (requests, limits?) => ({ resources: { requests, limits } });

test('requests add up, rise to the largest init container, and take on the overhead', () => {
  const spec = {
    containers: [asking({ cpu: '250m' }, { cpu: 2, memory: '1Gi' }), asking({ cpu: 0.0001 })],
    initContainers: [asking({ cpu: '100m', memory: '2Gi' }), asking(null, { memory: '1536Mi' })],
    overhead: { cpu: '10m', memory: '1Mi' },
  };
  expect(podRequirements({ spec })).toEqual({ resourceRequest: { cpu: '261m', memory: '2049Mi' } });
});

test('zeros and unknown names are dropped, and each resource has its own notation', () => {
  const requests = { cpu: 0, apples: 3, memory: '1G', 'hugepages-2Mi': 4194304, 'a.io/gpu': '0.5' };
  expect(podRequirements({ spec: { containers: [asking(requests)] } }).resourceRequest).toEqual({
    memory: '1000000000',
    'hugepages-2Mi': '4Mi',
    'a.io/gpu': '1',
  });
});

test('a node claim holds only what binds a pod to nodes', () => {
  const required = { nodeSelectorTerms: [{ matchFields: [{ key: 'metadata.name' }] }] };
  const spec = {
    nodeSelector: { disk: 'ssd' },
    tolerations: [{ key: 'spot', value: '', tolerationSeconds: 0, stray: 1 }],
    affinity: { nodeAffinity: { requiredDuringSchedulingIgnoredDuringExecution: required } },
  };
  expect(podRequirements({ spec }).nodeClaim).toEqual({
    nodeSelector: { disk: 'ssd' },
    tolerations: [{ key: 'spot', tolerationSeconds: 0 }],
    hardNodeAffinity: required,
  });
  expect(podRequirements({ spec: { affinity: { podAffinity: {} } } })).toEqual({});
});

test.each([
  [{ containers: { name: 'a' } }, 'spec.containers must be a list'],
  [{ containers: [asking({ cpu: 'lots' })] }, 'spec.containers[0].resources.requests.cpu: "lots"'],
  [{ nodeSelector: { gpu: true } }, 'spec.nodeSelector.gpu must be a string'],
])('a mistake in %j is named by its field', (spec, message) => {
  expect(() => podRequirements({ spec })).toThrow(message);
});

test('each referenced object is a dependency once, grouped by kind', () => {
  const spec = {
    serviceAccountName: 'robot',
    imagePullSecrets: [{ name: 'pull' }, {}],
    ephemeralContainers: [{ envFrom: [{ configMapRef: { name: 'settings' } }] }],
    containers: [{ env: [{ value: 'x' }, { valueFrom: { secretKeyRef: { name: 'pull' } } }] }],
    volumes: [
      { persistentVolumeClaim: { claimName: 'data' } },
      { projected: { sources: [{ configMap: { name: 'trust' } }] } },
      { rbd: { secretRef: { name: 'ceph' } } },
    ],
  };
  const found = podDependencies({ spec }, 'shop');
  expect(found.map(({ kind, namespace, name }) => `${kind} ${namespace}/${name}`)).toEqual([
    'ConfigMap shop/settings',
    'ConfigMap shop/trust',
    'Secret shop/pull',
    'Secret shop/ceph',
    'ServiceAccount shop/robot',
    'PersistentVolumeClaim shop/data',
  ]);
  expect(podDependencies({ spec: { serviceAccountName: 'default' } }, 'shop')).toEqual([]);
});
