import type { Transferable } from 'node:worker_threads';
import { type BirpcReturn, createBirpc } from 'birpc';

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

export type Calls<Api> = { [Name in keyof Api]: (...parameters: never[]) => unknown };

/** An implementation of the calls, each of which may take its time. */
export type Handlers<Api extends Calls<Api>> = {
  [Name in keyof Api]: (
    ...parameters: Parameters<Api[Name]>
  ) => ReturnType<Api[Name]> | Promise<ReturnType<Api[Name]>>;
};

type Functions = Record<string, (...parameters: unknown[]) => unknown>;

/**
 * Typed calls between two threads, started in the order in which they were made. A handler that
 * throws has found a bug: its caller's call fails, and the error is left unhandled on its own thread.
 */
export class Channel<Theirs extends Calls<Theirs>, Ours extends Calls<Ours>> {
  private readonly rpc: BirpcReturn<Functions, Functions, false>;
  /** The buffers of the call that is being posted. birpc posts a call before it returns. */
  private transfer: Transferable[] = [];

  constructor(port: Port, handlers: Handlers<Ours>) {
    this.rpc = createBirpc<Functions, Functions, false>(handlers as Functions, {
      post: (message) => port.postMessage(message, this.transfer.splice(0)),
      // If this returned anything, birpc would hold calls back to await it, and so reorder them.
      on: (listener) => void port.on('message', listener),
      resolver: (_, handler) => reportingFailure(handler),
      proxify: false,
      timeout: -1,
    });
  }

  /** Calls without waiting for an answer. */
  tell<Name extends keyof Theirs & string>(
    name: Name,
    ...parameters: Parameters<Theirs[Name]>
  ): void {
    void this.rpc.$callEvent(name, ...parameters);
  }

  /** Resolves when the other thread has dealt with it. Buffers in `transfer` move, uncopied. */
  ask<Name extends keyof Theirs & string>(
    name: Name,
    parameters: Parameters<Theirs[Name]>,
    transfer: Transferable[] = [],
  ): Promise<ReturnType<Theirs[Name]>> {
    this.transfer = [...transfer];
    return this.rpc.$call(name, ...parameters) as Promise<ReturnType<Theirs[Name]>>;
  }

  /** Fails every call that waits for an answer. Use it when the other thread has ended. */
  close(): void {
    void this.rpc.$rejectPendingCalls(({ reject }) => reject(new Error('The worker has ended.')));
  }
}

/** birpc would swallow a handler's error, or pass its details on towards a user. */
function reportingFailure(handler: Functions[string]): Functions[string] {
  return async (...parameters) => {
    try {
      return await handler(...parameters);
    } catch (error) {
      // A worker ends at an unhandled error, so the caller's answer is posted first.
      setImmediate(() => {
        throw error;
      });
      throw new Error("The other thread failed; the server's log has the cause.");
    }
  };
}
