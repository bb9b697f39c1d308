import { createHash } from 'node:crypto';
import { sentenceOf } from '@/lib/actions/refusals';
import type { ExecRequest, ExecResult } from '@/lib/api/features/exec';
import type { PodTarget } from '@/lib/api/features/terminals';
import { LIMITS } from '@/lib/api/limits';
import { childController } from '@/lib/async/lifetime';
import { shellWord } from '@/lib/kube/kubectl-commands';
import { hangUp, type Leaders } from '@/lib/streaming/hang-up';
import { BoundedOutput } from '@/lib/streaming/output';
import { followCreate, reviewCreate } from '@/lib/streaming/permission';
import { exec, type Container } from '@/lib/streaming/process';
import { errorOf } from '@/lib/streaming/run-script';
import { COMMAND_PROLOGUE } from '@/lib/streaming/scripts/script';
import type { StreamingServices } from '@/lib/streaming/services';
import type { Session } from '@/lib/streaming/sessions';
import { containerIn, findPod, runningContainerOf } from '@/lib/streaming/targets';

type Outcome = Omit<ExecResult, 'target' | 'container' | 'digest'>;

const MAY_RUN = 'It may still be running.';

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
  const { command, shell } = request;
  const place = { cluster: target.cluster, namespace: target.namespace, name: target.name };
  try {
    signal.throwIfAborted();
    const subresource = { ...place, subresource: 'exec' };
    const [pod, refusal] = await Promise.all([
      findPod(services, caller, target, request.container, signal),
      reviewCreate(services.fleet.clusters, caller, subresource, signal),
    ]);
    const { name } = runningContainerOf(pod, request.container);
    const detail = `In ${name}: ${(shell ? command : command.map(shellWord)).join(' ')}`;
    const settle = services.audit.begin(caller, { ...target, via: 'api', action: 'exec', detail });
    try {
      if (refusal) throw refusal;
      const container = containerIn(services, session, place, name);
      const outcome = await execute(request, container, session, (until) =>
        followCreate(services.fleet.clusters, session, subresource, until),
      );
      const { exitCode, error } = outcome;
      if (exitCode !== null) settle('done', `Exit code ${exitCode}.`);
      else settle(outcome.isInDoubt ? 'unknown' : 'failed', error);
      const { isInDoubt, ...shown } = outcome;
      return resultOf(target, name, shown);
    } catch (error) {
      settle('failed', sentenceOf(error));
      throw error;
    }
  } catch (error) {
    const stop = session.cause?.message ?? 'The run was cancelled.';
    return failureOf(target, signal.aborted ? `${stop} It did not run here.` : sentenceOf(error));
  }
}

async function execute(
  request: ExecRequest,
  container: Container,
  session: Session,
  followPermission: (until: AbortSignal) => Promise<Error | undefined>,
): Promise<Outcome & { isInDoubt?: true }> {
  const { command, shell, timeoutSeconds } = request;
  const { clock } = session;
  const words = shell
    ? ['sh', '-c', COMMAND_PROLOGUE + command.join(' '), 'sh', session.id]
    : command;
  const connection = childController(session.untilReleased);
  const waiting = childController(session.signal);
  try {
    session.signal.throwIfAborted();
    const startedAt = clock.elapsed();
    const process = await exec(container, words, {}, connection.signal);
    const output = new BoundedOutput(LIMITS.execOutputBytes);
    const texts = Promise.all([output.read(process.stdout), output.read(process.stderr)]);
    const first = await Promise.race([
      process.ended,
      clock.sleep(timeoutSeconds * 1000, waiting.signal),
      followPermission(waiting.signal),
    ]);
    const ending = first && 'type' in first ? first : undefined;
    let error = ending && ending.type !== 'exited' ? errorOf(ending).message : undefined;
    if (ending?.type === 'lost') error += ` ${MAY_RUN}`;
    if (!ending) {
      const timeout = `It did not finish within ${timeoutSeconds} s.`;
      const stop = session.signal.aborted ? 'The run was cancelled.' : timeout;
      const cause = first instanceof Error ? first.message : (session.cause?.message ?? stop);
      // Without the permission, nothing more of its output may be shown.
      if (first instanceof Error || session.cause) connection.abort();
      const leaders = shell
        ? { endings: [session.id] }
        : leaderOf(command, clock.elapsed() - startedAt);
      const isEnded = await hangUp(container, leaders, session.untilReleased);
      error = `${cause} ${isEnded ? 'It was ended.' : MAY_RUN}`;
    }
    connection.abort();
    const [stdout, stderr] = await texts;
    return {
      exitCode: ending?.type === 'exited' ? ending.exitCode : null,
      stdout,
      stderr,
      error,
      ...(output.isTruncated && { truncated: true }),
      ...(ending?.type !== 'failed' && { isInDoubt: true }),
    };
  } finally {
    waiting.abort();
    connection.abort();
  }
}

/** A shell may have become the program that its script names, so only the script is compared. */
function leaderOf(command: string[], youngerThanMs: number): Leaders {
  const isScript = command.length === 3 && command[0]!.endsWith('sh') && command[1] === '-c';
  return { endings: [isScript ? command[2]! : command.join('')], youngerThanMs };
}
