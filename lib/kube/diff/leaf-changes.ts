import { isRecord } from '@/lib/kube/object';

/** A key of a map, a place in a list, or the item of a list that has this name. */
export type Step = string | number | { name: string };

/** One value that differs. The side that lacks it is undefined. */
export interface LeafChange {
  /** As `spec.containers[name=app].args[0]` or `metadata.labels["app.kubernetes.io/name"]`. */
  path: string;
  steps: Step[];
  before: unknown;
  after: unknown;
}

/**
 * The leaves in which two JSON values differ. An empty map or list is a leaf. If every item of a
 * list has a unique name, items are paired by name, so an insertion does not show as a change to
 * the items after it.
 */
export function leafChanges(before: unknown, after: unknown): LeafChange[] {
  const changes: LeafChange[] = [];
  compare(before, after, [], changes);
  return changes;
}

export function pathOf(steps: Step[]): string {
  const parts = steps.map((step) => {
    if (typeof step === 'number') return `[${step}]`;
    if (typeof step === 'object') return `[name=${step.name}]`;
    return /^[\w-]+$/.test(step) ? `.${step}` : `[${JSON.stringify(step)}]`;
  });
  return parts.join('').replace(/^\./, '');
}

const STEP = /\.?([\w-]+)|\[(\d+)\]|\[("(?:[^"\\]|\\.)*")\]|\[name=([^]*?)\](?=[.[]|$)/g;

/** The reverse of `pathOf`. */
export function stepsOf(path: string): Step[] {
  return [...path.matchAll(STEP)].map(([, key, index, quoted, name]) => {
    if (name !== undefined) return { name };
    return key ?? (quoted ? (JSON.parse(quoted) as string) : Number(index));
  });
}

export function valueAtSteps(value: unknown, steps: Step[]): unknown {
  return steps.reduce<unknown>((current, step) => {
    if (typeof step === 'string') return isRecord(current) ? own(current, step) : undefined;
    if (!Array.isArray(current)) return undefined;
    return typeof step === 'number'
      ? current[step]
      : current.find((one) => one?.name === step.name);
  }, value);
}

/** The last step of a change that reports that named items were reordered. */
export const ORDER_STEP = '(order)';

function compare(before: unknown, after: unknown, steps: Step[], into: LeafChange[]): void {
  if (before === after) return;
  const left = shapeOf(before);
  const right = shapeOf(after);
  if (left !== right && before !== undefined && after !== undefined && (left || right)) {
    compare(before, undefined, steps, into);
    return compare(undefined, after, steps, into);
  }
  const pairs =
    left === 'map' || right === 'map' ? mapPairs(before, after) : listPairs(before, after);
  for (const [step, one, other] of pairs) compare(one, other, [...steps, step], into);
  const areBothEmpty = left !== undefined && left === right;
  if (pairs.length === 0 && !areBothEmpty) into.push({ path: pathOf(steps), steps, before, after });
}

type Pair = [step: Step, before: unknown, after: unknown];

function shapeOf(value: unknown): 'map' | 'list' | undefined {
  return Array.isArray(value) ? 'list' : isRecord(value) ? 'map' : undefined;
}

function own(record: Record<string, unknown>, key: string): unknown {
  return Object.hasOwn(record, key) ? record[key] : undefined;
}

function mapPairs(before: unknown, after: unknown): Pair[] {
  const left = isRecord(before) ? before : {};
  const right = isRecord(after) ? after : {};
  const keys = new Set([...Object.keys(left), ...Object.keys(right)]);
  return [...keys].map((key) => [key, own(left, key), own(right, key)]);
}

function listPairs(before: unknown, after: unknown): Pair[] {
  const left: unknown[] = Array.isArray(before) ? before : [];
  const right: unknown[] = Array.isArray(after) ? after : [];
  const old = byName(left);
  const now = byName(right);
  if (!old || !now) {
    const length = Math.max(left.length, right.length);
    return Array.from({ length }, (_, index) => [index, left[index], right[index]]);
  }
  const names = [...new Set([...old.keys(), ...now.keys()])];
  const pairs = names.map((name): Pair => [{ name }, old.get(name), now.get(name)]);
  const orderOf = (items: Map<string, unknown>): string =>
    [...items.keys()].filter((name) => old.has(name) && now.has(name)).join(', ');
  return pairs.length > 0 ? [...pairs, [ORDER_STEP, orderOf(old), orderOf(now)]] : pairs;
}

function byName(items: unknown[]): Map<string, unknown> | undefined {
  const named = new Map<string, unknown>();
  for (const item of items) {
    if (!isRecord(item) || typeof item.name !== 'string' || named.has(item.name)) return undefined;
    named.set(item.name, item);
  }
  return named;
}
