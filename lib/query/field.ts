import type { Cell } from '@/lib/api/window';
import { labelValueOf, type StoredRow } from '@/lib/storage/row';

/** Something with one value for each row, which a query can test, sort by or show. */
export interface Field {
  /** The table's field. For `labels`, `labelKey` says which one. */
  id: string;
  labelKey?: string;
  /** Turns what is stored into what is meant, for a value that depends on the time. */
  present?: (stored: Cell) => Cell;
}

export function labelField(labelKey: string): Field {
  return { id: 'labels', labelKey };
}

export function readField({ id, labelKey, present }: Field, row: StoredRow): Cell {
  if (labelKey !== undefined) return labelValueOf(row, labelKey);
  const stored = (row[id] ?? null) as Cell;
  return present ? present(stored) : stored;
}
