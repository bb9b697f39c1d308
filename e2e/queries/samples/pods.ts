import fc from 'fast-check';
import { condition, minutesAgo, namespaced, type Sample } from './sample';

const running = { state: { running: {} }, ready: true, started: true };
const unready = { ...running, ready: false };
const waiting = (reason?: string) => ({ state: { waiting: { reason } } });
const exited = (exitCode: number, reason?: string, signal?: number) => ({
  state: { terminated: { exitCode, reason, signal } },
});
const completed = exited(0, 'Completed');
const crashing = {
  ...waiting('CrashLoopBackOff'),
  restartCount: 17,
  lastState: { terminated: { exitCode: 1, finishedAt: minutesAgo(3) } },
};

interface Shape {
  containers?: object[];
  init?: { sidecar?: boolean; [field: string]: unknown }[];
  spec?: object;
  deleting?: boolean;
  [statusField: string]: unknown;
}

function pod(
  phase: string,
  { containers = [], init = [], spec, deleting, ...rest }: Shape,
): Sample {
  const named = (prefix: string, index: number) => ({ name: `${prefix}-${index}`, image: 'app:1' });
  return {
    deleting,
    spec: {
      containers: (containers.length > 0 ? containers : [{}]).map((_, at) => named('main', at)),
      initContainers: init.map(({ sidecar }, at) => ({
        ...named('init', at),
        ...(sidecar && { restartPolicy: 'Always' }),
      })),
      ...spec,
    },
    status: {
      phase,
      containerStatuses: containers.map((status, at) => ({ ...named('main', at), ...status })),
      initContainerStatuses: init.map(({ sidecar, ...status }, at) => ({
        ...named('init', at),
        ...status,
      })),
      ...rest,
    },
  };
}

const READY = [condition('Ready')];

const odd: Record<string, Sample> = {
  new: { spec: { containers: [{ name: 'main', image: 'app:1' }] } },
  gated: {
    spec: { containers: [{ name: 'main', image: 'app:1' }], schedulingGates: [{ name: 'quota' }] },
  },
  running: pod('Running', {
    containers: [running, { ...running, restartCount: 2 }],
    conditions: READY,
    spec: { nodeName: 'worker', hostNetwork: true, serviceAccountName: 'robot' },
    podIP: '127.1.0.1',
    podIPs: [{ ip: '127.1.0.1' }, { ip: '::1' }],
  }),
  nominated: pod('Pending', { nominatedNodeName: 'worker', spec: { schedulerName: 'other' } }),
  crashing: pod('Running', { containers: [running, crashing] }),
  signalled: pod('Running', { containers: [exited(137, undefined, 9)] }),
  'exit-code': pod('Failed', { containers: [exited(3)], spec: { restartPolicy: 'Never' } }),
  evicted: pod('Failed', { reason: 'Evicted' }),
  completed: pod('Succeeded', { containers: [completed] }),
  'completed-and-ready': pod('Running', { containers: [completed, running], conditions: READY }),
  'completed-and-running': pod('Running', { containers: [completed, running] }),
  'completed-and-failed': pod('Failed', { containers: [completed, exited(1, 'Error')] }),
  'init-second': pod('Pending', { init: [{ ...completed, restartCount: 1 }, unready] }),
  'init-crashing': pod('Pending', { init: [crashing], containers: [waiting('PodInitializing')] }),
  'init-signalled': pod('Pending', { init: [exited(137, undefined, 9)] }),
  'init-exit-code': pod('Pending', { init: [exited(2)] }),
  'sidecar-ready': pod('Running', {
    init: [
      { ...completed, restartCount: 5 },
      { ...running, sidecar: true, restartCount: 1 },
    ],
    containers: [running],
  }),
  'sidecar-crashing': pod('Running', {
    init: [{ ...crashing, sidecar: true }],
    containers: [running],
    conditions: [condition('Initialized')],
  }),
  terminating: pod('Running', { containers: [running], deleting: true }),
  'terminating-completed': pod('Succeeded', { containers: [completed], deleting: true }),
  'node-lost': pod('Running', { containers: [running], reason: 'NodeLost' }),
  'node-lost-terminating': pod('Running', { reason: 'NodeLost', deleting: true }),
  'readiness-gates': pod('Running', {
    spec: { readinessGates: ['a', 'b', 'c'].map((conditionType) => ({ conditionType })) },
    conditions: [condition('a'), condition('b', 'False')],
  }),
};

const container = fc
  .tuple(
    fc.constantFrom<object>(
      ...[running, running, unready, completed, completed, crashing, {}],
      ...[waiting(), waiting('PodInitializing'), waiting('ErrImagePull')],
      ...[exited(0), exited(1), exited(137, 'OOMKilled'), exited(143, undefined, 15)],
    ),
    fc.record({ restartCount: fc.nat(3), sidecar: fc.boolean() }),
  )
  .map(([status, extra]) => ({ ...status, ...extra }));

const anyPod = fc
  .record({
    phase: fc.constantFrom('Pending', 'Running', 'Succeeded', 'Failed', 'Unknown'),
    reason: fc.constantFrom(undefined, undefined, 'Evicted', 'NodeLost'),
    containers: fc.array(container, { maxLength: 3 }),
    init: fc.array(container, { maxLength: 3 }),
    conditions: fc.subarray([condition('Ready'), condition('Initialized')]),
    deleting: fc.constantFrom(false, false, false, false, true),
  })
  .map(({ phase, ...shape }) => pod(phase, shape));

export const POD_SAMPLES = namespaced('v1/pods', 'Pod', odd);

export function randomPods(count: number) {
  const samples = fc.sample(anyPod, count).map((sample, index) => [`random-${index}`, sample]);
  return namespaced('v1/pods', 'Pod', Object.fromEntries(samples));
}
