import { type ChildProcess, spawn } from 'node:child_process';
import { closeSync, readdirSync, readFileSync } from 'node:fs';
import { Socket } from 'node:net';
import { constants } from 'node:os';
import type { Readable, Writable } from 'node:stream';
import { openPipe, openTerminal } from './descriptors';

export interface Launch {
  command: string[];
  cwd: string;
  env: Record<string, string | undefined>;
  tty: boolean;
}

export interface RunningProcess {
  stdin: Writable;
  stdout: Readable;
  /** A terminal has none. */
  stderr?: Readable;
  resize?(columns: number, rows: number): void;
  /** A signal gives 128 plus its number. */
  exitCode: Promise<number>;
}

/** The live processes that are in one of these sessions, or lead one that is about to begin. */
function membersOf(sessions: Set<number>): number[] {
  const pids = readdirSync('/proc').map(Number).filter(Boolean);
  return pids.filter((pid) => {
    try {
      const stat = readFileSync(`/proc/${pid}/stat`, 'utf8');
      const [state, , , session] = stat.slice(stat.lastIndexOf(')') + 2).split(' ');
      return state !== 'Z' && (sessions.has(Number(session)) || sessions.has(pid));
    } catch {
      return false;
    }
  });
}

/** Runs each program as the leader of a new session, as a container runtime does. */
export class Processes {
  private readonly sessions = new Set<number>();

  start(launch: Launch): RunningProcess {
    return launch.tty ? this.startOnTerminal(launch) : this.startOnPipes(launch);
  }

  /** Kills every process in the sessions that were started here. */
  killAll(): void {
    const killed = new Set<number>();
    while (this.sessions.size > 0) {
      // A process may have forked since the last look.
      const remaining = membersOf(this.sessions).filter((pid) => !killed.has(pid));
      if (remaining.length === 0) this.sessions.clear();
      for (const pid of remaining) {
        killed.add(pid);
        try {
          process.kill(pid, 'SIGKILL');
        } catch {
          // It has ended by itself.
        }
      }
    }
  }

  private startOnTerminal(launch: Launch): RunningProcess {
    const { slave, input, output, resize, close } = openTerminal();
    const exitCode = this.spawnLeader(launch, [slave, slave, slave]).finally(close);
    return { stdin: input, stdout: output, resize, exitCode };
  }

  private startOnPipes(launch: Launch): RunningProcess {
    const stdin = openPipe();
    const stdout = openPipe();
    const stderr = openPipe();
    const childEnds = [stdin.read, stdout.write, stderr.write];
    const exitCode = this.spawnLeader(launch, childEnds);
    childEnds.forEach((fd) => closeSync(fd));
    // A program may end without reading its input.
    const input = new Socket({ fd: stdin.write, readable: false }).on('error', () => {});
    return {
      stdin: input,
      stdout: new Socket({ fd: stdout.read, writable: false }),
      stderr: new Socket({ fd: stderr.read, writable: false }),
      exitCode: exitCode.finally(() => input.destroy()),
    };
  }

  /** The child leads no process group, so `setsid` becomes the program without forking. */
  private spawnLeader({ command, cwd, env, tty }: Launch, stdio: number[]): Promise<number> {
    const args = [...(tty ? ['--ctty'] : []), '--', ...command];
    const child: ChildProcess = spawn('setsid', args, {
      cwd,
      env: env as NodeJS.ProcessEnv,
      stdio,
    });
    const { pid } = child;
    if (pid) this.sessions.add(pid);
    return new Promise((resolve, reject) => {
      child.once('error', reject).once('exit', (code, signal) => {
        // The id of an empty session may be given to a process that is not ours.
        if (membersOf(new Set([pid!])).length === 0) this.sessions.delete(pid!);
        resolve(code ?? 128 + constants.signals[signal!]);
      });
    });
  }
}
