import type { Remote } from '@/lib/actions/remote';
import { ApiError } from '@/lib/api/errors';
import { podContainers } from '@/lib/kube/containers';
import { textAt, valueAt, type KubeObject } from '@/lib/kube/object';
import type { ObjectIdentity } from '@/lib/kube/reference';
import { IDLE } from '@/lib/streaming/scripts/shells';
import type { Terminal } from './relay';

/** The longest that a debug container or a node shell's pod runs, whatever happens to Fleetglass. */
export const DEADLINE_SECONDS = 8 * 3600;

/** A container stops if it has no shell this long after its start, as when the user left during the pull. */
const CLAIM_SECONDS = 90;

const START_TIMEOUT_MS = 120_000;
const POLL_MS = 250;

/** A container that waits for one of these reasons will not start by itself soon. */
const HOPELESS = /^(Err|Invalid|ImagePullBackOff|Create|RunContainerError)/;

/**
 * A container that only waits, so that a shell can be opened in it with an exec. With an attach, all
 * that the shell prints would go into the container's log. `ending` names it for a hang-up.
 */
export function idleContainer({ request, session, services }: Terminal): {
  spec: { image: string; command: string[] };
  ending: string;
} {
  const ending = `${session.id}-idle`;
  const args = [CLAIM_SECONDS, DEADLINE_SECONDS - CLAIM_SECONDS, session.id, ending].map(String);
  const image = request.image || services.settings.debugImage;
  return { ending, spec: { image, command: ['sh', '-c', IDLE.text, IDLE.name, ...args] } };
}

/** Resolves with the pod once the container runs, and tells the client meanwhile what it waits for. */
export async function awaitRunning(
  { session: { clock, signal }, channel }: Terminal,
  remote: Remote,
  place: ObjectIdentity,
  name: string,
): Promise<KubeObject> {
  const deadline = clock.elapsed() + START_TIMEOUT_MS;
  for (let said = ''; ; await clock.sleep(POLL_MS, signal)) {
    signal.throwIfAborted();
    const pod = await remote.get({ ...place, kind: 'pods' });
    const container = podContainers(pod).find((one) => one.name === name);
    if (container?.isRunning) return pod;
    const terminated = valueAt(container?.status, 'state', 'terminated');
    const hasFailed = terminated || textAt(pod, 'status', 'phase') === 'Failed';
    const state = terminated ?? valueAt(container?.status, 'state', 'waiting') ?? pod.status;
    const cause = [textAt(state, 'reason'), textAt(state, 'message')].filter(Boolean).join(': ');
    if (hasFailed || HOPELESS.test(cause) || clock.elapsed() > deadline) {
      const why = cause || 'the kubelet has not reported on it in two minutes';
      throw new ApiError('unavailable', `The container ${name} did not start: ${why}`);
    }
    const message = `Waiting for the container ${name} to start${cause && `: ${cause}`}`;
    if (message !== said) channel.send({ type: 'progress', message });
    said = message;
  }
}
