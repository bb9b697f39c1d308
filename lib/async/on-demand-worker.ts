import type { Transferable } from 'node:worker_threads';
import type { Calls, Thread } from './channel';
import type { Clock } from './clock';
import { SupervisedWorker } from './supervised-worker';
import { Timer } from './timer';

export interface OnDemandOptions {
  spawn(): Thread;
  onDeath(cause: unknown): void;
  clock: Clock;
  signal: AbortSignal;
}

const IDLE_MS = 120_000;

/** A thread without state, which starts with a call and ends when it has had none for a while. */
export class OnDemandWorker<Theirs extends Calls<Theirs>> {
  private readonly worker: SupervisedWorker<Theirs, object>;
  private readonly idleTimer: Timer;
  private pending = 0;

  constructor(private readonly options: OnDemandOptions) {
    this.worker = new SupervisedWorker({ ...options, handlers: () => ({}) });
    this.idleTimer = new Timer(options.clock, options.signal, () => this.worker.stop());
  }

  /** Rejects if the thread dies meanwhile. The next call starts another. */
  async ask<Name extends keyof Theirs & string>(
    name: Name,
    parameters: Parameters<Theirs[Name]>,
    transfer?: Transferable[],
  ): Promise<ReturnType<Theirs[Name]>> {
    this.options.signal.throwIfAborted();
    this.idleTimer.clear();
    this.worker.start();
    this.pending++;
    try {
      return await this.worker.channel!.ask(name, parameters, transfer);
    } finally {
      if (--this.pending === 0) this.idleTimer.set(IDLE_MS);
    }
  }
}
