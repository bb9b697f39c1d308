import type { Dependency, Results } from '@/lib/api/features/interpreter-operations';
import { aggregateAddresses, aggregateService, aggregateJob } from './aggregate';
import * as aggregate from './aggregate';
import { COUNTS } from './counts';
import * as dependencies from './dependencies';
import type { Field, Fields } from './field';
import * as health from './health';
import { reflectCounts, reflectJob, reflectService, reflectWorkload } from './reflect';
import { jobReplicas, podReplicas, reviseField, workloadReplicas } from './replicas';
import * as retain from './retain';

/** What Karmada knows of a kind without a script. */
export interface NativeKind {
  healthy?: (object: Field) => boolean;
  replicas?: (object: Field) => Results;
  revise?: (object: Field, replicas: number) => Fields;
  retain?: (desired: Field, observed: Field) => Fields;
  /** Without it, the whole status is reflected. */
  reflect?: (object: Field) => Fields | null;
  aggregate?: aggregate.Aggregate;
  dependencies?: (object: Field) => Dependency[];
}

/** By apiVersion and kind. Other versions of these kinds have no native rules. */
export const NATIVE_KINDS: Record<string, NativeKind> = {
  'apps/v1 Deployment': {
    healthy: health.isRolledOut,
    replicas: workloadReplicas,
    revise: reviseField('replicas'),
    retain: retain.retainDeployment,
    reflect: reflectWorkload(COUNTS.Deployment, 'observedGeneration'),
    aggregate: aggregate.aggregateWorkload(COUNTS.Deployment),
    dependencies: dependencies.workloadDependencies,
  },
  'apps/v1 ReplicaSet': {
    healthy: health.isReplicaSetAvailable,
    replicas: workloadReplicas,
    revise: reviseField('replicas'),
    reflect: reflectWorkload(COUNTS.ReplicaSet, 'observedGeneration'),
    aggregate: aggregate.aggregateWorkload(COUNTS.ReplicaSet),
    dependencies: dependencies.workloadDependencies,
  },
  'apps/v1 StatefulSet': {
    healthy: health.isRolledOut,
    replicas: workloadReplicas,
    revise: reviseField('replicas'),
    // Karmada reflects no observedGeneration for this kind.
    reflect: reflectWorkload(COUNTS.StatefulSet),
    aggregate: aggregate.aggregateWorkload(COUNTS.StatefulSet, 'member'),
    dependencies: dependencies.statefulSetDependencies,
  },
  'apps/v1 DaemonSet': {
    healthy: health.isDaemonSetRolledOut,
    reflect: reflectWorkload(COUNTS.DaemonSet, 'observedGeneration'),
    aggregate: aggregate.aggregateWorkload(COUNTS.DaemonSet),
    dependencies: dependencies.workloadDependencies,
  },
  'batch/v1 Job': {
    replicas: jobReplicas,
    revise: reviseField('parallelism'),
    retain: retain.retainPaths('spec.selector.matchLabels', 'spec.template.metadata.labels'),
    reflect: reflectJob,
    aggregate: aggregateJob,
    dependencies: dependencies.workloadDependencies,
  },
  'batch/v1 CronJob': {
    aggregate: aggregate.aggregateCronJob,
    dependencies: dependencies.podSpecDependencies('spec.jobTemplate.spec.template.spec'),
  },
  'v1 Pod': {
    healthy: health.isPodHealthy,
    replicas: podReplicas,
    retain: retain.retainPod,
    aggregate: aggregate.aggregatePod,
    dependencies: dependencies.podSpecDependencies('spec'),
  },
  'v1 Service': {
    healthy: health.isServiceReachable,
    retain: retain.retainPaths('spec.healthCheckNodePort', 'spec.clusterIP'),
    reflect: reflectService,
    aggregate: aggregateService,
  },
  'v1 ServiceAccount': { retain: retain.retainServiceAccount },
  'v1 Secret': { retain: retain.retainSecret },
  'v1 PersistentVolume': {
    retain: retain.retainPaths('spec.claimRef'),
    aggregate: aggregate.aggregateVolume,
  },
  'v1 PersistentVolumeClaim': {
    healthy: health.isBound,
    retain: retain.retainPaths('spec.volumeName'),
    aggregate: aggregate.aggregateClaim,
  },
  'networking.k8s.io/v1 Ingress': {
    healthy: health.hasAddress,
    aggregate: aggregateAddresses,
    dependencies: dependencies.ingressDependencies,
  },
  'policy/v1 PodDisruptionBudget': {
    healthy: health.isBudgetMet,
    reflect: reflectCounts(COUNTS.PodDisruptionBudget, 'disruptedPods'),
    aggregate: aggregate.aggregateBudget,
  },
  'autoscaling/v2 HorizontalPodAutoscaler': {
    reflect: reflectCounts(COUNTS.HorizontalPodAutoscaler),
    aggregate: aggregate.aggregateAutoscaler,
  },
  'multicluster.x-k8s.io/v1alpha1 ServiceImport': {
    dependencies: dependencies.serviceImportDependencies,
  },
};
