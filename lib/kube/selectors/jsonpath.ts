import { isRecord, listAt } from '@/lib/kube/object';
import { type Comparison, parseSteps, type Step } from './jsonpath-syntax';

/** Every value that the path reaches, in order. It does not throw, whatever the input's shape. */
export type JsonPath = (root: unknown) => unknown[];

/**
 * Compiles a path in the dialect of CRD printer columns, which departs too far from RFC 9535 for a
 * library to serve. Throws a ParseError.
 */
export function compileJsonPath(text: string): JsonPath {
  const steps = parseSteps(text);
  return (root) => follow(steps, root) ?? [];
}

/**
 * The same dialect, for a query. Where a step does not fit one value, or one list is empty, the
 * server gives up on the others too. This goes on, so that any of a path's values can match.
 */
export function everyValueAt(steps: Step[], root: unknown): unknown[] {
  let values = [root];
  for (const step of steps) {
    const found: unknown[] = [];
    for (const value of values) collectEach(step, value, found);
    values = found;
  }
  return values;
}

function collectEach(step: Step, value: unknown, found: unknown[]): void {
  if (step.type === 'union') {
    for (const path of step.paths) for (const one of everyValueAt(path, value)) found.push(one);
  } else if (step.type === 'exists' || step.type === 'compare') {
    for (const item of listAt(value)) collectMatch(step, item, found);
  } else if (step.type === 'slice') {
    const { start, end, stride = 1 } = step;
    listAt(value)
      .slice(start, end)
      .forEach((item, index) => index % stride === 0 && found.push(item));
  } else {
    const before = found.length;
    if (!collect(step, value, found)) found.length = before;
  }
}

/**
 * A missing key merely yields nothing. A step that does not fit its value (an index out of range, a
 * filter on a map) yields null, which voids the whole result as it does on the server.
 */
type Found = unknown[] | null;

function follow(steps: Step[], root: unknown): Found {
  return followAll(steps, [root]);
}

function followAll(steps: Step[], roots: unknown[]): Found {
  let values = roots;
  for (const step of steps) {
    const found: unknown[] = [];
    if (step.type === 'union') {
      for (const path of step.paths) {
        const part = followAll(path, values);
        if (!part) return null;
        for (const value of part) found.push(value);
      }
    } else {
      for (const value of values) {
        const before = found.length;
        if (!collect(step, value, found)) return null;
        // The server looks no further once a slice of one list is empty.
        if (step.type === 'slice' && value !== null && found.length === before) break;
      }
    }
    values = found;
  }
  return values;
}

/**
 * Adds the values that the step selects to `found`. Returns false if the step does not fit the
 * value.
 */
function collect(
  step: Exclude<Step, { type: 'union' }>,
  value: unknown,
  found: unknown[],
): boolean {
  switch (step.type) {
    case 'field':
      if (isRecord(value) && Object.hasOwn(value, step.name)) found.push(value[step.name]);
      return true;
    case 'literal':
      found.push(step.value);
      return true;
    case 'wildcard':
      for (const child of childrenOf(value)) found.push(child);
      return true;
    case 'descend':
      collectContainers(value, found);
      return true;
    case 'index':
      if (!Array.isArray(value)) return value === null;
      found.push(value.at(step.index));
      return step.index >= -value.length && step.index < value.length;
    case 'slice':
      return Array.isArray(value) ? collectSlice(step, value, found) : value === null;
    default:
      return Array.isArray(value) && value.every((item) => collectMatch(step, item, found));
  }
}

function childrenOf(value: unknown): unknown[] {
  if (Array.isArray(value)) return value;
  return isRecord(value) ? Object.values(value) : [];
}

/** Depth first, on a stack of its own so that no nesting can overflow the call stack. */
function collectContainers(root: unknown, found: unknown[]): void {
  const pending = [root];
  while (pending.length > 0) {
    const value = pending.pop();
    const children = childrenOf(value);
    if (children.length > 0) found.push(value);
    for (let index = children.length - 1; index >= 0; index--)
      if (typeof children[index] === 'object') pending.push(children[index]);
  }
}

function collectSlice(
  { start = 0, end, stride = 1 }: Extract<Step, { type: 'slice' }>,
  items: unknown[],
  found: unknown[],
): boolean {
  const resolve = (index: number) => (index < 0 ? index + items.length : index);
  const from = resolve(start);
  const to = resolve(end ?? items.length);
  if (from === to) return true;
  if (from < 0 || from > to || to > items.length || stride <= 0) return false;
  for (let index = from; index < to; index += stride) found.push(items[index]);
  return true;
}

function collectMatch(
  filter: Extract<Step, { type: 'exists' | 'compare' }>,
  item: unknown,
  found: unknown[],
): boolean {
  if (filter.type === 'exists') {
    if (follow(filter.path, item)?.length) found.push(item);
    return true;
  }
  const left = follow(filter.left, item);
  if (left?.length === 0) return true;
  const right = follow(filter.right, item);
  if (left?.length !== 1 || !right || right.length > 1) return false;
  if (right.length === 0) return true;
  const holds = compare(left[0], filter.comparison, right[0]);
  if (holds) found.push(item);
  return holds !== null;
}

/** Null where the two cannot be compared: they must be scalars of one type. */
function compare(left: unknown, comparison: Comparison, right: unknown): boolean | null {
  if (typeof left !== typeof right || typeof left === 'object') return null;
  if (comparison === '==') return left === right;
  if (comparison === '!=') return left !== right;
  if (typeof left === 'boolean') return null;
  if (left === right) return comparison.endsWith('=');
  return (left as string | number) < (right as string | number) === comparison.startsWith('<');
}
