import { isRecord, valueAt } from '@/lib/kube/object';
import { compareText } from '@/lib/kube/text';
import { formatQuantity, readQuantity } from '@/lib/kube/values/exact-quantity';

/** As the value of an expected field, it lets the field be anything, or absent. */
const EXCLUDED = '{{EXCLUDE}}';

/** Results that Karmada compares as Go values, with the fields by which it sorts their items. */
const TYPED_RESULTS = new Map([
  ['requires', []],
  ['components', ['name']],
  ['dependencies', ['apiVersion', 'kind', 'namespace', 'name']],
]);

/** One line for each place at which a result is not what a case expects. */
export function differences(key: string, expected: unknown, actual: unknown): string[] {
  const order = TYPED_RESULTS.get(key);
  if (!order) return differencesAt(key, expected, actual);
  return differencesAt(key, sorted(typed(expected), order), sorted(typed(actual), order));
}

function differencesAt(path: string, expected: unknown, actual: unknown): string[] {
  if (isRecord(expected) && isRecord(actual)) {
    const keys = new Set([...Object.keys(expected), ...Object.keys(actual)]);
    const compared = [...keys].filter((key) => expected[key] !== EXCLUDED);
    return compared.flatMap((key) =>
      differencesAt(`${path}.${key}`, valueAt(expected, key), valueAt(actual, key)),
    );
  }
  if (Array.isArray(expected) && Array.isArray(actual)) {
    const indices = [...Array(Math.max(expected.length, actual.length)).keys()];
    return indices.flatMap((at) => differencesAt(`${path}[${at}]`, expected[at], actual[at]));
  }
  return expected === actual ? [] : [`${path}: expected ${shown(expected)}, got ${shown(actual)}`];
}

function shown(value: unknown): string {
  return value === undefined ? 'nothing' : JSON.stringify(value);
}

/** What is empty equals what is absent, and a quantity is its value. */
function typed(value: unknown, key = ''): unknown {
  if (Array.isArray(value)) return value.length > 0 ? value.map((item) => typed(item)) : undefined;
  if (!isRecord(value)) {
    const isZero = value === null || value === '' || (key === 'replicas' && value === 0);
    return isZero ? undefined : value;
  }
  const read = FIELD_READERS.get(key) ?? typed;
  const entries = Object.entries(value).map(([name, field]) => [name, read(field, name)]);
  const present = entries.filter(([, field]) => field !== undefined);
  return present.length > 0 ? Object.fromEntries(present) : undefined;
}

/** For the maps among a result's fields, in which an empty value counts. */
const FIELD_READERS = new Map<string, (value: unknown) => unknown>([
  ['resourceRequest', quantityOf],
  ['nodeSelector', (label) => label],
  ['matchLabels', (label) => label],
]);

/** One spelling for each value: binary where that is shorter, so that 1Gi still reads as 1Gi. */
function quantityOf(value: unknown): unknown {
  try {
    const { nanos } = readQuantity(String(value));
    const binary = formatQuantity({ nanos, notation: 'binary' });
    const decimal = formatQuantity({ nanos, notation: 'decimal' });
    return binary.length < decimal.length ? binary : decimal;
  } catch {
    // It is then shown as it was written, beside the quantity that it does not equal.
    return value;
  }
}

function sorted(value: unknown, fields: string[]): unknown {
  if (!Array.isArray(value)) return value;
  const keyOf = (item: unknown): string => fields.map((field) => valueAt(item, field)).join('\0');
  return value.toSorted((one, other) => compareText(keyOf(one), keyOf(other)));
}
