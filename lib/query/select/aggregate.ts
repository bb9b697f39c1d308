import type { Cell } from '@/lib/api/window';
import { type Field, isAsStored } from '@/lib/query/field';
import type { ListColumn } from '@/lib/storage/columns/list-column';
import type { SharedColumn } from '@/lib/storage/columns/shared-column';
import type { Table } from '@/lib/storage/table';
import { codedField } from './coded';

type Counts = [value: Cell, count: number][];

/** How many of these rows have each value of a field. Values that none has are left out. */
export function countValues(table: Table, field: Field, slots: Uint32Array): Counts {
  const column = table.column(field.id);
  if (isAsStored(field) && column?.storage === 'list') return countListValues(column, slots);
  if (isAsStored(field) && column?.storage === 'shared')
    return countShared(column, slots, table.size);
  const { codes, size, valueOf } = codedField(table, field, slots);
  const counts = new Uint32Array(size);
  for (let index = 0; index < codes.length; index++) counts[codes[index]!]!++;
  return pairsOf(counts, valueOf);
}

function countShared(
  { codes, dictionary }: SharedColumn,
  slots: Uint32Array,
  size: number,
): Counts {
  const counts = new Uint32Array(dictionary.values.length);
  if (slots.length === size) {
    // The dictionary has counted the whole table already, all but the rows without a value.
    for (let code = 1; code < counts.length; code++) counts[code] = dictionary.usesOf(code);
    counts[0] = size - counts.reduce((sum, count) => sum + count, 0);
  } else {
    for (let index = 0; index < slots.length; index++) counts[codes[slots[index]!]!]!++;
  }
  return pairsOf(counts, (code) => dictionary.values[code]!);
}

function countListValues({ arena, dictionary }: ListColumn, slots: Uint32Array): Counts {
  const { units, starts, lengths } = arena;
  const counts = new Uint32Array(dictionary.values.length);
  for (let index = 0; index < slots.length; index++) {
    const start = starts[slots[index]!]!;
    const end = start + lengths[slots[index]!]!;
    for (let at = start; at < end; at++) counts[units[at]!]!++;
  }
  return pairsOf(counts, (code) => dictionary.values[code]!);
}

function pairsOf(counts: Uint32Array, valueOf: (code: number) => Cell): Counts {
  const pairs: Counts = [];
  for (let code = 0; code < counts.length; code++) {
    if (counts[code]! > 0) pairs.push([valueOf(code), counts[code]!]);
  }
  return pairs;
}

/** For each group, the sum of the weights of its rows. Each distinct value is weighed once. */
export function sumWeights(
  groups: SharedColumn,
  slots: Uint32Array,
  values: SharedColumn,
  weigh: (value: string | null) => number,
): Map<string, number> {
  const weights = new Float64Array(values.dictionary.values.map((value) => weigh(value)));
  const sums = new Float64Array(groups.dictionary.values.length);
  const groupCodes = groups.codes;
  const valueCodes = values.codes;
  for (let index = 0; index < slots.length; index++) {
    const slot = slots[index]!;
    sums[groupCodes[slot]!]! += weights[valueCodes[slot]!]!;
  }
  return new Map(
    groups.dictionary.values.flatMap((name, code) =>
      name && sums[code] ? [[name, sums[code]]] : [],
    ),
  );
}
