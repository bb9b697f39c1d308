import { mkdirSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, join, resolve } from 'node:path';
import { findExecutable, isExecutable } from '@/e2e/support/commands';
import { Processes, type RunningProcess } from './processes';

export interface Exec {
  /** `NAMESPACE/POD`. */
  pod: string;
  /** `NAMESPACE/POD/CONTAINER`. */
  container: string;
  command: string[];
  tty: boolean;
}

const PROGRAMS_WITHOUT_SHELL = ['echo', 'printenv'];

/** Pretends that local programs run in containers. Nothing isolates them from this machine. */
export class Containers {
  readonly withoutShell = new Set<string>();
  private readonly processes = new Processes();
  private root: string | undefined;

  folderOf(pod: string): string {
    if (!this.root) {
      this.root = mkdtempSync(join(tmpdir(), 'fleetglass-pods-'));
      process.once('exit', this.stop);
    }
    const folder = join(this.root, pod);
    mkdirSync(folder, { recursive: true });
    return folder;
  }

  /** Throws with runc's words if the container has no such program. */
  exec({ pod, container, command, tty }: Exec): RunningProcess {
    const cwd = this.folderOf(pod);
    const [program = ''] = command;
    const isPath = program.includes('/');
    const exists = isPath ? isExecutable(resolve(cwd, program)) : findExecutable(program);
    const isHidden =
      this.withoutShell.has(container) && !PROGRAMS_WITHOUT_SHELL.includes(basename(program));
    if (!exists || isHidden) {
      const cause = isPath
        ? `stat ${program}: no such file or directory`
        : 'executable file not found in $PATH';
      throw new Error(
        'error executing command in container: failed to exec in container: ' +
          'OCI runtime exec failed: exec failed: unable to start container process: ' +
          `exec: "${program}": ${cause}: unknown`,
      );
    }
    const env = {
      PATH: process.env.PATH,
      HOME: cwd,
      HOSTNAME: basename(pod),
      CONTAINER: basename(container),
      ...(tty && { TERM: 'xterm' }),
    };
    return this.processes.start({ command, cwd, env, tty });
  }

  /** Kills the processes and removes the pods' folders. */
  readonly stop = (): void => {
    process.off('exit', this.stop);
    this.processes.killAll();
    if (this.root) rmSync(this.root, { recursive: true, force: true, maxRetries: 5 });
  };
}
