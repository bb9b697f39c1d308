import { basename } from 'node:path';
import type { ExecConfig } from '@/lib/sources/cluster-config';
import { onAbort } from '@/lib/sources/lifetime';
import type { Grant } from './credentials';
import { PluginError, runPlugin, type PluginRun } from './run-plugin';

const MOST_RUNNING = 4;

/** One hang may be one context's fault. After a second, the command itself wants a person. */
const HANGS_TO_HOLD = 2;

/** For these the script, not the program, is the command. */
const INTERPRETERS = /^(node|deno|bun|python[\d.]*|ruby|perl|pwsh|(ba|z|da)?sh)(\.exe)?$/;

/** The plugin was not run, because the same command hung for another context. */
export class HeldError extends Error {}

interface Command {
  proven: boolean;
  running: number;
  /** Since its last success: the arguments of each run that hung, and what the last one said. */
  hangs: string[];
  lastHang: string;
  /** Called at its next success. */
  held: Set<() => void>;
}

export interface GatedRun extends PluginRun {
  /** A person asked for it: it goes first, and is never held. */
  requested: boolean;
  /** Called if the run was held and the command has since worked for another context. */
  onRelease(): void;
}

/**
 * Keeps exec plugins from opening a storm of login tabs. At most four run at once, and only one
 * of a command until that command has succeeded.
 */
export class PluginGate {
  private readonly commands = new Map<string, Command>();
  private waiting: { command: Command; start(): void }[] = [];
  private running = 0;

  async run(exec: ExecConfig, run: GatedRun): Promise<Grant> {
    const command = this.commandOf(exec);
    const invocation = JSON.stringify([exec.args, exec.env]);
    await this.turn(command, run);
    try {
      run.signal.throwIfAborted();
      const held = command.hangs.length >= HANGS_TO_HOLD || command.hangs.includes(invocation);
      if (held && !run.requested) {
        command.held.add(run.onRelease);
        throw new HeldError(`for another context, ${command.lastHang}`);
      }
      const grant = await runPlugin(exec, run);
      const released = command.held;
      Object.assign(command, { proven: true, hangs: [], held: new Set() });
      released.forEach((release) => release());
      return grant;
    } catch (error) {
      if (error instanceof PluginError && error.hung) {
        command.proven = false;
        command.hangs.push(invocation);
        command.lastHang = error.message;
      }
      throw error;
    } finally {
      this.running--;
      command.running--;
      this.admit();
    }
  }

  private commandOf({ command, args }: ExecConfig): Command {
    const script = INTERPRETERS.test(basename(command)) && args.find((one) => !one.startsWith('-'));
    const key = JSON.stringify([command, script]);
    let found = this.commands.get(key);
    if (!found) {
      found = { proven: false, running: 0, hangs: [], lastHang: '', held: new Set() };
      this.commands.set(key, found);
    }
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
