import type { Caller } from '@/lib/access/caller';
import { isAwaited } from '@/lib/api/coverage';
import { ApiError } from '@/lib/api/errors';
import type { Group, Groups, GroupsRequest } from '@/lib/api/features/groups';
import { LIMITS } from '@/lib/api/limits';
import type { Cell } from '@/lib/api/window';
import { parseQuery } from '@/lib/formats/query-syntax';
import { isWhole } from '@/lib/kube/share';
import { joinValues } from '@/lib/kube/values/value-list';
import type { Services } from '@/lib/operations/operation';
import { termFilter, viewsOf } from '@/lib/query/compile/terms';
import { Expiry } from '@/lib/query/expiry';
import { matches } from '@/lib/query/filter';
import type { Keys } from '@/lib/query/keys';
import { scratch } from '@/lib/query/select/scratch';
import { textsOf, type ViewColumn } from '@/lib/query/view-column';
import { sumOf } from '@/lib/scatter/aggregate';
import type { StoredRow } from '@/lib/storage/row';
import { coverageOfQuery, hasItsKeys, prepareQuery, settledQuery } from '@/lib/tables/table-query';
import { type GroupKey, tally, type Tally } from './count';
import { largestOf } from './largest';

/** A group in one shard. Its sums and the counts of their values are in the order of the request's keys. */
export interface GroupPart extends Pick<Group, 'values' | 'count' | 'health'> {
  totals: number[];
  present: number[];
}

export interface GroupsPart extends Omit<Groups, 'groups'> {
  groups: GroupPart[];
  /** For each summed key: a row without a value may yet have an amount, so a group of such rows has no sum. */
  isOpen: boolean[];
  dependsOnTime: boolean;
}

const workingSlots = scratch(Uint32Array);

function findKeys(
  { by, sum, largest }: GroupsRequest,
  keys: Keys,
): Record<'by' | 'sum', ViewColumn[]> {
  if (largest && !sum.includes(largest))
    throw new ApiError('bad-query', `largest: "${largest}" is not among the keys of sum.`);
  const summed = sum.map((key) => {
    const view = keys.demand('sum', key);
    if (view.measure && view.column.type !== 'time') return view;
    throw new ApiError('bad-query', `sum: "${key}" is not a number or a quantity.`);
  });
  return { by: by.map((key) => keys.demand('by', key)), sum: summed };
}

/** Where `q` asks for some of a key's several values, as `image:nginx` does, only those make groups. */
function groupKeyOf(view: ViewColumn, q: string, keys: Keys, now: number): GroupKey {
  const filters = parseQuery(q)
    .filter((term) => view.isList && !term.negated && viewsOf(term, keys).includes(view))
    .map((term) => termFilter(term, keys, new Expiry(now)));
  const isAskedFor = (value: string): boolean => {
    const row = view.fieldsWith?.(value) ?? { [view.field.id]: joinValues([value]) };
    return filters.some((filter) => matches(filter, row as StoredRow));
  };
  const valuesOf = (cell: Cell): (string | null)[] => {
    const values = textsOf(view, cell);
    const asked = filters.length > 0 ? values.filter(isAskedFor) : [];
    const chosen = asked.length > 0 ? asked : values;
    if (chosen.length === 0) return [null];
    return view.spell ? [...new Set(chosen.map(view.spell))] : chosen;
  };
  return { view, valuesOf };
}

/** What a group is ranked by. A sum without any value goes last. */
export function sizeBy(
  count: number,
  total: number | undefined,
  present: number | undefined,
): number {
  return total === undefined ? count : present ? rounded(total) : -Number.MAX_VALUE;
}

/** Without the error that adding fractions leaves, which depends on their order. */
export function rounded(sum: number): number {
  return Number.isInteger(sum) ? sum : Number(sum.toPrecision(10));
}

function partOf({ counts, health, sums, valuesOf }: Tally, group: number): GroupPart {
  return {
    values: valuesOf(group),
    count: counts[group]!,
    health: Object.fromEntries(
      [...health].flatMap(([status, one]) => (one[group] ? [[status, one[group]]] : [])),
    ),
    totals: sums.map(({ totals }) => totals[group]!),
    present: sums.map(({ present }) => present[group]!),
  };
}

/** This replica's groups: the largest if it has the whole fleet, and otherwise all of them. */
export async function groupsPart(
  request: GroupsRequest,
  { permissions }: Caller,
  { readers }: Services,
  /** How long to wait for field paths and usage, whatever the request says. */
  keysWaitMs = 0,
): Promise<GroupsPart> {
  const compile = await prepareQuery(readers, request, permissions, (keys) =>
    findKeys(request, keys),
  );
  if (keysWaitMs > 0) await settledQuery(readers, compile, keysWaitMs, hasItsKeys);
  const query = await settledQuery(readers, compile, request.wait * 1000);
  const { reader, plan } = query;
  const { by, sum } = findKeys(request, plan.keys);
  const matching = reader.select(plan.filter);
  const known = by.flatMap(({ source }) => source?.known ?? []);
  const slots = reader.narrow(
    matching,
    { type: 'all', filters: known },
    workingSlots(matching.length),
  );
  const keys = by.map((view) => groupKeyOf(view, request.q, plan.keys, reader.openedAt));
  const counted = tally(reader, slots, keys, sum);
  const { counts, valuesOf } = counted;

  if (!isWhole(readers.share) && counts.length > LIMITS.groupsPerShard) {
    throw new ApiError(
      'limit-exceeded',
      'by: a shard is over the limit of 100,000 groups. Use other keys, or filter first.',
    );
  }
  const ranked = counted.sums[request.sum.indexOf(request.largest)];
  const sizes = counts.map((count, group) =>
    sizeBy(count, ranked?.totals[group], ranked?.present[group]),
  );
  const sent = isWhole(readers.share)
    ? largestOf(sizes, LIMITS.groups, valuesOf)
    : [...counts.keys()];
  const groups = sent.map((group) => partOf(counted, group));
  return {
    kind: reader.kind.id,
    by: by.map(({ column }) => column),
    sum: sum.map(({ column }) => column),
    isOpen: sum.map(
      ({ isSampled, source }) => isSampled ?? source?.gaps().some(isAwaited) ?? false,
    ),
    dependsOnTime: plan.dependsOnTime,
    groups,
    total: matching.length,
    unknown: matching.length - slots.length,
    rest: {
      groups: counts.length - groups.length,
      count: counts.reduce((all, one) => all + one, 0) - sumOf(groups, ({ count }) => count),
    },
    coverage: coverageOfQuery(query),
  };
}
