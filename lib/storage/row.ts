import type { Cell, ColumnType, Health, HealthStatus } from '@/lib/api/window';

/**
 * How a field is held. `shared` values repeat and are kept once; `text` is nearly unique to its
 * row; a `list` holds several shared values.
 */
export type Storage = 'number' | 'text' | 'shared' | 'list';

export type Value = Cell | readonly string[];

export interface FieldSpec {
  id: string;
  storage: Storage;
}

/** The fields that every row has. A label is the entry `key=value`. */
export interface BaseRow {
  cluster: string;
  namespace: string;
  name: string;
  uid: string;
  resourceVersion: string;
  /** In milliseconds. */
  created: number | null;
  labels: readonly string[];
  images: readonly string[];
  health: string | null;
  healthMessage: string | null;
  /**
   * Since when its health has been what it is, according to the object's own status, in
   * milliseconds.
   */
  healthSince: number | null;
  /** Both are `Kind/name`. */
  owner: string | null;
  workload: string | null;
  /**
   * Each address has a space before and after. A list column's dictionary would cost 80 bytes for
   * each pod.
   */
  addresses: string;
  /** Changes when anything but the status does. */
  fingerprint: number | null;
}

/** A row read out of its columns. A field that its cluster's version lacks may be missing. */
export type StoredRow = BaseRow & Readonly<Record<string, Value | undefined>>;

export const BASE_STORAGE: Record<keyof BaseRow, Storage> = {
  cluster: 'shared',
  namespace: 'shared',
  name: 'text',
  uid: 'text',
  resourceVersion: 'text',
  created: 'number',
  labels: 'list',
  images: 'list',
  health: 'shared',
  healthMessage: 'shared',
  healthSince: 'number',
  owner: 'shared',
  workload: 'shared',
  addresses: 'text',
  fingerprint: 'number',
};

/** The field that holds a column's cells. Times are held as milliseconds. */
export function cellField(column: { id: string; type: ColumnType; unique?: boolean }): FieldSpec {
  const isNumeric = column.type === 'number' || column.type === 'time';
  const storage = isNumeric ? 'number' : column.unique ? 'text' : 'shared';
  // Clusters may disagree on a custom column's type, and then each has its own field.
  return { id: `cell:${column.type}:${storage}:${column.id}`, storage };
}

/** The field that holds what a field selector tests. */
export function selectorField(path: string): FieldSpec {
  // One for each object or nearly so, which a dictionary would only make larger.
  const isUnique = /^status\.podIP|^involvedObject\.(uid|name|resourceVersion)$/.test(path);
  return { id: `field:${path}`, storage: isUnique ? 'text' : 'shared' };
}

export function traitField(trait: string): FieldSpec {
  return { id: `trait:${trait}`, storage: 'shared' };
}

export function labelValueOf(row: StoredRow, key: string): string | null {
  const prefix = `${key}=`;
  return row.labels.find((label) => label.startsWith(prefix))?.slice(prefix.length) ?? null;
}

/**
 * An object with these fields and no values, to be copied for each row. V8 turns an object that
 * gets this many fields one by one into a hash table, which is three times the size and slower to
 * read.
 */
export function blankRow(ids: Iterable<string>): Record<string, Value> {
  return JSON.parse(JSON.stringify(Object.fromEntries([...ids].map((id) => [id, null]))));
}

/** The health that a row's two fields hold. */
export function healthFrom(status: Value | undefined, message: Value | undefined): Health | null {
  return status ? { status: status as HealthStatus, message: `${message ?? ''}` } : null;
}
