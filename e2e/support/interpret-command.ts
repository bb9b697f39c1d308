import { execFile } from 'node:child_process';
import { join } from 'node:path';

const BUILT_COMMAND = join(import.meta.dirname, '..', '..', 'bin', 'fleetglass.js');

export interface Ended {
  code: number | null;
  out: string;
  err: string;
}

export interface InterpretOptions {
  stdin?: string;
  env?: Record<string, string>;
}

/** Runs `fleetglass interpret` to its end, with `folder` as its working folder and its home. */
export function interpretIn(
  folder: string,
  args: string[],
  options: InterpretOptions = {},
): Promise<Ended> {
  const env = { PATH: process.env.PATH, HOME: folder, ...options.env };
  return new Promise((resolve) => {
    const child = execFile(
      process.execPath,
      [BUILT_COMMAND, 'interpret', ...args],
      { cwd: folder, env: env as unknown as NodeJS.ProcessEnv, maxBuffer: Infinity },
      (_, out, err) => resolve({ code: child.exitCode, out, err }),
    );
    child.stdin?.on('error', () => {}).end(options.stdin ?? '');
  });
}
