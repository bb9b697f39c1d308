import type { ScheduledWorkload, Workload } from '@/lib/demo/catalogue/workloads';
import { timestamp } from '@/lib/demo/time';
import type { KubeObject } from '@/lib/kube/object';
import { assemble, condition, CONTROLLER_MANAGER, labelsOf, ownedBy } from './metadata';
import type { Identity } from './metadata';
import type { PodPlan } from './pod-plan';
import { podTemplateOf } from './pod-template';

export const KEPT_JOBS = 2;
export const JOB_FAILURE = {
  reason: 'BackoffLimitExceeded',
  message: 'Job has reached the specified backoff limit',
};

export function isFinished({ state }: PodPlan): boolean {
  return state === 'succeeded' || state === 'failed';
}

function jobSpecOf(workload: Workload, labels?: Record<string, string>): object {
  const template = podTemplateOf(workload, labels);
  return { parallelism: 1, completions: 1, backoffLimit: 0, template };
}

function outcomeOf({ state, since }: PodPlan): object {
  if (state === 'succeeded') {
    const conditions = [condition('Complete', true, since, { reason: 'CompletionsReached' })];
    return { conditions, completionTime: timestamp(since), succeeded: 1, ready: 0 };
  }
  if (state === 'failed') {
    return { conditions: [condition('Failed', true, since, JOB_FAILURE)], failed: 1, ready: 0 };
  }
  return { active: 1, ready: state === 'ready' ? 1 : 0 };
}

/** The job that owns this pod. A job here makes one attempt, so the pod decides its status. */
export function buildJob(pod: PodPlan, cronJob: Identity): KubeObject {
  const { owner: identity, workload, labels } = pod;
  const selector = { matchLabels: { 'batch.kubernetes.io/controller-uid': identity.uid } };
  const content = {
    metadata: {
      generation: 1,
      labels: { ...labelsOf(workload), ...labels },
      ownerReferences: ownedBy(cronJob),
    },
    spec: { ...jobSpecOf(workload, labels), selector, suspend: false },
    status: { startTime: timestamp(identity.createdAt), ...outcomeOf(pod) },
  };
  return assemble(identity, content, { manager: CONTROLLER_MANAGER, at: pod.since });
}

/** `runs` holds the pod of each job that still exists, oldest first. */
export function buildCronJob(
  identity: Identity,
  workload: ScheduledWorkload,
  runs: PodPlan[],
): KubeObject {
  const last = runs.at(-1);
  const success = runs.findLast(({ state }) => state === 'succeeded');
  const active = runs
    .filter((pod) => !isFinished(pod))
    .map(({ owner: { createdAt, ...reference } }) => reference);
  const content = {
    metadata: { generation: 1, labels: labelsOf(workload) },
    spec: {
      schedule: workload.schedule,
      concurrencyPolicy: 'Forbid',
      suspend: workload.suspended ?? false,
      jobTemplate: { spec: jobSpecOf(workload) },
      successfulJobsHistoryLimit: KEPT_JOBS,
      failedJobsHistoryLimit: 1,
    },
    status: {
      ...(active.length > 0 && { active }),
      ...(last && { lastScheduleTime: timestamp(last.owner.createdAt) }),
      ...(success && { lastSuccessfulTime: timestamp(success.since) }),
    },
  };
  return assemble(identity, content, { at: last?.since });
}
