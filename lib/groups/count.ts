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

/**
 * Rows are first counted by their combination of codes, a column at a time. Only the combinations,
 * which are mostly few, then have their values read and are dealt into groups.
 */
export function tally(rows: Rows, slots: Uint32Array, by: GroupKey[], summed: ViewColumn[]): Tally {
  const ids = workingIds(slots.length).fill(0);
  let size = Math.min(slots.length, 1);
  const valuesOfCode: ((code: number) => (string | null)[])[] = [];
  const levels = by.map(({ view, valuesOf }) => {
    const coded = rows.coded(view.field, slots);
    const pairs = numberPairs({ codes: ids, size }, coded);
    valuesOfCode.push((code) => valuesOf(coded.valueOf(code)));
    size = pairs.lefts.length;
    return pairs;
  });

  const { combinations, groups, count, valuesOf } = deal(size, levels, valuesOfCode);
  const add = (byCombination: Float64Array): Float64Array => {
    const totals = new Float64Array(count);
    for (let at = 0; at < groups.length; at++)
      totals[groups[at]!]! += byCombination[combinations[at]!]!;
    return totals;
  };
  const health = new Map(
    [...countHealth(rows, slots, ids, size)].map(([status, one]) => [status, add(one)]),
  );
  const counts = new Float64Array(count);
  for (const one of health.values())
    for (let group = 0; group < count; group++) counts[group]! += one[group]!;
  health.delete('');
  return {
    counts,
    health,
    sums: summed.map((view) => {
      const { totals, present } = sumUp(amountsOf(rows, view, slots), ids, size);
      return { totals: add(totals), present: add(present) };
    }),
    valuesOf,
  };
}

/** For each level, the right code of each of the last level's numbers. */
function codesByLevel(levels: Pairs[], size: number): Uint32Array[] {
  const ids = new Uint32Array(size).map((_, id) => id);
  return levels
    .toReversed()
    .map(({ lefts, rights }) => {
      const codes = new Uint32Array(size);
      for (let at = 0; at < size; at++) {
        codes[at] = rights[ids[at]!]!;
        ids[at] = lefts[ids[at]!]!;
      }
      return codes;
    })
    .reverse();
}

/** Numbers a key's values, and gives those of each of these codes. */
function readValues(
  codes: Uint32Array,
  valuesOf: (code: number) => (string | null)[],
): { texts: (string | null)[]; byCode: number[][] } {
  const numbers = new Map<string | null, number>();
  const numberOf = (value: string | null): number =>
    numbers.get(value) ?? numbers.set(value, numbers.size).size - 1;
  const byCode = new Array<number[]>(codes.reduce((most, code) => Math.max(most, code), 0) + 1);
  for (const code of codes) byCode[code] ??= valuesOf(code).map(numberOf);
  return { texts: [...numbers.keys()], byCode };
}

/** Puts each combination into the group of each choice of its values. */
function deal(
  size: number,
  levels: Pairs[],
  valuesOfCode: ((code: number) => (string | null)[])[],
): { combinations: Uint32Array; groups: Uint32Array; count: number; valuesOf: Tally['valuesOf'] } {
  let combinations = new Uint32Array(size).map((_, id) => id);
  let groups = new Uint32Array(size);
  let count = Math.min(size, 1);
  const chosen = codesByLevel(levels, size).map((codes, level) => {
    const { texts, byCode } = readValues(codes, valuesOfCode[level]!);
    const length = combinations.reduce((sum, one) => sum + byCode[codes[one]!]!.length, 0);
    if (length > Math.max(size, MOST_MEMBERSHIPS)) throw tooMany();
    const before = { combinations, groups };
    const values = new Uint32Array(length);
    combinations = new Uint32Array(length);
    groups = new Uint32Array(length);
    for (let from = 0, to = 0; to < length; from++) {
      for (const value of byCode[codes[before.combinations[from]!]!]!) {
        combinations[to] = before.combinations[from]!;
        groups[to] = before.groups[from]!;
        values[to++] = value;
      }
    }
    const pairs = numberPairs(
      { codes: groups, size: count },
      { codes: values, size: texts.length },
    );
    count = pairs.lefts.length;
    return { ...pairs, texts };
  });
  function valuesOf(group: number): (string | null)[] {
    const values = new Array<string | null>(chosen.length);
    for (let level = chosen.length - 1; level >= 0; level--) {
      const { lefts, rights, texts } = chosen[level]!;
      values[level] = texts[rights[group]!] ?? null;
      group = lefts[group]!;
    }
    return values;
  }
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
