import { exitReason, type ContainerStatus, type Pod } from '@/lib/kinds/built-in/pod-summary';

/** What a pod's status says of one container's log. */
export interface ContainerFacts {
  name: string;
  /** Its restart count, which numbers the run whose log the kubelet serves. */
  run: number;
  /** `between` runs, as in CrashLoopBackOff, the kubelet serves the last run's log. */
  phase: 'unstarted' | 'running' | 'between' | 'ended';
  hasPrevious: boolean;
  /** Why it is not running. */
  reason: string;
  isReady: boolean;
  /** An init container that has done its work, or has yet to begin. */
  isIdleInit: boolean;
  /** In RFC 3339. */
  startedAt: string;
}

function phaseOf({ state, lastState }: ContainerStatus): ContainerFacts['phase'] {
  if (state?.running) return 'running';
  if (state?.terminated) return 'ended';
  return lastState?.terminated ? 'between' : 'unstarted';
}

function reasonOf({ state }: ContainerStatus, pod: Pod): string {
  if (state?.terminated) return exitReason(state.terminated);
  const { reason, message } = state?.waiting ?? {};
  const unplaced = pod.spec?.nodeName ? pod.status?.reason : 'the pod is on no node';
  return [reason ?? unplaced, message?.slice(0, 300)].filter(Boolean).join(': ');
}

/** Those that are not ready first. */
export function containersOf(pod: Pod): ContainerFacts[] {
  const { spec, status } = pod;
  const lists = [
    [spec?.containers, status?.containerStatuses],
    [spec?.initContainers, status?.initContainerStatuses],
    [spec?.ephemeralContainers, status?.ephemeralContainerStatuses],
  ] as const;
  const all = lists.flatMap(([containers = [], statuses]) =>
    containers.map(({ name = '', restartPolicy }): ContainerFacts => {
      const own = statuses?.find((one) => one.name === name) ?? {};
      const { running, terminated, waiting } = own.state ?? {};
      const isInit = containers === spec?.initContainers && restartPolicy !== 'Always';
      const isIdle = terminated ? !terminated.exitCode : waiting?.reason === 'PodInitializing';
      return {
        name,
        run: own.restartCount ?? 0,
        phase: phaseOf(own),
        hasPrevious: Boolean(own.lastState?.terminated),
        reason: running ? '' : reasonOf(own, pod),
        isReady: own.ready ?? false,
        isIdleInit: isInit && isIdle,
        startedAt: (running ?? terminated)?.startedAt ?? pod.metadata?.creationTimestamp ?? '',
      };
    }),
  );
  return all.sort((a, b) => Number(a.isReady) - Number(b.isReady));
}
