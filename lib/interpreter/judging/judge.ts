import { setImmediate, setTimeout } from 'node:timers/promises';
import { coverageOf, type Coverage } from '@/lib/api/coverage';
import type { Target } from '@/lib/api/rule';
import { systemClock } from '@/lib/async/clock';
import type { CachedKind, KindJudge } from '@/lib/cache/cached-kind';
import type { AddedColumn } from '@/lib/cache/kind-schema';
import type { ConfigManager } from '@/lib/interpreter/rules/config-manager';
import type { RuleSet } from '@/lib/interpreter/rules/rule-set';
import type { JobResult } from '@/lib/interpreter/sandbox/protocol';
import type { Runner } from '@/lib/interpreter/sandbox/runner';
import { bodiesOf, copiedOut, type Body } from '@/lib/storage/bodies/block';
import { unpack } from '@/lib/storage/columns/packed';
import type { Reviser } from '@/lib/storage/kind-store';
import { textOf, type RowBatch } from '@/lib/storage/row-batch';
import { dutyFor, NO_DUTY, targetsByCluster, WITHHOLDING, withoutClock, type Duty } from './duty';
import { isUnchanged, Pass, type Portion } from './portion';
import { clustersAwaited, countBehind, dutyOwed, rowsOfCluster, type Duties } from './stamps';
import {
  healthFrom,
  nativeHealthAt,
  packVerdicts,
  verdictFields,
  REPLICA_COLUMNS,
  REQUEST_COLUMNS,
  SHOWN_FIELDS,
} from './verdict-fields';

export interface JudgeContext {
  manager: ConfigManager;
  runner: Runner;
  isCustom(kind: CachedKind): boolean;
  /** Coverage may have changed. */
  onProgress(): void;
}

/** Writes a portion's verdicts into the table. */
type Landing = () => void;

/** How long a watched change waits for its verdict, so that the two reach the screen together. */
const TIMEOUT_MS = 150;

const CHECK_MS = 1000;

const NO_COLUMNS: AddedColumn[] = [];

/**
 * Keeps one kind's rows judged by the rules as they are.
 *
 * Each row bears the stamp of the scripts that judged it, and a changed object loses its stamp. So
 * the work to do is read off the table and needs no queue. A verdict lands only on the very bytes
 * that it is about, under the very rules that are still in force.
 */
export class Judge implements KindJudge, Reviser {
  private isWorking = false;

  constructor(
    private readonly kind: CachedKind,
    private readonly context: JudgeContext,
  ) {
    systemClock.every(CHECK_MS, kind.signal, () => this.wake());
  }

  get columns(): AddedColumn[] {
    const purposes = [...this.duties().values()].map(({ scale }) => scale?.purpose);
    if (purposes.includes('InterpretReplica')) return REQUEST_COLUMNS;
    return purposes.includes('InterpretComponent') ? REPLICA_COLUMNS : NO_COLUMNS;
  }

  /** Undefined when every row follows the rules. What only the clock has outdated does not count. */
  get progress(): { done: number; total: number } | undefined {
    const { table } = this.kind.store;
    const duties = this.duties();
    const behind = countBehind(table, duties, withoutClock);
    if (behind === 0) return undefined;
    const total = [...duties.keys()].reduce((sum, name) => sum + rowsOfCluster(table, name), 0);
    return { done: total - behind, total };
  }

  qualify(coverage: Coverage): Coverage {
    const { snapshot, status } = this.context.manager;
    const { progress } = this;
    if (snapshot && !progress && status.state !== 'stale') {
      const message = this.whyUnjudged(snapshot.rules);
      return message ? { ...coverage, rules: { message } } : coverage;
    }

    const awaited = clustersAwaited(this.kind.store.table);
    const isLoading = !snapshot && status.state === 'syncing';
    const clusters = coverage.clusters.map((one) =>
      one.state === 'live' && (isLoading || awaited.has(one.name))
        ? { ...one, state: 'syncing' as const, message: 'waiting for the verdicts of its rules' }
        : one,
    );
    const trouble = snapshot ? 'may be out of date' : 'are not loaded';
    const rules =
      snapshot && progress
        ? { message: 'Judging by the current rules', ...progress }
        : { message: `The rules ${trouble}: ${status.message}` };
    return { ...coverageOf(clusters), rules };
  }

  review(batch: RowBatch): Promise<void> | undefined {
    const duty = this.dutyOf(batch);
    const { runner } = this.context;
    const bodies = bodiesOf(batch.blocks).filter((_, index) => !batch.deleted[index]);
    const isQuick = duty.scripts.length > 0 && !duty.scripts.some((one) => runner.isSlow(one));
    if (!isQuick || bodies.length === 0) return undefined;

    const waiting = new AbortController();
    const timeout = setTimeout<JobResult>(TIMEOUT_MS, [], waiting);
    const judged = this.perform(duty, bodies, () => !waiting.signal.aborted);
    return Promise.race([judged, timeout])
      .then((result) => stampBatch(batch, duty, result))
      .catch(() => undefined)
      .finally(() => waiting.abort());
  }

  prepare(batch: RowBatch): void {
    const duty = this.dutyOf(batch);
    if (duty.stamp !== null && !batch.fields.judgedUnder) stampBatch(batch, duty, []);
    if (batch.fields.judgedUnder) queueMicrotask(() => this.wake());
  }

  /** Looks for rows that are behind, and judges them all. */
  wake(): void {
    if (this.isWorking || this.kind.signal.aborted) return;
    if (countBehind(this.kind.store.table, this.duties()) === 0) return;
    this.isWorking = true;
    void this.work().finally(() => (this.isWorking = false));
  }

  /** Why a health rule that is meant for this kind does not speak for all its rows, if it does not. */
  private whyUnjudged(rules: RuleSet): string | undefined {
    const scripts = [...new Set(this.duties().values())].flatMap((duty) => duty.scripts);
    const rule = scripts.find((script) => this.context.runner.isSuspended(script))?.rule;
    if (rule) return `The rule "${rule}" is suspended, so objects that change are not judged`;
    for (const target of new Set(targetsByCluster(this.kind).values())) {
      const missed = rules.healthRuleAtAnotherVersion(target);
      if (!missed) continue;
      return `The rule "${missed.name}" is for ${missed.target.apiVersion}, so it does not judge what is read as ${target.apiVersion}`;
    }
    return undefined;
  }

  private async work(): Promise<void> {
    const { kind, context } = this;
    let pass: Pass | undefined;
    let land: Landing | undefined;
    try {
      do {
        await setImmediate();
        if (kind.signal.aborted) return;
        // The thread gets its next portion first, so it works while the last one's verdicts land.
        const next = pass && this.judgeNext(pass);
        land?.();
        context.onProgress();
        if (!next) pass = this.newPass();
        land = await (next ?? (pass && this.judgeNext(pass)));
      } while (land);
    } catch (error) {
      if (!kind.signal.aborted) throw error;
    }
  }

  /** Undefined if no row is behind. */
  private newPass(): Pass | undefined {
    const { store } = this.kind;
    const duties = this.duties();
    if (countBehind(store.table, duties) === 0) return undefined;
    const owed = dutyOwed(store.table, duties);
    return new Pass(store, (slot) => owed(slot) !== undefined);
  }

  /** Sends off the next portion of the pass, if there is one. */
  private judgeNext(pass: Pass): Promise<Landing> | undefined {
    const owed = dutyOwed(this.kind.store.table, this.duties());
    const first = pass.first((slot) => owed(slot) !== undefined);
    if (first === undefined) return undefined;
    const duty = owed(first)!;
    const portion = pass.portion((slot) => owed(slot) === duty);
    return this.judge(pass, portion, duty);
  }

  private async judge(pass: Pass, portion: Portion, duty: Duty): Promise<Landing> {
    const { store } = this.kind;
    const cluster = store.table.cluster.read(portion.slots[0]!)!;
    const isInForce = (): boolean =>
      withoutClock(this.duties().get(cluster)?.stamp ?? null) === withoutClock(duty.stamp);
    const result = await this.perform(duty, portion.bodies, isInForce);
    if (result.length === 0) return () => undefined;
    pass.advance(portion, result.length);

    return () => {
      if (!isInForce()) return;
      const landing = result
        .map((outcomes, index) => ({ outcomes, slot: portion.slots[index]! }))
        .filter(({ slot }, index) => isUnchanged(store, slot, portion.bodies[index]!));
      const verdicts = landing.map(({ slot, outcomes }) =>
        verdictFields(nativeHealthAt(store.table, slot), duty, outcomes),
      );
      const slots = landing.map(({ slot }) => slot);
      store.amend(slots, packVerdicts(verdicts), SHOWN_FIELDS);
    };
  }

  private perform(
    { scripts, target }: Duty,
    bodies: Body[],
    isWanted: () => boolean,
  ): Promise<JobResult> {
    if (!target) return Promise.resolve(bodies.map(() => []));
    const subjects = { bodies: copiedOut(bodies), target };
    return this.context.runner.perform({ scripts, subjects }, isWanted);
  }

  /** All rows of a batch were read at one version. */
  private dutyOf(batch: RowBatch): Duty {
    if (batch.deleted.length === 0) return NO_DUTY;
    return this.duties().get(textOf(batch, 'cluster', 0)) ?? NO_DUTY;
  }

  private duties(): Duties {
    const { manager, runner, isCustom } = this.context;
    const { snapshot, status } = manager;
    const byTarget = new Map<Target, Duty>();
    const decide = (target: Target): Duty => {
      if (snapshot) return dutyFor(target, snapshot.rules, runner);
      // A hub that is down must not take the health of every pod with it.
      return status.state === 'syncing' || isCustom(this.kind) ? WITHHOLDING : NO_DUTY;
    };
    return new Map(
      [...targetsByCluster(this.kind)].map(([cluster, target]) => {
        if (!byTarget.has(target)) byTarget.set(target, decide(target));
        return [cluster, byTarget.get(target)!];
      }),
    );
  }
}

/** `result` has the outcomes for the first rows that are not deletions. The rest are awaited. */
function stampBatch({ fields, deleted }: RowBatch, duty: Duty, result: JobResult): void {
  let judged = 0;
  const verdicts = Array.from(deleted, (isDeleted, index) => {
    const native = healthFrom(unpack(fields.health!, index), unpack(fields.healthMessage!, index));
    return verdictFields(native, duty, isDeleted ? undefined : result[judged++]);
  });
  Object.assign(fields, packVerdicts(verdicts));
}
