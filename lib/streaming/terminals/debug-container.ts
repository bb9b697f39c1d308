import { Remote } from '@/lib/actions/remote';
import { ApiError } from '@/lib/api/errors';
import { runningContainers, type PodContainer } from '@/lib/kube/containers';
import { isRecord, textAt, valueAt, type KubeObject } from '@/lib/kube/object';
import { audited } from '@/lib/streaming/audited';
import { holdCreate } from '@/lib/streaming/permission';
import { containerIn, containerOf, demandScheduled } from '@/lib/streaming/targets';
import { awaitRunning, idleContainer } from './idle-container';
import type { Terminal } from './relay';
import { runShell } from './shell';

/** The user of distroless images that do not run as root. */
const NON_ROOT = 65532;

/** Adds an ephemeral container beside the chosen one, and runs a shell in it. It stops with the terminal. */
export function debugPod(terminal: Terminal, pod: KubeObject): Promise<void> {
  const { request, session, services } = terminal;
  demandScheduled(pod);
  const phase = textAt(pod, 'status', 'phase');
  if (phase === 'Succeeded' || phase === 'Failed') {
    throw new ApiError(
      'conflict',
      `The pod has ${phase.toLowerCase()}, so it starts no container.`,
    );
  }
  const place = { cluster: request.cluster, namespace: request.namespace, name: pod.metadata.name };
  const target = containerOf(pod, request.container);
  const { spec, ending } = idleContainer(terminal);
  const name = `debug-${session.id.slice(0, 8)}`;
  const detail = `A shell in the new container ${name} (${spec.image}), beside ${target.name}.`;
  return audited(services, session, { ...place, action: 'debug', detail }, async (settle) => {
    await holdCreate(services.fleet.clusters, session, { ...place, subresource: 'exec' });
    const container = containerIn(services, session, place, name);
    const remote = new Remote(session.caller, container.cluster, session.untilReleased);
    const added = {
      ...spec,
      name,
      // A container that is not running has no processes to share.
      targetContainerName: target.isRunning ? target.name : undefined,
      securityContext: securityContextLike(pod, target),
    };
    const body = { metadata: { uid: pod.metadata.uid }, spec: { ephemeralContainers: [added] } };
    await remote.write(
      { ...place, kind: 'pods' },
      { method: 'PATCH', patchType: 'strategic', subresource: 'ephemeralcontainers', body },
    );
    settle('done', 'The container was added, and no shell has opened in it.');
    const containers = runningContainers(await awaitRunning(terminal, remote, place, name));
    await runShell(terminal, container, { containers, alsoEnds: ending, settle });
  });
}

/**
 * The target's own privileges and user. Pod Security then admits it, and it may read the target's
 * files under /proc.
 */
export function securityContextLike(pod: KubeObject, { spec, status }: PodContainer): object {
  const given = valueAt(spec, 'securityContext');
  const { readOnlyRootFilesystem, ...own } = isRecord(given) ? given : {};
  const effective = (key: string): unknown =>
    own[key] ?? valueAt(pod, 'spec', 'securityContext', key);
  const running = (key: string): unknown => valueAt(status, 'user', 'linux', key);
  return {
    ...own,
    runAsUser:
      effective('runAsUser') ??
      running('uid') ??
      (effective('runAsNonRoot') ? NON_ROOT : undefined),
    runAsGroup: effective('runAsGroup') ?? running('gid'),
  };
}
