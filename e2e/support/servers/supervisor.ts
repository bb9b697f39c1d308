import { type ChildProcess, spawn } from 'node:child_process';
import { closeSync, mkdtempSync, openSync, readFileSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';

export interface Daemon {
  /** Sends SIGKILL and waits until the process is gone. */
  kill(): Promise<void>;
  signal(name: NodeJS.Signals): void;
}

const START_TIMEOUT_MS = 120_000;
const POLL_MS = 100;
const LOG_TAIL_LINES = 15;

/** At Go's default, much of an API server's start goes into collecting garbage. */
const GO_RUNTIME = { GOGC: '400' };

/** With more threads it starts no sooner on a busy machine, and takes a sixth more processor time. */
const API_SERVER_RUNTIME = { ...GO_RUNTIME, GOMAXPROCS: '1' };

/**
 * Each line of input lists the processes that are alive. The input ends when the supervisor stops
 * or its process dies, even by SIGKILL, which no exit handler would see.
 */
const SWEEPER = `
  while read -r line; do alive=$line; done
  [ -z "$alive" ] || kill -9 $alive
  rm -rf "$1" || { sleep 1; rm -rf "$1"; }
`;

function endOf(child: ChildProcess): Promise<unknown> {
  return new Promise((resolve) => child.once('exit', resolve).once('error', resolve));
}

/** Runs servers in a scratch folder. Neither they nor the folder outlive this process. */
export class Supervisor {
  readonly folder = mkdtempSync(join(tmpdir(), 'fleetglass-fleet-'));
  private readonly alive = new Map<ChildProcess, Daemon>();
  private readonly sweeper = spawn('/bin/sh', ['-c', SWEEPER, 'sweeper', this.folder], {
    stdio: ['pipe', 'ignore', 'ignore'],
    detached: true,
  });
  private readonly swept = endOf(this.sweeper);
  private stopped: Promise<void> | undefined;
  private started = 0;

  /** Writes a file into the scratch folder and gives its path. */
  write(name: string, content: string): string {
    const path = join(this.folder, name);
    writeFileSync(path, content, { mode: 0o600 });
    return path;
  }

  /** Resolves once the program is ready. If it ends or never gets there, throws with its log. */
  async start(program: string, args: string[], isReady: () => Promise<boolean>): Promise<Daemon> {
    const name = basename(program);
    if (this.stopped) throw new Error(`Cannot start ${name}: the fleet has been stopped`);
    const logPath = join(this.folder, `${name}-${++this.started}.log`);
    const log = openSync(logPath, 'a');
    const runtime = name === 'kube-apiserver' ? API_SERVER_RUNTIME : GO_RUNTIME;
    const child = spawn(program, args, {
      cwd: this.folder,
      // A proxy, a kubeconfig or ETCD_* settings in the environment must not reach these servers.
      env: { NODE_ENV: 'test', PATH: process.env.PATH, HOME: this.folder, ...runtime },
      stdio: ['ignore', log, log],
      detached: true,
    });
    closeSync(log);
    const daemon = this.track(child);

    const deadline = Date.now() + START_TIMEOUT_MS;
    while (!(await isReady().catch(() => false))) {
      if (this.stopped) throw new Error(`The fleet was stopped while ${name} was starting`);
      const hasEnded = !this.alive.has(child);
      if (hasEnded || Date.now() > deadline) {
        const tail = readFileSync(logPath, 'utf8').trim().split('\n').slice(-LOG_TAIL_LINES);
        await daemon.kill();
        const problem = hasEnded ? 'ended before it was ready' : 'did not become ready in time';
        throw new Error([`${program} ${problem}:`, ...tail].join('\n'));
      }
      await sleep(POLL_MS);
    }
    return daemon;
  }

  stop(): Promise<void> {
    this.stopped ??= (async () => {
      await Promise.all([...this.alive.values()].map((daemon) => daemon.kill()));
      this.sweeper.stdin.end();
      await this.swept;
    })();
    return this.stopped;
  }

  private track(child: ChildProcess): Daemon {
    const ended = endOf(child).then(() => {
      this.alive.delete(child);
      this.tellSweeper();
    });
    const daemon = {
      kill() {
        child.kill('SIGKILL');
        return ended;
      },
      signal: (name: NodeJS.Signals) => void child.kill(name),
    };
    this.alive.set(child, daemon);
    this.tellSweeper();
    return daemon;
  }

  private tellSweeper(): void {
    this.sweeper.stdin.write(`${[...this.alive.keys()].map(({ pid }) => pid).join(' ')}\n`);
  }
}
