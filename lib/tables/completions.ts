import type { Caller } from '@/lib/access/caller';
import { ApiError } from '@/lib/api/errors';
import type { Completions } from '@/lib/api/features/fleet';
import type { CompletionsRequest } from '@/lib/api/requests';
import { compareText } from '@/lib/kube/text';
import type { Services } from '@/lib/operations/operation';
import { columnOfKey, FIELD_OF_KEY } from '@/lib/query/compile/terms';
import type { Field } from '@/lib/query/field';
import { globTest } from '@/lib/query/filter';
import type { Rows } from '@/lib/query/reader';
import { withAge } from '@/lib/query/view-column';
import { sumByKey } from '@/lib/scatter/aggregate';
import type { ShardResults } from '@/lib/scatter/shard-results';
import { prepareQuery } from './table-query';

const MOST_ITEMS = 50;

/** Of values that hardly repeat, such as names, the first few are as good as any. */
const MOST_UNIQUE_VALUES = 1000;

/** Labels that are unique to each pod must not make a keystroke slow. */
const MOST_DISTINCT_VALUES = 20_000;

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
  const compile = await prepareQuery(
    readers,
    { ...request, sort: '', labelColumns: '', fieldColumns: [] },
    permissions,
  );
  const { reader, plan } = compile();
  const key = request.key.toLowerCase();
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
  } else {
    const id = FIELD_OF_KEY.get(key);
    const view = columnOfKey(key, withAge(plan.columns));
    const field = view?.field ?? (id && { id });
    if (!field) throw new ApiError('bad-query', `key: there is no key "${request.key}".`);
    const isText = reader.storageOf(field.id) === 'text';
    const some = isText ? reader.narrow(slots.slice(), { ...contains, field: field.id }) : slots;
    counted = view?.column.type === 'time' ? [] : countField(reader, field, some);
  }

  const keysOnly = key.endsWith('label') && !request.prefix.includes('=');
  const totals = new Map<string, number>();
  for (const [entry, count] of counted) {
    const value = keysOnly ? entry.slice(0, entry.indexOf('=')) : entry;
    if (value !== '' && (totals.has(value) || contains.test(value))) {
      totals.set(value, (totals.get(value) ?? 0) + count);
    }
    if (totals.size >= MOST_DISTINCT_VALUES) break;
  }
  return commonest(totals, MOST_OF_A_SHARD);
}

function countField(rows: Rows, field: Field, slots: Uint32Array): Counted[] {
  const storage = rows.storageOf(field.id);
  const sample =
    storage === 'shared' || storage === 'list' ? slots : slots.subarray(0, MOST_UNIQUE_VALUES);
  const counted = rows
    .countBy(field, sample)
    .map(([value, count]): Counted => [`${value ?? ''}`, count]);
  if (field.id !== 'addresses') return counted;
  return counted.flatMap(([spaced, count]) =>
    spaced.split(' ').map((one): Counted => [one, count]),
  );
}
