import type { Permissions } from '@/lib/access/scope';
import { ApiError } from '@/lib/api/errors';
import type {
  TrialRequest,
  ImportRequest,
  InterpreterList,
  ObjectInterpretation,
  Preview,
  Trial,
  ImportRemoval,
  ImportReport,
} from '@/lib/api/features/interpreters';
import { ruleOf } from '@/lib/api/features/rule';
import type { Thread } from '@/lib/async/channel';
import { onAbort } from '@/lib/async/lifetime';
import type { Fleet } from '@/lib/cache/fleet';
import type { KubeObject } from '@/lib/kube/object';
import type { GroupResource } from '@/lib/kube/reference';
import type { Readers } from '@/lib/query/readers';
import { Evaluator, type EvaluatorContext } from './evaluation/evaluator';
import { explainObject } from './explain';
import { importRules } from './import/apply';
import { removeImport } from './import/remove';
import { mayListAll, reportRules } from './report';
import { ConfigManager, type Snapshot } from './rules/config-manager';
import { RuleBook } from './rules/rule-book';
import { scriptsOf, type RuleSet } from './rules/rule-set';
import type { RuleStore } from './rules/store';
import { ruleProblem } from './rules/validate';
import { Runner } from './sandbox/runner';
import { Sandbox } from './sandbox/sandbox';
import { previewRule } from './workbench/preview';
import { tryScript } from './workbench/trial';

export interface InterpreterOptions {
  /** How many threads may evaluate saved rules at once. */
  threads?: number;
  fleet: Pick<Fleet, 'caches' | 'changes' | 'clock' | 'facts' | 'policy'>;
  readers: Readers;
  store: RuleStore;
  spawn(): Thread;
  /** For what goes wrong where no request is waiting. */
  onError(error: unknown): void;
  signal: AbortSignal;
}

/** The rules of one store, applied to one fleet. */
export class Interpreters {
  readonly book: RuleBook;
  private readonly manager: ConfigManager;
  private readonly runner: Runner;
  /**
   * Drafts and single objects have a thread of their own, so trying one out cannot suspend a rule.
   */
  private readonly drafts: Sandbox;
  private readonly evaluators = new Map<string, Evaluator>();
  private readonly lateResultListeners: EvaluatorContext['onLateResult'][] = [];
  private followed: Snapshot | undefined;

  constructor(private readonly options: InterpreterOptions) {
    const { fleet, store, spawn, signal } = options;
    this.runner = new Runner(spawn, fleet.clock, signal, options.threads);
    this.drafts = new Sandbox(spawn, fleet.clock, signal);
    this.manager = new ConfigManager(store.source, () => this.followRules(), fleet.clock, signal);
    this.book = new RuleBook(store, this.manager, fleet.clock, (name) => this.resume(name));

    const context: EvaluatorContext = {
      manager: this.manager,
      runner: this.runner,
      isCustom: ({ info }) => fleet.facts.isCustom(info),
      clock: fleet.clock,
      fleetChanges: fleet.changes,
      onLateResult: (kind, row) => {
        for (const listener of this.lateResultListeners) listener(kind, row);
      },
    };
    fleet.caches.addEnricher((kind) => {
      const evaluator = new Evaluator(kind, context);
      this.evaluators.set(kind.info.id, evaluator);
      onAbort(kind.signal, () => this.evaluators.delete(kind.info.id));
      return evaluator;
    });
  }

  /** Undefined until they have been listed in full. */
  get rules(): RuleSet | undefined {
    return this.manager.snapshot?.rules;
  }

  /** Calls `listener` with each row whose health was pending, once its rule has run. */
  onLateResult(listener: EvaluatorContext['onLateResult']): void {
    this.lateResultListeners.push(listener);
  }

  report(permissions: Permissions): InterpreterList {
    const { fleet, readers, store } = this.options;
    const { snapshot, status } = this.manager;
    return {
      home: { ...status, hub: store.hub, refusal: store.refusal, synced: snapshot !== undefined },
      ...(snapshot
        ? reportRules(readers, fleet, snapshot, this.runner, permissions)
        : { items: [], unruled: [], uncached: [] }),
      judging: [...this.evaluators].flatMap(([kind, { progress }]) =>
        progress && mayListAll(readers, permissions, kind) ? [{ kind, ...progress }] : [],
      ),
    };
  }

  explain(kind: GroupResource, object: KubeObject): Promise<ObjectInterpretation> {
    return explainObject(kind, object, this.book.snapshot.rules, this.drafts.run);
  }

  try(request: TrialRequest, signal: AbortSignal): Promise<Trial> {
    return tryScript(request, this.drafts, signal);
  }

  /** A draft that could not be saved throws, before anything is reported. */
  preview(draft: unknown, permissions: Permissions, signal: AbortSignal): AsyncGenerator<Preview> {
    const problem = ruleProblem(draft);
    if (problem) throw new ApiError('bad-rule', problem.message);
    const { readers } = this.options;
    const { rules } = this.book.snapshot;
    return previewRule(ruleOf(draft), {
      readers,
      rules,
      sandbox: this.drafts,
      permissions,
      signal,
    });
  }

  import(request: ImportRequest): Promise<ImportReport> {
    return importRules(request, this.options.store, this.rules?.rules ?? []);
  }

  removeImport(id: string): Promise<ImportRemoval> {
    return removeImport(id, this.book.objects([]), this.options.store);
  }

  /** Lifts a suspension, and evaluates the rule's objects again. */
  resume(name: string): void {
    for (const script of scriptsOf(this.book.entry(name).rule)) this.runner.resume(script);
    this.followRules();
  }

  private followRules(): void {
    const { fleet, store, onError } = this.options;
    const { snapshot } = this.manager;
    fleet.changes.raise();
    for (const evaluator of this.evaluators.values()) evaluator.wake();
    if (!snapshot || snapshot === this.followed) return;
    this.followed = snapshot;
    this.runner.keepOnly(snapshot.rules.rules.flatMap(scriptsOf));
    try {
      store.noteSeen?.([...snapshot.entries.values()].map(({ object }) => object));
    } catch (error) {
      // A history that cannot be written is no reason to ignore the rules.
      onError(error);
    }
  }
}
