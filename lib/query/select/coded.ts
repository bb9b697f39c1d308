import type { Cell } from '@/lib/api/window';
import type { Field } from '@/lib/query/field';
import type { ListColumn } from '@/lib/storage/columns/list-column';
import type { Table } from '@/lib/storage/table';
import { codesWithKey } from './label-keys';
import { scratch } from './scratch';

/** A field of some rows as small numbers, so that work is done once for each distinct value. */
export interface Coded {
  /** One for each of the slots, in their order. */
  codes: Uint32Array;
  /** Every code is below this. */
  size: number;
  valueOf(code: number): Cell;
}

const workingCodes = scratch(Uint32Array);

/** The result is valid until the next call. */
export function codedField(table: Table, field: Field, slots: Uint32Array): Coded {
  if (field.labelKey !== undefined) return codedLabel(table.labels, field.labelKey, slots);
  const { present = (stored: Cell): Cell => stored } = field;
  const column = table.column(field.id);
  const codes = workingCodes(slots.length);
  if (column?.storage === 'shared') {
    const { values } = column.dictionary;
    gather(column.codes, slots, codes);
    return { codes, size: values.length, valueOf: (code) => present(values[code]!) };
  }
  if (!column) return { codes: codes.fill(0), size: 1, valueOf: () => present(null) };
  // This field has no dictionary, so each row gets a code of its own.
  for (let index = 0; index < slots.length; index++) codes[index] = index;
  return {
    codes,
    size: slots.length,
    valueOf: (code) => present(column.read(slots[code]!) as Cell),
  };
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
