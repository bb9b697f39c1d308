import type { Workload } from '@/lib/demo/catalogue/workloads';
import { timestamp } from '@/lib/demo/time';
import { applyMergePatch } from '@/lib/kube/diff/merge-patch';
import type { KubeObject } from '@/lib/kube/object';
import {
  assemble,
  condition,
  CONTROLLER_MANAGER,
  labelsOf,
  nonZero,
  ownedBy,
  selectorOf,
  type Identity,
} from './metadata';
import type { PodPlan } from './pod-plan';

const REVISION = 'deployment.kubernetes.io/revision';
export const KEPT_REVISIONS = 2;

export interface ReplicaSetPlan {
  identity: Identity;
  workload: Workload;
  template: object;
  hash: string;
  revision: number;
  generation: number;
  /** Includes terminating pods, which the status does not count. */
  pods: PodPlan[];
}

export interface DeploymentPlan {
  identity: Identity;
  replicas: number;
  generation: number;
  current: ReplicaSetPlan;
  /** Oldest first. */
  previous: ReplicaSetPlan[];
  progress: { state: 'complete' | 'rolling' | 'stalled'; since: number };
  /**
   * The object as a visitor last wrote it. After such a write, the story changes only its status.
   */
  edited?: KubeObject;
}

export function activePods({ pods }: ReplicaSetPlan): PodPlan[] {
  return pods.filter(({ state }) => state !== 'terminating');
}

export function countReady(pods: PodPlan[]): number {
  return pods.filter(({ state }) => state === 'ready').length;
}

export function buildReplicaSet(plan: ReplicaSetPlan, owner: Identity, at: number): KubeObject {
  const { identity, workload, generation } = plan;
  const hash = { 'pod-template-hash': plan.hash };
  const pods = activePods(plan);
  const ready = countReady(pods);
  const content = {
    metadata: {
      generation,
      labels: { ...labelsOf(workload), ...hash },
      annotations: { [REVISION]: String(plan.revision) },
      ownerReferences: ownedBy(owner),
    },
    spec: {
      replicas: pods.length,
      selector: { matchLabels: { ...selectorOf(workload), ...hash } },
      template: applyMergePatch(plan.template, { metadata: { labels: hash } }),
    },
    status: {
      replicas: pods.length,
      ...nonZero({
        fullyLabeledReplicas: pods.length,
        readyReplicas: ready,
        availableReplicas: ready,
      }),
      observedGeneration: generation,
    },
  };
  return assemble(identity, content, { manager: CONTROLLER_MANAGER, at });
}

/** How many pods a rollout may add above the desired number, and may lack below it. */
export function rolloutMargins(replicas: number): { surge: number; unavailable: number } {
  return { surge: Math.ceil(replicas / 4), unavailable: Math.floor(replicas / 4) };
}

const PROGRESS = {
  complete: { reason: 'NewReplicaSetAvailable', words: 'has successfully progressed' },
  rolling: { reason: 'ReplicaSetUpdated', words: 'is progressing' },
  stalled: { reason: 'ProgressDeadlineExceeded', words: 'has timed out progressing' },
};

function conditionsOf(plan: DeploymentPlan, ready: number): object[] {
  const { replicas, progress, current } = plan;
  const available = ready >= replicas - rolloutMargins(replicas).unavailable;
  const lastUpdateTime = timestamp(progress.since);
  const { reason, words } = PROGRESS[progress.state];
  return [
    condition('Available', available, available ? plan.identity.createdAt : progress.since, {
      lastUpdateTime,
      reason: available ? 'MinimumReplicasAvailable' : 'MinimumReplicasUnavailable',
      message: `Deployment ${available ? 'has' : 'does not have'} minimum availability.`,
    }),
    condition('Progressing', progress.state !== 'stalled', progress.since, {
      lastUpdateTime,
      reason,
      message: `ReplicaSet "${current.identity.name}" ${words}.`,
    }),
  ];
}

export function buildDeployment(plan: DeploymentPlan, at: number): KubeObject {
  const { identity, replicas, generation, current } = plan;
  const { workload } = current;
  const pods = [...plan.previous, current].flatMap(activePods);
  const ready = countReady(pods);
  const content = {
    metadata: {
      generation,
      labels: labelsOf(workload),
      annotations: { [REVISION]: String(current.revision) },
    },
    spec: {
      replicas,
      selector: { matchLabels: selectorOf(workload) },
      template: current.template,
      strategy: {
        type: 'RollingUpdate',
        rollingUpdate: { maxUnavailable: '25%', maxSurge: '25%' },
      },
      revisionHistoryLimit: KEPT_REVISIONS,
      progressDeadlineSeconds: 600,
    },
    status: {
      observedGeneration: generation,
      ...nonZero({
        replicas: pods.length,
        updatedReplicas: activePods(current).length,
        readyReplicas: ready,
        availableReplicas: ready,
        unavailableReplicas: pods.length - ready,
      }),
      conditions: conditionsOf(plan, ready),
    },
  };
  if (!plan.edited) return assemble(identity, content, { at });
  const { metadata } = plan.edited;
  const annotations = { ...metadata.annotations, ...content.metadata.annotations };
  return { ...plan.edited, metadata: { ...metadata, annotations }, status: content.status };
}
