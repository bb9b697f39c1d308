import { OPERATION_NAMES, type Purpose } from '@/lib/api/interpreter-operations';
import type { Rule, Target } from '@/lib/api/rule';
import { appliesTo, RuleSet } from '@/lib/interpreter/rules/rule-set';
import type { Script } from '@/lib/interpreter/script';

/** By an imported rule's name: the scripts that it would put out of force, and its own that would not apply. */
export function rankingWarnings(current: readonly Rule[], imported: Rule[]): Map<string, string[]> {
  const names = new Set(imported.map(({ name }) => name));
  const kept = current.filter(({ name }) => !names.has(name));
  const before = new RuleSet(current);
  const after = new RuleSet([...kept, ...imported]);

  const warningsOf = (rule: Rule): string[] => {
    const targets = [rule, ...kept]
      .map(({ target }) => target)
      .filter((one) => appliesTo(rule, one));
    const outranked = targets.flatMap((target) => {
      const now = scriptsInForce(after, target);
      return [...scriptsInForce(before, target)]
        .filter(([role, old]) => now.get(role)?.rule === rule.name && !names.has(old.rule))
        .map(
          ([, old]) =>
            `It outranks "${old.rule}", whose ${old.purpose} would no longer apply to ${target.kind}.`,
        );
    });
    const idle = after
      .shadowsOf(rule, [])
      .map(({ operation, by }) => `Its ${operation} would not apply, because "${by}" outranks it.`);
    return [...new Set([...outranked, ...idle])];
  };
  return new Map(imported.map((rule) => [rule.name, warningsOf(rule)]));
}

/** Dependency scripts all run, so none of them outranks another. */
function scriptsInForce(rules: RuleSet, target: Target): Map<Purpose, Script> {
  const scripts = new Map<Purpose, Script>();
  for (const operation of OPERATION_NAMES.filter((one) => one !== 'InterpretDependency')) {
    const script =
      operation === 'InterpretHealth'
        ? rules.healthScriptFor(target)
        : rules.scriptsFor(target)[operation]?.[0];
    if (script) scripts.set(operation, script);
  }
  return scripts;
}
