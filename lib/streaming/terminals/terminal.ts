import type { Caller } from '@/lib/access/caller';
import { ApiError } from '@/lib/api/errors';
import type { TerminalRequest } from '@/lib/api/features/terminals';
import { runningContainers } from '@/lib/kube/containers';
import { valueAt, type KubeObject } from '@/lib/kube/object';
import { KINDS_WITH_TEMPLATE } from '@/lib/kube/workloads';
import type { SocketChannel } from '@/lib/operations/socket-channel';
import { audited } from '@/lib/streaming/audited';
import { explainIn } from '@/lib/streaming/errors';
import { holdCreate } from '@/lib/streaming/permission';
import { attach } from '@/lib/streaming/process';
import type { StreamingServices } from '@/lib/streaming/services';
import { withinSocket } from '@/lib/streaming/socket-session';
import { confirmedTarget, containerIn, findPod, runningContainerOf } from '@/lib/streaming/targets';
import { debugPod } from './debug-container';
import { openNodeShell } from './node-shell';
import { relay, type Terminal } from './relay';
import { runShell } from './shell';

/** Serves one terminal, and resolves once whatever it started has been ended. */
export function serveTerminal(
  request: TerminalRequest,
  caller: Caller,
  channel: SocketChannel,
  services: StreamingServices,
): Promise<void> {
  return withinSocket(
    services.sessions,
    { caller, channel, pool: 'terminals' },
    async (session) => {
      const target = await confirmedTarget(services, request, [
        'pods',
        ...KINDS_WITH_TEMPLATE,
        'nodes',
      ]);
      const terminal = { request, session, channel, services };
      try {
        if (target.kind === 'nodes') {
          if (request.mode !== 'shell')
            throw new ApiError('bad-request', 'A node takes only a shell.');
          return await openNodeShell(terminal, target);
        }
        const pod = await findPod(services, caller, target, request.container, session.signal);
        await MODES[request.mode](terminal, pod);
      } catch (error) {
        throw explainIn(target.cluster, error);
      }
    },
  );
}

const MODES = { shell: openShell, attach: attachTo, debug: debugPod };

function openShell(terminal: Terminal, pod: KubeObject): Promise<void> {
  const { request, session, services } = terminal;
  const place = { cluster: request.cluster, namespace: request.namespace, name: pod.metadata.name };
  const { name } = runningContainerOf(pod, request.container);
  const entry = { ...place, action: 'exec', detail: `A shell in ${name}.` };
  return audited(services, session, entry, async (settle) => {
    await holdCreate(services.fleet.clusters, session, { ...place, subresource: 'exec' });
    const container = containerIn(services, session, place, name);
    await runShell(terminal, container, { containers: runningContainers(pod), settle });
  });
}

/** The process is the container's own, so closing the terminal leaves it running. */
function attachTo(terminal: Terminal, pod: KubeObject): Promise<void> {
  const { request, session, channel, services } = terminal;
  const place = { cluster: request.cluster, namespace: request.namespace, name: pod.metadata.name };
  const { name, spec } = runningContainerOf(pod, request.container);
  const entry = { ...place, action: 'attach', detail: `The container ${name}.` };
  return audited(services, session, entry, async (settle) => {
    await holdCreate(services.fleet.clusters, session, { ...place, subresource: 'attach' });
    const takesInput = valueAt(spec, 'stdin') === true;
    const hasTty = valueAt(spec, 'tty') === true;
    const { columns, rows } = channel.size ?? request;
    const container = containerIn(services, session, place, name);
    const options = { hasInput: takesInput, tty: hasTty ? { columns, rows } : undefined };
    const process = await attach(container, options, session.signal);
    settle('done');
    const containers = runningContainers(pod);
    await relay(terminal, container, process, { containers, takesInput, hasTty, isAttached: true });
  });
}
