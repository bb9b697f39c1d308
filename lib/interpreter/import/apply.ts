import { setImmediate } from 'node:timers/promises';
import { isApiError } from '@/lib/api/errors';
import { type Purpose, OPERATION_NAMES } from '@/lib/api/features/interpreter-operations';
import type { ImportRequest, ImportItem, ImportReport } from '@/lib/api/features/interpreters';
import { objectOf, ruleOf, type Rule, type Target } from '@/lib/api/features/rule';
import { hasSameContent, type Precondition } from '@/lib/config/config-store';
import { appliesTo, RuleSet } from '@/lib/interpreter/rules/rule-set';
import type { RuleStore } from '@/lib/interpreter/rules/store';
import { ruleProblem } from '@/lib/interpreter/rules/validate';
import type { Script } from '@/lib/interpreter/script';
import type { KubeObject } from '@/lib/kube/object';
import { withImportMark, withoutImportMark } from './annotations';
import { problemIn } from './found';
import { readImport } from './read';

/** Says what each rule of the files would do to the store, and with `write` does it. */
export async function importRules(
  request: ImportRequest,
  store: RuleStore,
  current: readonly Rule[],
): Promise<ImportReport> {
  const { id = new Date().toISOString() } = request;
  const imported: Rule[] = [];
  const items: ImportItem[] = [];
  const firstWithName = new Map<string, string>();
  for (const found of readImport(request.files)) {
    if (!('object' in found)) {
      items.push({ ...found, action: 'refuse' });
      continue;
    }
    const { from, object } = found;
    const rule = ruleOf(object);
    const { name, target, scripts } = rule;
    const item = { name, from, target, operations: Object.keys(scripts) as Purpose[] };
    const twin = firstWithName.get(name);
    const reason = problemIn(found) ?? (twin && `${twin} has a rule of the same name.`);
    if (!reason) firstWithName.set(name, from);
    const fate = reason ? refusal(reason) : await importOne(object, { ...request, id }, store);
    if (isWritten(fate)) imported.push(rule);
    items.push({ ...item, ...fate });
    // Checking and saving hundreds of scripts must not hold up other requests.
    await setImmediate();
  }
  const warningsByName = rankingWarnings(current, imported);
  for (const item of items.filter(isWritten)) {
    const warnings = warningsByName.get(item.name);
    if (warnings?.length) item.warnings = warnings;
  }
  return { id, written: request.write, items };
}

type Fate = Pick<ImportItem, 'action' | 'reason' | 'resourceVersion'>;

function isWritten({ action }: Fate): boolean {
  return action === 'add' || action === 'replace';
}

/** A rule in the one form that an export gives it, so that an empty field or none is no change. */
function normalized(object: KubeObject): KubeObject {
  return objectOf(ruleOf(object), withoutImportMark(object).metadata);
}

function refusal(reason: string): Fate {
  return { action: 'refuse', reason };
}

async function importOne(
  object: KubeObject,
  { write, replacing, id }: ImportRequest & { id: string },
  store: RuleStore,
): Promise<Fate> {
  const { name } = object.metadata;
  try {
    const current = await store.get(name);
    const isSame = current && hasSameContent(normalized(current), normalized(object));
    if (isSame && !ruleProblem(current)) return { action: 'unchanged' };
    if (store.refusal) return refusal(store.refusal);
    const planned = replacing && Object.hasOwn(replacing, name) ? replacing[name] : undefined;
    const precondition: Precondition = replacing
      ? { resourceVersion: planned, isNew: !planned }
      : {};
    if (write) await store.save(withImportMark(object, id), precondition);
    if (!current) return { action: 'add' };
    return { action: 'replace', resourceVersion: current.metadata.resourceVersion };
  } catch (error) {
    if (isApiError(error)) return refusal(error.message);
    throw error;
  }
}

/** By an imported rule's name: the scripts that it would put out of force, and its own that would not apply. */
function rankingWarnings(current: readonly Rule[], imported: Rule[]): Map<string, string[]> {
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
