import { ApiError } from '@/lib/api/errors';
import type { Cell } from '@/lib/api/window';
import { splitValues } from '@/lib/kube/values/value-list';
import { isAsStored } from '@/lib/query/field';
import type { Rows } from '@/lib/query/reader';
import { numberPairs, type Pairs } from '@/lib/query/select/pairs';
import { scratch } from '@/lib/query/select/scratch';
import type { ViewColumn } from '@/lib/query/view-column';

export interface GroupKey {
  view: ViewColumn;
  /** The groups that a cell puts its row in. */
  valuesOf(cell: Cell): (string | null)[];
}

/** The groups of some rows. Each array is indexed by group, since there may be one for each row. */
export interface Tally {
  counts: Float64Array;
  /** By health. */
  health: Map<string, Float64Array>;
  /** For each summed key: the sums, and how many rows had a value. */
  sums: { totals: Float64Array; present: Float64Array }[];
  valuesOf(group: number): (string | null)[];
}

/** Several values of several keys multiply. */
const MOST_MEMBERSHIPS = 5_000_000;

const workingIds = scratch(Uint32Array);

/** Follows a number that `numberPairs` gave back to the right code of each level. */
function codesOf(levels: Pairs[], id: number): number[] {
  const codes: number[] = [];
  for (let level = levels.length - 1; level >= 0; level--) {
    codes[level] = levels[level]!.rights[id]!;
    id = levels[level]!.lefts[id]!;
  }
  return codes;
}

/**
 * Rows are first counted by their combination of codes, a column at a time. Only the combinations,
 * which are mostly few, then have their values read and are dealt into groups.
 */
export function tally(rows: Rows, slots: Uint32Array, by: GroupKey[], summed: ViewColumn[]): Tally {
  const ids = workingIds(slots.length).fill(0);
  let size = Math.min(slots.length, 1);
  const cellsOf: ((code: number) => Cell)[] = [];
  const levels = by.map(({ view }) => {
    const coded = rows.coded(view.field, slots);
    const pairs = numberPairs({ codes: ids, size }, coded);
    cellsOf.push(coded.valueOf);
    size = pairs.lefts.length;
    return pairs;
  });

  const { combinations, groups, count, valuesOf } = deal(size, levels, by, cellsOf);
  const add = (byCombination: Float64Array): Float64Array => {
    const totals = new Float64Array(count);
    for (let at = 0; at < groups.length; at++)
      totals[groups[at]!]! += byCombination[combinations[at]!]!;
    return totals;
  };
  const health = [...countHealth(rows, slots, ids, size)].map(
    ([status, one]) => [status, add(one)] as const,
  );
  return {
    counts: new Float64Array(count).map((_, group) =>
      health.reduce((sum, [, one]) => sum + one[group]!, 0),
    ),
    health: new Map(health.filter(([status]) => status)),
    sums: summed.map((view) => {
      const { totals, present } = sumUp(amountsOf(rows, view, slots), ids, size);
      return { totals: add(totals), present: add(present) };
    }),
    valuesOf,
  };
}

/** Puts each combination into the group of each choice of its values. */
function deal(
  size: number,
  levels: Pairs[],
  by: GroupKey[],
  cellsOf: ((code: number) => Cell)[],
): { combinations: Uint32Array; groups: Uint32Array; count: number; valuesOf: Tally['valuesOf'] } {
  let combinations = Uint32Array.from({ length: size }, (_, id) => id);
  let groups = new Uint32Array(size);
  let count = Math.min(size, 1);
  const texts: (string | null)[][] = [];
  const chosen = by.map((key, level) => {
    const numbers = new Map<string | null, number>();
    const numberOf = (value: string | null): number => {
      if (!numbers.has(value)) numbers.set(value, numbers.size);
      return numbers.get(value)!;
    };
    const byCode: number[][] = [];
    const next = { combinations: [] as number[], groups: [] as number[], values: [] as number[] };
    combinations.forEach((combination, at) => {
      const code = codesOf(levels, combination)[level]!;
      for (const value of (byCode[code] ??= key.valuesOf(cellsOf[level]!(code)).map(numberOf))) {
        next.combinations.push(combination);
        next.groups.push(groups[at]!);
        next.values.push(value);
      }
      if (next.values.length > Math.max(size, MOST_MEMBERSHIPS)) throw tooMany();
    });
    combinations = new Uint32Array(next.combinations);
    groups = new Uint32Array(next.groups);
    texts.push([...numbers.keys()]);
    const pairs = numberPairs(
      { codes: groups, size: count },
      { codes: new Uint32Array(next.values), size: numbers.size },
    );
    count = pairs.lefts.length;
    return pairs;
  });
  const valuesOf = (group: number): (string | null)[] =>
    codesOf(chosen, group).map((value, level) => texts[level]![value] ?? null);
  return { combinations, groups, count, valuesOf };
}

function tooMany(): ApiError {
  return new ApiError(
    'limit-exceeded',
    'by: the values of these keys are over the limit of 5,000,000 combinations. Use fewer keys, or filter first.',
  );
}

/** By health, where '' is none, and then by id. */
function countHealth(
  rows: Rows,
  slots: Uint32Array,
  ids: Uint32Array,
  size: number,
): Map<string, Float64Array> {
  const { codes, size: statuses, valueOf } = rows.coded({ id: 'health' }, slots);
  const counts = new Float64Array(statuses * size);
  for (let index = 0; index < ids.length; index++) counts[codes[index]! * size + ids[index]!]!++;
  const byStatus = new Map<string, Float64Array>();
  for (let code = 0; code < statuses; code++) {
    const own = counts.subarray(code * size, (code + 1) * size);
    if (own.some(Boolean)) byStatus.set(`${valueOf(code) ?? ''}`, own);
  }
  return byStatus;
}

const workingAmounts = scratch(Float64Array);

/** What each row adds to a sum, or NaN. A path adds all of its values. */
function amountsOf(
  rows: Rows,
  { field, isList, measure }: ViewColumn,
  slots: Uint32Array,
): Float64Array {
  if (rows.storageOf(field.id) === 'number' && isAsStored({ ...field, grants: undefined }))
    return rows.numbers(field, slots);
  const { codes, size, valueOf } = rows.coded(field, slots);
  const byCode = Float64Array.from({ length: size }, (_, code) => {
    const values = isList ? splitValues(valueOf(code)) : [valueOf(code)];
    const amounts = values.flatMap((value) => measure!(value) ?? []);
    return amounts.length > 0 ? amounts.reduce((sum, one) => sum + one) : NaN;
  });
  const amounts = workingAmounts(slots.length);
  for (let index = 0; index < codes.length; index++) amounts[index] = byCode[codes[index]!]!;
  return amounts;
}

function sumUp(amounts: Float64Array, ids: Uint32Array, size: number): Tally['sums'][number] {
  const totals = new Float64Array(size);
  const present = new Float64Array(size);
  for (let index = 0; index < ids.length; index++) {
    const amount = amounts[index]!;
    if (Number.isNaN(amount)) continue;
    totals[ids[index]!]! += amount;
    present[ids[index]!]!++;
  }
  return { totals, present };
}
