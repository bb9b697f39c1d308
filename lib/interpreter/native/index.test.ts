import { expect, test } from 'vitest';
import { nativeOperation } from './index';
import { NATIVE_KINDS } from './kinds';

function frozen(value) {
  if (typeof value === 'object' && value) Object.values(Object.freeze(value)).forEach(frozen);
  return value;
}

/** The inputs are frozen, so an operation that changed them would throw. */
function run(operation, kind, object, inputs = {}) {
  const [apiVersion] = Object.keys(NATIVE_KINDS)
    .find((key) => key.endsWith(` ${kind}`))
    .split(' ');
  return nativeOperation(operation, { apiVersion, kind })(frozen({ object, ...inputs }));
}

function aggregated(kind, object, ...statuses) {
  const statusItems = statuses.map((status, index) => ({ clusterName: `c${index}`, status }));
  return run('AggregateStatus', kind, object, { statusItems }).aggregatedStatus.status;
}

const holds = (...types) => types.map((type) => ({ type, status: 'True' }));
const behind = (...ingress) => ({ loadBalancer: { ingress } });
const balancer = { spec: { type: 'LoadBalancer' } };

test('another kind or version has only its whole status reflected', () => {
  const target = { apiVersion: 'apps/v1beta1', kind: 'Deployment' };
  expect(nativeOperation('InterpretHealth', target)).toBeUndefined();
  const reflect = nativeOperation('InterpretStatus', target);
  expect(reflect({ object: { status: { a: 0 } } })).toEqual({ status: { a: 0 } });
  expect(reflect({ object: {} })).toEqual({ status: null });
});

test.each([
  [
    'Deployment',
    { spec: { replicas: 2 }, status: { updatedReplicas: 2, availableReplicas: 2 } },
    true,
  ],
  [
    'Deployment',
    { spec: { replicas: 2 }, status: { updatedReplicas: 1, availableReplicas: 2 } },
    false,
  ],
  ['Deployment', { metadata: { generation: 2 }, status: { observedGeneration: 1 } }, false],
  ['StatefulSet', { status: { updatedReplicas: 1 } }, false],
  ['ReplicaSet', { spec: { replicas: 1 }, status: { availableReplicas: 1 } }, true],
  ['DaemonSet', { status: { desiredNumberScheduled: 1 } }, false],
  ['Service', {}, true],
  ['Service', { ...balancer, status: behind({}) }, false],
  ['Ingress', { status: behind({ hostname: 'a' }) }, true],
  ['PersistentVolumeClaim', { status: { phase: 'Pending' } }, false],
  ['Pod', { status: { phase: 'Running', conditions: holds('Ready') } }, true],
  ['Pod', { status: { phase: 'Running' } }, false],
  ['PodDisruptionBudget', { status: { currentHealthy: 1, desiredHealthy: 2 } }, false],
])('the health of the %s %j is %s', (kind, object, healthy) => {
  expect(run('InterpretHealth', kind, object)).toEqual({ healthy });
});

test('a field of the wrong type is an error that names it', () => {
  const object = { spec: { replicas: '3' } };
  expect(() => run('InterpretReplica', 'Deployment', object)).toThrow(
    'spec.replicas must be a whole',
  );
});

test("a job's replicas are its parallelism, capped by its completions", () => {
  const job = { spec: { parallelism: 5, completions: 3 } };
  expect(run('InterpretReplica', 'Job', job)).toEqual({ replica: 3, requires: null });
  expect(run('ReviseReplica', 'Job', job, { replicas: 0 }).revised.spec.parallelism).toBe(0);
  expect(run('ReviseReplica', 'Job', { spec: {} }, { replicas: 2 }).revised).toEqual({ spec: {} });
});

const labels = { 'resourcetemplate.karmada.io/retain-replicas': 'true' };
const token = { type: 'kubernetes.io/service-account-token' };

test.each([
  ['Deployment', {}, { spec: { replicas: 4 } }, {}],
  ['Deployment', { metadata: { labels } }, { spec: { replicas: 0 } }, { spec: { replicas: 0 } }],
  [
    'Service',
    {},
    { spec: { clusterIP: 'None', healthCheckNodePort: 0 } },
    { spec: { clusterIP: 'None' } },
  ],
  ['Secret', {}, { data: { a: 'b' } }, {}],
  ['Secret', token, { data: { a: 'b' } }, { data: { a: 'b' } }],
  [
    'ServiceAccount',
    { secrets: [{ name: 'b' }] },
    { secrets: [{ name: 'a' }, { name: 'b' }] },
    { secrets: [{ name: 'b' }, { name: 'a' }] },
  ],
  [
    'Pod',
    { spec: { volumes: [{}], containers: [{ name: 'a' }, { name: 'b' }] } },
    { spec: { nodeName: 'n', containers: [{ name: 'b', image: 'old', volumeMounts: [{}] }] } },
    { spec: { nodeName: 'n', containers: [{ name: 'a' }, { name: 'b', volumeMounts: [{}] }] } },
  ],
])('the %s %j retains its share of %j', (kind, desired, observed, changes) => {
  expect(run('Retain', kind, desired, { observed }).retained).toEqual({ ...desired, ...changes });
});

test("a workload's reflected status has its counts and generations", () => {
  const annotations = { 'resourcetemplate.karmada.io/generation': '7' };
  const status = { replicas: 2, readyReplicas: 0, observedGeneration: 3, conditions: holds('A') };
  const reflect = (metadata) => run('InterpretStatus', 'Deployment', { metadata, status }).status;
  expect(reflect({})).toEqual({ replicas: 2, observedGeneration: 3 });
  expect(reflect({ generation: 3, annotations })).toMatchObject({
    generation: 3,
    resourceTemplateGeneration: 7,
  });
});

test('counts add up, and a generation is observed only when every member is up to date', () => {
  const object = {
    metadata: { generation: 5 },
    status: { observedGeneration: 4, readyReplicas: 9 },
  };
  const member = {
    replicas: 2,
    generation: 1,
    observedGeneration: 1,
    resourceTemplateGeneration: 5,
  };
  expect(aggregated('Deployment', object, member, member)).toEqual({
    replicas: 4,
    observedGeneration: 5,
  });
  expect(aggregated('Deployment', object, member, null)).toEqual({
    replicas: 2,
    observedGeneration: 4,
  });
});

test('a job completes with its last member, fails with its first, and then stays', () => {
  const done = (day) => ({
    succeeded: 1,
    conditions: holds('Complete'),
    completionTime: `2024-01-0${day}T00:00:00Z`,
  });
  expect(aggregated('Job', {}, done(1), null)).toEqual({ succeeded: 1 });
  expect(aggregated('Job', {}, done(2), done(1))).toMatchObject({ ...done(2), succeeded: 2 });
  const failed = aggregated('Job', {}, done(1), { conditions: holds('Failed') });
  expect(failed.conditions).toMatchObject([
    { type: 'Failed', message: expect.stringMatching(/ c1$/) },
  ]);
  expect(aggregated('Job', { status: failed }, done(1), done(2))).toEqual(failed);
});

test('addresses are united with their ports, host names first', () => {
  const [one, other] = [443, 80].map((port) => ({ ip: '10.0.0.1', ports: [{ port }] }));
  expect(
    aggregated('Service', balancer, behind(one), behind(other, one, { hostname: 'z' })),
  ).toEqual(behind({ hostname: 'z' }, { ip: '10.0.0.1', ports: [{ port: 80 }, { port: 443 }] }));
  expect(aggregated('Service', {}, behind(one))).toBeUndefined();
});

test.each([
  ['Pod', [{ phase: 'Running' }, null], { phase: 'Pending' }],
  ['PersistentVolume', [{ phase: 'Bound' }, { phase: 'Available' }], { phase: 'Available' }],
  ['PersistentVolumeClaim', [{ phase: 'Lost' }, { phase: 'Pending' }], { phase: 'Lost' }],
  [
    'CronJob',
    [{ active: [{ name: 'a' }] }, { active: [{ name: 'b' }] }],
    { active: [{ name: 'a' }, { name: 'b' }] },
  ],
  [
    'PodDisruptionBudget',
    [{ disruptedPods: { a: 'now' } }],
    { disruptedPods: { 'c0/a': 'now' }, expectedPods: 0 },
  ],
  [
    'HorizontalPodAutoscaler',
    [{ desiredReplicas: 1 }, { desiredReplicas: 2 }],
    { desiredReplicas: 3 },
  ],
])('the %s statuses %j aggregate to %j', (kind, statuses, status) => {
  expect(aggregated(kind, {}, ...statuses)).toMatchObject(status);
});

test('dependencies leave out what a set makes itself, and a certificate without a secret', () => {
  const namesOf = (kind, object) =>
    run('InterpretDependency', kind, object).dependencies.map(({ name }) => name);
  const volumes = ['own', 'shared'].map((claimName) => ({ persistentVolumeClaim: { claimName } }));
  const spec = {
    template: { spec: { volumes } },
    volumeClaimTemplates: [{ metadata: { name: 'own' } }],
  };
  expect(namesOf('StatefulSet', { spec })).toEqual(['shared']);
  expect(namesOf('CronJob', { spec: { jobTemplate: { spec } } })).toEqual(['own', 'shared']);
  expect(namesOf('Ingress', { spec: { tls: [{}, { secretName: 'tls' }] } })).toEqual(['tls']);
  expect(namesOf('ServiceImport', { metadata: { name: 'a' } })).toEqual(['derived-a', undefined]);
});
