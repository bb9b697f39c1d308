import { ApiError, type ErrorCode } from '@/lib/api/errors';
import { BoundedOutput, readLine } from './output';
import { exec, type Container, type Ending, type Process } from './process';
import { PROLOGUE, SHELL_STARTED, type Script } from './scripts/script';

export interface RunningScript extends Process {
  /** The program that runs it. */
  shell: string;
  /** The beginning of its standard error, once it has ended. */
  errors: Promise<string>;
}

const SHELLS = ['sh', '/bin/sh', 'bash'];

const ERROR_BYTES = 4096;

/** How runtimes say that a program does not exist. Docker and CRI-O exit with 126 or 127 instead. */
const NO_PROGRAM = /executable file.*not found|no such file or directory/i;

/** The statuses with which our scripts fail. */
const CODE_OF_EXIT: Record<number, ErrorCode> = {
  43: 'forbidden',
  44: 'not-found',
  49: 'conflict',
};

/** Starts the script with the first shell that the container has. The signal hangs up. */
export async function startScript(
  container: Container,
  { name, text }: Script,
  { args = [], hasInput }: { args?: string[]; hasInput?: boolean },
  signal: AbortSignal,
): Promise<RunningScript> {
  for (const shell of SHELLS) {
    const command = [shell, '-c', `${PROLOGUE}\n${text}`, name, ...args];
    const process = await exec(container, command, { hasInput }, signal);
    const errors = new BoundedOutput(ERROR_BYTES).read(process.stderr);
    if ((await readLine(process.stdout)) === SHELL_STARTED) return { ...process, shell, errors };
    process.stdout.resume();
    const ending = await process.ended;
    if (!isProgramMissing(ending)) throw errorOf(ending, await errors);
  }
  const message = `The container ${container.name} has no shell.`;
  throw new ApiError('not-found', message, { reason: 'NoShell' });
}

export function isProgramMissing(ending: Ending): boolean {
  if (ending.type === 'exited') return ending.exitCode === 126 || ending.exitCode === 127;
  return ending.type === 'failed' && NO_PROGRAM.test(ending.message);
}

/** Resolves once the script has succeeded, and otherwise throws what it said. */
export async function demandSuccess({ ended, errors }: RunningScript): Promise<void> {
  const ending = await ended;
  if (ending.type !== 'exited' || ending.exitCode !== 0) throw errorOf(ending, await errors);
}

/** The error for a process that did not succeed. */
export function errorOf(ending: Ending, stderr = ''): ApiError {
  switch (ending.type) {
    case 'lost':
      return new ApiError('unavailable', 'The connection to the pod was lost.', {
        reason: 'ConnectionLost',
      });
    case 'failed':
      return new ApiError('unavailable', `The container runtime refused: ${ending.message}`);
    case 'exited': {
      const message = stderr.trim() || `The shell ended with exit code ${ending.exitCode}.`;
      const code = CODE_OF_EXIT[ending.exitCode] ?? 'bad-request';
      return new ApiError(code, message, code === 'conflict' ? { reason: 'AlreadyExists' } : {});
    }
  }
}
