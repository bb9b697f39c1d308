import { setImmediate } from 'node:timers/promises';
import type { Permissions } from '@/lib/access/scope';
import type { PreviewRow } from '@/lib/api/features/interpreters';
import type { Rule, Target } from '@/lib/api/features/rule';
import { builtInHealthOf } from '@/lib/interpreter/evaluation/fields';
import { Pass, type BodyBatch } from '@/lib/storage/bodies/pass';
import { targetsByCluster } from '@/lib/interpreter/evaluation/script-set';
import { OBJECT_OPERATIONS } from '@/lib/interpreter/explain';
import { healthOf } from '@/lib/interpreter/health-result';
import { appliesTo, scriptsOf, type RuleSet } from '@/lib/interpreter/rules/rule-set';
import type { Sandbox } from '@/lib/interpreter/sandbox/sandbox';
import type { Script } from '@/lib/interpreter/script';
import type { ServedResource } from '@/lib/kube/reference';
import { type LiveReader, healthAt } from '@/lib/query/reader';
import type { Readers } from '@/lib/query/readers';
import { copiedOut } from '@/lib/storage/bodies/block';
import { DraftChanges } from './draft-changes';

const MOST_RUNAWAYS = 3;

export interface PreviewContext {
  readers: Readers;
  rules: RuleSet;
  sandbox: Sandbox;
  permissions: Permissions;
  signal: AbortSignal;
}

/** One pass of a draft's scripts over cached objects. `rules` is the set with the draft in it. */
export class DraftRun {
  readonly tally = new DraftChanges();
  evaluated = 0;
  total = 0;
  private runaways = 0;

  constructor(
    private readonly draft: Rule,
    readonly rules: RuleSet,
    private readonly context: PreviewContext,
  ) {}

  get isStopped(): boolean {
    return this.runaways >= MOST_RUNAWAYS || this.context.signal.aborted;
  }

  /** Yields after each batch. */
  async *over(kinds: LiveReader[]): AsyncGenerator<void> {
    const groups = kinds.flatMap((reader) => this.groupsOf(reader));
    for (const { reader, isWanted } of groups)
      this.total += reader.select().filter(isWanted).length;
    for (const { reader, target, isWanted } of groups) {
      const pass = new Pass(reader.inBlockOrder(isWanted), (slot) => reader.body(slot));
      const release = reader.holdSlots();
      const { signal } = this.context;
      // A client that leaves never resumes this generator.
      signal.addEventListener('abort', release, { once: true });
      while (!this.isStopped) {
        const batch = pass.batch((slot) => isWanted(slot) && reader.has(slot));
        const done = await this.evaluate(reader, target, batch);
        if (done === 0) break;
        pass.advance(batch, done);
        yield await setImmediate();
      }
      signal.removeEventListener('abort', release);
      if (!signal.aborted) release();
    }
  }

  /** The rows of a kind, for each version that the draft or the rule that it replaces is about. */
  private groupsOf(reader: LiveReader) {
    const saved = this.context.rules;
    const clusters = reader.column('cluster');
    const targets = targetsByCluster(
      reader.clusters.flatMap((name): [string, ServedResource][] => {
        const served = reader.projectionOf(name)?.served;
        return served ? [[name, served]] : [];
      }),
    );
    const isAffected = (target: Target): boolean =>
      appliesTo(this.draft, target) || saved.healthScriptFor(target)?.rule === this.draft.name;
    return [...new Set(targets.values())].filter(isAffected).map((target) => {
      const isWanted = (slot: number): boolean => targets.get(clusters.read(slot)) === target;
      return { reader, target, isWanted };
    });
  }

  /** Returns how many rows it got through. */
  private async evaluate(
    reader: LiveReader,
    target: Target,
    { slots, bodies }: BodyBatch,
  ): Promise<number> {
    if (slots.length === 0) return 0;
    const rows = slots.map((slot): PreviewRow => ({
      kind: reader.kind.id,
      cluster: reader.column('cluster').read(slot),
      namespace: reader.column('namespace').read(slot),
      name: reader.column('name').read(slot),
      before: healthAt(reader, slot),
      after: builtInHealthOf((field) => reader.column(field).read(slot)),
    }));
    const health = this.rules.healthScriptFor(target);
    const scripts = [...new Set([...(health ? [health] : []), ...this.ownScripts(target)])];
    const job = { scripts, subjects: { bodies: copiedOut(bodies), target } };
    const result =
      scripts.length > 0
        ? await this.context.sandbox.perform(job, () => !this.isStopped)
        : rows.map(() => []);

    result.forEach((outcomes, index) => {
      const row = rows[index]!;
      if (health) row.after = healthOf(outcomes[0]!);
      if (row.before?.status !== row.after?.status) this.tally.addChange(row);
      outcomes.forEach(({ error, ranAway }, place) => {
        const { rule, purpose } = scripts[place]!;
        if (error && rule === this.draft.name) this.tally.addFailure(purpose, error, row);
        if (ranAway) this.runaways++;
      });
    });
    this.evaluated += result.length;
    return result.length;
  }

  private ownScripts(target: Target): Script[] {
    const purposes: string[] = [...OBJECT_OPERATIONS, 'ArgoHealth'];
    const scripts = appliesTo(this.draft, target) ? scriptsOf(this.draft) : [];
    return scripts.filter(({ purpose }) => purposes.includes(purpose));
  }
}
