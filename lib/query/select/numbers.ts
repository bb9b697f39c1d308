import type { Field } from '@/lib/query/field';
import type { Table } from '@/lib/storage/table';
import { scanScope } from './scan-scope';
import { scratch } from './scratch';

const workingNumbers = scratch(Float64Array);
const workingSlots = scratch(Uint32Array);

/**
 * A field of numbers for each of the slots, with `none` where there is no value. The result is
 * valid until the next call.
 */
export function numbersOf(
  table: Table,
  { id, grants }: Field,
  slots: Uint32Array,
  none = NaN,
): Float64Array {
  const values = workingNumbers(slots.length);
  const column = table.column(id);
  if (column?.storage !== 'number') return values.fill(none);
  const { numbers } = column;
  for (let index = 0; index < slots.length; index++) {
    const value = numbers[slots[index]!]!;
    values[index] = Number.isNaN(value) ? none : value;
  }
  const granted = grants ? scanScope(table, grants, slots, workingSlots(slots.length)) : slots;
  if (granted.length === slots.length) return values;
  for (let index = 0, next = 0; index < slots.length; index++) {
    if (slots[index] === granted[next]) next++;
    else values[index] = none;
  }
  return values;
}
