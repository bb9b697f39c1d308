import { createInterface } from 'node:readline/promises';
import { spawnInterpreter } from '@/bin/workers';
import { systemClock } from '@/lib/async/clock';
import { Sandbox } from '@/lib/interpreter/sandbox/sandbox';
import type { RunScript } from '@/lib/interpreter/script';

/**
 * Runs the work with a sandbox, and ends it afterwards. What a script prints goes to standard
 * error.
 */
export async function withSandbox<Result>(
  work: (run: RunScript) => Promise<Result>,
): Promise<Result> {
  const lifetime = new AbortController();
  const sandbox = new Sandbox(spawnInterpreter, systemClock, lifetime.signal);
  try {
    return await work(async (script, inputs) => {
      const outcome = await sandbox.run(script, inputs);
      for (const line of outcome.printed ?? []) console.error(line);
      return outcome;
    });
  } finally {
    lifetime.abort();
  }
}

/** False without a terminal, and for any answer but a yes. */
export async function confirm(question: string): Promise<boolean> {
  if (!process.stdin.isTTY || process.stdin.readableEnded) return false;
  const terminal = createInterface({ input: process.stdin, output: process.stderr });
  const answer = await new Promise<string>((resolve) => {
    // Ctrl-C and Ctrl-D close it without an answer.
    terminal.once('close', () => resolve(''));
    terminal.question(`${question} [y/N] `).then(resolve, () => resolve(''));
  });
  terminal.close();
  return /^y(es)?$/i.test(answer.trim());
}
