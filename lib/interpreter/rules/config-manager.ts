import { PURPOSES, type Purpose } from '@/lib/api/features/interpreter-operations';
import { ruleOf, type Rule } from '@/lib/api/features/rule';
import type { ChangeSignal } from '@/lib/async/changes';
import type { Clock } from '@/lib/async/clock';
import { Mirror } from '@/lib/clusters/mirror';
import type { Status } from '@/lib/clusters/status';
import { scriptProblem } from '@/lib/interpreter/lua/syntax';
import type { KubeObject } from '@/lib/kube/object';
import { compareText } from '@/lib/kube/text';
import type { Source } from '@/lib/sources/source';
import { RuleSet } from './rule-set';
import { ruleProblem } from './validate';

export interface RuleEntry {
  object: KubeObject;
  rule: Rule;
  /** Why it could not be saved as it is, if it could not. Its valid scripts are in force. */
  problem: string | undefined;
}

/** Every customization at one moment. It never changes. */
export interface Snapshot {
  /** By name, in name order. */
  entries: ReadonlyMap<string, RuleEntry>;
  rules: RuleSet;
}

/** Watches the customizations of a source, and replaces the snapshot at each change. */
export class ConfigManager {
  /** Undefined until the first list has completed. It is kept when the connection is lost. */
  snapshot: Snapshot | undefined;
  private readonly mirror: Mirror;

  /** `onChange` follows each change of the snapshot or of the status. */
  constructor(
    source: Source,
    private readonly onChange: () => void,
    clock: Clock,
    signal: AbortSignal,
  ) {
    this.mirror = new Mirror({ source, clock, signal, onObjects: (all) => this.swap(all) });
    this.changes.subscribe(onChange, signal);
  }

  get changes(): ChangeSignal {
    return this.mirror.changes;
  }

  get status(): Status {
    return this.mirror.status;
  }

  private swap(objects: KubeObject[]): void {
    const entries = objects
      .toSorted((left, right) => compareText(left.metadata.name, right.metadata.name))
      .map((object): RuleEntry => {
        const known = this.snapshot?.entries.get(object.metadata.name);
        if (known?.object === object) return known;
        const rule = ruleOf(object);
        const problem = ruleProblem(object)?.message;
        const isBroken = (purpose: Purpose): boolean =>
          rule.scripts[purpose] !== undefined &&
          scriptProblem(rule.scripts[purpose], purpose) !== undefined;
        return {
          object,
          problem,
          rule: problem ? { ...rule, broken: PURPOSES.filter(isBroken) } : rule,
        };
      });
    this.snapshot = {
      entries: new Map(entries.map((entry) => [entry.rule.name, entry])),
      rules: new RuleSet(entries.map(({ rule }) => rule)),
    };
    this.onChange();
  }
}
