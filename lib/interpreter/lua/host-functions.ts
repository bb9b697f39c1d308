import { podDependencies } from '@/lib/interpreter/native/pod-dependencies';
import { podRequirements } from '@/lib/interpreter/native/pod-requirements';
import { isRecord } from '@/lib/kube/object';
import { addQuantities, canonicalQuantity } from '@/lib/kube/values/exact-quantity';
import { parseQuantity } from '@/lib/kube/values/quantity';
import { isEmptyList, resolveEmptyTables } from './empty-tables';
import { formatNumber, osDate, osTime } from './go-formats';

type HostFunction = (...values: unknown[]) => unknown;

/** All that a script can reach outside Lua. Each takes and gives JSON, and may throw. */
export const HOST_FUNCTIONS: Record<string, HostFunction> = {
  resourceAdd: (...values) => addQuantities(values.map(quantityText)),

  getResourceQuantity(...values) {
    const text = quantityText(exactly(1, values)[0]);
    const value = parseQuantity(canonicalQuantity(text));
    if (value === undefined) throw new Error(`the quantity "${text}" is too large`);
    if (value < 0) throw new Error(`the quantity "${text}" is negative`);
    return value;
  },

  accuratePodRequirements(...values) {
    const requirements = podRequirements(table(exactly(1, values)[0]));
    return Object.keys(requirements).length > 0 ? requirements : null;
  },

  getPodDependencies(...values) {
    const [template, namespace] = exactly(2, values);
    const found = podDependencies(table(template), text(namespace ?? 'default'));
    return found.length > 0 ? found : null;
  },

  time: (...values) => (values.length === 0 ? osTime() : osTime(table(values[0]))),

  date(format, seconds) {
    const time = seconds === undefined ? undefined : Number(seconds ?? NaN);
    if (Number.isNaN(time)) throw new Error('the time must be a number');
    return osDate(format === undefined ? undefined : text(format), time);
  },
};

function exactly(count: number, values: unknown[]): unknown[] {
  if (values.length === count) return values;
  throw new Error(`it takes ${count === 1 ? 'one argument' : 'two arguments'}`);
}

function quantityText(value: unknown): string {
  if (value === null) return '0';
  if (typeof value === 'string') return value;
  throw new Error('a quantity must be a string, such as "500m"');
}

function text(value: unknown): string {
  if (typeof value === 'string') return value;
  if (typeof value === 'number') return formatNumber(value);
  throw new Error('an argument must be a string');
}

function table(value: unknown): Record<string, unknown> {
  const resolved = isEmptyList(value) ? {} : resolveEmptyTables(value);
  if (isRecord(resolved)) return resolved;
  throw new Error(
    `its first argument must be a table with fields, but is ${value === null ? 'nil' : 'not'}`,
  );
}
