import type { HistoryStatus } from '@/lib/api/changes';
import { ApiError } from '@/lib/api/errors';
import type { BackoffPolicy } from '@/lib/async/backoff';
import { Revision } from '@/lib/async/changes';
import { Channel, type Thread } from '@/lib/async/channel';
import { systemClock } from '@/lib/async/clock';
import { SupervisedWorker } from '@/lib/async/supervised-worker';
import type { Fleet } from '@/lib/cache/fleet';
import type { Interpreters } from '@/lib/interpreter/interpreters';
import type { Readers } from '@/lib/query/readers';
import type { ScatterGather } from '@/lib/scatter/scatter-gather';
import type { ArchiveOptions, Attempt, WorkerCalls } from './protocol';
import { Recorder } from './recorder';
import { workloadFinder } from './warnings';

export interface HistoryOptions extends ArchiveOptions {
  fleet: Fleet;
  readers: Readers;
  shards: ScatterGather;
  rules: Pick<Interpreters, 'onLateResult'>;
  spawn(): Thread;
  onStatus(status: HistoryStatus): void;
  onDeath(cause: unknown): void;
  signal: AbortSignal;
}

type Worker = Channel<WorkerCalls, Record<never, never>>;

const DELIVER_MS = 200;

/** After a crash, a gap begins at most this long before the process really ended. */
const PULSE_MS = 5000;

const RESTART: BackoffPolicy = { firstMs: 1000, longestMs: 1000, forgetAfterMs: 0 };
const RECORDING: HistoryStatus = { state: 'recording', message: '' };

/** The main thread's side of history. It never waits for the disk. */
export class History {
  /** Entries were written, or the status has changed. */
  readonly changes = new Revision();
  status = RECORDING;
  private readonly recorder: Recorder;
  private readonly findWorkloads: ReturnType<typeof workloadFinder>;
  private readonly worker: SupervisedWorker<WorkerCalls, Record<never, never>>;
  private delivering: Promise<void> | undefined;
  private deliveredAt = 0;

  constructor(private readonly options: HistoryOptions) {
    const { fleet, spawn, onDeath, folder, maxAgeMs, maxBytes, signal } = options;
    this.recorder = new Recorder(fleet, options.readers, options.rules);
    this.findWorkloads = workloadFinder(options.readers, options.shards);
    systemClock.every(DELIVER_MS, signal, () => void this.deliver());
    this.worker = new SupervisedWorker({
      spawn,
      handlers: () => ({}),
      onStart: (channel) => channel.tell('open', { folder, maxAgeMs, maxBytes }),
      onDeath: (cause) => {
        onDeath(cause);
        this.recorder.startOver();
      },
      shutDown: (channel) => {
        channel.tell('deliver', this.recorder.take(Infinity));
        channel.tell('close');
      },
      restart: RESTART,
      clock: fleet.clock,
      signal,
    });
  }

  /** A call that sees what the cache has seen, unless the thread is far behind. */
  async ask<Value>(call: (worker: Worker) => Promise<Attempt<Value>>): Promise<Value> {
    const worker = this.running();
    if (worker && !this.delivering && this.recorder.hasNews) void this.deliver();
    const outcome = await (worker && call(worker).catch(() => undefined));
    if (outcome && 'value' in outcome) return outcome.value;
    const cause = outcome?.trouble ?? 'its thread is being replaced';
    throw new ApiError('unavailable', `History cannot be read: ${cause}`);
  }

  /** One delivery is under way at a time, so the backlog is the only queue. */
  private deliver(): Promise<void> {
    const isDue = (): boolean => this.recorder.hasNews || Date.now() - this.deliveredAt >= PULSE_MS;
    const run = async (worker: Worker): Promise<void> => {
      do {
        const delivery = this.recorder.take();
        this.deliveredAt = delivery.at;
        try {
          await this.findWorkloads(delivery.detectedChanges);
          this.setStatus(await worker.ask('deliver', [delivery]));
          const { detectedChanges, losses, turns } = delivery;
          if (detectedChanges.length + losses.length + turns.length > 0) this.changes.raise();
        } catch {
          const from = delivery.detectedChanges[0]?.at ?? delivery.at;
          return this.recorder.backlog.lose('', from, Date.now(), 'the history thread failed');
        }
      } while (this.recorder.backlog.isLong && !this.options.signal.aborted);
    };
    const worker = this.running();
    if (worker && isDue())
      this.delivering ??= run(worker).finally(() => (this.delivering = undefined));
    return this.delivering ?? Promise.resolve();
  }

  private setStatus(cause: string): void {
    const message = cause && `History is paused, and changes are not being recorded: ${cause}`;
    if (message === this.status.message) return;
    this.status = cause ? { state: 'paused', message } : RECORDING;
    this.changes.raise();
    this.options.onStatus(this.status);
  }

  private running(): Worker | undefined {
    this.worker.start();
    return this.worker.channel;
  }
}
