import { describe, expect, test } from 'vitest';
import { POD_SAMPLES } from '@/e2e/queries/samples/pods';
import { rulesFor } from './index';

function healthOf(id, object) {
  const [resource, ...group] = id.split('.');
  const rules = rulesFor({ resource, group: group.join('.'), version: 'v2' });
  const health = rules.health({ metadata: { name: 'a' }, ...object });
  return health && `${health.status} ${health.message}`;
}

/** Conditions written as `Type=Status` or `Type=Status:Reason`. */
function having(texts, status = {}) {
  const conditions = texts.split(' ').map((text) => {
    const [type, state, reason] = text.split(/[=:]/);
    return { type, status: state, reason };
  });
  return { status: { conditions, ...status } };
}

const changed = { metadata: { generation: 2 } };
const deleted = { metadata: { deletionTimestamp: '2025-01-01T00:00:00Z' } };
const replicas = (total, updated, available) => ({
  replicas: total,
  updatedReplicas: updated,
  availableReplicas: available,
  readyReplicas: available,
});
const three = (rest, spec) => ({ spec: { replicas: 3, ...spec }, ...rest });
const daemons = (desiredNumberScheduled, updatedNumberScheduled, numberAvailable) => ({
  status: { desiredNumberScheduled, updatedNumberScheduled, numberAvailable },
});
const pod = (name) => POD_SAMPLES.samples[name];
const unready = (rest) => ({
  spec: { containers: [{}] },
  status: { phase: 'Running', containerStatuses: [{ state: { running: {} }, ...rest }] },
});
const ranAt = (scheduled, succeeded) => ({
  status: {
    lastScheduleTime: `${scheduled}T00:00:00Z`,
    lastSuccessfulTime: `${succeeded}T00:01:00Z`,
  },
});
const OUT_OF_MEMORY = { terminated: { exitCode: 137, reason: 'OOMKilled' } };
function restartedAndUnreadySince(lastTransitionTime) {
  const state = { running: { startedAt: '2026-03-01T00:00:10Z' } };
  const { spec, status } = unready({ state, lastState: OUT_OF_MEMORY });
  const conditions = [{ type: 'Ready', status: 'False', lastTransitionTime }];
  return { spec, status: { ...status, conditions } };
}
const STOPPED = { state: { terminated: { exitCode: 143, reason: 'Error' } } };
const failed = (containerStatuses, initContainerStatuses = []) => ({
  status: { phase: 'Failed', containerStatuses, initContainerStatuses },
});
const waiting = (reason, lastState) => unready({ state: { waiting: { reason } }, lastState });
const ROLLED_OUT = 'Progressing=True:NewReplicaSetAvailable';

const CASES = {
  pods: [
    ['Healthy Running', pod('running')],
    ['Healthy Running', pod('sidecar-ready')],
    ['Healthy Completed', pod('completed')],
    ['Degraded CrashLoopBackOff', pod('crashing')],
    ['Degraded CrashLoopBackOff', pod('init-crashing')],
    ['Degraded Signal:9', pod('signalled')],
    ['Degraded Evicted', pod('evicted')],
    ['Degraded Error', pod('completed-and-failed')],
    ['Degraded ErrImagePull', unready({ state: { waiting: { reason: 'ErrImagePull' } } })],
    ['Degraded Restarting', unready({ lastState: { terminated: { exitCode: 1 } } })],
    ['Degraded OOMKilled', failed([{ state: OUT_OF_MEMORY }], [STOPPED])],
    ['Degraded OOMKilled', failed([STOPPED, { state: OUT_OF_MEMORY }])],
    [
      'Degraded StartError',
      failed([{ state: { terminated: { exitCode: 128, reason: 'StartError' } } }], [STOPPED]),
    ],
    ['Degraded OOMKilled', waiting('CrashLoopBackOff', OUT_OF_MEMORY)],
    ['Degraded OOMKilled', unready({ lastState: OUT_OF_MEMORY })],
    ['Degraded OOMKilled', restartedAndUnreadySince('2026-03-01T00:00:00Z')],
    ['Progressing NotReady', restartedAndUnreadySince('2026-03-09T00:00:00Z')],
    ['Degraded ImagePullBackOff', waiting('ImagePullBackOff', OUT_OF_MEMORY)],
    ['Healthy Running', unready({ ready: true, lastState: OUT_OF_MEMORY })],
    ['Degraded Unschedulable', having('PodScheduled=False:Unschedulable', { phase: 'Pending' })],
    ['Suspended SchedulingGated', having('PodScheduled=False:SchedulingGated')],
    ['Progressing Pending', pod('nominated')],
    ['Progressing Initializing', pod('init-second')],
    ['Progressing NotReady', unready()],
    ['Progressing Terminating', { ...pod('crashing'), ...deleted }],
    ['Unknown NodeLost', pod('node-lost')],
    ['Unknown MalformedObject', { status: { containerStatuses: 3 } }],
  ],
  'deployments.apps': [
    ['Healthy Available', three(having(ROLLED_OUT, replicas(3, 3, 3)))],
    ['Healthy ScaledToZero', { spec: { replicas: 0 } }],
    ['Suspended Paused', { spec: { paused: true } }],
    ['Progressing SpecNotObserved', { ...changed, ...having('Progressing=False:Old') }],
    ['Progressing RollingOut', three({ status: replicas(4, 3, 3) })],
    ['Progressing ReplicasUnavailable', three(having('Available=False', replicas(3, 3, 0)))],
    ['Degraded Unavailable', three(having(`${ROLLED_OUT} Available=False`, replicas(3, 3, 0)))],
    ['Degraded ProgressDeadlineExceeded', having('Progressing=False:ProgressDeadlineExceeded')],
  ],
  'replicasets.apps': [
    ['Healthy Available', three({ status: replicas(3, 0, 3) })],
    ['Degraded FailedCreate', having('ReplicaFailure=True:FailedCreate')],
  ],
  'statefulsets.apps': [
    ['Progressing RollingOut', three({ status: replicas(3, 1, 3) })],
    ['Progressing ReplicasUnavailable', three({ status: replicas(3, 3, 2) })],
    ['Progressing PodsNotCreated', three({ status: replicas(0, 0, 0) })],
    ['Progressing PodsNotCreated', three({ status: replicas(2, 2, 2) })],
    ['Progressing RollingOut', three({ status: replicas(2, 2, 1) })],
    [
      'Progressing PodsNotCreated',
      three({ status: replicas(2, 2, 1) }, { podManagementPolicy: 'Parallel' }),
    ],
    ...[{ rollingUpdate: { partition: 2 } }, { type: 'OnDelete' }].map((updateStrategy) => [
      'Healthy Available',
      three({ status: replicas(3, 1, 3) }, { updateStrategy }),
    ]),
  ],
  'daemonsets.apps': [
    ['Healthy Available', daemons(2, 2, 2)],
    ['Healthy NoMatchingNodes', daemons(0, 0, 0)],
    ['Progressing RollingOut', daemons(2, 1, 2)],
    ['Progressing PodsNotCreated', daemons(2, 0, 0)],
  ],
  'jobs.batch': [
    ['Healthy Complete', having('Complete=True')],
    ['Degraded BackoffLimitExceeded', having('Failed=True:BackoffLimitExceeded')],
    ['Suspended Suspended', { spec: { suspend: true } }],
    ['Progressing PodsNotCreated', { status: { startTime: '2025-01-01T00:00:00Z' } }],
    ['Progressing Running', { status: { startTime: '2025-01-01T00:00:00Z', active: 1 } }],
    ['Progressing Retrying', { status: { failed: 1 } }],
  ],
  'cronjobs.batch': [
    ['Healthy Scheduled', {}],
    ['Healthy LastRunSucceeded', ranAt('2025-01-02', '2025-01-02')],
    ['Degraded LastRunFailed', ranAt('2025-01-02', '2025-01-01')],
    ['Suspended Suspended', { spec: { suspend: true } }],
  ],
  nodes: [
    ['Healthy Ready', having('Ready=True DiskPressure=False')],
    ['Degraded DiskPressure', having('Ready=True DiskPressure=True')],
    ['Degraded NotReady', having('Ready=Unknown')],
    ['Degraded KernelDeadlock', having('KernelDeadlock=True Ready=True')],
    ['Degraded ReadonlyFilesystem', having('Ready=True ReadonlyFilesystem=True')],
    ['Degraded FrequentKubeletRestart', having('Ready=True FrequentKubeletRestart=True')],
    ['Degraded StorageNotReady', having('Ready=True StorageReady=False')],
    ['Healthy Ready', having('Ready=True EtcdIsVoter=True KernelReady=True SysctlChanged=True')],
    ['Healthy Ready', having('Ready=True FailoverReady=True FaultTolerant=True NoDiskErrors=True')],
    ['Degraded FailoverNotReady', having('Ready=True FailoverReady=False')],
    ['Degraded GPUNotReady', having('Ready=True GPUNotReady=True')],
    ['Healthy Ready', having('Ready=True KubeletUnhealthy=False NTPProblem=Unknown')],
    ['Suspended SchedulingDisabled', { spec: { unschedulable: true }, ...having('Ready=True') }],
    ['Unknown NoStatus', {}],
  ],
  persistentvolumes: [
    ['Healthy Available', { status: { phase: 'Available' } }],
    ['Degraded Failed', { status: { phase: 'Failed' } }],
  ],
  persistentvolumeclaims: [
    ['Progressing Pending', {}],
    ['Progressing Resizing', having('Resizing=True', { phase: 'Bound' })],
    ['Progressing Terminating', { ...deleted, status: { phase: 'Bound' } }],
    ['Degraded Lost', { status: { phase: 'Lost' } }],
  ],
  services: [
    ['Healthy Active', { spec: { type: 'ClusterIP' } }],
    ['Progressing AddressPending', { spec: { type: 'LoadBalancer' } }],
  ],
  'ingresses.networking.k8s.io': [
    ['Healthy AddressAssigned', { status: { loadBalancer: { ingress: [{ ip: '127.0.0.1' }] } } }],
  ],
  'horizontalpodautoscalers.autoscaling': [
    ['Degraded AtMaxReplicas', having('AbleToScale=True ScalingLimited=True:TooManyReplicas')],
    ['Healthy ScalingActive', having('AbleToScale=True ScalingLimited=True:TooFewReplicas')],
    ['Degraded FailedGetScale', having('AbleToScale=False:FailedGetScale')],
    ['Suspended ScalingDisabled', having('AbleToScale=True ScalingActive=False:ScalingDisabled')],
  ],
  'poddisruptionbudgets.policy': [
    ['Healthy NoDisruptionAllowed', { status: { currentHealthy: 2, desiredHealthy: 2 } }],
    ['Healthy NoPods', { status: { expectedPods: 0, currentHealthy: 0, desiredHealthy: 1 } }],
    ['Healthy NoDisruptionAllowed', { status: { expectedPods: 0, currentHealthy: 2 } }],
    ['Degraded InsufficientPods', { status: { currentHealthy: 1, desiredHealthy: 2 } }],
  ],
  namespaces: [
    ['Healthy Active', { status: { phase: 'Active' } }],
    [
      'Degraded NamespaceDeletionContentFailure',
      having('NamespaceDeletionContentFailure=True', { phase: 'Terminating' }),
    ],
  ],
  'customresourcedefinitions.apiextensions.k8s.io': [
    ['Healthy Established', having('NamesAccepted=True Established=True')],
    ['Degraded KindConflict', having('NamesAccepted=False:KindConflict')],
  ],
  'apiservices.apiregistration.k8s.io': [
    ['Healthy Available', having('Available=True')],
    ['Degraded MissingEndpoints', having('Available=False:MissingEndpoints')],
  ],
  configmaps: [[null, deleted]],
  'widgets.example.com': [
    ['Healthy Ready', having('Available=False Ready=True')],
    ['Healthy Available', having('Available=True')],
    ['Degraded Expired', having('Ready=False:Expired')],
    ['Degraded NotReady', having(`Ready=False:${'x'.repeat(65)}`)],
    ['Degraded InvalidPath', having('Ready=True Stalled=True:InvalidPath')],
    ['Degraded Broken', having('Ready=False:Broken Reconciling=True:ProgressingWithRetry')],
    ['Progressing Reconciling', having('Ready=False Reconciling=True')],
    ['Progressing Deploying', having('Ready=Unknown:Deploying')],
    [
      'Progressing SpecNotObserved',
      { ...changed, ...having('Ready=True', { observedGeneration: 1 }) },
    ],
    ['Suspended Suspended', { spec: { suspend: true }, ...having('Ready=False') }],
    ['Suspended Paused', { spec: { paused: true } }],
    [null, changed],
    [null, having('Synced=True')],
    [null, { status: 'Ready' }],
    [null, { status: { conditions: { type: 'Ready', status: 'True' } } }],
    [null, { status: { conditions: [null, 'Ready'] } }],
  ],
};

describe.each(Object.entries(CASES))('%s', (id, cases) => {
  test.each(cases)('case %# is %s', (expected, object) => {
    expect(healthOf(id, object)).toBe(expected);
  });
});
