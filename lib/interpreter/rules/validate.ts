import { OPERATION_NAMES, OPERATIONS, PURPOSES, type Purpose } from '@/lib/api/operations';
import { ARGO_ANNOTATIONS, CUSTOMIZATIONS, ruleOf, type Rule } from '@/lib/api/rule';
import { didYouMean } from '@/lib/api/suggest';
import { scriptProblem } from '@/lib/interpreter/lua/syntax';
import { describeProblem } from '@/lib/interpreter/script';
import { isRecord, valueAt } from '@/lib/kube/object';
import { apiVersionOf } from '@/lib/kube/reference';

const SUBDOMAIN = /^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$/;
const LONGEST_NAME = 253;

const FIELDS: string[] = OPERATION_NAMES.map((operation) => OPERATIONS[operation].field);

/** Why this object cannot be a rule, as a sentence, or undefined if it can. */
export function ruleProblem(object: unknown): string | undefined {
  return shapeProblem(object) ?? contentProblem(ruleOf(object));
}

/** Where an object holds this script. */
export function placeOf(purpose: Purpose): string {
  return purpose === 'ArgoHealth'
    ? `The annotation ${ARGO_ANNOTATIONS.script}`
    : `spec.customizations.${OPERATIONS[purpose].field}.luaScript`;
}

function shapeProblem(object: unknown): string | undefined {
  const [apiVersion, { kind }] = [apiVersionOf(CUSTOMIZATIONS), CUSTOMIZATIONS];
  if (valueAt(object, 'kind') !== kind || valueAt(object, 'apiVersion') !== apiVersion) {
    return `A rule must have the apiVersion ${apiVersion} and the kind ${kind}.`;
  }
  for (const field of ['labels', 'annotations']) {
    const map = valueAt(object, 'metadata', field) ?? {};
    if (!isRecord(map) || Object.values(map).some((value) => typeof value !== 'string')) {
      return `metadata.${field} must be a map of strings.`;
    }
  }
  const spec = valueAt(object, 'spec');
  const customizations = valueAt(spec, 'customizations') ?? {};
  const problem =
    fieldsProblem('spec', spec, ['target', 'customizations']) ??
    fieldsProblem('spec.customizations', customizations, FIELDS);
  if (problem) return problem;
  for (const [field, holder] of Object.entries(customizations)) {
    const place = `spec.customizations.${field}`;
    if (holder === null) continue;
    if (typeof valueAt(holder, 'luaScript') === 'string') continue;
    return fieldsProblem(place, holder, ['luaScript']) ?? `${place}.luaScript must be Lua text.`;
  }
  return undefined;
}

/** A misspelt field would be dropped by an API server, and its script silently with it. */
function fieldsProblem(place: string, value: unknown, known: string[]): string | undefined {
  if (!isRecord(value)) return `${place} must be a map.`;
  const unknown = Object.keys(value).find((field) => !known.includes(field));
  return unknown === undefined
    ? undefined
    : `${place} has no field "${unknown}".${didYouMean(unknown, known)}`;
}

function contentProblem({ name, target, scripts }: Rule): string | undefined {
  if (name.length > LONGEST_NAME || !SUBDOMAIN.test(name)) {
    return 'metadata.name must be at most 253 lower-case letters, digits, "-" and ".".';
  }
  if (!target.apiVersion || !target.kind) return 'spec.target needs an apiVersion and a kind.';
  if (target.apiVersion.split('/').length > 2) {
    return 'spec.target.apiVersion must be "group/version", or "v1" for the core group.';
  }
  const hasOwn = OPERATION_NAMES.some((operation) => scripts[operation]);
  if (hasOwn && scripts.ArgoHealth) {
    return "An Argo CD health script needs a rule of its own, without Karmada's scripts.";
  }
  if (hasOwn && (target.apiVersion + target.kind).includes('*')) {
    return 'spec.target may have wildcards only for an Argo CD health script.';
  }
  for (const purpose of PURPOSES) {
    const problem = scripts[purpose] && scriptProblem(scripts[purpose], purpose);
    if (problem) return `${placeOf(purpose)}: ${describeProblem(problem)}.`;
  }
  return undefined;
}
