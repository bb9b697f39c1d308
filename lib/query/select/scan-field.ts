import { foldCase } from '@/lib/kube/glob';
import type { FieldTest } from '@/lib/query/filter';
import type { Dictionary } from '@/lib/storage/columns/dictionary';
import { bitOf, type ListColumn } from '@/lib/storage/columns/list-column';
import { NameColumn } from '@/lib/storage/columns/name-column';
import type { NumberColumn } from '@/lib/storage/columns/number-column';
import type { SharedColumn } from '@/lib/storage/columns/shared-column';
import type { TextColumn } from '@/lib/storage/columns/text-column';
import type { Table } from '@/lib/storage/table';
import { byteMatcher, canBeSpelt } from './byte-glob';
import { codedField, SMALL_COUNTS } from './coded';
import { passingCodes } from './passing-codes';
import { bySearch, bySignature } from './prefilter';

const NONE = new Uint32Array(0);

/**
 * `scan` for one field. Each loop is written out for its own kind of column, so that it stays a
 * tight one, and counts by sums where a branch could not be predicted.
 */
export function scanField(
  table: Table,
  filter: FieldTest,
  slots: Uint32Array,
  into: Uint32Array,
): Uint32Array {
  if (filter.lookUp) return scanJoin(table, filter, slots, into);
  const column = table.column(filter.field);
  switch (column?.storage) {
    case undefined:
      return filter.test(null) ? slots : NONE;
    case 'number':
      return scanNumbers(column, filter, slots, into);
    case 'shared':
      return scanShared(table, column, filter, slots, into);
    case 'list':
      return scanLists(column, filter, slots, into);
    case 'text':
      return scanText(column, filter, slots, into);
  }
}

function scanJoin(
  table: Table,
  { field, lookUp, test }: FieldTest,
  slots: Uint32Array,
  into: Uint32Array,
): Uint32Array {
  const { codes, size, valueOf } = codedField(table, { id: field, lookUp }, slots);
  const passes = Uint8Array.from({ length: size }, (_, code) => +test(valueOf(code)));
  let kept = 0;
  for (let index = 0; index < slots.length; index++) {
    into[kept] = slots[index]!;
    kept += passes[codes[index]!]!;
  }
  return into.subarray(0, kept);
}

function scanNumbers(
  { numbers }: NumberColumn,
  { test }: FieldTest,
  slots: Uint32Array,
  into: Uint32Array,
): Uint32Array {
  const ofSmall = Uint8Array.from({ length: SMALL_COUNTS }, (_, count) => +test(count));
  const ofNone = +test(null);
  let kept = 0;
  let previous = NaN;
  let passes = 0;
  for (let index = 0; index < slots.length; index++) {
    const slot = slots[index]!;
    const value = numbers[slot]!;
    into[kept] = slot;
    if ((value & (SMALL_COUNTS - 1)) === value) {
      kept += ofSmall[value & (SMALL_COUNTS - 1)]!;
      continue;
    }
    if (value !== previous) passes = Number.isNaN(value) ? ofNone : +test(value);
    previous = value;
    kept += passes;
  }
  return into.subarray(0, kept);
}

/** Whether it is quicker to test the values of these rows than all of the dictionary's. */
function areFew(slots: Uint32Array, dictionary: Dictionary): boolean {
  return slots.length * 32 < dictionary.size;
}

function scanShared(
  table: Table,
  { codes, dictionary }: SharedColumn,
  filter: FieldTest,
  slots: Uint32Array,
  into: Uint32Array,
): Uint32Array {
  const inUse = (): Uint32Array => slots.map((slot) => codes[slot]!);
  const passing = passingCodes(dictionary, filter, areFew(slots, dictionary) ? inUse : undefined);
  if (passing.length === 0) return NONE;
  // Every row passes, as is usual for the test of a query's clusters.
  if (passing.reduce((rows, code) => rows + dictionary.usesOf(code), 0) === table.size)
    return slots;
  return keepByCode(marksOf(passing, dictionary), codes, slots, into);
}

function marksOf(codes: Uint32Array, { values }: Dictionary): Uint8Array {
  const marks = new Uint8Array(values.length);
  for (let index = 0; index < codes.length; index++) marks[codes[index]!] = 1;
  return marks;
}

function keepByCode(
  passes: Uint8Array,
  codes: Uint32Array,
  slots: Uint32Array,
  into: Uint32Array,
): Uint32Array {
  let kept = 0;
  for (let index = 0; index < slots.length; index++) {
    const slot = slots[index]!;
    into[kept] = slot;
    kept += passes[codes[slot]!]!;
  }
  return into.subarray(0, kept);
}

function scanLists(
  column: ListColumn,
  filter: FieldTest,
  slots: Uint32Array,
  into: Uint32Array,
): Uint32Array {
  const { dictionary, arena, masks } = column;
  const { units, starts, lengths } = arena;
  const inUse = (): number[] =>
    [...slots].flatMap((slot) => [...units.subarray(starts[slot], starts[slot]! + lengths[slot]!)]);
  const passing = passingCodes(
    dictionary,
    filter,
    areFew(slots, dictionary) ? inUse : undefined,
  ).filter(Boolean);
  if (passing.length === 0) return NONE;
  const mask = passing.reduce((bits, code) => bits | bitOf(code), 0);
  const possible = mask === -1 ? slots : keepByMask(mask, masks, slots, into);
  return keepByList(marksOf(passing, dictionary), column, possible, into);
}

function keepByMask(
  mask: number,
  masks: Int32Array,
  slots: Uint32Array,
  into: Uint32Array,
): Uint32Array {
  let kept = 0;
  for (let index = 0; index < slots.length; index++) {
    const slot = slots[index]!;
    into[kept] = slot;
    kept += +((masks[slot]! & mask) !== 0);
  }
  return into.subarray(0, kept);
}

function keepByList(
  passes: Uint8Array,
  { arena }: ListColumn,
  slots: Uint32Array,
  into: Uint32Array,
): Uint32Array {
  const { units, starts, lengths } = arena;
  let kept = 0;
  for (let index = 0; index < slots.length; index++) {
    const slot = slots[index]!;
    let hasMatch = 0;
    for (let at = starts[slot]!, end = at + lengths[slot]!; at < end; at++) {
      hasMatch |= passes[units[at]!]!;
    }
    into[kept] = slot;
    kept += hasMatch;
  }
  return into.subarray(0, kept);
}

function scanText(
  column: TextColumn,
  filter: FieldTest,
  all: Uint32Array,
  into: Uint32Array,
): Uint32Array {
  const { units, starts, lengths } = column.arena;
  // An exact value is found as a glob is, and then has its letter case checked.
  const globs = filter.globs ?? filter.only?.map((value) => [foldCase(value)]);
  const matcher = globs && byteMatcher(globs);
  let slots = all;
  if (matcher) {
    if (!globs.some((glob) => canBeSpelt(glob, column.alphabet))) return NONE;
    slots =
      column instanceof NameColumn
        ? bySignature(column.signatures, globs, all, into)
        : bySearch(column, globs, all, into);
  }
  const isDecisive = matcher !== undefined && filter.globs !== undefined;
  let kept = 0;
  for (let index = 0; index < slots.length; index++) {
    const slot = slots[index]!;
    if (matcher && !matcher(units, starts[slot]!, starts[slot]! + lengths[slot]!)) continue;
    if (isDecisive || filter.test(column.read(slot))) into[kept++] = slot;
  }
  return into.subarray(0, kept);
}
