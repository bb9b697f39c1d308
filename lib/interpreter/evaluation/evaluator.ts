import { setImmediate } from 'node:timers/promises';
import { type Coverage, coverageOf, type RuleCoverage } from '@/lib/api/coverage';
import type { Target } from '@/lib/api/features/rule';
import { onChange, Revision, type ChangeSignal } from '@/lib/async/changes';
import type { Clock } from '@/lib/async/clock';
import { Timer } from '@/lib/async/timer';
import type { CachedKind } from '@/lib/cache/cached-kind';
import type { ConfigManager } from '@/lib/interpreter/rules/config-manager';
import type { RuleSet } from '@/lib/interpreter/rules/rule-set';
import type { JobResult } from '@/lib/interpreter/sandbox/protocol';
import type { Runner } from '@/lib/interpreter/sandbox/runner';
import { type Body, bodiesOf, copiedOut, isSameBody } from '@/lib/storage/bodies/block';
import { type BodyBatch, Pass } from '@/lib/storage/bodies/pass';
import { unpack } from '@/lib/storage/columns/packed';
import type { AddedColumn, Enricher } from '@/lib/storage/enricher';
import { healthFrom, type StoredRow } from '@/lib/storage/row';
import { textOf, type RowBatch } from '@/lib/storage/row-batch';
import {
  isHealthPending,
  REPLICA_COLUMNS,
  REQUEST_COLUMNS,
  builtInHealthOf,
  packResults,
  resultFields,
  SHOWN_FIELDS,
} from './fields';
import {
  scriptsDue,
  clustersWithPendingRows,
  countOutdated,
  type ScriptSets,
  rowsOfCluster,
} from './generations';
import {
  NO_SCRIPTS,
  scriptSetFor,
  RULES_UNKNOWN,
  type ScriptSet,
  CLOCK_PERIOD_MS,
  targetsByCluster,
  withoutClock,
} from './script-set';

export interface EvaluatorContext {
  manager: ConfigManager;
  runner: Runner;
  clock: Clock;
  /** The evaluator looks for outdated rows after each of these. */
  fleetChanges: ChangeSignal;
  isCustom(kind: CachedKind): boolean;
  /** A changed object was stored before its result was in, and this is its row with the result. */
  onLateResult(kind: CachedKind, row: StoredRow): void;
}

/** Writes the results of one batch into the table. */
type WriteResults = () => void;

/** How long a watch event waits for its result, so that the two reach the screen together. */
const PREFETCH_TIMEOUT_MS = 150;
/** Looking for outdated rows goes over every cluster, and a large fleet changes all the time. */
const CHECK_GAP_MS = 1000;
/** Starting another thread takes as long as evaluating this many rows. */
const ROWS_PER_THREAD = 5000;

const NO_COLUMNS: AddedColumn[] = [];

/**
 * Keeps the health and replica fields of one kind's rows equal to what the current rules give.
 *
 * Each row has the generation of the scripts that last ran on it, and loses it when its object
 * changes. So the outdated rows can be read off the table, and there is no queue to overflow. A
 * result is written only if the row still has the same body and the scripts are still in force.
 */
export class Evaluator implements Enricher {
  readonly changes = new Revision();
  private isWorking = false;
  private known: { projections: object; targets: ReadonlyMap<string, Target> } | undefined;
  private readonly nextPeriod: Timer;

  constructor(
    private readonly kind: CachedKind,
    private readonly context: EvaluatorContext,
  ) {
    const { fleetChanges, clock } = context;
    this.nextPeriod = new Timer(clock, kind.signal, () => this.wake());
    onChange(fleetChanges, { gapMs: CHECK_GAP_MS, clock, signal: kind.signal }, () => this.wake());
  }

  get columns(): AddedColumn[] {
    const purposes = [...this.scriptSets().values()].map(({ scale }) => scale?.purpose);
    if (purposes.includes('InterpretReplica')) return REQUEST_COLUMNS;
    return purposes.includes('InterpretComponent') ? REPLICA_COLUMNS : NO_COLUMNS;
  }

  /** Undefined when every row follows the rules. Rows that only the clock has outdated do not count. */
  get progress(): { done: number; total: number } | undefined {
    const { table } = this.kind.store;
    const sets = this.scriptSets();
    const outdated = countOutdated(table, sets, withoutClock);
    if (outdated === 0) return undefined;
    const total = [...sets.keys()].reduce((sum, name) => sum + rowsOfCluster(table, name), 0);
    return { done: total - outdated, total };
  }

  qualify(coverage: Coverage): Coverage {
    const { snapshot, status } = this.context.manager;
    const { progress } = this;
    if (snapshot && !progress && status.state !== 'stale') {
      const message = this.whyRuleIsUnused(snapshot.rules);
      return message ? { ...coverage, rules: { reason: 'RuleUnused', message } } : coverage;
    }
    const pending = clustersWithPendingRows(this.kind.store.table);
    const isLoading = !snapshot && status.state === 'syncing';
    const clusters = coverage.clusters.map((one) =>
      one.state === 'live' && (isLoading || pending.has(one.name))
        ? {
            ...one,
            state: 'syncing' as const,
            reason: 'WaitingForRules' as const,
            message: 'waiting for the results of its rules',
          }
        : one,
    );
    const trouble = snapshot ? 'may be out of date' : 'are not loaded';
    const reason = snapshot ? 'RulesOutOfDate' : 'RulesNotLoaded';
    const rules: RuleCoverage =
      snapshot && progress
        ? { reason: 'Evaluating', message: 'Evaluating the current rules', ...progress }
        : { reason, message: `The rules ${trouble}: ${status.message}` };
    return { ...coverageOf(clusters), rules };
  }

  prefetch(batch: RowBatch): Promise<void> | undefined {
    const set = this.scriptSetOf(batch);
    const { runner, clock } = this.context;
    const isQuick = set.scripts.length > 0 && !set.scripts.some((one) => runner.isSlow(one));
    if (!isQuick) return undefined;
    const bodies = bodiesOf(batch.blocks).filter((_, index) => !batch.deleted[index]);
    if (bodies.length === 0) return undefined;
    const waiting = new AbortController();
    const timeout = clock.sleep(PREFETCH_TIMEOUT_MS, waiting.signal).then((): JobResult => []);
    return Promise.race([this.runScripts(set, bodies, () => !waiting.signal.aborted), timeout])
      .then((result) => addResults(batch, set, result))
      .catch(() => undefined)
      .finally(() => waiting.abort());
  }

  prepare(batch: RowBatch): void {
    const set = this.scriptSetOf(batch);
    if (set.generation !== null && !batch.fields.ruleGeneration) addResults(batch, set, []);
    if (batch.fields.ruleGeneration) queueMicrotask(() => this.wake());
  }

  /** Evaluates every row that is outdated. */
  wake(): void {
    if (this.isWorking || this.kind.signal.aborted) return;
    const sets = this.scriptSets();
    this.followClock(sets);
    if (countOutdated(this.kind.store.table, sets) === 0) return;
    this.isWorking = true;
    void this.work().finally(() => {
      this.isWorking = false;
      this.followClock(this.scriptSets());
    });
  }

  /** If a script reads the clock, every row is outdated again when the next period begins. */
  private followClock(sets: ScriptSets): void {
    const readsClock = ({ scripts }: ScriptSet): boolean => scripts.some((one) => one.readsClock);
    if (this.nextPeriod.isSet || ![...sets.values()].some(readsClock)) return;
    this.nextPeriod.set(CLOCK_PERIOD_MS - (this.context.clock.now() % CLOCK_PERIOD_MS));
  }

  /** Why a health rule that is meant for this kind does not apply to all of its rows, if one does not. */
  private whyRuleIsUnused(rules: RuleSet): string | undefined {
    const scripts = [...new Set(this.scriptSets().values())].flatMap((set) => set.scripts);
    const rule = scripts.find((script) => this.context.runner.isSuspended(script))?.rule;
    if (rule) return `The rule "${rule}" is suspended, so objects that change are not evaluated`;
    for (const target of new Set(this.targets.values())) {
      const missed = rules.healthRuleAtAnotherVersion(target);
      if (!missed) continue;
      return `The rule "${missed.name}" is for ${missed.target.apiVersion}, so it does not apply to what is read as ${target.apiVersion}`;
    }
    return undefined;
  }

  private async work(): Promise<void> {
    const { signal } = this.kind;
    try {
      for (let hasWorked = true; hasWorked;) {
        await setImmediate();
        if (signal.aborted) return;
        hasWorked = (await Promise.all(this.newPasses().map((pass) => this.finish(pass)))).includes(
          true,
        );
      }
      this.changes.raise();
    } catch (error) {
      if (!signal.aborted) throw error;
    }
  }

  /** Returns whether any of the pass's rows were still outdated. */
  private async finish(pass: Pass): Promise<boolean> {
    let write = await this.evaluateNext(pass);
    const hasWorked = write !== undefined;
    while (write) {
      await setImmediate();
      if (this.kind.signal.aborted) return false;
      // The Lua thread gets its next batch first, so it works while the last results are written.
      const next = this.evaluateNext(pass);
      write();
      this.changes.raise();
      write = await next;
    }
    return hasWorked;
  }

  /** Divides the outdated rows among as many threads as they are worth. */
  private newPasses(): Pass[] {
    const { store } = this.kind;
    const sets = this.scriptSets();
    if (countOutdated(store.table, sets) === 0) return [];
    const dueAt = scriptsDue(store.table, sets);
    const order = store.bodies.slotsByBlock((slot) => dueAt(slot) !== undefined);
    const threads = Math.min(
      this.context.runner.threads,
      Math.ceil(order.length / ROWS_PER_THREAD),
    );
    const each = Math.ceil(order.length / threads);
    return Array.from({ length: threads }, (_, thread) => {
      const part = order.subarray(thread * each, (thread + 1) * each);
      return new Pass(part, (slot) => store.bodies.get(slot), thread);
    });
  }

  /** Sends the pass's next batch to the Lua thread, if there is one. */
  private evaluateNext(pass: Pass): Promise<WriteResults> | undefined {
    const dueAt = scriptsDue(this.kind.store.table, this.scriptSets());
    const first = pass.first((slot) => dueAt(slot) !== undefined);
    if (first === undefined) return undefined;
    const set = dueAt(first)!;
    return this.evaluate(
      pass,
      pass.batch((slot) => dueAt(slot) === set),
      set,
    );
  }

  private async evaluate(pass: Pass, batch: BodyBatch, set: ScriptSet): Promise<WriteResults> {
    const { store } = this.kind;
    const cluster = store.table.cluster.read(batch.slots[0]!)!;
    const isInForce = (): boolean =>
      withoutClock(this.scriptSets().get(cluster)?.generation ?? null) ===
      withoutClock(set.generation);
    const result = await this.runScripts(set, batch.bodies, isInForce, pass.thread);
    if (result.length === 0) return () => undefined;
    pass.advance(batch, result.length);
    return () => {
      if (!isInForce()) return;
      const current = result
        .map((outcomes, index) => ({ outcomes, slot: batch.slots[index]! }))
        .filter(({ slot }, index) => isSameBody(store.bodies.get(slot), batch.bodies[index]!));
      const fields = current.map(({ slot, outcomes }) =>
        resultFields(
          builtInHealthOf((id) => store.table.column(id)?.read(slot)),
          set,
          outcomes,
        ),
      );
      const slots = current.map(({ slot }) => slot);
      for (const { before, after } of store.enrich(slots, packResults(fields), SHOWN_FIELDS)) {
        if (isHealthPending(before)) this.context.onLateResult(this.kind, after);
      }
    };
  }

  private runScripts(
    { scripts, target }: ScriptSet,
    bodies: Body[],
    isWanted: () => boolean,
    thread?: number,
  ): Promise<JobResult> {
    if (!target) return Promise.resolve(bodies.map(() => []));
    const subjects = { bodies: copiedOut(bodies), target };
    return this.context.runner.perform({ scripts, subjects }, isWanted, thread);
  }

  /** All rows of a batch were read at one version. */
  private scriptSetOf(batch: RowBatch): ScriptSet {
    if (batch.deleted.length === 0) return NO_SCRIPTS;
    return this.scriptSets().get(textOf(batch, 'cluster', 0)) ?? NO_SCRIPTS;
  }

  private get targets(): ReadonlyMap<string, Target> {
    const { projections } = this.kind;
    if (this.known?.projections !== projections) {
      const targets = targetsByCluster(
        [...projections].map(([cluster, { served }]) => [cluster, served]),
      );
      this.known = { projections, targets };
    }
    return this.known.targets;
  }

  private scriptSets(): ScriptSets {
    const { manager, runner, clock, isCustom } = this.context;
    const { snapshot, status } = manager;
    const byTarget = new Map<Target, ScriptSet>();
    const decide = (target: Target): ScriptSet => {
      if (snapshot) return scriptSetFor(target, snapshot.rules, runner, clock.now());
      // A hub that is down must not take the health of every pod with it.
      return status.state === 'syncing' || isCustom(this.kind) ? RULES_UNKNOWN : NO_SCRIPTS;
    };
    const sets = new Map<string, ScriptSet>();
    this.targets.forEach((target, cluster) => {
      if (!byTarget.has(target)) byTarget.set(target, decide(target));
      sets.set(cluster, byTarget.get(target)!);
    });
    return sets;
  }
}

/** `result` has the outcomes for the first rows that are not deletions. The other rows are pending. */
function addResults({ fields, deleted }: RowBatch, set: ScriptSet, result: JobResult): void {
  let next = 0;
  const rows = Array.from(deleted, (isDeleted, index) => {
    const builtIn = healthFrom(unpack(fields.health!, index), unpack(fields.healthMessage!, index));
    return resultFields(builtIn, set, isDeleted ? undefined : result[next++]);
  });
  Object.assign(fields, packResults(rows));
}
