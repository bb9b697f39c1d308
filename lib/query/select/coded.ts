import type { Cell } from '@/lib/api/window';
import type { Field } from '@/lib/query/field';
import type { ListColumn } from '@/lib/storage/columns/list-column';
import type { Table } from '@/lib/storage/table';
import { codedJoin } from './joined';
import { codesWithKey } from './label-keys';
import { numbersOf } from './numbers';
import type { Codes } from './pairs';
import { scratch } from './scratch';

/** A field of some rows as small numbers, so that work is done once for each distinct value. */
export interface Coded extends Codes {
  /** Several codes may have one value. */
  valueOf(code: number): Cell;
}

const workingCodes = scratch(Uint32Array);

/** The codes are in the order of the slots. The result is valid until the next call. */
export function codedField(table: Table, field: Field, slots: Uint32Array): Coded {
  if (field.labelKey !== undefined) return codedLabel(table.labels, field.labelKey, slots);
  const { present, lookUp } = field;
  if (lookUp) return codedJoin(table, field.id, lookUp, slots, workingCodes(slots.length));
  const stored = codedColumn(table, field, slots);
  return present ? { ...stored, valueOf: (code) => present(stored.valueOf(code)) } : stored;
}

function codedColumn(table: Table, field: Field, slots: Uint32Array): Coded {
  const column = table.column(field.id);
  const codes = workingCodes(slots.length);
  if (!column) return { codes: codes.fill(0), size: 1, valueOf: () => null };
  if (column.storage === 'number') return codedNumbers(numbersOf(table, field, slots), codes);
  if (column.storage === 'shared') {
    const { values } = column.dictionary;
    gather(column.codes, slots, codes);
    return { codes, size: values.length, valueOf: (code) => values[code]! };
  }
  // This field has no dictionary, so each row gets a code of its own.
  for (let index = 0; index < slots.length; index++) codes[index] = index;
  return { codes, size: slots.length, valueOf: (code) => column.read(slots[code]!) as Cell };
}

/** Most counts, such as restarts, are below this, and are their own codes. */
export const SMALL_COUNTS = 64;

function codedNumbers(numbers: Float64Array, codes: Uint32Array): Coded {
  const values: Cell[] = [...Array(SMALL_COUNTS).keys(), null];
  for (let index = 0; index < numbers.length; index++) {
    const value = numbers[index]!;
    if ((value & (SMALL_COUNTS - 1)) === value) codes[index] = value;
    else codes[index] = Number.isNaN(value) ? SMALL_COUNTS : values.push(value) - 1;
  }
  return { codes, size: values.length, valueOf: (code) => values[code]! };
}

function gather(bySlot: Uint32Array, slots: Uint32Array, into: Uint32Array): void {
  for (let index = 0; index < slots.length; index++) into[index] = bySlot[slots[index]!]!;
}

function codedLabel(labels: ListColumn, key: string, slots: Uint32Array): Coded {
  const prefix = `${key}=`;
  const { values } = labels.dictionary;
  const { units, starts, lengths } = labels.arena;
  const hasKey = codesWithKey(labels.dictionary, key);

  const codes = workingCodes(slots.length).fill(0);
  for (let index = 0; index < slots.length; index++) {
    const slot = slots[index]!;
    for (let at = starts[slot]!, end = at + lengths[slot]!; at < end; at++) {
      if (hasKey[units[at]!]) codes[index] = units[at]!;
    }
  }
  return {
    codes,
    size: values.length,
    valueOf: (code) => values[code]?.slice(prefix.length) ?? null,
  };
}
