import type { V1ContainerStateTerminated, V1ContainerStatus, V1Pod } from '@kubernetes/client-node';
import { conditionOf, trueCondition } from '@/lib/kinds/conditions';
import type { Wire } from '@/lib/kinds/define';

export type Pod = Wire<V1Pod>;
export type ContainerStatus = Wire<V1ContainerStatus>;

/** What kubectl prints under Ready, Status and Restarts. */
export interface PodSummary {
  ready: number;
  total: number;
  status: string;
  restarts: number;
}

const NO_CONTAINERS: never[] = [];

export function exitReason({ reason, signal, exitCode }: Wire<V1ContainerStateTerminated>): string {
  return reason || (signal ? `Signal:${signal}` : `ExitCode:${exitCode ?? 0}`);
}

function isSidecar(pod: Pod, name: string | undefined): boolean {
  for (const container of pod.spec?.initContainers ?? NO_CONTAINERS) {
    if (container.name === name) return container.restartPolicy === 'Always';
  }
  return false;
}

function initStatus(pod: Pod, { state }: ContainerStatus, index: number): string {
  if (state?.terminated) return `Init:${exitReason(state.terminated)}`;
  const waiting = state?.waiting?.reason;
  if (waiting && waiting !== 'PodInitializing') return `Init:${waiting}`;
  return `Init:${index}/${pod.spec?.initContainers?.length ?? 0}`;
}

/**
 * Counts init containers up to the first unfinished one, and says whether the pod got past them.
 * From then on only a sidecar's restarts count.
 */
function addInitContainers(pod: Pod, summary: PodSummary): boolean {
  let restartsOfOthers = 0;
  let index = 0;
  for (const container of pod.status?.initContainerStatuses ?? NO_CONTAINERS) {
    const sidecar = isSidecar(pod, container.name);
    if (sidecar) summary.restarts += container.restartCount ?? 0;
    else restartsOfOthers += container.restartCount ?? 0;

    const exit = container.state?.terminated;
    const succeeded = exit && !exit.exitCode;
    if (!succeeded && !(sidecar && container.started)) {
      summary.status = initStatus(pod, container, index);
      if (trueCondition(pod, 'Initialized')) return true;
      summary.restarts += restartsOfOthers;
      return false;
    }
    if (!succeeded && container.ready) summary.ready++;
    index++;
  }
  return true;
}

function addContainers(pod: Pod, summary: PodSummary): void {
  let firstReason = '';
  let running = 0;
  for (const { state, ready, restartCount } of pod.status?.containerStatuses ?? NO_CONTAINERS) {
    summary.restarts += restartCount ?? 0;
    if (state?.waiting?.reason) {
      firstReason ||= state.waiting.reason;
    } else if (state?.terminated) {
      firstReason ||= exitReason(state.terminated);
    } else if (ready && state?.running) {
      running++;
    }
  }
  summary.ready += running;
  if (firstReason) summary.status = firstReason;

  // The pod is not Completed while another container is still running.
  if (summary.status === 'Completed' && running > 0) {
    summary.status = trueCondition(pod, 'Ready') ? 'Running' : 'NotReady';
  }
}

function summarize(pod: Pod): PodSummary {
  const phase = pod.status?.phase ?? '';
  const isGated = conditionOf(pod, 'PodScheduled')?.reason === 'SchedulingGated';
  const summary: PodSummary = {
    ready: 0,
    total: pod.spec?.containers?.length ?? 0,
    status: isGated ? 'SchedulingGated' : pod.status?.reason || phase,
    restarts: 0,
  };
  for (const container of pod.spec?.initContainers ?? NO_CONTAINERS) {
    if (container.restartPolicy === 'Always') summary.total++;
  }
  if (addInitContainers(pod, summary)) addContainers(pod, summary);
  if (pod.metadata?.deletionTimestamp) {
    if (pod.status?.reason === 'NodeLost') summary.status = 'Unknown';
    else if (phase !== 'Succeeded' && phase !== 'Failed') summary.status = 'Terminating';
  }
  return summary;
}

let latestPod: Pod | undefined;
let latestSummary: PodSummary | undefined;

/**
 * Remembers the last pod's summary. A row's cells and health are read one after another from an
 * immutable object, so the summary is computed once for each row.
 */
export function summaryOf(pod: Pod): Readonly<PodSummary> {
  if (pod !== latestPod || !latestSummary) {
    latestSummary = summarize(pod);
    latestPod = pod;
  }
  return latestSummary;
}
