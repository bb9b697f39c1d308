import type { Caller } from '@/lib/access/caller';
import type { Completions } from '@/lib/api/features/fleet';
import type { CompletionsRequest } from '@/lib/api/requests';
import { compareText } from '@/lib/kube/text';
import type { Services } from '@/lib/operations/operation';
import type { Field } from '@/lib/query/field';
import { globTest } from '@/lib/query/filter';
import type { Keys } from '@/lib/query/keys';
import type { Rows } from '@/lib/query/reader';
import { textsOf, type ViewColumn } from '@/lib/query/view-column';
import { sumByKey } from '@/lib/scatter/aggregate';
import type { ShardResults } from '@/lib/scatter/shard-results';
import { hasItsKeys, prepareQuery, settledQuery } from './table-query';

const MOST_ITEMS = 50;

/** Of values that hardly repeat, such as names, the first few are as good as any. */
const MOST_UNIQUE_VALUES = 1000;

/** Labels that are unique to each pod must not make a keystroke slow. */
const MOST_DISTINCT_VALUES = 20_000;

/** Nobody would pick a longer one, such as a whole object at a path. */
const LONGEST_VALUE = 512;

/** The first use of a field path in a small fleet is over by then. */
const VALUES_WAIT_MS = 1000;

/** The kind whose labels each of these keys selects by. */
const JOINED_KINDS = new Map([
  ['node-label', 'nodes'],
  ['ns-label', 'namespaces'],
]);

const LABEL_KEYS = ['label', 'cluster-label', ...JOINED_KINDS.keys()];

type Counted = [value: string, count: number];

/** Each shard sends only this many of its commonest values. */
const MOST_OF_A_SHARD = 1000;

export function mergeCompletions(
  { own, parts }: ShardResults<Counted[]>,
  request: CompletionsRequest,
): Completions {
  // Every replica knows the labels of all clusters.
  const counted = request.key.toLowerCase() === 'cluster-label' ? own : parts.flat();
  const items = commonest(sumByKey(counted), MOST_ITEMS);
  return { items: items.map(([value, count]) => ({ value, count })) };
}

function commonest(totals: Map<string, number>, most: number): Counted[] {
  return [...totals].sort((a, b) => b[1] - a[1] || compareText(a[0], b[0])).slice(0, most);
}

/** The commonest values of a key of `q` that contain the prefix, among this replica's selected rows. */
export async function countKey(
  request: CompletionsRequest,
  { permissions }: Caller,
  { readers }: Services,
): Promise<Counted[]> {
  const key = request.key.toLowerCase();
  const findKey = (keys: Keys): ViewColumn | undefined =>
    LABEL_KEYS.includes(key) ? undefined : keys.demand('key', request.key);
  const compile = await prepareQuery(readers, request, permissions, findKey);
  const { reader, plan } = await settledQuery(readers, compile, VALUES_WAIT_MS, hasItsKeys);
  const slots = reader.select(plan.filter);
  const contains = globTest('', [['', request.prefix, '']]);

  let counted: Counted[];
  if (key === 'cluster-label') {
    const labels = reader.clusters.flatMap((name) =>
      Object.entries(readers.clusters.get(name).config.labels ?? {}),
    );
    counted = labels.map(([label, value]) => [`${label}=${value}`, 1]);
  } else if (key === 'label') {
    counted = countField(reader, { id: 'labels' }, slots);
  } else if (JOINED_KINDS.has(key)) {
    const kind = readers.directory.resolve(JOINED_KINDS.get(key)!);
    const other = readers.startAndOpen(kind, { ...request, q: '' }, permissions);
    counted = countField(other, { id: 'labels' }, other.select());
  } else {
    const view = findKey(plan.keys)!;
    const { field, isList, column } = view;
    const isText = reader.storageOf(field.id) === 'text' && !field.lookUp;
    const some = isText ? reader.narrow(slots.slice(), { ...contains, field: field.id }) : slots;
    counted = column.type === 'time' ? [] : countField(reader, field, some);
    if (isList)
      counted = counted.flatMap(([values, count]) =>
        textsOf(view, values).map((one): Counted => [one, count]),
      );
  }

  const keysOnly = LABEL_KEYS.includes(key) && !request.prefix.includes('=');
  const totals = new Map<string, number>();
  for (const [entry, count] of counted) {
    const value = keysOnly ? entry.slice(0, entry.indexOf('=')) : entry;
    if (
      value !== '' &&
      value.length <= LONGEST_VALUE &&
      (totals.has(value) || contains.test(value))
    ) {
      totals.set(value, (totals.get(value) ?? 0) + count);
    }
    if (totals.size >= MOST_DISTINCT_VALUES) break;
  }
  return commonest(totals, MOST_OF_A_SHARD);
}

function countField(rows: Rows, field: Field, slots: Uint32Array): Counted[] {
  const storage = rows.storageOf(field.id);
  const sample =
    storage === 'shared' || storage === 'list' || field.lookUp
      ? slots
      : slots.subarray(0, MOST_UNIQUE_VALUES);
  return rows.countBy(field, sample).map(([value, count]) => [`${value ?? ''}`, count]);
}
