import type { Permissions } from '@/lib/access/scope';
import { ApiError } from '@/lib/api/errors';
import type { Completions } from '@/lib/api/fleet';
import type { CompletionsRequest } from '@/lib/api/requests';
import type { Fleet } from '@/lib/cache/fleet';
import { compareText } from '@/lib/kube/text';
import { columnOfKey, FIELD_OF_KEY } from '@/lib/query/compile-terms';
import type { Field } from '@/lib/query/field';
import { globTest } from '@/lib/query/filter';
import { codedField } from '@/lib/query/select/coded';
import { matchingSlots, scan } from '@/lib/query/select/scan';
import { openView } from '@/lib/query/view';
import { withAge } from '@/lib/query/view-column';
import type { Reader, ScatterGather } from '@/lib/scatter/scatter-gather';
import { sumByKey } from '@/lib/scatter/shard-results';
import type { ListColumn } from '@/lib/storage/columns/list-column';
import type { Table } from '@/lib/storage/table';

const MOST_ITEMS = 50;

/** Of values that hardly repeat, such as names, the first few are as good as any. */
const MOST_UNIQUE_VALUES = 1000;

/** Labels that are unique to each pod must not make a keystroke slow. */
const MOST_DISTINCT_VALUES = 20_000;

type Counted = [value: string, count: number];

/** A value beyond a shard's commonest so many adds nothing to its count. */
const MOST_OF_A_SHARD = 1000;

/** The commonest values of a key of `q` that contain the prefix, among the selected rows. */
export function completionsReader(
  fleet: Fleet,
  shards: ScatterGather,
): Reader<CompletionsRequest, Completions> {
  const gather = shards.read('completions', (request: CompletionsRequest, { permissions }) =>
    countValues(fleet, request, permissions),
  );
  return async (request, caller) => {
    const { own, parts } = await gather(request, caller);
    const counted = request.key.toLowerCase() === 'cluster-label' ? own : parts.flat();
    const items = commonest(sumByKey(counted), MOST_ITEMS);
    return { items: items.map(([value, count]) => ({ value, count })) };
  };
}

function commonest(totals: Map<string, number>, most: number): Counted[] {
  return [...totals].sort((a, b) => b[1] - a[1] || compareText(a[0], b[0])).slice(0, most);
}

async function countValues(
  fleet: Fleet,
  request: CompletionsRequest,
  permissions: Permissions,
): Promise<Counted[]> {
  const bind = await openView(fleet, { ...request, sort: '', labelColumns: '' }, permissions);
  const { kind, plan, clusters } = bind();
  const { table } = kind.store;
  const key = request.key.toLowerCase();
  const slots = matchingSlots(table, plan.filter);
  const contains = globTest('', [['', request.prefix, '']]);

  let counted: Iterable<Counted>;
  if (key === 'cluster-label') {
    const labels = clusters.flatMap((name) =>
      Object.entries(fleet.clusters.get(name).config.labels ?? {}),
    );
    counted = labels.map(([label, value]) => [`${label}=${value}`, 1]);
  } else if (key === 'label') {
    counted = countLists(table.labels, slots);
  } else {
    const id = FIELD_OF_KEY.get(key);
    const view = columnOfKey(key, withAge(plan.columns));
    const field = view?.field ?? (id && { id });
    if (!field) throw new ApiError('bad-query', `key: there is no key "${request.key}".`);
    const isText = table.column(field.id)?.storage === 'text';
    const some = isText ? scan(table, { ...contains, field: field.id }, slots.slice()) : slots;
    counted = view?.column.type === 'time' ? [] : countField(table, field, some);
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

function* countField(table: Table, field: Field, slots: Uint32Array): Iterable<Counted> {
  const column = table.column(field.id);
  if (column?.storage === 'list') return yield* countLists(column, slots);
  const sample = column?.storage === 'shared' ? slots : slots.subarray(0, MOST_UNIQUE_VALUES);
  if (field.id === 'addresses') {
    for (const slot of sample) for (const one of `${column?.read(slot)}`.split(' ')) yield [one, 1];
    return;
  }
  const { codes, size, valueOf } = codedField(table, field, sample);
  const counts = new Uint32Array(size);
  for (let index = 0; index < codes.length; index++) counts[codes[index]!]!++;
  for (let code = 0; code < size; code++) {
    if (counts[code]! > 0) yield [`${valueOf(code) ?? ''}`, counts[code]!];
  }
}

function* countLists({ arena, dictionary }: ListColumn, slots: Uint32Array): Iterable<Counted> {
  const { units, starts, lengths } = arena;
  const counts = new Uint32Array(dictionary.values.length);
  slots.forEach((slot) => {
    for (let at = starts[slot]!, end = at + lengths[slot]!; at < end; at++) counts[units[at]!]!++;
  });
  for (let code = 1; code < counts.length; code++) {
    if (counts[code]! > 0) yield [dictionary.values[code]!, counts[code]!];
  }
}
