import type { Coverage } from './coverage';

/** Worst first, which is also how `sort=health` orders them. */
export const HEALTH_STATUSES = [
  'Degraded',
  'Missing',
  'Unknown',
  'Progressing',
  'Suspended',
  'Healthy',
] as const;

export type HealthStatus = (typeof HEALTH_STATUSES)[number];

export interface Health {
  status: HealthStatus;
  message: string;
}

/**
 * How a column's cells read and compare. A `number` cell is a number and a `time` cell is
 * RFC 3339; both are null where kubectl prints no value. The others are the string that kubectl
 * prints: `10Gi` for a `quantity`, `5m3s` for a `duration`.
 */
export type ColumnType = 'string' | 'number' | 'time' | 'quantity' | 'duration';

export type Cell = string | number | null;

export interface Column {
  id: string;
  title: string;
  type: ColumnType;
  /** kubectl shows it only with `-o wide`. */
  wide?: boolean;
  /** What the cells of a `number` column count, where they are amounts. */
  unit?: Unit;
}

export type Unit = 'cores' | 'bytes' | 'percent';

/** A column with the id `label:KEY` holds that label's value, or null. */
export const LABEL_COLUMN_PREFIX = 'label:';

export interface Row {
  cluster: string;
  /** Empty for a cluster-scoped object. */
  namespace: string;
  name: string;
  uid: string;
  resourceVersion: string;
  health: Health | null;
  cells: Record<string, Cell>;
}

export const FACET_NAMES = ['cluster', 'namespace', 'health'] as const;

export type FacetName = (typeof FACET_NAMES)[number];

/** Matching rows by value. Rows without a namespace or a health are not counted in that facet. */
export type Facets = Record<FacetName, Record<string, number>>;

/** One page of a query's result, and what is known of the whole. */
export interface RowWindow {
  /** The kind's id, whichever of its names was asked for. */
  kind: string;
  total: number;
  offset: number;
  columns: Column[];
  rows: Row[];
  facets: Facets;
  coverage: Coverage;
}

export function isWindow(value: object): value is RowWindow {
  return 'rows' in value && 'facets' in value;
}
