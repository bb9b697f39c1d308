import type {
  V1ControllerRevision,
  V1DaemonSet,
  V1Deployment,
  V1ReplicaSet,
  V1ReplicationController,
  V1StatefulSet,
} from '@kubernetes/client-node';
import type { Health } from '@/lib/api/window';
import { conditionOf, falseCondition, isUnobserved, trueCondition } from '@/lib/kinds/conditions';
import {
  AGE,
  type ColumnDefinition,
  defineKind,
  type Wire,
  type WithMetadata,
} from '@/lib/kinds/define';
import { PODS_NOT_CREATED, degraded, healthy, progressing, suspended } from '@/lib/kinds/health';
import { lastWriteTime } from '@/lib/kinds/health-time';
import { formatLabels, NONE } from './format';
import { UNREAD_IN_TEMPLATE, containerColumns, SELECTOR, templateSpec } from './pod-template';

type Replicated = Wire<V1ReplicaSet> | Wire<V1ReplicationController>;

const CONTAINERS = containerColumns(templateSpec);

const desiredOf = ({ spec }: { spec?: { replicas?: number } }) => spec?.replicas ?? 1;

const READY_OF_DESIRED: ColumnDefinition<Wire<V1Deployment> | Wire<V1StatefulSet>> = {
  title: 'Ready',
  read: (object) => `${object.status?.readyReplicas ?? 0}/${desiredOf(object)}`,
};

/** A count in the status, which the server leaves out when it is zero. */
function statusCount<Key extends string>(
  title: string,
  key: Key,
): ColumnDefinition<{ status?: { [Name in Key]?: number } }> {
  return { title, type: 'number', read: ({ status }) => status?.[key] ?? 0 };
}

/** The observed generation and the latest, as `6/7`. */
function generations(object: WithMetadata & { status?: { observedGeneration?: number } }): string {
  return `${object.status?.observedGeneration ?? ''}/${object.metadata?.generation ?? ''}`;
}

function availability(desired: number, available = 0): Health {
  if (available < desired) return progressing('ReplicasUnavailable');
  return healthy(desired === 0 ? 'ScaledToZero' : 'Available');
}

function deploymentHealth(deployment: Wire<V1Deployment>): Health {
  if (deployment.spec?.paused) return suspended('Paused');
  if (isUnobserved(deployment)) return progressing('SpecNotObserved');
  const failure =
    trueCondition(deployment, 'ReplicaFailure') ?? falseCondition(deployment, 'Progressing');
  if (failure) return degraded(failure.reason || 'RolloutFailed');

  const desired = desiredOf(deployment);
  const { replicas = 0, updatedReplicas = 0, availableReplicas } = deployment.status ?? {};
  if (updatedReplicas < desired || replicas > updatedReplicas) return progressing('RollingOut');
  // Once a rollout is over its deadline no longer runs, so only this shows a later outage.
  const isRolledOut = conditionOf(deployment, 'Progressing')?.reason === 'NewReplicaSetAvailable';
  const outage = isRolledOut && falseCondition(deployment, 'Available');
  if (outage) return degraded(outage.reason || 'Unavailable');
  return availability(desired, availableReplicas);
}

export const deployments = defineKind<Wire<V1Deployment>>({
  columns: [
    READY_OF_DESIRED,
    statusCount('Up-to-date', 'updatedReplicas'),
    statusCount('Available', 'availableReplicas'),
    AGE,
    ...CONTAINERS,
    SELECTOR,
  ],
  health: deploymentHealth,
  podSpec: templateSpec,
  unread: UNREAD_IN_TEMPLATE,
  traits: { generations, updated: ({ status }) => `${status?.updatedReplicas ?? 0}` },
});

function replicatedHealth(object: Replicated): Health {
  if (isUnobserved(object)) return progressing('SpecNotObserved');
  const failure = trueCondition(object, 'ReplicaFailure');
  if (failure) return degraded(failure.reason || 'ReplicaFailure');
  return availability(desiredOf(object), object.status?.availableReplicas);
}

const REPLICATED_COLUMNS: ColumnDefinition<Replicated>[] = [
  { title: 'Desired', type: 'number', read: desiredOf },
  statusCount('Current', 'replicas'),
  statusCount('Ready', 'readyReplicas'),
  AGE,
  ...CONTAINERS,
];

export const replicaSets = defineKind<Wire<V1ReplicaSet>>({
  // The selector contains the hash of the template, so nearly every value is different.
  columns: [...REPLICATED_COLUMNS, { ...SELECTOR, unique: true }],
  health: replicatedHealth,
  podSpec: templateSpec,
  unread: UNREAD_IN_TEMPLATE,
});

export const replicationControllers = defineKind<Wire<V1ReplicationController>>({
  columns: [
    ...REPLICATED_COLUMNS,
    { title: 'Selector', wide: true, read: ({ spec }) => formatLabels(spec?.selector) },
  ],
  fields: { 'status.replicas': ({ status }) => status?.replicas ?? 0 },
  health: replicatedHealth,
  podSpec: templateSpec,
  unread: UNREAD_IN_TEMPLATE,
});

/** Unless pods are managed in parallel, the next is created only once the others are available. */
function lacksPods(set: Wire<V1StatefulSet>): boolean {
  const {
    readyReplicas = 0,
    replicas = readyReplicas,
    availableReplicas = readyReplicas,
  } = set.status ?? {};
  const isFreeToCreate =
    set.spec?.podManagementPolicy === 'Parallel' || availableReplicas >= replicas;
  return replicas < desiredOf(set) && isFreeToCreate;
}

function statefulSetHealth(set: Wire<V1StatefulSet>): Health {
  if (isUnobserved(set)) return progressing('SpecNotObserved');
  const desired = desiredOf(set);
  if (lacksPods(set)) return progressing(PODS_NOT_CREATED);
  const { type, rollingUpdate } = set.spec?.updateStrategy ?? {};
  // Pods below the partition, and all under OnDelete, are meant to keep their old revision.
  const toUpdate = type === 'OnDelete' ? 0 : desired - (rollingUpdate?.partition ?? 0);
  if ((set.status?.updatedReplicas ?? 0) < toUpdate) return progressing('RollingOut');
  return availability(desired, set.status?.readyReplicas);
}

export const statefulSets = defineKind<Wire<V1StatefulSet>>({
  columns: [READY_OF_DESIRED, AGE, ...CONTAINERS],
  health: statefulSetHealth,
  podSpec: templateSpec,
  unread: UNREAD_IN_TEMPLATE,
  since: lastWriteTime,
  traits: { generations, updated: ({ status }) => `${status?.updatedReplicas ?? 0}` },
});

function daemonSetHealth(set: Wire<V1DaemonSet>): Health {
  if (isUnobserved(set)) return progressing('SpecNotObserved');
  const desired = set.status?.desiredNumberScheduled ?? 0;
  if (desired === 0) return healthy('NoMatchingNodes');
  const { numberAvailable = 0, currentNumberScheduled = numberAvailable } = set.status ?? {};
  if (currentNumberScheduled < desired) return progressing(PODS_NOT_CREATED);
  const toUpdate = set.spec?.updateStrategy?.type === 'OnDelete' ? 0 : desired;
  if ((set.status?.updatedNumberScheduled ?? 0) < toUpdate) return progressing('RollingOut');
  return availability(desired, numberAvailable);
}

export const daemonSets = defineKind<Wire<V1DaemonSet>>({
  columns: [
    statusCount('Desired', 'desiredNumberScheduled'),
    statusCount('Current', 'currentNumberScheduled'),
    statusCount('Ready', 'numberReady'),
    statusCount('Up-to-date', 'updatedNumberScheduled'),
    statusCount('Available', 'numberAvailable'),
    { title: 'Node Selector', read: (set) => formatLabels(templateSpec(set)?.nodeSelector) },
    AGE,
    ...CONTAINERS,
    SELECTOR,
  ],
  health: daemonSetHealth,
  podSpec: templateSpec,
  unread: UNREAD_IN_TEMPLATE,
  since: lastWriteTime,
  traits: { generations, updated: ({ status }) => `${status?.updatedNumberScheduled ?? 0}` },
});

function controllerOf({ metadata }: Wire<V1ControllerRevision>): string {
  const owner = metadata?.ownerReferences?.find(({ controller }) => controller);
  if (!owner) return NONE;
  const [group, version] = owner.apiVersion?.split('/') ?? [];
  const kind = version ? `${owner.kind}.${group}` : `${owner.kind}`;
  return `${kind.toLowerCase()}/${owner.name}`;
}

export const controllerRevisions = defineKind<Wire<V1ControllerRevision>>({
  columns: [
    { title: 'Controller', read: controllerOf },
    { title: 'Revision', type: 'number', read: ({ revision }) => revision ?? 0 },
    AGE,
  ],
});
