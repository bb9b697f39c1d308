import { allows, type Grants } from '@/lib/access/scope';
import type { Cell } from '@/lib/api/window';
import { labelValueOf, type StoredRow } from '@/lib/storage/row';

/**
 * Gives a value of the object that has this name in this cluster. Scans remember its answers, so
 * once a value has changed, new queries must be given another function.
 */
export type LookUp = (cluster: string, name: string) => string | null;

/** Something with one value for each row, which a query can test, sort by or show. */
export interface Field {
  /** The table's field. For `labels`, `labelKey` says which one. */
  id: string;
  labelKey?: string;
  /** Turns what is stored into what is meant. */
  present?: (stored: Cell) => Cell;
  /** For a join: what is stored is the name of another object, and the value is that object's. */
  lookUp?: LookUp;
  /** For a field of numbers that takes a permission of its own. Elsewhere it has no value. */
  grants?: Grants;
}

export function labelField(labelKey: string): Field {
  return { id: 'labels', labelKey };
}

/** Whether the field's value is just what its column holds. */
export function isAsStored({ labelKey, present, lookUp, grants }: Field): boolean {
  return labelKey === undefined && !present && !lookUp && !grants;
}

export function readField({ id, labelKey, present, lookUp, grants }: Field, row: StoredRow): Cell {
  if (labelKey !== undefined) return labelValueOf(row, labelKey);
  if (grants && !allows(grants, row.cluster, row.namespace)) return null;
  const stored = (row[id] ?? null) as Cell;
  if (lookUp) return lookUp(row.cluster, `${stored ?? ''}`);
  return present ? present(stored) : stored;
}
