import {
  OPERATION_NAMES,
  INTERPRETER_OPERATIONS,
  PURPOSES,
  type Purpose,
} from '@/lib/api/features/interpreter-operations';
import { ARGO_ANNOTATIONS, CUSTOMIZATIONS, ruleOf, type Rule } from '@/lib/api/features/rule';
import { LIMITS } from '@/lib/api/limits';
import {
  fieldsProblem,
  headerProblem,
  nameProblem,
  problemAt,
  type ConfigProblem,
} from '@/lib/config/shape';
import { scriptProblem } from '@/lib/interpreter/lua/syntax';
import { describeProblem } from '@/lib/interpreter/script';
import { valueAt } from '@/lib/kube/object';

const FIELDS: string[] = OPERATION_NAMES.map(
  (operation) => INTERPRETER_OPERATIONS[operation].field,
);

/** Why this object cannot be a rule, or undefined if it can. */
export function ruleProblem(object: unknown): ConfigProblem | undefined {
  const rule = ruleOf(object);
  return (
    headerProblem(object, CUSTOMIZATIONS, 'rule') ??
    shapeProblem(object) ??
    nameProblem(rule.name) ??
    contentProblem(rule)
  );
}

/** Where an object holds this script. */
export function placeOf(purpose: Purpose): string {
  return purpose === 'ArgoHealth'
    ? `The annotation ${ARGO_ANNOTATIONS.script}`
    : `spec.customizations.${INTERPRETER_OPERATIONS[purpose].field}.luaScript`;
}

function shapeProblem(object: unknown): ConfigProblem | undefined {
  const spec = valueAt(object, 'spec');
  const customizations = valueAt(spec, 'customizations') ?? {};
  const problem =
    fieldsProblem('spec', spec, ['target', 'customizations']) ??
    fieldsProblem('spec.target', valueAt(spec, 'target') ?? {}, ['apiVersion', 'kind']) ??
    fieldsProblem('spec.customizations', customizations, FIELDS);
  if (problem) return problem;
  for (const [field, holder] of Object.entries(customizations)) {
    const place = `spec.customizations.${field}`;
    if (holder === null) continue;
    if (typeof valueAt(holder, 'luaScript') === 'string') continue;
    return (
      fieldsProblem(place, holder, ['luaScript']) ??
      problemAt(`${place}.luaScript`, ' must be Lua text.')
    );
  }
  return undefined;
}

function contentProblem({ target, scripts }: Rule): ConfigProblem | undefined {
  if (!target.apiVersion || !target.kind)
    return problemAt('spec.target', ' needs an apiVersion and a kind.');
  if (target.apiVersion.split('/').length > 2) {
    return problemAt(
      'spec.target.apiVersion',
      ' must be "group/version", or "v1" for the core group.',
    );
  }
  const hasOwn = OPERATION_NAMES.some((operation) => scripts[operation]);
  if (hasOwn && scripts.ArgoHealth) {
    const message = "An Argo CD health script needs a rule of its own, without Karmada's scripts.";
    return { reason: 'Invalid', message };
  }
  if (hasOwn && (target.apiVersion + target.kind).includes('*')) {
    return problemAt('spec.target', ' may have wildcards only for an Argo CD health script.');
  }
  for (const purpose of PURPOSES) {
    const source = scripts[purpose];
    const problem = source && scriptProblem(source, purpose);
    if (!problem) continue;
    // It gets no path, since its message has a line already, counted from the script's start.
    const reason =
      Buffer.byteLength(source) > LIMITS.scriptBytes ? 'ScriptTooLarge' : 'InvalidScript';
    return { reason, message: `${placeOf(purpose)}: ${describeProblem(problem)}.` };
  }
  return undefined;
}
