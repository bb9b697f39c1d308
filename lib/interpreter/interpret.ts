import { messageOf } from '@/lib/api/errors';
import type { Dependency, Inputs, Operation } from '@/lib/api/features/interpreter-operations';
import type { Interpretation } from '@/lib/api/features/interpreters';
import type { Target } from '@/lib/api/features/rule';
import { textAt } from '@/lib/kube/object';
import { compareText } from '@/lib/kube/text';
import { nativeOperation } from './native';
import type { RuleSet } from './rules/rule-set';
import type { RunScript } from './script';

export function targetOf(object: unknown): Target {
  return { apiVersion: textAt(object, 'apiVersion'), kind: textAt(object, 'kind') };
}

/**
 * One operation for one object: by a customization if there is one, else natively. A script's error
 * does not fall through. Undefined if nothing answers the operation for this kind.
 */
export async function interpret(
  operation: Operation,
  inputs: Inputs,
  rules: RuleSet,
  run: RunScript,
): Promise<Interpretation | undefined> {
  const target = targetOf(inputs.object);
  const scripts = rules.scriptsFor(target)[operation];
  if (!scripts) {
    try {
      const native = nativeOperation(operation, target);
      return native && { rules: [], results: native(inputs) };
    } catch (error) {
      return { rules: [], error: { message: messageOf(error) } };
    }
  }

  const dependencies: Dependency[] = [];
  for (const script of scripts) {
    const { results, error } = await run(script, inputs);
    if (!results) return { rules: [script.rule], error };
    if (operation !== 'InterpretDependency') return { rules: [script.rule], results };
    dependencies.push(...(results.dependencies as Dependency[]));
  }
  return { rules: scripts.map(({ rule }) => rule), results: { dependencies: unite(dependencies) } };
}

/** As upstream, entries with a label selector are never taken for repeats. */
function unite(dependencies: Dependency[]): Dependency[] {
  const keyOf = ({ apiVersion, kind, namespace = '', name = '' }: Dependency): string =>
    [apiVersion, kind, namespace, name].join('\0');
  const distinct = new Map(
    dependencies.map((one, index) => [one.labelSelector ? index : keyOf(one), one]),
  );
  return [...distinct.values()].sort((left, right) => compareText(keyOf(left), keyOf(right)));
}
