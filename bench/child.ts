import { fork } from 'node:child_process';
import { once } from 'node:events';

export type Calls = Record<string, (...parameters: never[]) => unknown>;

export interface Child<Api extends Calls> {
  call<Name extends keyof Api>(
    name: Name,
    ...parameters: Parameters<Api[Name]>
  ): Promise<Awaited<ReturnType<Api[Name]>>>;
  pid: number;
  stop(): Promise<void>;
}

/** Runs a module that calls `answerCalls` in a child process. */
export function startChild<Api extends Calls>(module: URL, nodeArgs: string[] = []): Child<Api> {
  const execArgv = [...process.execArgv, ...nodeArgs];
  const child = fork(module, { serialization: 'advanced', execArgv });
  const ended = once(child, 'exit');
  const pending = new Map<number, (result: never) => void>();
  child.on('message', ([id, result]: [number, never]) => pending.get(id)?.(result));
  return {
    call: (name, ...parameters) =>
      new Promise((resolve, reject) => {
        child.send([pending.size, name, parameters]);
        pending.set(pending.size, resolve);
        void ended.then(() => reject(new Error(`${module.pathname} ended in ${String(name)}.`)));
      }),
    pid: child.pid!,
    async stop() {
      child.kill('SIGKILL');
      await ended;
    },
  };
}

export function answerCalls(calls: Calls): void {
  process.on('disconnect', () => process.exit());
  process.on('message', async ([id, name, parameters]: [number, string, never[]]) => {
    process.send?.([id, await calls[name]!(...parameters)]);
  });
}
