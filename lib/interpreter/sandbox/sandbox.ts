import { setImmediate } from 'node:timers/promises';
import { messageOf } from '@/lib/api/errors';
import { LIMITS } from '@/lib/api/limits';
import type { Thread } from '@/lib/async/channel';
import type { Clock } from '@/lib/async/clock';
import { SupervisedWorker } from '@/lib/async/supervised-worker';
import { Timer } from '@/lib/async/timer';
import type { RunScript } from '@/lib/interpreter/script';
import type { Job, JobResult, SandboxCalls } from './protocol';

const WATCH_MS = 100;

/**
 * The engine ends a call by itself at the limit, so one that the watchdog sees this often is stuck.
 * Checks are counted, not time, because the whole process may have been paused.
 */
const STUCK_LOOKS = LIMITS.callMilliseconds / WATCH_MS + 2;

/** An engine's memory never shrinks, so a thread that has nothing to do is ended. */
const IDLE_MS = 120_000;

/**
 * One interpreter thread, started with its first job. Jobs run one at a time, in order. A thread
 * that hangs in a call or dies is replaced, and the job gets an error for that call alone.
 */
export class Sandbox {
  private readonly worker: SupervisedWorker<SandboxCalls, object>;
  private readonly idleTimer: Timer;
  private queue: Promise<unknown> = Promise.resolve();
  private causeOfDeath: unknown;

  constructor(
    spawn: () => Thread,
    clock: Clock,
    private readonly signal: AbortSignal,
    private readonly options: { staysWarm?: boolean } = {},
  ) {
    const onDeath = (cause: unknown): void => void (this.causeOfDeath = cause);
    this.worker = new SupervisedWorker({ spawn, handlers: () => ({}), onDeath, clock, signal });
    this.idleTimer = new Timer(clock, signal, () => this.worker.stop());
  }

  readonly run: RunScript = async (script, inputs) =>
    (await this.perform({ scripts: [script], subjects: { inputs: [inputs] } }))[0]![0]!;

  /** Empty if the job is no longer wanted when its turn comes. Rejects only with the signal. */
  perform(job: Job, isWanted = (): boolean => true): Promise<JobResult> {
    const result = this.queue.then(() => (isWanted() ? this.attempt(job, [], true) : []));
    // The caller takes the result in first, since that may change what is wanted of the next job.
    this.queue = result.catch(() => undefined).then(() => setImmediate());
    return result;
  }

  private async attempt(job: Job, forfeited: number[], mayRetry: boolean): Promise<JobResult> {
    this.signal.throwIfAborted();
    this.idleTimer.clear();
    this.worker.start();
    const progress = new Int32Array(new SharedArrayBuffer(4));
    const watched = { call: 0, looks: 0, isStuck: false };
    const watchdog = setInterval(() => {
      const call = Atomics.load(progress, 0);
      if (call === 0 || call !== watched.call) Object.assign(watched, { call, looks: 0 });
      watched.isStuck = ++watched.looks > STUCK_LOOKS;
      if (watched.isStuck) this.worker.stop();
    }, WATCH_MS);

    const result = await this.worker
      .channel!.ask('perform', [job, progress, forfeited])
      .catch(() => undefined);
    clearInterval(watchdog);
    if (result) {
      if (!this.options.staysWarm) this.idleTimer.set(IDLE_MS);
      return result;
    }
    if (watched.isStuck) return this.attempt(job, [...forfeited, watched.call], mayRetry);
    if (mayRetry) return this.attempt(job, forfeited, false);
    const message = `the interpreter thread failed: ${messageOf(this.causeOfDeath)}`;
    return [job.scripts.map(() => ({ error: { message }, ranAway: true, milliseconds: 0 }))];
  }
}
