import type { Cell } from '@/lib/api/window';
import { naturalKey } from '@/lib/kube/text';
import type { StoredRow } from '@/lib/storage/row';
import { readField, type Field } from './field';

/** One step of an order. With `rank` it compares numbers, and otherwise text in natural order. */
export interface SortStep {
  field: Field;
  descending: boolean;
  rank?: (value: Cell) => number;
}

/** It ends in cluster, namespace and name, so no two rows tie. */
export type Order = SortStep[];

/** As much of an order as comparing keys takes. It survives JSON. */
export type Directions = Pick<SortStep, 'descending'>[];

export function directionsOf(order: Order): Directions {
  return order.map(({ descending }) => ({ descending }));
}

/** A row's place in an order: one value for each step. It survives JSON. */
export type SortKey = (number | string)[];

/** The rank of a cell without a value, which sorts before all others. */
export const NO_RANK = -Number.MAX_VALUE;

export function sortKeyOf(order: Order, row: StoredRow): SortKey {
  return order.map((step) => sortValueOf(step, row));
}

function sortValueOf({ field, rank }: SortStep, row: StoredRow): number | string {
  const value = readField(field, row);
  return rank ? rank(value) : naturalKey(`${value ?? ''}`);
}

/** As `compareKeys` with the row's key, of which it mostly needs only the first value. */
export function compareRow(order: Order, row: StoredRow, key: SortKey): number {
  for (let step = 0; step < order.length; step++) {
    const value = sortValueOf(order[step]!, row);
    if (value !== key[step]) return value < key[step]! === order[step]!.descending ? 1 : -1;
  }
  return 0;
}

export function compareKeys(order: Directions, left: SortKey, right: SortKey): number {
  for (let step = 0; step < order.length; step++) {
    if (left[step] === right[step]) continue;
    return left[step]! < right[step]! === order[step]!.descending ? 1 : -1;
  }
  return 0;
}
