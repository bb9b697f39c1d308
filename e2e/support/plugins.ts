import { execFileSync } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import type { Scratch } from './kubeconfigs';

export const EXEC_VERSION = 'client.authentication.k8s.io/v1';

export interface Plugin {
  command: string;
  /** A kubeconfig's user that runs it with these arguments. */
  user(...args: string[]): { exec: Record<string, unknown> };
  /** The first argument of each run so far. */
  runs(): string[];
  /** The processes that it runs as or has started, and that are alive. */
  processes(): string[];
  /** The most runs at one time, of this plugin and the others in its folder. */
  mostAtOnce(): number;
}

/** A line of shell that prints a credential with this token, which may hold `$1` or `$(…)`. */
export function printToken(token: string): string {
  const credential = { apiVersion: EXEC_VERSION, kind: 'ExecCredential', status: { token: '%s' } };
  return `printf '${JSON.stringify(credential)}' "${token}"`;
}

/** A line of shell that goes on once the file exists in the plugin's folder. */
export function waitFor(file: string): string {
  return `until [ -e "${file}" ]; do sleep 0.05; done`;
}

/** An exec plugin that records its runs and then does what the script says, in its own folder. */
export function writePlugin(scratch: Scratch, name: string, script: string): Plugin {
  const lines = [
    '#!/bin/sh',
    `cd '${scratch.folder}'`,
    `echo "start ${name} $$ $1" >> runs.log`,
    "trap 'echo end >> runs.log' EXIT",
    script,
  ];
  const command = scratch.write(name, lines.join('\n'), 0o700);
  const log = `${scratch.folder}/runs.log`;
  const entries = (): string[][] =>
    (existsSync(log) ? readFileSync(log, 'utf8') : '').split('\n').map((line) => line.split(' '));
  const starts = (): string[][] => entries().filter(([, plugin]) => plugin === name);

  return {
    command,
    user: (...args) => ({
      exec: { apiVersion: EXEC_VERSION, interactiveMode: 'IfAvailable', command, args },
    }),
    runs: () => starts().map(([, , , argument]) => argument ?? ''),
    processes() {
      const groups = starts().map(([, , pid]) => pid);
      return execFileSync('ps', ['-A', '-o', 'pgid=,stat=,comm='], { encoding: 'utf8' })
        .split('\n')
        .map((line) => line.trim().split(/\s+/))
        .filter(([group, state]) => groups.includes(group) && !state?.startsWith('Z'))
        .map(([, , program]) => program ?? '');
    },
    mostAtOnce() {
      let running = 0;
      let most = 0;
      for (const [event] of entries()) {
        running += event === 'start' ? 1 : -1;
        most = Math.max(most, running);
      }
      return most;
    },
  };
}
