import { basename } from 'node:path';
import { Backoff, DEFAULT_BACKOFF } from '@/lib/async/backoff';
import { systemClock } from '@/lib/async/clock';
import { onAbort } from '@/lib/async/lifetime';
import type { ExecConfig } from '@/lib/sources/cluster-config';
import { SourceError } from '@/lib/sources/source-error';
import type { Grant } from './credentials';
import { PluginError, runPlugin, type PluginRun } from './run-plugin';

const MOST_RUNNING = 4;

/** One hang may be caused by one context. After a second, the command is assumed to need a user. */
const HANGS_TO_HOLD = 2;

/** For these programs, the script that they run identifies the command. */
const INTERPRETERS = /^(node|deno|bun|python[\d.]*|ruby|perl|pwsh|(ba|z|da)?sh)(\.exe)?$/;

/** The plugin was not run, because it has just hung or prompted for some context. */
export class HeldError extends SourceError {
  constructor(message: string) {
    super('unauthorized', message, { reason: 'PluginFailed' });
  }
}

/** Counts runs that hung or prompted. At the limit, it blocks further runs until one succeeds. */
class Hold {
  private strikes = 0;
  private cause = '';
  private held = new Set<() => void>();

  constructor(private readonly limit: number) {}

  check(onRelease: () => void): void {
    if (this.strikes < this.limit) return;
    this.held.add(onRelease);
    throw new HeldError(`not tried, because ${this.cause}`);
  }

  strike(cause: string): void {
    this.strikes++;
    this.cause = cause;
  }

  release(): void {
    const { held } = this;
    this.strikes = 0;
    this.held = new Set();
    held.forEach((onRelease) => onRelease());
  }
}

/** After a failure, the plugin is not run for any context until its backoff has passed. */
class Failures {
  private readonly backoff = new Backoff(DEFAULT_BACKOFF, systemClock);
  private last: { error: PluginError; retryAt: number } | undefined;

  check(): void {
    if (this.last && Date.now() < this.last.retryAt) throw this.last.error;
  }

  add(error: PluginError): void {
    // What `check` has thrown is no new failure. Many contexts would prolong the backoff for ever.
    if (error === this.last?.error) return;
    this.last = { error, retryAt: Date.now() + this.backoff.next() };
  }

  reset(): void {
    this.last = undefined;
    this.backoff.reset();
  }
}

interface Command {
  proven: boolean;
  running: number;
}

export interface GatedRun extends PluginRun {
  /** True if a user asked for this run. It then goes first, and is never blocked. */
  requested: boolean;
  /** Called if the run was held and the plugin has since worked for another context. */
  onRelease(): void;
}

/**
 * Keeps exec plugins from opening a storm of login tabs. At most four run at once, and only one
 * of a command until that command has succeeded. Contexts that would only repeat another's hang
 * are held back, and those that would repeat its failure share its backoff.
 */
export class PluginGate {
  private readonly commands = new Map<string, Command>();
  private readonly holds = new Map<string, Hold>();
  private readonly failures = new Map<string, Failures>();
  private waiting: { command: Command; start(): void }[] = [];
  private running = 0;

  async run(exec: ExecConfig, run: GatedRun): Promise<Grant> {
    const name = commandNameOf(exec);
    const command = this.commands.get(name) ?? { proven: false, running: 0 };
    this.commands.set(name, command);
    const invocation = [name, exec.args, exec.env];
    const holds = [this.hold([name], HANGS_TO_HOLD), this.hold(invocation, 1)];
    // Clusters share a login, but a failure may concern only the cluster that the plugin was given.
    const key = JSON.stringify([...invocation, exec.clusterInfo]);
    const failures = this.failures.get(key) ?? new Failures();
    this.failures.set(key, failures);

    await this.turn(command, run);
    try {
      run.signal.throwIfAborted();
      if (!run.requested) {
        holds.forEach((hold) => hold.check(run.onRelease));
        failures.check();
      }
      const grant = await runPlugin(exec, run);
      command.proven = true;
      failures.reset();
      holds.forEach((hold) => hold.release());
      return grant;
    } catch (error) {
      if (error instanceof PluginError && !run.signal.aborted) {
        if (error.needsUser) {
          command.proven = false;
          holds.forEach((hold) => hold.strike(error.message));
        } else {
          failures.add(error);
        }
      }
      throw error;
    } finally {
      this.running--;
      command.running--;
      this.admit();
    }
  }

  private hold(subject: unknown[], limit: number): Hold {
    const key = JSON.stringify(subject);
    const found = this.holds.get(key) ?? new Hold(limit);
    this.holds.set(key, found);
    return found;
  }

  private turn(command: Command, { requested, signal }: GatedRun): Promise<void> {
    return new Promise((resolve, reject) => {
      const start = (): void => {
        forget();
        resolve();
      };
      const waiter = { command, start };
      if (requested) this.waiting.unshift(waiter);
      else this.waiting.push(waiter);
      const forget = onAbort(signal, () => {
        this.waiting = this.waiting.filter((other) => other !== waiter);
        reject(signal.reason);
      });
      this.admit();
    });
  }

  private admit(): void {
    this.waiting = this.waiting.filter(({ command, start }) => {
      if (this.running >= MOST_RUNNING || (!command.proven && command.running > 0)) return true;
      this.running++;
      command.running++;
      start();
      return false;
    });
  }
}

function commandNameOf({ command, args }: ExecConfig): string {
  const script = INTERPRETERS.test(basename(command)) && args.find((one) => !one.startsWith('-'));
  return JSON.stringify([command, script]);
}
