import { Readable } from 'node:stream';
import pLimit from 'p-limit';
import { withCause } from '@/lib/actions/cancellation';
import type { Preparation, Procedure, Writing } from '@/lib/actions/procedure';
import { sentenceOf } from '@/lib/actions/refusals';
import type { ActionTarget, RunLine, WaveProgress } from '@/lib/api/features/actions';
import type { Clock } from '@/lib/async/clock';
import { groupByKey } from '@/lib/kube/group-by';
import type { Wave } from './waves';

const WRITES_AT_ONCE = 16;

/** Well within the minute after which most proxies close a silent answer. */
const HEARTBEAT_MS = 10_000;

/** A client that is this many lines behind misses progress. It never misses a result. */
const MOST_QUEUED_LINES = 2000;

export interface RunOptions {
  id: string;
  procedure: Procedure;
  /** A run that was not asked to go in waves has one, and sends no line about it. */
  waves: Wave[];
  /** Resolves once a wave is healthy or has failed to be, with the last word on it. */
  awaitHealth?(wave: Wave, report: (message: string) => void): Promise<Omit<WaveProgress, 'index'>>;
  hasHeartbeat: boolean;
  /** Undefined if the cluster has left the fleet. */
  writingTo(cluster: string): Omit<Writing, 'report'> | undefined;
  clock: Clock;
  /** Aborting it cancels the run, and the run aborts it as it ends. */
  lifetime: AbortController;
}

/** Writes wave by wave and cluster by cluster, until a write or a wave does not succeed. */
export class Run {
  private readonly lines = new Readable({ objectMode: true, read: () => undefined });
  /** Why the targets that are left are skipped. */
  private stop = '';

  constructor(private readonly options: RunOptions) {}

  start(): AsyncIterator<RunLine> {
    const { id, hasHeartbeat, clock, lifetime } = this.options;
    this.send({ run: id });
    if (hasHeartbeat) {
      clock.every(HEARTBEAT_MS, lifetime.signal, () =>
        this.offer({ heartbeat: new Date(clock.now()).toISOString() }),
      );
    }
    void this.writeWaves().then(() => {
      lifetime.abort();
      this.lines.push(null);
    });
    return this.lines[Symbol.asyncIterator]();
  }

  private async writeWaves(): Promise<void> {
    const { waves, awaitHealth } = this.options;
    for (const wave of waves) {
      const { index, targets } = wave;
      const isTold = awaitHealth && !this.isStopped();
      if (isTold) this.send({ wave: { index, state: 'writing', message: 'Writing.' } });
      for (const [cluster, own] of groupByKey(targets, (target) => target.cluster)) {
        await this.writeCluster(cluster, own);
      }
      if (!isTold) continue;
      if (this.stop) this.send({ wave: { index, state: 'halted', message: this.stop } });
      else if (wave === waves.at(-1))
        this.send({
          wave: { index, state: 'written', message: 'Written. The last wave is not waited for.' },
        });
      else await this.passGate(wave, awaitHealth);
    }
  }

  private async passGate(
    wave: Wave,
    awaitHealth: Required<RunOptions>['awaitHealth'],
  ): Promise<void> {
    const { index } = wave;
    const end = await awaitHealth(wave, (message) =>
      this.offer({ wave: { index, state: 'waiting', message } }),
    ).catch((error: unknown) => ({ state: 'halted' as const, message: sentenceOf(error) }));
    this.send({ wave: { index, ...end } });
    if (end.state === 'halted' && !this.isStopped()) {
      this.stop = `The run halted after wave ${index + 1}. ${end.message}`;
    }
  }

  private async writeCluster(cluster: string, targets: ActionTarget[]): Promise<void> {
    const { procedure } = this.options;
    const writing = this.writingTo(cluster);
    const prepared = writing && (await procedure.prepare?.(targets, writing));
    if (prepared?.failure) this.stopAt(prepared.failure.target);
    const limit = pLimit(WRITES_AT_ONCE);
    for (const stage of procedure.stages(targets)) {
      const results = stage.map((target) => limit(() => this.writeOne(target, prepared)));
      for (const result of results) this.send(await result);
    }
  }

  private async writeOne(target: ActionTarget, prepared?: Preparation): Promise<RunLine> {
    if (prepared?.failure?.target === target) return prepared.failure;
    const writing = this.writingTo(target.cluster);
    if (!writing) {
      const leftover = prepared?.leftovers.get(target);
      const message = leftover ? `${leftover.message} ${this.stop}` : this.stop;
      return { ...leftover, target, outcome: 'skipped', message };
    }
    const result = await this.options.procedure.write(target, writing);
    if (result.outcome === 'failed' || result.outcome === 'unknown') this.stopAt(target);
    return result;
  }

  /** Undefined once the run has stopped. */
  private writingTo(cluster: string): Writing | undefined {
    const writing = this.options.writingTo(cluster);
    if (!writing) this.stop ||= `The run stopped, because ${cluster} has left the fleet.`;
    if (this.isStopped() || !writing) return undefined;
    return { ...writing, report: (progress) => this.offer({ progress }) };
  }

  private stopAt({ cluster, name }: ActionTarget): void {
    this.stop ||= `The run stopped at ${name} in ${cluster}.`;
  }

  private isStopped(): boolean {
    const { signal } = this.options.lifetime;
    if (signal.aborted) this.stop ||= withCause('The run was cancelled before it.', signal);
    return this.stop !== '';
  }

  private send(line: RunLine): void {
    this.lines.push(line);
  }

  private offer(line: RunLine): void {
    if (this.lines.readableLength < MOST_QUEUED_LINES) this.send(line);
  }
}
