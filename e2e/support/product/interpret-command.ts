import { execFile } from 'node:child_process';
import { BUILT_COMMAND } from '@/e2e/support/checkout';

export interface Ended {
  code: number | null;
  out: string;
  err: string;
}

export interface InterpretOptions {
  stdin?: string;
  env?: Record<string, string>;
}

export function interpretIn(
  folder: string,
  args: string[],
  options?: InterpretOptions,
): Promise<Ended> {
  return runIn(folder, ['interpret', ...args], options);
}

/** Runs the command to its end, with `folder` as its working folder and its home. */
export function runIn(
  folder: string,
  args: string[],
  options: InterpretOptions = {},
): Promise<Ended> {
  const env = { PATH: process.env.PATH, HOME: folder, ...options.env };
  return new Promise((resolve) => {
    const child = execFile(
      process.execPath,
      [BUILT_COMMAND, ...args],
      { cwd: folder, env: env as unknown as NodeJS.ProcessEnv, maxBuffer: Infinity },
      (_, out, err) => resolve({ code: child.exitCode, out, err }),
    );
    child.stdin?.on('error', () => {}).end(options.stdin ?? '');
  });
}
