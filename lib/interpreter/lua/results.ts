import {
  INTERPRETER_OPERATIONS,
  type Inputs,
  type Purpose,
  type Results,
} from '@/lib/api/features/interpreter-operations';
import { HEALTH_STATUSES, type Health } from '@/lib/api/window';
import { isRecord } from '@/lib/kube/object';
import { isEmptyList, resolveEmptyTables } from './empty-tables';
import { ScriptError } from './syntax';
import { componentsOf, dependenciesOf, requirementsOf } from './typed-results';

/** What a script's function is called with, or for Argo CD the global `obj`. */
export function argumentsFor(purpose: Purpose, inputs: Inputs): unknown[] {
  const { object, observed, replicas = 0, statusItems } = inputs;
  if (purpose === 'Retain') return [object, observed];
  if (purpose === 'ReviseReplica') return [object, replicas];
  if (purpose !== 'AggregateStatus') return [object];
  // As Go writes the items: what is empty or false is left out.
  const items = statusItems?.map(({ clusterName, status, applied, appliedMessage, health }) => ({
    clusterName: clusterName ?? '',
    status,
    applied: applied || null,
    appliedMessage: appliedMessage || null,
    health: health || null,
  }));
  return [object, items];
}

/** Which of the `count` returned values are used, from one. Argo CD takes the last. */
export function returnsWanted(purpose: Purpose, count: number): number[] {
  if (purpose === 'ArgoHealth') return [count];
  return INTERPRETER_OPERATIONS[purpose].results.map((_, index) => index + 1);
}

/** What a script returned, as its operation's results. Throws a ScriptError if it is not that. */
export function resultsOf(purpose: Purpose, [first, second]: unknown[], inputs: Inputs): Results {
  const subject =
    purpose === 'ArgoHealth' ? 'the script' : INTERPRETER_OPERATIONS[purpose].luaFunction;
  const mismatch = (wanted: string, value: unknown): ScriptError =>
    new ScriptError(`${subject} must return ${wanted}, but returned ${describe(value)}`);
  const table = (value: unknown, ...references: unknown[]): unknown => {
    if (value === null || typeof value !== 'object') throw mismatch('a table', value);
    return resolveEmptyTables(value, references);
  };
  const fields = (value: unknown): unknown => (isEmptyList(value) ? {} : table(value));
  const wholeObject = (...references: unknown[]): unknown => {
    const object = table(first, ...references);
    if (isRecord(object) && typeof object.kind === 'string' && object.kind) return object;
    throw new ScriptError(`${subject} must return the whole object, with its kind`);
  };

  switch (purpose) {
    case 'Retain':
      return { retained: wholeObject(inputs.object, inputs.observed) };
    case 'ReviseReplica':
      return { revised: wholeObject(inputs.object) };
    case 'AggregateStatus':
      return { aggregatedStatus: wholeObject() };
    case 'InterpretStatus':
      return { status: fields(first) };
    case 'InterpretHealth':
      if (typeof first !== 'boolean') throw mismatch('true or false', first);
      return { healthy: first };
    case 'InterpretReplica':
      if (typeof first !== 'number') throw mismatch('a number first', first);
      return {
        replica: first | 0,
        requires: second === null ? null : requirementsOf(fields(second)),
      };
    case 'InterpretComponent':
      return { components: first === null ? null : componentsOf(table(first)) };
    case 'InterpretDependency':
      return { dependencies: dependenciesOf(table(first)) };
    case 'ArgoHealth':
      if (typeof first !== 'object') throw mismatch('a table', first);
      return { health: argoHealthOf(first) };
  }
}

function describe(value: unknown): string {
  if (value === null) return 'nil';
  return typeof value === 'object' ? 'a table' : `a ${typeof value}`;
}

/** Null is Argo CD's empty status, which it also takes a wrongly typed field for. */
function argoHealthOf(returned: unknown): Health | null {
  if (!isRecord(returned)) return null;
  // Go matches the keys in any letter case.
  const field = (name: string): unknown =>
    returned[name] ?? Object.entries(returned).find(([key]) => key.toLowerCase() === name)?.[1];
  const given = field('status') ?? '';
  const message = field('message') ?? '';
  if (typeof given !== 'string' || typeof message !== 'string') return null;
  const status = HEALTH_STATUSES.find((known) => known === given);
  // Argo CD's tests expect its own words here.
  return status
    ? { status, message }
    : { status: 'Unknown', message: 'Lua returned an invalid health status' };
}
