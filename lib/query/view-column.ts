import {
  type Cell,
  type Column,
  type Health,
  type Row,
  LABEL_COLUMN_PREFIX,
} from '@/lib/api/window';
import type { TableColumn } from '@/lib/cache/kind-schema';
import type { Glob } from '@/lib/kube/glob';
import { humanDuration, parseDuration } from '@/lib/kube/values/duration';
import { parseQuantity } from '@/lib/kube/values/quantity';
import { splitValues } from '@/lib/kube/values/value-list';
import { healthFrom, type StoredRow } from '@/lib/storage/row';
import { labelField, readField, type Field } from './field';
import type { ValueSource } from './value-source';

/** A column as one query sees it. */
export interface ViewColumn {
  column: Column;
  field: Field;
  /** A value as a number to compare, if this column has such values. */
  measure?: (value: Cell) => number | undefined;
  /** The field holds several values, as `joinValues` writes them. Any of them may match. */
  isList?: boolean;
  /** For a list whose terms test other fields than its own: those fields, in a row with just this value. */
  fieldsWith?: (value: string) => Partial<StoredRow>;
  /** For a list whose values have several spellings: the one that names their group. */
  spell?: (value: string) => string;
  /** Its values are measured, so a row without one does not count as zero. */
  isSampled?: boolean;
  /** Turns a value as it is typed into the way that it is stored. Throws a ParseError at the position. */
  expand?: (glob: Glob, position: number) => Glob;
  /** Where its values come from, if rows do not have them from the start. */
  source?: ValueSource;
}

export const asNumber = (value: Cell): number | undefined =>
  typeof value === 'number' ? value : undefined;
export const asQuantity = (value: Cell): number | undefined => parseQuantity(`${value ?? ''}`);
const asDuration = (value: Cell): number | undefined => parseDuration(`${value ?? ''}`);

export function viewColumnOf(
  { column, field: id, isCustom }: TableColumn,
  now: number,
): ViewColumn {
  switch (column.type) {
    case 'number':
    case 'time':
      return { column, field: { id }, measure: asNumber };
    case 'duration': {
      // One that is still running is stored as its start.
      const present = (stored: Cell): Cell =>
        /^\d{4}-/.test(`${stored}`) ? humanDuration(now - Date.parse(`${stored}`)) : stored;
      return { column, field: { id, present }, measure: asDuration };
    }
    case 'quantity':
      return { column, field: { id }, measure: asQuantity };
    case 'string':
      return { column, field: { id }, measure: isCustom ? asQuantity : undefined };
  }
}

/** Some kinds print no Age, but any can be searched and sorted by it. */
export function withAge(columns: ViewColumn[]): ViewColumn[] {
  if (columns.some(({ column }) => column.id === 'age')) return columns;
  const column: Column = { id: 'age', title: 'Age', type: 'time' };
  return [...columns, { column, field: { id: 'created' }, measure: asNumber }];
}

export function labelColumnOf(key: string): ViewColumn {
  const column: Column = { id: LABEL_COLUMN_PREFIX + key, title: key, type: 'string' };
  return { column, field: labelField(key), measure: asQuantity };
}

/** A field's value as the API gives it. */
export function cellOf(
  { column, isList }: Pick<ViewColumn, 'column' | 'isList'>,
  value: Cell,
): Cell {
  if (isList) return value ? splitValues(value).join(',') : null;
  if (column.type !== 'time' || value === null) return value;
  return new Date(value).toISOString().replace('.000Z', 'Z');
}

/** What kubectl prints in place of a value. */
const BLANK = /^(<none>|<unset>|<unknown>)?$/;

/** A field's distinct values as text. A label's or a path's may be empty, and still is a value. */
export function textsOf(view: ViewColumn, value: Cell): string[] {
  if (view.isList) return [...new Set(splitValues(value))];
  if (value === null) return [];
  const text = `${cellOf(view, value)}`;
  const { labelKey, lookUp } = view.field;
  return labelKey === undefined && !lookUp && BLANK.test(text) ? [] : [text];
}

/** Whether its cells change with the time, as a duration that is still running does. */
export function followsClock({ column }: ViewColumn): boolean {
  return column.type === 'duration';
}

export function healthOfRow({ health, healthMessage }: StoredRow): Health | null {
  return healthFrom(health, healthMessage);
}

export function toRow(stored: StoredRow, columns: ViewColumn[]): Row {
  const { cluster, namespace, name, uid, resourceVersion } = stored;
  const cells = Object.fromEntries(
    columns.map((one) => [one.column.id, cellOf(one, readField(one.field, stored))]),
  );
  return { cluster, namespace, name, uid, resourceVersion, health: healthOfRow(stored), cells };
}
