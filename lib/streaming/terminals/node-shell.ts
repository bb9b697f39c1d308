import { hasStatus, mayHaveBeenApplied, sentenceOf } from '@/lib/actions/refusals';
import { Remote } from '@/lib/actions/remote';
import type { PodTarget } from '@/lib/api/features/terminals';
import { whenAborted } from '@/lib/async/lifetime';
import type { ObjectIdentity } from '@/lib/kube/reference';
import { audited } from '@/lib/streaming/audited';
import { holdCreate } from '@/lib/streaming/permission';
import { NODE_SHELL } from '@/lib/streaming/scripts/shells';
import { containerIn } from '@/lib/streaming/targets';
import { awaitRunning, DEADLINE_SECONDS, idleContainer } from './idle-container';
import type { Terminal } from './relay';
import { runShell } from './shell';

const CONTAINER = 'shell';

/** Creates a privileged pod on the node, runs a shell in the node's root, and deletes the pod. */
export function openNodeShell(terminal: Terminal, node: PodTarget): Promise<void> {
  const { request, session, services } = terminal;
  const name = `node-shell-${session.id.slice(0, 8)}`;
  const place = { cluster: node.cluster, namespace: request.podNamespace, name };
  const { spec, ending } = idleContainer(terminal);
  const detail = `A shell on the node, in the new pod ${place.namespace}/${name} (${spec.image}).`;
  return audited(services, session, { ...node, action: 'debug', detail }, async (settle) => {
    await holdCreate(services.fleet.clusters, session, { ...place, subresource: 'exec' });
    const container = containerIn(services, session, place, CONTAINER);
    const remote = new Remote(session.caller, container.cluster, session.untilReleased);
    // A pod for a node that does not exist would only wait.
    await remote.get(node);
    const body = podOn(node.name, name, spec);
    try {
      await remote.write({ kind: 'pods', namespace: place.namespace }, { method: 'POST', body });
    } catch (error) {
      if (mayHaveBeenApplied(error)) await deletePod(terminal, place);
      throw error;
    }
    settle('done', 'The pod was created, and no shell has opened in it.');
    const options = { script: NODE_SHELL, containers: [CONTAINER], alsoEnds: ending, settle };
    const shell = awaitRunning(terminal, remote, place, CONTAINER).then(() =>
      runShell(terminal, container, options),
    );
    // The deletion does not wait for the hang-up, which may take longer than a shutdown allows.
    await Promise.race([shell.catch(() => undefined), whenAborted(session.signal)]);
    await deletePod(terminal, place);
    await shell;
  });
}

function podOn(nodeName: string, name: string, container: object): object {
  return {
    apiVersion: 'v1',
    kind: 'Pod',
    metadata: {
      name,
      labels: {
        'app.kubernetes.io/name': 'node-shell',
        'app.kubernetes.io/managed-by': 'fleetglass',
      },
    },
    spec: {
      nodeName,
      hostPID: true,
      hostIPC: true,
      hostNetwork: true,
      tolerations: [{ operator: 'Exists' }],
      restartPolicy: 'Never',
      activeDeadlineSeconds: DEADLINE_SECONDS,
      terminationGracePeriodSeconds: 1,
      automountServiceAccountToken: false,
      volumes: [{ name: 'host', hostPath: { path: '/' } }],
      containers: [
        {
          ...container,
          name: CONTAINER,
          securityContext: { privileged: true, runAsUser: 0 },
          volumeMounts: [{ name: 'host', mountPath: '/host' }],
        },
      ],
    },
  };
}

/** The user may have left by now, so a failure shows only in the audit log. */
async function deletePod({ session, services }: Terminal, place: ObjectIdentity): Promise<void> {
  const pod = { ...place, kind: 'pods' };
  const detail = 'The pod of a node shell that has ended.';
  const settle = services.audit.begin(session.caller, {
    ...pod,
    via: 'api',
    action: 'delete',
    detail,
  });
  try {
    const cluster = services.fleet.clusters.get(place.cluster);
    const remote = new Remote(session.caller, cluster, session.untilReleased);
    await remote.write(pod, { method: 'DELETE', body: {} });
    settle('done');
  } catch (error) {
    if (hasStatus(error, 404)) settle('done', 'It was already gone.');
    else settle(mayHaveBeenApplied(error) ? 'unknown' : 'failed', sentenceOf(error));
  }
}
