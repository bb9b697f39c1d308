import { ApiError } from '@/lib/api/errors';
import type { HistoryStatus } from '@/lib/api/features/changes';
import type { BackoffPolicy } from '@/lib/async/backoff';
import { Revision } from '@/lib/async/changes';
import { Channel, type Thread } from '@/lib/async/channel';
import { SupervisedWorker } from '@/lib/async/supervised-worker';
import { Timer } from '@/lib/async/timer';
import type { Fleet } from '@/lib/cache/fleet';
import type { Interpreters } from '@/lib/interpreter/interpreters';
import type { Readers } from '@/lib/query/readers';
import type { ScatterGather } from '@/lib/scatter/scatter-gather';
import { buffersOf } from '@/lib/storage/bodies/block';
import { bodiesIn, type ArchiveOptions, type Attempt, type WorkerCalls } from './protocol';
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

/** Changes are gathered for this long, so that one transaction writes many. */
const DELIVER_MS = 200;

/** The time is written this often even without changes. After a crash, a gap begins at most this long before the process really ended. */
const HEARTBEAT_MS = 5000;

/** A change that waits for longer than this is missed by whoever looks for it. */
const BEHIND_MS = 3000;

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
  private isDelivering = false;
  private deliveredAt = 0;
  /** When the oldest change of the delivery that is under way was seen. */
  private sendingSince: number | undefined;
  private readonly nextDelivery: Timer;

  constructor(private readonly options: HistoryOptions) {
    const { fleet, spawn, onDeath, folder, maxAgeMs, maxBytes, signal } = options;
    this.recorder = new Recorder(fleet, options.readers, options.rules);
    this.findWorkloads = workloadFinder(options.readers, options.shards);
    this.nextDelivery = new Timer(fleet.clock, signal, () => this.deliver());
    this.nextDelivery.set(DELIVER_MS);
    this.recorder.changes.subscribe(() => this.nextDelivery.setWithin(DELIVER_MS), signal);
    this.worker = new SupervisedWorker({
      spawn,
      handlers: () => ({}),
      onStart: (channel) => channel.tell('open', { folder, maxAgeMs, maxBytes }),
      onDeath: (cause) => {
        onDeath(cause);
        this.recorder.startOver();
        this.planDelivery();
      },
      shutDown: (channel) => {
        channel.tell('deliver', this.recorder.takeLast());
        channel.tell('close');
      },
      restart: RESTART,
      clock: fleet.clock,
      signal,
    });
  }

  /** While writing has fallen behind: when the oldest change that is still to be written was seen. */
  get behindSince(): number | undefined {
    const oldest = this.sendingSince ?? this.recorder.backlog.oldestAt;
    const isBehind = oldest !== undefined && this.options.fleet.clock.now() - oldest > BEHIND_MS;
    return isBehind ? oldest : undefined;
  }

  /** Calls the history thread. What is waiting is sent too, but the call does not wait for it. */
  async ask<Value>(call: (worker: Worker) => Promise<Attempt<Value>>): Promise<Value> {
    const worker = this.running();
    if (worker && this.recorder.hasNews) this.deliver();
    const outcome = await (worker && call(worker).catch(() => undefined));
    if (outcome && 'value' in outcome) return outcome.value;
    const cause = outcome?.failure ?? 'its thread is being replaced';
    throw new ApiError('unavailable', `History cannot be read: ${cause}`);
  }

  /** One delivery is under way at a time, so the backlog is the only queue. */
  private deliver(): void {
    if (this.isDelivering) return;
    const worker = this.running();
    if (!worker || !(this.recorder.hasNews || this.untilHeartbeatMs <= 0))
      return this.planDelivery();
    this.isDelivering = true;
    void this.send(worker).finally(() => {
      this.isDelivering = false;
      this.planDelivery();
    });
  }

  private async send(worker: Worker): Promise<void> {
    const { recorder, options } = this;
    do {
      const delivery = recorder.take();
      const { detectedChanges, losses, transitions } = delivery;
      this.deliveredAt = options.fleet.clock.now();
      this.sendingSince = detectedChanges[0]?.at;
      const buffers = buffersOf([
        ...new Set(detectedChanges.flatMap(bodiesIn).map(({ block }) => block)),
      ]);
      try {
        await this.findWorkloads(detectedChanges);
        this.setStatus(await worker.ask('deliver', [delivery], buffers));
        if (detectedChanges.length + losses.length + transitions.length > 0) this.changes.raise();
      } catch {
        const from = this.sendingSince ?? delivery.at;
        return recorder.backlog.lose(
          '',
          from,
          options.fleet.clock.now(),
          'the history thread failed',
        );
      } finally {
        this.sendingSince = undefined;
      }
    } while (recorder.backlog.isLong && !options.signal.aborted);
  }

  private planDelivery(): void {
    const waitMs = this.recorder.isBehind ? 0 : Math.min(this.untilHeartbeatMs, HEARTBEAT_MS);
    this.nextDelivery.setWithin(Math.max(waitMs, DELIVER_MS));
  }

  private get untilHeartbeatMs(): number {
    return this.deliveredAt + HEARTBEAT_MS - this.options.fleet.clock.now();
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
