import { condition, minutesAgo, namespaced, type Sample } from './sample';

const labels = { tier: 'front', app: 'web' };
const podSpec = {
  initContainers: [{ name: 'prepare', image: 'busybox' }],
  containers: [
    { name: 'web', image: 'nginx:1.27' },
    { name: 'proxy', image: 'envoy:1' },
  ],
};
const template = { metadata: { labels }, spec: podSpec };
const simple = { selector: { matchLabels: labels }, template };
const intricate = {
  template: { ...template, spec: { ...podSpec, nodeSelector: { zone: 'a', disk: 'ssd' } } },
  selector: {
    matchLabels: { tier: 'front' },
    matchExpressions: [
      { key: 'track', operator: 'NotIn', values: ['old', 'canary'] },
      { key: 'app', operator: 'In', values: ['web'] },
      { key: 'retired', operator: 'DoesNotExist' },
      { key: 'tier', operator: 'Exists' },
    ],
  },
};
const counts = { replicas: 4, readyReplicas: 2, availableReplicas: 1 };

const replicated: Record<string, Sample> = {
  new: { spec: simple },
  none: { spec: { ...simple, replicas: 0 } },
  rolling: { spec: { ...intricate, replicas: 5 }, status: { ...counts, updatedReplicas: 3 } },
};

const jobSpec = { template: { spec: { ...podSpec, restartPolicy: 'Never' } } };
const startTime = minutesAgo(200);
const job = (spec: object, status?: object): Sample => ({ spec: { ...jobSpec, ...spec }, status });

const scaleTargetRef = { apiVersion: 'apps/v1', kind: 'Deployment', name: 'web' };
const metric = { name: 'queue' };
const describedObject = { kind: 'Service', name: 'web' };
const VALUE = { type: 'Value', value: '2k' };
const AVERAGE = { type: 'AverageValue', averageValue: '500m' };
const UTILIZATION = { type: 'Utilization', averageUtilization: 80 };

const METRICS: [type: string, source: object, target: object][] = [
  ['Resource', { name: 'cpu' }, UTILIZATION],
  ['Resource', { name: 'memory' }, AVERAGE],
  ['ContainerResource', { name: 'cpu', container: 'web' }, UTILIZATION],
  ['ContainerResource', { name: 'cpu', container: 'web' }, AVERAGE],
  ['Pods', { metric }, AVERAGE],
  ['Object', { metric, describedObject }, VALUE],
  ['Object', { metric, describedObject }, AVERAGE],
  ['External', { metric }, VALUE],
  ['External', { metric }, AVERAGE],
];

function autoscaler(metrics: typeof METRICS, isMeasured: boolean): Sample {
  const entry = (type: string, source: object) => ({
    type,
    [type.charAt(0).toLowerCase() + type.slice(1)]: source,
  });
  const current = { value: '7', averageValue: '250m', averageUtilization: 0 };
  const currentMetrics = metrics.map(([type, source]) => entry(type, { ...source, current }));
  return {
    spec: {
      scaleTargetRef,
      maxReplicas: 9,
      metrics: metrics.map(([type, source, target]) => entry(type, { ...source, target })),
    },
    status: isMeasured ? { currentReplicas: 3, desiredReplicas: 3, currentMetrics } : undefined,
  };
}

const owned = (apiVersion: string, kind: string): Sample => ({
  metadata: { ownerReferences: [{ apiVersion, kind, name: 'Web', uid: '1', controller: true }] },
  revision: 2,
  data: {},
});

export const WORKLOAD_SAMPLES = [
  namespaced('apps/v1/deployments', 'Deployment', replicated),
  namespaced('apps/v1/replicasets', 'ReplicaSet', replicated),
  namespaced('apps/v1/statefulsets', 'StatefulSet', replicated),
  namespaced('v1/replicationcontrollers', 'ReplicationController', {
    new: { spec: { template } },
    rolling: { spec: { template, replicas: 5 }, status: counts },
  }),
  namespaced('apps/v1/daemonsets', 'DaemonSet', {
    new: { spec: simple },
    rolling: {
      spec: intricate,
      status: {
        desiredNumberScheduled: 5,
        currentNumberScheduled: 4,
        numberReady: 3,
        updatedNumberScheduled: 2,
        numberAvailable: 1,
      },
    },
  }),
  namespaced('apps/v1/controllerrevisions', 'ControllerRevision', {
    orphan: { revision: 0, data: {} },
    grouped: owned('apps/v1', 'DaemonSet'),
    core: owned('v1', 'Pod'),
  }),
  namespaced('batch/v1/jobs', 'Job', {
    new: job({}),
    queue: job({ parallelism: 3 }, { startTime, succeeded: 1 }),
    single: job({ parallelism: 1 }),
    complete: job(
      { completions: 2 },
      {
        startTime,
        completionTime: minutesAgo(195.5),
        succeeded: 2,
        conditions: [condition('SuccessCriteriaMet'), condition('Complete')],
      },
    ),
    succeeding: job({}, { startTime, conditions: [condition('SuccessCriteriaMet')] }),
    failing: job({}, { startTime, conditions: [condition('FailureTarget')] }),
    failed: job({}, { startTime, conditions: [condition('FailureTarget'), condition('Failed')] }),
    suspended: job({ suspend: true }, { conditions: [condition('Suspended')] }),
    terminating: { ...job({}), deleting: true },
  }),
  namespaced('batch/v1/cronjobs', 'CronJob', {
    new: { spec: { schedule: '@daily', jobTemplate: { spec: jobSpec } } },
    busy: {
      spec: {
        schedule: '*/5 * * * *',
        timeZone: 'Etc/UTC',
        suspend: true,
        jobTemplate: { spec: jobSpec },
      },
      status: { lastScheduleTime: minutesAgo(30), active: [{ name: 'a' }, { name: 'b' }] },
    },
  }),
  namespaced('autoscaling/v1/horizontalpodautoscalers', 'HorizontalPodAutoscaler', {
    bare: { spec: { scaleTargetRef, minReplicas: 2, maxReplicas: 3 } },
  }),
  namespaced('autoscaling/v2/horizontalpodautoscalers', 'HorizontalPodAutoscaler', {
    several: autoscaler(METRICS, true),
    ...Object.fromEntries(
      METRICS.flatMap((one, index) => [
        [`measured-${index}`, autoscaler([one], true)],
        [`unmeasured-${index}`, autoscaler([one], false)],
      ]),
    ),
  }),
  namespaced('policy/v1/poddisruptionbudgets', 'PodDisruptionBudget', {
    least: { spec: { minAvailable: 0 }, status: { disruptionsAllowed: 2 } },
    most: { spec: { maxUnavailable: '25%' } },
  }),
];
