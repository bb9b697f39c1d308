import type { Health } from '@/lib/api/window';
import { totalsOf, writeAmounts, writeContainerLimits } from '@/lib/kinds/amounts';
import { conditionOf, falseCondition, trueCondition } from '@/lib/kinds/conditions';
import { AGE, defineKind } from '@/lib/kinds/define';
import {
  CRASH_LOOP,
  OOM_KILLED,
  degraded,
  healthy,
  progressing,
  suspended,
  unknown,
} from '@/lib/kinds/health';
import { NONE } from './format';
import { type ContainerStatus, exitReason, type Pod, summaryOf } from './pod-summary';
import { UNREAD_IN_POD } from './pod-template';

/** The kubelet's reasons for a wait that will not end unaided, such as ErrImagePull. */
const FAULTY_WAIT = /^Err|^Invalid|Error$|BackOff$|Failed$|Unavailable$/;

/** The exit codes after SIGKILL and SIGTERM, which a sidecar gets once another container has ended. */
const STOPPED = [137, 143];

function faultOfContainer({ state }: ContainerStatus): string | undefined {
  const waiting = state?.waiting?.reason;
  if (waiting && FAULTY_WAIT.test(waiting)) return waiting;
  return state?.terminated?.exitCode ? exitReason(state.terminated) : undefined;
}

/** The pod's reason comes from the failing container that best explains the others. */
function faultOf(containers: ContainerStatus[]): string | undefined {
  const failing = containers.filter(faultOfContainer);
  if (failing.length === 0) return undefined;
  if (failing.some(isOutOfMemory)) return OOM_KILLED;
  const cause = failing.find(({ state }) => !STOPPED.includes(state?.terminated?.exitCode ?? 0));
  return faultOfContainer(cause ?? failing[0]!);
}

function isOutOfMemory({ state, lastState }: ContainerStatus): boolean {
  const isLooping = state?.running || state?.waiting?.reason === CRASH_LOOP;
  return (isLooping ? lastState : state)?.terminated?.reason === OOM_KILLED;
}

function containersOf({ status }: Pod): ContainerStatus[] {
  const { initContainerStatuses, containerStatuses = [] } = status ?? {};
  return initContainerStatuses?.concat(containerStatuses) ?? containerStatuses;
}

/**
 * A crash-looping container runs for a moment between its waits, and is no better for it. Where the
 * pod has been ready since, the crash is not why it is unready now.
 */
function isBackFromCrash({ ready, state, lastState }: ContainerStatus, unreadySince = ''): boolean {
  if (ready || !state?.running || !lastState?.terminated?.exitCode) return false;
  const { startedAt } = state.running;
  return !startedAt || unreadySince <= startedAt;
}

function pendingHealth(pod: Pod, status: string): Health {
  if (status === 'SchedulingGated') return suspended(status);
  const unscheduled = falseCondition(pod, 'PodScheduled');
  if (unscheduled) return degraded(unscheduled.reason || 'Unschedulable');
  return progressing(status.startsWith('Init:') ? 'Initializing' : status || 'Pending');
}

function podHealth(pod: Pod): Health {
  const { phase, reason } = pod.status ?? {};
  if (phase === 'Succeeded') return healthy('Completed');
  const containers = containersOf(pod);
  const fault = faultOf(containers);
  if (phase === 'Failed') return degraded(reason || fault || 'Failed');
  if (phase === 'Unknown' || reason === 'NodeLost') return unknown(reason || 'Unknown');
  if (pod.metadata?.deletionTimestamp) return progressing('Terminating');
  if (fault) return degraded(fault);

  const { ready, total, status } = summaryOf(pod);
  const readiness = conditionOf(pod, 'Ready');
  const isReady = readiness ? readiness.status === 'True' : ready === total;
  if (phase === 'Running' && isReady) return healthy('Running');
  const restarting = containers.filter((one) =>
    isBackFromCrash(one, readiness?.lastTransitionTime),
  );
  if (restarting.length > 0)
    return degraded(restarting.some(isOutOfMemory) ? OOM_KILLED : 'Restarting');
  return phase === 'Running' ? progressing('NotReady') : pendingHealth(pod, status);
}

function readinessGates(pod: Pod): string {
  const gates = pod.spec?.readinessGates;
  if (!gates?.length) return NONE;
  const open = gates.filter(({ conditionType = '' }) => trueCondition(pod, conditionType));
  return `${open.length}/${gates.length}`;
}

const addressOf = ({ status }: Pod) => status?.podIP || status?.podIPs?.[0]?.ip;

/** A pod holds resources only while it is on a node and has not ended. */
function heldRequests({ spec, status }: Pod): string | null {
  if (!spec?.nodeName || status?.phase === 'Succeeded' || status?.phase === 'Failed') return null;
  return writeAmounts(totalsOf(spec, 'requests'));
}

/** The images that run, each as `repository@digest`, with spaces between them. */
function runningDigests(pod: Pod): string | null {
  let digests = '';
  for (const { imageID } of containersOf(pod)) {
    if (imageID) digests += `${digests && ' '}${imageID.replace('docker-pullable://', '')}`;
  }
  return digests || null;
}

export const pods = defineKind<Pod>({
  columns: [
    { title: 'Ready', read: (pod) => `${summaryOf(pod).ready}/${summaryOf(pod).total}` },
    { title: 'Status', read: (pod) => summaryOf(pod).status },
    { title: 'Restarts', type: 'number', read: (pod) => summaryOf(pod).restarts },
    AGE,
    { title: 'IP', wide: true, unique: true, read: (pod) => addressOf(pod) || NONE },
    { title: 'Node', wide: true, read: ({ spec }) => spec?.nodeName || NONE },
    {
      title: 'Nominated Node',
      wide: true,
      read: ({ status }) => status?.nominatedNodeName || NONE,
    },
    { title: 'Readiness Gates', wide: true, read: readinessGates },
  ],
  fields: {
    'spec.nodeName': ({ spec }) => spec?.nodeName,
    'spec.host': ({ spec }) => spec?.nodeName,
    'spec.restartPolicy': ({ spec }) => spec?.restartPolicy,
    'spec.schedulerName': ({ spec }) => spec?.schedulerName,
    'spec.serviceAccountName': ({ spec }) => spec?.serviceAccountName,
    'spec.hostNetwork': ({ spec }) => spec?.hostNetwork ?? false,
    'status.phase': ({ status }) => status?.phase,
    'status.podIP': addressOf,
    // The server accepts this field but never gives it a value.
    'status.podIPs': () => '',
    'status.nominatedNodeName': ({ status }) => status?.nominatedNodeName,
  },
  health: podHealth,
  since: (pod) =>
    containersOf(pod)
      .map(({ state }) => state?.terminated?.finishedAt ?? '')
      .sort()
      .at(-1),
  podSpec: (pod) => pod.spec,
  unread: UNREAD_IN_POD,
  addresses: ({ status }) => [status?.podIP, ...(status?.podIPs?.map(({ ip }) => ip) ?? [])],
  traits: {
    heldRequests,
    requests: ({ spec = {} }) => writeAmounts(totalsOf(spec, 'requests')),
    limits: ({ spec = {} }) => writeAmounts(totalsOf(spec, 'limits')),
    containerLimits: ({ spec = {} }) => writeContainerLimits(spec),
    digests: runningDigests,
  },
});
