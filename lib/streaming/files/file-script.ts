import type { Settle } from '@/lib/actions/audit';
import type { ContainerRequest } from '@/lib/api/features/terminals';
import { runningContainers } from '@/lib/kube/containers';
import { KINDS_WITH_TEMPLATE } from '@/lib/kube/workloads';
import { audited } from '@/lib/streaming/audited';
import { explainIn } from '@/lib/streaming/errors';
import { holdCreate } from '@/lib/streaming/permission';
import type { Container } from '@/lib/streaming/process';
import { startScript, type RunningScript } from '@/lib/streaming/run-script';
import type { Script } from '@/lib/streaming/scripts/script';
import type { StreamingServices } from '@/lib/streaming/services';
import type { Session } from '@/lib/streaming/sessions';
import { confirmedTarget, containerIn, findPod, runningContainerOf } from '@/lib/streaming/targets';

export interface FileTask {
  script: Script;
  args: string[];
  hasInput?: boolean;
  /** For the audit log. */
  action: string;
  path: string;
}

export interface StartedTask {
  script: RunningScript;
  container: Container;
  place: { pod: string; container: string; containers: string[] };
  settle: Settle;
}

/** Runs a script in the request's container. It is an exec, and is confirmed, reviewed and audited as one. */
export async function withFileScript<Result>(
  request: ContainerRequest,
  { script, args, hasInput, action, path }: FileTask,
  session: Session,
  services: StreamingServices,
  work: (started: StartedTask) => Promise<Result>,
): Promise<Result> {
  const { caller, signal } = session;
  const target = await confirmedTarget(services, request, ['pods', ...KINDS_WITH_TEMPLATE]);
  const pod = await findPod(services, caller, target, request.container, signal).catch(
    (error: unknown) => {
      throw explainIn(target.cluster, error);
    },
  );
  const identity = {
    cluster: target.cluster,
    namespace: target.namespace,
    name: pod.metadata.name,
  };
  const { name } = runningContainerOf(pod, request.container);
  const entry = { ...identity, action, detail: `In ${name}: ${path}` };
  return audited(services, session, entry, async (settle) => {
    await holdCreate(services.fleet.clusters, session, { ...identity, subresource: 'exec' });
    const container = containerIn(services, session, identity, name);
    return work({
      container,
      script: await startScript(container, script, { args, hasInput }, signal),
      place: { pod: identity.name, container: name, containers: runningContainers(pod) },
      settle,
    });
  });
}
