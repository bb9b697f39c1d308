import type { Transferable } from 'node:worker_threads';

/** A Worker, or the port to a worker's parent. */
export interface Port {
  postMessage(message: unknown, transfer?: Transferable[]): void;
  on(event: 'message', listener: (message: unknown) => void): unknown;
}

/** What the main thread needs of a Worker. */
export interface Thread extends Port {
  once(event: 'exit' | 'error', listener: (cause: unknown) => void): unknown;
  terminate(): unknown;
}

type Calls<Api> = { [Name in keyof Api]: (...parameters: never[]) => unknown };

/** An implementation of the calls, each of which may take its time. */
export type Handlers<Api extends Calls<Api>> = {
  [Name in keyof Api]: (
    ...parameters: Parameters<Api[Name]>
  ) => ReturnType<Api[Name]> | Promise<ReturnType<Api[Name]>>;
};

type Message =
  | { name: string; parameters: unknown[]; id?: number }
  | { replyTo: number; result?: unknown; hasFailed?: boolean };

/**
 * Typed calls between two threads, started in the order in which they were made. A handler that
 * throws has found a bug: its caller's call fails, and the error is left unhandled on its own thread.
 */
export class Channel<Theirs extends Calls<Theirs>, Ours extends Calls<Ours>> {
  private nextId = 0;
  private readonly pending = new Map<
    number,
    { resolve(result: never): void; reject(why: string): void }
  >();

  constructor(
    private readonly port: Port,
    private readonly handlers: Handlers<Ours>,
  ) {
    port.on('message', (message) => void this.receive(message as Message));
  }

  /** Calls without waiting for an answer. */
  tell<Name extends keyof Theirs>(name: Name, ...parameters: Parameters<Theirs[Name]>): void {
    this.port.postMessage({ name, parameters });
  }

  /** Resolves when the other thread has dealt with it. Buffers in `transfer` move, uncopied. */
  ask<Name extends keyof Theirs>(
    name: Name,
    parameters: Parameters<Theirs[Name]>,
    transfer: Transferable[] = [],
  ): Promise<ReturnType<Theirs[Name]>> {
    const id = this.nextId++;
    return new Promise((resolve, reject) => {
      this.pending.set(id, { resolve, reject: (why) => reject(new Error(why)) });
      this.port.postMessage({ name, parameters, id }, transfer);
    });
  }

  /** The other thread is gone: whatever waits for it fails. */
  close(): void {
    for (const { reject } of this.pending.values()) reject('The worker has ended.');
    this.pending.clear();
  }

  private async receive(message: Message): Promise<void> {
    if ('replyTo' in message) {
      const pending = this.pending.get(message.replyTo);
      if (message.hasFailed)
        pending?.reject("The other thread failed; the server's log has the cause.");
      else pending?.resolve(message.result as never);
      this.pending.delete(message.replyTo);
      return;
    }
    const handle = this.handlers[message.name as keyof Ours] as (...all: unknown[]) => unknown;
    const replyTo = message.id;
    try {
      const result = await handle(...message.parameters);
      if (replyTo !== undefined) this.port.postMessage({ replyTo, result });
    } catch (error) {
      if (replyTo !== undefined) this.port.postMessage({ replyTo, hasFailed: true });
      throw error;
    }
  }
}
