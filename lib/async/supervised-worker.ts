import { Backoff, type BackoffPolicy } from './backoff';
import { type Handlers, type Calls, type Port, type Thread, Channel } from './channel';
import type { Clock } from './clock';
import { onAbort } from './lifetime';
import { Timer } from './timer';

export interface WorkerOptions<Theirs extends Calls<Theirs>, Ours extends Calls<Ours>> {
  spawn(): Thread;
  /** What one thread may ask of this one. The signal aborts when that thread has ended. */
  handlers(signal: AbortSignal): Handlers<Ours>;
  /** Gives a new thread what it needs to take over. */
  onStart?(channel: Channel<Theirs, Ours>): void;
  /** The thread threw, exited or was given up as stuck. Its pending calls have failed. */
  onDeath(cause: unknown): void;
  /** How soon a dead thread is replaced. Without this, none is until `start` is called again. */
  restart?: BackoffPolicy;
  /** At the abort, asks the thread to finish and exit by itself. Otherwise it is terminated. */
  shutDown?(channel: Channel<Theirs, Ours>): void;
  clock: Clock;
  signal: AbortSignal;
}

interface Running<Theirs extends Calls<Theirs>, Ours extends Calls<Ours>> {
  thread: Thread;
  channel: Channel<Theirs, Ours>;
  lifetime: AbortController;
}

/**
 * Runs at most one worker thread at a time. When a thread ends, every call that waits for it fails,
 * and nothing that it had posted is delivered any more.
 */
export class SupervisedWorker<Theirs extends Calls<Theirs>, Ours extends Calls<Ours>> {
  private running: Running<Theirs, Ours> | undefined;
  private readonly backoff: Backoff | undefined;
  private readonly restartTimer: Timer;

  constructor(private readonly options: WorkerOptions<Theirs, Ours>) {
    const { restart, shutDown, clock, signal } = options;
    this.backoff = restart && new Backoff(restart, clock);
    this.restartTimer = new Timer(clock, signal, () => this.start());
    onAbort(signal, () => {
      if (shutDown && this.running) shutDown(this.running.channel);
      else this.stop();
    });
  }

  /** Undefined while no thread is running. */
  get channel(): Channel<Theirs, Ours> | undefined {
    return this.running?.channel;
  }

  /** Starts a thread, unless one is running, a replacement is due or the signal has aborted. */
  start(): void {
    const { spawn, handlers, onStart, signal } = this.options;
    if (this.running || this.restartTimer.isSet || signal.aborted) return;
    const thread = spawn();
    const lifetime = new AbortController();
    const port: Port = {
      postMessage: (message, transfer) => thread.postMessage(message, transfer),
      on: (event, listener) =>
        thread.on(event, (message) => lifetime.signal.aborted || listener(message)),
    };
    const channel = new Channel<Theirs, Ours>(port, handlers(lifetime.signal));
    this.running = { thread, channel, lifetime };
    thread.once('error', (error) => lifetime.signal.aborted || this.fail(error));
    thread.once('exit', () => lifetime.signal.aborted || this.fail('it exited'));
    onStart?.(channel);
  }

  /** Ends the thread and counts that as its death. */
  fail(cause: unknown): void {
    this.stop();
    if (this.options.signal.aborted) return;
    if (this.backoff) this.restartTimer.set(this.backoff.next());
    this.options.onDeath(cause);
  }

  /** Ends the thread, if there is one. It is not replaced. */
  stop(): void {
    const { running } = this;
    this.running = undefined;
    running?.lifetime.abort();
    running?.channel.close();
    running?.thread.terminate();
  }
}
