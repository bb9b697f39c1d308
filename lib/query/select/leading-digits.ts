import { isAsStored } from '@/lib/query/field';
import type { SortStep } from '@/lib/query/order';
import type { SharedColumn } from '@/lib/storage/columns/shared-column';
import type { TextColumn } from '@/lib/storage/columns/text-column';
import type { Table } from '@/lib/storage/table';
import { commonBytes, digitOfBytes, digitsOfTexts } from './digits';

/** The first digit of every row of a column. A row with a lower one comes earlier. */
export interface LeadingDigits {
  /** By code if there are codes, and else by slot. */
  values: Float64Array;
  codes?: Uint32Array;
}

/** Undefined where they cannot be had without a pass over the rows at each query. */
export function leadingDigitsOf(
  table: Table,
  { field, rank }: SortStep,
): LeadingDigits | undefined {
  if (!isAsStored(field)) return undefined;
  const column = table.column(field.id);
  if (column?.storage === 'number') return { values: column.numbers };
  if (column?.storage === 'text') return rank ? undefined : { values: ofText(table, column) };
  if (column?.storage !== 'shared') return undefined;
  const values = rank
    ? new Float64Array(column.dictionary.values.map((value) => rank(value)))
    : ofDictionary(column);
  return { values, codes: column.codes };
}

const ofDictionaries = new WeakMap<SharedColumn, { additions: number; values: Float64Array }>();

function ofDictionary(column: SharedColumn): Float64Array {
  const { additions, values: texts } = column.dictionary;
  let known = ofDictionaries.get(column);
  if (known?.additions !== additions) {
    const codes = [...texts.keys()].filter((code) => texts[code]);
    const { digits } = digitsOfTexts(column, codes, (code) => texts[code]!, 0);
    // No value and the empty text keep a zero, which no digit is below.
    known = { additions, values: new Float64Array(texts.length) };
    for (const [index, code] of codes.entries()) known.values[code] = digits[index]!;
    ofDictionaries.set(column, known);
  }
  return known.values;
}

/** What all of a column's values began with when its digits were first taken. */
const prefixes = new WeakMap<TextColumn, Buffer>();

/** Only the rows that have been written since the last call are read. */
function ofText(table: Table, column: TextColumn): Float64Array {
  if (column.derived && column.isDerivedWhole) return column.derived;
  const slots = table.slots();
  const { units, starts, lengths } = column.arena;
  if (!column.derived) {
    const first = starts[slots[0]!]!;
    prefixes.set(column, Buffer.from(units.subarray(first, first + commonBytes(column, slots))));
    column.derived = new Float64Array(starts.length).fill(NaN);
  }
  const { derived } = column;
  const prefix = prefixes.get(column)!;
  for (let index = 0; index < slots.length; index++) {
    const slot = slots[index]!;
    if (!Number.isNaN(derived[slot])) continue;
    const start = starts[slot]!;
    let shared = 0;
    while (
      shared < prefix.length &&
      shared < lengths[slot]! &&
      units[start + shared] === prefix[shared]
    )
      shared++;
    if (shared < prefix.length) {
      column.derived = undefined;
      return ofText(table, column);
    }
    derived[slot] = digitOfBytes(units, start + shared, start + lengths[slot]!, 0);
  }
  column.isDerivedWhole = true;
  return derived;
}
