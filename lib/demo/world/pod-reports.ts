import type { Report } from '@/lib/demo/objects/event';
import type { PodPlan } from '@/lib/demo/objects/pod-plan';
import { NO_ROOM, pullFailure } from '@/lib/demo/objects/pod-status';
import { imageOf } from '@/lib/demo/objects/pod-template';

/** The event that goes with a pod's entering its state, where there is one. */
export function podReport(pod: PodPlan): Report | undefined {
  const { identity, workload, placement } = pod;
  const normal = (reason: string, message: string, component = 'kubelet'): Report => ({
    type: 'Normal',
    reason,
    message,
    component,
  });
  const warning = (...parts: Parameters<typeof normal>): Report => ({
    ...normal(...parts),
    type: 'Warning',
  });
  switch (pod.state) {
    case 'unschedulable':
      return warning('FailedScheduling', NO_ROOM, 'default-scheduler');
    case 'creating': {
      const path = `${identity.namespace}/${identity.name}`;
      const message = `Successfully assigned ${path} to ${placement?.node}`;
      return normal('Scheduled', message, 'default-scheduler');
    }
    case 'pull-failed':
      return warning('Failed', pullFailure(pod));
    case 'pull-back-off':
      return normal('BackOff', `Back-off pulling image "${imageOf(workload)}"`);
    case 'starting':
      return normal('Started', `Started container ${workload.name}`);
    case 'crash-back-off':
      return warning('BackOff', `Back-off restarting failed container ${workload.name}`);
    case 'node-lost':
      return warning('NodeNotReady', 'Node is not ready', 'node-controller');
    case 'terminating':
      return normal('Killing', `Stopping container ${workload.name}`);
    default:
      return undefined;
  }
}
