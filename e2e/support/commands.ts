import { execFile } from 'node:child_process';
import { accessSync, constants, statSync } from 'node:fs';
import { basename, delimiter, join, resolve } from 'node:path';

/** Runs a program to its end and gives its output. A failure carries what the program said. */
export function run(
  program: string,
  args: string[],
  { stdin = '', ...options }: { stdin?: string; cwd?: string; env?: NodeJS.ProcessEnv } = {},
): Promise<string> {
  return new Promise((succeed, fail) => {
    const child = execFile(
      program,
      args,
      { ...options, maxBuffer: Infinity },
      (error, out, err) => {
        if (!error) return succeed(out);
        const cause = err.trim() || out.trim() || error.message;
        fail(new Error(`${basename(program)} ${args.join(' ')} failed: ${cause}`));
      },
    );
    // A program may end without reading its input; its exit status says whether that was wrong.
    child.stdin?.on('error', () => {}).end(stdin);
  });
}

export function pathFolders(env: NodeJS.ProcessEnv = process.env): string[] {
  return (env.PATH ?? '').split(delimiter).filter(Boolean);
}

export function isExecutable(path: string): boolean {
  try {
    accessSync(path, constants.X_OK);
    return statSync(path).isFile();
  } catch {
    return false;
  }
}

export function findExecutable(name: string, folders = pathFolders()): string | undefined {
  return folders.map((folder) => resolve(join(folder, name))).find(isExecutable);
}

/** Ways to get something, best first, by the name under which a failure is reported. */
export type Ways<T> = Record<string, () => Promise<T>>;

/** The result of the first way that works, or an error with the advice and every way's cause. */
export async function firstThatWorks<T>(ways: Ways<T>, advice: string): Promise<T> {
  const causes: string[] = [];
  for (const [name, attempt] of Object.entries(ways)) {
    try {
      return await attempt();
    } catch (error) {
      causes.push(`- ${name}: ${error instanceof Error ? error.message : error}`);
    }
  }
  throw new Error([advice, ...causes].join('\n'));
}
