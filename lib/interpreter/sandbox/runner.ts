import type { Thread } from '@/lib/async/channel';
import type { Clock } from '@/lib/async/clock';
import { describeProblem, type Outcome, type Script } from '@/lib/interpreter/script';
import type { Job, JobResult } from './protocol';
import { Sandbox } from './sandbox';

export interface ScriptRecord {
  calls: number;
  milliseconds: number;
  /** Calls that were stopped at a limit, and the error of the last. */
  runaways: number;
  runawayError: string;
  ranAwayAt: number;
  lastError: string;
}

const RUNAWAYS_TO_SUSPEND = 3;

/** Runaways further apart than this are unrelated. */
const FORGET_MS = 3600_000;

/** A script takes a twentieth of a millisecond. One that averages this would hold up other kinds. */
const SLOW_MS = 20;

/** The first calls of a thread are slow whatever the script, so this much time is not counted. */
const WARM_UP_MS = 200;

/**
 * Runs the scripts of saved rules. One that is slow or has hit a limit goes to a thread apart,
 * where it can delay only other such scripts. After hitting a limit three times it is suspended.
 */
export class Runner {
  /** The first stays warm. The others are for a pass over many rows, and end when they are idle. */
  private readonly quick: Sandbox[];
  private readonly slow: Sandbox;
  private readonly records = new Map<string, ScriptRecord>();
  private readonly resumptions = new Map<string, number>();

  constructor(
    spawn: () => Thread,
    private readonly clock: Clock,
    signal: AbortSignal,
    readonly threads = 1,
  ) {
    this.quick = Array.from(
      { length: threads },
      (_, at) => new Sandbox(spawn, clock, signal, { staysWarm: at === 0 }),
    );
    this.slow = new Sandbox(spawn, clock, signal);
  }

  recordOf({ id }: Script): Readonly<ScriptRecord> | undefined {
    return this.records.get(id);
  }

  isSuspended(script: Script): boolean {
    return (this.recordOf(script)?.runaways ?? 0) >= RUNAWAYS_TO_SUSPEND;
  }

  isSlow(script: Script): boolean {
    const record = this.recordOf(script);
    if (!record || this.isSuspended(script)) return false;
    return record.runaways > 0 || record.milliseconds > WARM_UP_MS + record.calls * SLOW_MS;
  }

  /** Changes whenever the script's earlier results may no longer be valid. */
  versionOf({ id }: Script): string {
    return `${id}.${this.resumptions.get(id) ?? 0}`;
  }

  /** Resets the count of a script that has hit a limit. */
  resume({ id }: Script): void {
    if (!this.records.get(id)?.runaways) return;
    this.records.delete(id);
    this.resumptions.set(id, (this.resumptions.get(id) ?? 0) + 1);
  }

  /** Forgets every other script. */
  keepOnly(scripts: Script[]): void {
    const kept = new Set(scripts.map(({ id }) => id));
    for (const map of [this.records, this.resumptions]) {
      for (const id of map.keys()) if (!kept.has(id)) map.delete(id);
    }
  }

  /** The result is empty if the job was no longer wanted when its turn came. */
  async perform(job: Job, isWanted = (): boolean => true, thread = 0): Promise<JobResult> {
    const routeOf = (): string =>
      job.scripts.map((script) => [this.isSlow(script), this.isSuspended(script)]).join();
    while (isWanted()) {
      const route = routeOf();
      const scripts = job.scripts.filter((script) => !this.isSuspended(script));
      const refusals = job.scripts.map((script) => this.refusalOf(script));
      const { subjects } = job;
      const sandbox = scripts.some((script) => this.isSlow(script))
        ? this.slow
        : this.quick[thread]!;
      const result =
        scripts.length === 0
          ? ('bodies' in subjects ? subjects.bodies : subjects.inputs).map(() => [])
          : await sandbox.perform({ scripts, subjects }, () => isWanted() && routeOf() === route);
      if (result.length === 0) continue;
      return result.map((outcomes: Outcome[]) =>
        job.scripts.map(
          (script, index) =>
            refusals[index] ?? this.note(script, outcomes[scripts.indexOf(script)]!),
        ),
      );
    }
    return [];
  }

  private refusalOf(script: Script): Outcome | undefined {
    if (!this.isSuspended(script)) return undefined;
    const cause = this.recordOf(script)!.runawayError;
    return { error: { message: `suspended after three runaways (${cause})` }, milliseconds: 0 };
  }

  private note({ id }: Script, outcome: Outcome): Outcome {
    let record = this.records.get(id);
    if (!record) {
      record = {
        calls: 0,
        milliseconds: 0,
        runaways: 0,
        ranAwayAt: 0,
        runawayError: '',
        lastError: '',
      };
      this.records.set(id, record);
    }
    const isForgotten =
      record.runaways < RUNAWAYS_TO_SUSPEND && this.clock.now() - record.ranAwayAt > FORGET_MS;
    if (isForgotten) record.runaways = 0;
    record.calls++;
    record.milliseconds += outcome.milliseconds;
    if (outcome.error) record.lastError = describeProblem(outcome.error);
    if (outcome.ranAway) {
      record.runaways++;
      record.ranAwayAt = this.clock.now();
      record.runawayError = record.lastError;
    }
    return outcome;
  }
}
