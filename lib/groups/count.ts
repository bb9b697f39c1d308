import { ApiError } from '@/lib/api/errors';
import { LIMITS } from '@/lib/api/limits';
import type { Cell } from '@/lib/api/window';
import type { Rows } from '@/lib/query/reader';
import { type Codes, numberPairs } from '@/lib/query/select/pairs';
import { scratch } from '@/lib/query/select/scratch';
import type { ViewColumn } from '@/lib/query/view-column';
import { countHealth, sumUp } from './totals';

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
const MOST_MEMBERSHIPS = 2_000_000;

/** Up to this many combinations each have a number of their own, whether or not a row has them. */
const MOST_UNNUMBERED = 1 << 16;

const workingIds = scratch(Uint32Array);

/** How the ids after one key lead back to the ids before it, and to that key's codes. */
interface Level {
  before(id: number): number;
  codeOf(id: number): number;
  valuesOf(code: number): (string | null)[];
}

/**
 * Rows are first counted by their combination of codes, a column at a time. Only the combinations,
 * which are mostly few, then have their values read and are dealt into groups.
 */
export function tally(rows: Rows, slots: Uint32Array, by: GroupKey[], summed: ViewColumn[]): Tally {
  const ids = { codes: workingIds(slots.length).fill(0), size: 1 };
  const levels = by.map(({ view, valuesOf }): Level => {
    const coded = rows.coded(view.field, slots);
    return { ...combine(ids, coded), valuesOf: (code) => valuesOf(coded.valueOf(code)) };
  });
  const byHealth = countHealth(rows, slots, ids);
  const used = usedIds([...byHealth.values()], ids.size);

  if (used.length > LIMITS.groupCombinations) throw tooMany(LIMITS.groupCombinations);

  const { combinations, groups, count, valuesOf } = deal(used, levels);
  const add = (byId: Float64Array): Float64Array => {
    const totals = new Float64Array(count);
    for (let at = 0; at < groups.length; at++)
      totals[groups[at]!]! += byId[used[combinations[at]!]!]!;
    return totals;
  };
  const health = new Map([...byHealth].map(([status, one]) => [status, add(one)]));
  const counts = new Float64Array(count);
  for (const one of health.values())
    for (let group = 0; group < count; group++) counts[group]! += one[group]!;
  health.delete('');
  const sums = summed.map((view) => {
    const { totals, missing } = sumUp(rows, view, slots, ids);
    return {
      totals: add(totals),
      present: add(missing).map((none, group) => counts[group]! - none),
    };
  });
  return { counts, health, sums, valuesOf };
}

/** Changes the ids so that they tell rows apart by these codes too. */
function combine(ids: Codes, { codes, size }: Codes): Omit<Level, 'valuesOf'> {
  const own = ids.codes;
  if (ids.size > 1 && ids.size * size > MOST_UNNUMBERED) {
    const { lefts, rights } = numberPairs(ids, { codes, size });
    ids.size = lefts.length;
    return { before: (id) => lefts[id]!, codeOf: (id) => rights[id]! };
  }
  if (ids.size === 1) own.set(codes);
  else
    for (let index = 0; index < own.length; index++)
      own[index] = Math.imul(own[index]!, size) + codes[index]!;
  ids.size *= size;
  return { before: (id) => Math.floor(id / size), codeOf: (id) => id % size };
}

function usedIds(counts: Float64Array[], size: number): Uint32Array {
  const used = new Uint32Array(size);
  let length = 0;
  for (let id = 0; id < size; id++) {
    let rows = 0;
    for (const one of counts) rows += one[id]!;
    if (rows > 0) used[length++] = id;
  }
  return used.subarray(0, length);
}

/** For each level, the code of each of these ids. */
function codesByLevel(levels: Level[], used: Uint32Array): Uint32Array[] {
  let ids = used;
  return levels
    .toReversed()
    .map(({ before, codeOf }) => {
      const codes = ids.map(codeOf);
      ids = ids.map(before);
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
  used: Uint32Array,
  levels: Level[],
): { combinations: Uint32Array; groups: Uint32Array; count: number; valuesOf: Tally['valuesOf'] } {
  const size = used.length;
  let combinations = new Uint32Array(size).map((_, id) => id);
  let groups = new Uint32Array(size);
  let count = Math.min(size, 1);
  const chosen = codesByLevel(levels, used).map((codes, level) => {
    const { texts, byCode } = readValues(codes, levels[level]!.valuesOf);
    const length = combinations.reduce((sum, one) => sum + byCode[codes[one]!]!.length, 0);
    if (length > MOST_MEMBERSHIPS) throw tooMany(MOST_MEMBERSHIPS);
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

function tooMany(most: number): ApiError {
  const limit = `${most.toLocaleString('en')} combinations`;
  return new ApiError(
    'limit-exceeded',
    `by: the values of these keys are over the limit of ${limit}. Use other keys, or filter first.`,
  );
}
