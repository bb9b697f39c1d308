import { isBadRelease } from '@/lib/demo/catalogue/workloads';
import { digest } from '@/lib/demo/random';
import { SECOND, timestamp } from '@/lib/demo/time';
import { condition } from './metadata';
import type { PodPlan, PodState } from './pod-plan';
import { imageOf, repositoryOf } from './pod-template';

export const NO_ROOM = 'No node is available: Insufficient memory.';

const PHASES: Partial<Record<PodState, string>> = {
  creating: 'Pending',
  'pull-failed': 'Pending',
  'pull-back-off': 'Pending',
  succeeded: 'Succeeded',
  failed: 'Failed',
};

/** The states that follow readiness. In any other state, a pod has never been ready. */
const AFTER_READINESS = new Set<PodState>([
  'ready',
  'node-lost',
  'terminating',
  'succeeded',
  'failed',
]);

export function pullFailure({ workload }: PodPlan): string {
  return `Failed to pull image "${imageOf(workload)}": manifest unknown`;
}

function containerId({ identity }: PodPlan, run: number): string {
  return `containerd://${digest(identity.uid, run)}`;
}

function exit(plan: PodPlan, run: number, reason: string, exitCode: number): object {
  const startedAt = timestamp(Math.max(plan.identity.createdAt, plan.since - 6 * SECOND));
  const finishedAt = timestamp(plan.since);
  const containerID = containerId(plan, run);
  return { terminated: { exitCode, reason, startedAt, finishedAt, containerID } };
}

function crash(plan: PodPlan, run: number): object {
  return isBadRelease(plan.workload)
    ? exit(plan, run, 'Error', 1)
    : exit(plan, run, 'OOMKilled', 137);
}

function containerState(plan: PodPlan): object {
  const { state, restarts, workload, identity, since } = plan;
  const waiting = (reason: string, message?: string) => ({ waiting: { reason, message } });
  switch (state) {
    case 'unschedulable':
    case 'creating':
      return waiting('ContainerCreating');
    case 'pull-failed':
      return waiting('ErrImagePull', pullFailure(plan));
    case 'pull-back-off':
      return waiting('ImagePullBackOff', `Back-off pulling image "${imageOf(workload)}"`);
    case 'crash-back-off':
      return waiting('CrashLoopBackOff', `back-off restarting failed container=${workload.name}`);
    case 'crashed':
      return crash(plan, restarts);
    case 'succeeded':
      return exit(plan, restarts, 'Completed', 0);
    case 'failed':
      return exit(plan, restarts, 'Error', 1);
    case 'starting':
    case 'ready':
    case 'node-lost':
    case 'terminating':
      return { running: { startedAt: timestamp(restarts > 0 ? since : identity.createdAt) } };
  }
}

function containerStatus(plan: PodPlan): object {
  const { state, restarts, workload } = plan;
  const current = containerState(plan);
  const pulled = PHASES[state] !== 'Pending';
  const lastRun = state === 'crash-back-off' ? restarts : restarts - 1;
  const image = imageOf(workload);
  return {
    name: workload.name,
    state: current,
    lastState: lastRun >= 0 ? crash(plan, lastRun) : {},
    // The kubelet of a lost node cannot withdraw its last report.
    ready: state === 'ready' || state === 'node-lost',
    restartCount: restarts,
    image,
    imageID: pulled ? `${repositoryOf(workload)}@sha256:${digest(image)}` : '',
    ...(pulled && { containerID: containerId(plan, restarts) }),
    started: 'running' in current,
  };
}

function readiness({ state, workload }: PodPlan): object {
  if (state === 'ready' || state === 'node-lost') return {};
  if (state === 'succeeded') return { reason: 'PodCompleted' };
  if (state === 'failed') return { reason: 'PodFailed' };
  const message = `containers with unready status: [${workload.name}]`;
  return { reason: 'ContainersNotReady', message };
}

export function podStatusOf(plan: PodPlan): object {
  const { state, since, placement, identity } = plan;
  const { createdAt } = identity;
  const holds = (type: string, value: boolean, at: number, rest: object = {}) =>
    condition(type, value, at, { lastProbeTime: null, ...rest });
  if (!placement) {
    const cause = { reason: 'Unschedulable', message: NO_ROOM };
    const conditions = [holds('PodScheduled', false, createdAt, cause)];
    return { phase: 'Pending', conditions, qosClass: 'Burstable' };
  }
  const { hostIP, podIP } = placement;
  const hasSandbox = !['creating', 'succeeded', 'failed'].includes(state);
  const readyAt = AFTER_READINESS.has(state) ? since : createdAt;
  return {
    phase: PHASES[state] ?? 'Running',
    conditions: [
      holds('PodReadyToStartContainers', hasSandbox, createdAt),
      holds('Initialized', true, createdAt),
      holds('Ready', state === 'ready', readyAt, readiness(plan)),
      holds(
        'ContainersReady',
        state === 'ready' || state === 'node-lost',
        readyAt,
        readiness(plan),
      ),
      holds('PodScheduled', true, createdAt),
    ],
    hostIP,
    hostIPs: [{ ip: hostIP }],
    ...(state !== 'creating' && { podIP, podIPs: [{ ip: podIP }] }),
    startTime: timestamp(createdAt),
    containerStatuses: [containerStatus(plan)],
    qosClass: 'Burstable',
  };
}
