import { randomUUID } from 'node:crypto';
import type { ApiError } from '@/lib/api/errors';
import type { ExecRequest, ExecResult } from '@/lib/api/features/exec';
import { LIMITS } from '@/lib/api/limits';
import { childController } from '@/lib/async/lifetime';
import { hangUp, type Leaders } from '@/lib/streaming/hang-up';
import { BoundedOutput } from '@/lib/streaming/output';
import { exec, type Container, type Ending } from '@/lib/streaming/process';
import { errorOf, isProgramMissing } from '@/lib/streaming/run-script';
import { COMMAND_PROLOGUE } from '@/lib/streaming/scripts/script';
import type { Session } from '@/lib/streaming/sessions';

export type Outcome = Omit<ExecResult, 'target' | 'container' | 'digest'>;

export const CANCELLED = 'The run was cancelled.';

type End = Pick<Outcome, 'exitCode' | 'error' | 'mayBeRunning'>;

function stillRunning(cause: string): End {
  return { exitCode: null, error: `${cause} It may still be running.`, mayBeRunning: true };
}

function endOf(ending: Ending, program: string): End {
  if (ending.type === 'exited') return { exitCode: ending.exitCode };
  if (isProgramMissing(ending))
    return { exitCode: null, error: `The container has no program "${program}".` };
  const { message } = errorOf(ending);
  return ending.type === 'lost' ? stillRunning(message) : { exitCode: null, error: message };
}

/**
 * Runs the command until it ends, times out, is cancelled, or `whenForbidden` resolves. In the last
 * three cases it is then ended, if it can be found. Throws if it could not be started.
 */
export async function execute(
  { command, shell, timeoutSeconds }: ExecRequest,
  container: Container,
  session: Session,
  whenForbidden: (until: AbortSignal) => Promise<ApiError | undefined>,
): Promise<Outcome> {
  const { clock } = session;
  const id = randomUUID();
  const words = shell ? ['sh', '-c', COMMAND_PROLOGUE + command.join(' '), 'sh', id] : command;
  const connection = childController(session.untilReleased);
  const waiting = childController(session.signal);
  const startedAt = clock.elapsed();

  async function stop(refusal: ApiError | undefined): Promise<End> {
    const timeout = `It did not finish within ${timeoutSeconds} s.`;
    const cause = refusal?.message ?? (session.signal.aborted ? CANCELLED : timeout);
    // Without the permission or the sign-in, no more of its output may be shown.
    if (refusal) connection.abort();
    const leaders = shell ? { endings: [id] } : leaderOf(command, clock.elapsed() - startedAt);
    const isEnded = await hangUp(container, leaders, session.untilReleased);
    return isEnded ? { exitCode: null, error: `${cause} It was ended.` } : stillRunning(cause);
  }

  try {
    session.signal.throwIfAborted();
    const process = await exec(container, words, {}, connection.signal);
    const output = new BoundedOutput(LIMITS.execOutputBytes);
    const texts = Promise.all([output.read(process.stdout), output.read(process.stderr)]);
    const first = await Promise.race([
      process.ended,
      clock.sleep(timeoutSeconds * 1000, waiting.signal).then(() => undefined),
      whenForbidden(waiting.signal),
    ]);
    const end =
      !first || first instanceof Error
        ? await stop(first ?? session.cause)
        : endOf(first, words[0]!);
    connection.abort();
    const [stdout, stderr] = await texts;
    return { ...end, stdout, stderr, ...(output.isTruncated && { truncated: true }) };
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
