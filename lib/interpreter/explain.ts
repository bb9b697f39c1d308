import type { Operation } from '@/lib/api/features/interpreter-operations';
import type { ObjectInterpretation } from '@/lib/api/features/interpreters';
import { BUILT_IN_RULES, rulesFor } from '@/lib/kinds';
import type { KubeObject } from '@/lib/kube/object';
import { kindId, type GroupResource } from '@/lib/kube/reference';
import { isSecretKind } from '@/lib/kube/secrets/secret';
import { summarizeSecret } from '@/lib/sources/api-server/secret-summary';
import { healthOf, outcomeWhileDeleting } from './health-result';
import { interpret, targetOf } from './interpret';
import type { RuleSet } from './rules/rule-set';
import type { RunScript } from './script';

/** The operations that need nothing but the object. */
export const OBJECT_OPERATIONS: Operation[] = [
  'InterpretHealth',
  'InterpretStatus',
  'InterpretReplica',
  'InterpretComponent',
  'InterpretDependency',
];

/** All that the rules say of one object, and which rule says it. */
export async function explainObject(
  kind: GroupResource,
  given: KubeObject,
  rules: RuleSet,
  run: RunScript,
): Promise<ObjectInterpretation> {
  // Rows are evaluated from the cache, which has only a Secret's metadata and type.
  const object = isSecretKind(kind)
    ? { ...targetOf(given), ...(summarizeSecret(given) as KubeObject) }
    : given;
  const operations: ObjectInterpretation['operations'] = {};
  for (const operation of OBJECT_OPERATIONS) {
    const answer = await interpret(operation, { object }, rules, run);
    if (answer) operations[operation] = answer;
  }

  const target = targetOf(object);
  const script = rules.healthScriptFor(target);
  if (!script) {
    const version = target.apiVersion.split('/').at(-1)!;
    const source = BUILT_IN_RULES.has(kindId(kind)) ? 'native' : 'convention';
    return {
      health: rulesFor({ ...kind, version }).health(object),
      healthBy: { source },
      operations,
    };
  }
  const isArgo = script.purpose === 'ArgoHealth';
  const outcome = isArgo
    ? (outcomeWhileDeleting(script, object) ?? (await run(script, { object })))
    : operations.InterpretHealth!;
  const healthBy = { source: isArgo ? 'argocd' : 'customization', rule: script.rule } as const;
  return { health: healthOf(outcome), healthBy, operations };
}
