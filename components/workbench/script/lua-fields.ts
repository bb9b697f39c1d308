import { INTERPRETER_OPERATIONS, type Purpose } from '@/lib/api/features/interpreter-operations';
import { isRecord, valueAt } from '@/lib/kube/object';

/* A script that is being typed may not parse, so it is read with regular expressions. */

/** Matches paths such as `obj.status.conditions[1]` and `obj.metadata.labels["app"]`. */
export const PATH = String.raw`[A-Za-z_]\w*(?:\.[A-Za-z_]\w*|\[[^\[\]\n]*\])*`;

const STEP = /\.(\w+)|\[\s*["']([^"']*)["']\s*\]|\[[^\]]*\]/g;
const BINDING = new RegExp(
  String.raw`\blocal\s+(\w+)\s*=\s*(${PATH})|\bfor\s+\w+\s*,\s*(\w+)\s+in\s+i?pairs\s*\(\s*(${PATH})`,
  'g',
);

/** Maps each variable's name to all the values that it may have. */
type Variables = Map<string, unknown[]>;

export interface Call {
  purpose: Purpose;
  /** The arguments of the script's function. */
  values: unknown[];
}

function members(value: unknown): unknown[] {
  return typeof value === 'object' && value !== null ? Object.values(value) : [];
}

function resolve(path: string, variables: Variables): unknown[] {
  let values = variables.get(/^\w+/.exec(path)?.[0] ?? '') ?? [];
  for (const [, field, quoted] of path.matchAll(STEP)) {
    const key = field ?? quoted;
    values = key === undefined ? values.flatMap(members) : values.map((one) => valueAt(one, key));
  }
  return values;
}

function parametersOf(script: string, purpose: Purpose): string[] {
  if (purpose === 'ArgoHealth') return ['obj'];
  const name = INTERPRETER_OPERATIONS[purpose].luaFunction;
  const head = new RegExp(String.raw`(?:function\s+${name}|${name}\s*=\s*function)\s*\(([^)]*)\)`);
  return (head.exec(script)?.[1] ?? '').split(',').map((parameter) => parameter.trim());
}

/**
 * The fields under a path, each with an example of its value. It follows locals and loop variables
 * in the text before the cursor, and the items of a list give all their fields.
 */
export function fieldsAt(path: string, before: string, call: Call): Map<string, unknown> {
  const names = parametersOf(before, call.purpose);
  const variables: Variables = new Map([
    // A helper function above the main one usually names the object `obj`.
    ['obj', [call.values[0]]],
    ...names.map((name, index): [string, unknown[]] => [name, [call.values[index]]]),
  ]);
  for (const [, local, source = '', item, list = ''] of before.matchAll(BINDING)) {
    if (local) variables.set(local, resolve(source, variables));
    if (item) variables.set(item, resolve(list, variables).flatMap(members));
  }
  const fields = resolve(path, variables)
    .filter(isRecord)
    .flatMap((one) => Object.entries(one));
  // A null field does not reach Lua.
  return new Map(fields.filter(([, value]) => value !== null && value !== undefined));
}

/** Whether the variable refers to the `kube` library. */
export function isKube(name: string, before: string): boolean {
  const required = before.matchAll(/(\w+)\s*=\s*require\s*\(?\s*["']kube["']/g);
  return name === 'kube' || [...required].some(([, variable]) => variable === name);
}
