import { posix } from 'node:path';
import { textAt } from '@/lib/kube/object';
import type { SimulatedContainer } from './container';

export interface Outcome {
  stdout: string | Buffer;
  stderr: string;
  exitCode: number;
}

export const HOME = '/app';

export const printed = (stdout: string | Buffer): Outcome => ({ stdout, stderr: '', exitCode: 0 });

export function failed(message: string, exitCode = 1): Outcome {
  return { stdout: '', stderr: `${message}\n`, exitCode };
}

const lines = (texts: Iterable<string>): Outcome =>
  printed([...texts].map((text) => `${text}\n`).join(''));

/** A few commands over a simulated container. Nothing runs on this machine. */
export class SimulatedShell {
  folder = HOME;

  private readonly commands: Record<string, (words: string[]) => Outcome> = {
    cat: ([path = '']) => {
      const text = this.container.files.get(this.resolve(path));
      return text === undefined ? failed(`cat: ${path}: No such file`) : printed(text);
    },
    cd: ([path = HOME]) => {
      if (this.container.below(this.resolve(path)).size === 0)
        return failed(`cd: ${path}: No such folder`);
      this.folder = this.resolve(path);
      return printed('');
    },
    clear: () => printed('\x1b[H\x1b[2J'),
    date: () => lines([new Date().toUTCString()]),
    df: () =>
      lines([
        'Filesystem  Size  Used  Avail  Use%  Mounted on',
        'simulated    80G   31G    49G   39%  /',
      ]),
    echo: (words) => lines([words.join(' ')]),
    env: () => lines([...this.container.variables].map((pair) => pair.join('='))),
    help: () =>
      lines([`This simulated shell knows: ${Object.keys(this.commands).join(', ')} and exit.`]),
    hostname: () => lines([this.container.pod.metadata.name]),
    ls: (words) => {
      const path = words.find((word) => !word.startsWith('-')) ?? '.';
      const entries = this.container.entriesOf(this.resolve(path));
      return entries.size > 0 ? lines(entries.keys()) : failed(`ls: ${path}: No such folder`);
    },
    ps: () => lines(['PID  COMMAND', `  1  /app/${textAt(this.container.container.spec, 'name')}`]),
    pwd: () => lines([this.folder]),
    whoami: () => lines(['app']),
  };

  constructor(private readonly container: SimulatedContainer) {}

  resolve(path: string): string {
    return posix.resolve(this.folder, path);
  }

  /** Runs one line, in which only spaces, quotes and variables mean anything. */
  runLine(line: string): Outcome {
    if (/[|<>;&]/.test(line)) return failed('This simulated shell runs one plain command.', 2);
    const expanded = line.replace(
      /\$(\w+)/g,
      (_, name: string) => this.container.variables.get(name) ?? '',
    );
    return this.run(expanded.replace(/["']/g, '').split(/\s+/).filter(Boolean));
  }

  run([program, ...words]: string[]): Outcome {
    if (!program) return printed('');
    if (Object.hasOwn(this.commands, program)) return this.commands[program]!(words);
    return failed(`${program}: not in this simulated shell. Try help.`, 127);
  }
}
