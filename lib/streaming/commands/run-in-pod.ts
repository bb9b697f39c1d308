import { createHash } from 'node:crypto';
import type { Settle } from '@/lib/actions/audit';
import type { ExecRequest, ExecResult } from '@/lib/api/features/exec';
import type { PodTarget } from '@/lib/api/features/terminals';
import { shellWord } from '@/lib/kube/kubectl-commands';
import { causeOf } from '@/lib/streaming/errors';
import { followCreate, reviewCreate } from '@/lib/streaming/permission';
import type { StreamingServices } from '@/lib/streaming/services';
import type { Session } from '@/lib/streaming/sessions';
import { containerIn, findPod, runningContainerOf } from '@/lib/streaming/targets';
import { CANCELLED, execute, type Outcome } from './execute';

function resultOf(target: PodTarget, container: string, outcome: Outcome): ExecResult {
  const digest = createHash('sha256').update(JSON.stringify(outcome)).digest('base64url');
  return { target, container, ...outcome, digest };
}

export function failureOf(target: PodTarget, error: string): ExecResult {
  return resultOf(target, '', { exitCode: null, stdout: '', stderr: '', error });
}

/** Runs the command in one pod, and records that in the audit log first. It never rejects. */
export async function runInPod(
  request: ExecRequest,
  target: PodTarget,
  session: Session,
  services: StreamingServices,
): Promise<ExecResult> {
  const { caller, signal } = session;
  const { clusters } = services.fleet;
  const place = { cluster: target.cluster, namespace: target.namespace, name: target.name };
  const subresource = { ...place, subresource: 'exec' };
  let settle: Settle | undefined;
  try {
    signal.throwIfAborted();
    const [pod, refusal] = await Promise.all([
      findPod(services, caller, target, request.container, signal),
      reviewCreate(clusters, caller, subresource, signal),
    ]);
    const { name } = runningContainerOf(pod, request.container);
    const words = request.shell ? request.command : request.command.map(shellWord);
    const detail = `In ${name}: ${words.join(' ')}`;
    settle = await services.audit.beginInBatch(caller, {
      ...target,
      via: 'api',
      action: 'exec',
      detail,
    });
    if (refusal) throw refusal;
    const container = containerIn(services, session, place, name);
    const outcome = await execute(request, container, session, (until) =>
      followCreate(clusters, session, subresource, until),
    );
    if (outcome.exitCode === null) settle('unknown', outcome.error);
    else settle('done', `Exit code ${outcome.exitCode}.`);
    return resultOf(target, name, outcome);
  } catch (error) {
    const stop = `${session.cause?.message ?? CANCELLED} It did not run here.`;
    const cause = signal.aborted ? stop : causeOf(error);
    settle?.('failed', cause);
    return failureOf(target, cause);
  }
}
