import { OPERATION_NAMES, PURPOSES, type Purpose } from '@/lib/api/features/interpreter-operations';
import { argoKeyOf, type Rule, type Target } from '@/lib/api/features/rule';
import { scriptOf, type Script } from '@/lib/interpreter/script';
import { matchesGlob, parseGlob } from '@/lib/kube/glob';
import { compareText } from '@/lib/kube/text';

/** The scripts in force for one target. Only InterpretDependency may have several. */
export type TargetScripts = Partial<Record<Purpose, Script[]>>;

const scripts = new WeakMap<Rule, TargetScripts>();

/** A rule's own scripts, made once however many sets it is part of. */
export function scriptsOf(rule: Rule): Script[] {
  if (!scripts.has(rule)) {
    const own = PURPOSES.flatMap((purpose) => {
      const source = rule.scripts[purpose];
      return source ? [[purpose, [scriptOf(rule, purpose, source)]]] : [];
    });
    scripts.set(rule, Object.fromEntries(own));
  }
  return Object.values(scripts.get(rule)!).flat();
}

export function appliesTo(rule: Rule, target: Target): boolean {
  if (rule.scripts.ArgoHealth)
    return matchesGlob(parseGlob(argoKeyOf(rule.target)), argoKeyOf(target));
  return rule.target.apiVersion === target.apiVersion && rule.target.kind === target.kind;
}

/** Argo CD's order: an exact override, a wildcard one, and then the same for bundled scripts. */
function compareArgoRules(left: Rule, right: Rule): number {
  const rank = ({ bundled, target }: Rule): number =>
    (bundled ? 2 : 0) + (argoKeyOf(target).includes('*') ? 1 : 0);
  // Argo CD takes any of several wildcard overrides, and bundled ones by their folders' names.
  const order = ({ bundled, target }: Rule): string =>
    argoKeyOf(target).replaceAll('*', bundled ? '_' : '~');
  return rank(left) - rank(right) || compareText(order(left), order(right));
}

/** Every rule at one moment. It never changes. */
export class RuleSet {
  /** In name order. */
  readonly rules: readonly Rule[];
  private readonly byTarget = new Map<string, TargetScripts>();

  constructor(rules: readonly Rule[]) {
    this.rules = rules.toSorted((left, right) => compareText(left.name, right.name));
  }

  /** As Karmada merges them: in name order the first wins, except that dependencies add up. */
  scriptsFor(target: Target): TargetScripts {
    const key = `${target.apiVersion} ${target.kind}`;
    if (this.byTarget.has(key)) return this.byTarget.get(key)!;
    const rules = this.rules.filter((rule) => appliesTo(rule, target));
    const definersOf = (purpose: Purpose): Rule[] => {
      const all = rules.filter((rule) => rule.scripts[purpose]);
      const sound = all.filter(({ broken }) => !broken?.includes(purpose));
      return sound.length > 0 ? sound : all;
    };
    const merged: TargetScripts = {};
    for (const operation of OPERATION_NAMES) {
      const own = definersOf(operation)
        .flatMap(scriptsOf)
        .filter(({ purpose }) => purpose === operation);
      if (own[0]) merged[operation] = operation === 'InterpretDependency' ? own : [own[0]];
    }
    const [argo] = definersOf('ArgoHealth').sort(compareArgoRules);
    if (argo) merged.ArgoHealth = scriptsOf(argo).filter(({ purpose }) => purpose === 'ArgoHealth');
    this.byTarget.set(key, merged);
    return merged;
  }

  /** The script that decides a row's health, if one does. */
  healthScriptFor(target: Target): Script | undefined {
    const { InterpretHealth, ArgoHealth } = this.scriptsFor(target);
    return (InterpretHealth ?? ArgoHealth)?.[0];
  }

  /** One that would decide this target's health but for its version, where none does. */
  healthRuleAtAnotherVersion(target: Target): Rule | undefined {
    if (this.healthScriptFor(target)) return undefined;
    return this.rules.find(
      (rule) =>
        rule.target.kind === target.kind &&
        rule.scripts.InterpretHealth &&
        argoKeyOf(rule.target) === argoKeyOf(target),
    );
  }

  /**
   * The scripts of this rule that apply to none of these targets, and the rules that apply instead.
   */
  shadowsOf(rule: Rule, targets: Target[]): { operation: Purpose; by: string }[] {
    return scriptsOf(rule).flatMap(({ purpose }) => {
      const speakers = (targets.length > 0 ? targets : [rule.target]).flatMap((target) =>
        purpose === 'ArgoHealth'
          ? (this.healthScriptFor(target) ?? [])
          : (this.scriptsFor(target)[purpose] ?? []),
      );
      const isShadowed = speakers.length > 0 && speakers.every((one) => one.rule !== rule.name);
      return isShadowed ? [{ operation: purpose, by: speakers[0]!.rule }] : [];
    });
  }

  /** The set as it would be with this rule saved. */
  with(rule: Rule): RuleSet {
    return new RuleSet([...this.rules.filter(({ name }) => name !== rule.name), rule]);
  }
}
