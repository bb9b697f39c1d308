import {
  PURPOSES,
  type Inputs,
  type Purpose,
  type Results,
} from '@/lib/api/features/interpreter-operations';
import type { Interpretation } from '@/lib/api/features/interpreters';
import { ruleOf } from '@/lib/api/features/rule';
import type { Found } from '@/lib/interpreter/import/found';
import { interpret, targetOf } from '@/lib/interpreter/interpret';
import { RuleSet } from '@/lib/interpreter/rules/rule-set';
import { describeProblem, type RunScript } from '@/lib/interpreter/script';
import { toYaml } from '@/lib/yaml/writer';

/** What karmadactl's flags, or one of Karmada's test cases, give to an operation. */
export interface Given extends Pick<Inputs, 'replicas' | 'statusItems'> {
  desired?: Record<string, unknown>;
  observed?: Record<string, unknown>;
}

/** What the two objects are called where they were given, for an error to name. */
export interface ObjectNames {
  desired: string;
  observed: string;
}

export function purposeNamed(name: string): Purpose {
  const purpose = PURPOSES.find((one) => one.toLowerCase() === name.toLowerCase());
  if (purpose) return purpose;
  throw new Error(`There is no operation "${name}". Use one of ${PURPOSES.join(', ')}.`);
}

/** Retain takes both objects, and every other operation exactly one. */
export function inputsFor(purpose: Purpose, given: Given, names: ObjectNames): Inputs {
  const { desired, observed, ...rest } = given;
  const object = desired ?? observed;
  const hasBoth = Boolean(desired && observed);
  if (!object || hasBoth !== (purpose === 'Retain')) {
    const wanted = purpose === 'Retain' ? 'both' : 'exactly one of';
    throw new Error(`${purpose} needs ${wanted} ${names.desired} and ${names.observed}.`);
  }
  const { apiVersion, kind } = targetOf(object);
  if (!apiVersion || !kind) {
    throw new Error(`${desired ? names.desired : names.observed} needs an apiVersion and a kind.`);
  }
  return { object, ...(hasBoth && { observed }), ...rest };
}

/** Throws for the first thing that is not a rule. */
export function ruleSetOf(found: Found[]): RuleSet {
  const rules = found.map((one) => {
    if ('reason' in one) throw new Error(`${one.from}: ${one.reason}`);
    return ruleOf(one.object);
  });
  return new RuleSet(rules);
}

/** Throws if the operation fails, or if nothing answers it. No rules means a native answer. */
export async function execute(
  purpose: Purpose,
  inputs: Inputs,
  rules: RuleSet,
  run: RunScript,
): Promise<{ rules: string[]; results: Results }> {
  const answer = await (purpose === 'ArgoHealth'
    ? argoHealth(inputs, rules, run)
    : interpret(purpose, inputs, rules, run));
  if (!answer) throw new Error(noScriptFor(purpose, inputs));
  const { rules: speakers, results, error = { message: 'it gave no answer' } } = answer;
  if (results) return { rules: speakers, results };
  throw new Error(`${speakers[0] ?? 'the native rule'}: ${describeProblem(error)}`);
}

export function noScriptFor(purpose: Purpose, { object }: Inputs): string {
  const { apiVersion, kind } = targetOf(object);
  return `no rule has a script for ${purpose} of ${apiVersion} ${kind}`;
}

async function argoHealth(
  inputs: Inputs,
  rules: RuleSet,
  run: RunScript,
): Promise<Interpretation | undefined> {
  const [script] = rules.scriptsFor(targetOf(inputs.object)).ArgoHealth ?? [];
  return script && { rules: [script.rule], ...(await run(script, inputs)) };
}

/** As karmadactl prints them: one YAML document for each result, with its keys in order. */
export function formatResults(results: Results): string {
  const documents = Object.entries(results).map(([key, value], index, all) => {
    return `---\n# [${index + 1}/${all.length}] ${key}:\n${toYaml(withSortedKeys(value))}`;
  });
  return documents.join('');
}

function withSortedKeys(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(withSortedKeys);
  if (typeof value !== 'object' || value === null) return value;
  const entries = Object.entries(value).sort(([one], [other]) => (one < other ? -1 : 1));
  return Object.fromEntries(entries.map(([key, field]) => [key, withSortedKeys(field)]));
}
