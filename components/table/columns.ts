import { formatAmount } from '@/components/ui/amounts';
import type { Cell, Column, Row } from '@/lib/api/window';
import { isPath } from '@/lib/formats/keys';
import { stepsOf } from '@/lib/formats/path-steps';

export interface TableColumn extends Column {
  /** What the header shows, where the title is too long for that. */
  heading?: string;
  /** Its cells are measured, and so change all the time and can be old. */
  isUsage?: boolean;
  /** Its values are still being read, so an empty cell may yet get one. */
  isPending?: boolean;
}

/** The columns that come from the row itself. No kind has a column with one of their ids. */
export const FIXED_COLUMNS: Column[] = [
  { id: 'name', title: 'Name', type: 'string' },
  { id: 'health', title: 'Health', type: 'string' },
  { id: 'cluster', title: 'Cluster', type: 'string' },
  { id: 'namespace', title: 'Namespace', type: 'string' },
];

export const MIN_COLUMN_WIDTH = 56;
export const MAX_COLUMN_WIDTH = 1600;

export function clampWidth(width: number): number {
  return Math.round(Math.max(MIN_COLUMN_WIDTH, Math.min(MAX_COLUMN_WIDTH, width)));
}

export function cellOf(row: Row, id: string): Cell {
  if (id === 'name' || id === 'cluster' || id === 'namespace') return row[id];
  if (id === 'health') return row.health?.status ?? null;
  return Object.hasOwn(row.cells, id) ? (row.cells[id] ?? null) : null;
}

/**
 * The health message to show. With a Status column, only a Degraded message that the column lacks
 * is shown.
 */
export function healthReason({ health, cells }: Row): string {
  if (!health || health.status === 'Healthy' || health.message === health.status) return '';
  if (!('status' in cells)) return health.message;
  const addsInformation =
    health.status === 'Degraded' && !`${cells.status}`.includes(health.message);
  return addsInformation ? health.message : '';
}

/** A cell as text, with the unit of an amount. */
export function textOf(cell: Cell, { unit }: Column): string {
  return unit && typeof cell === 'number' ? formatAmount(cell, unit) : String(cell ?? '');
}

/** The title, or for a field path as much of its end as tells it from the other columns. */
export function headingOf({ id, title }: Column, all: Column[]): string {
  if (!isPath(id)) return title;
  const steps = stepsOf(id);
  const fields = [...steps.keys()].filter((index) => steps[index]!.startsWith('.'));
  const endings = fields.slice(1, -1).map((index) => steps.slice(index).join(''));
  const isOwn = (ending: string) => !all.some((one) => one.id !== id && one.id.endsWith(ending));
  const ending = endings.findLast(isOwn);
  return ending ? `…${ending.slice(1)}` : id;
}

export function isNumeric({ type }: Column): boolean {
  return type !== 'string';
}

const CHARACTER_WIDTH = 6.9;
/** The cell's padding, and slack for a short word of wide letters. */
const PADDING = 33;
const ICON_WIDTH = 16;
/** Room for the longest status, so that a change of health never moves the columns. */
const HEALTH_WIDTH = 120;
/** Room for an amount and its bar. */
const USAGE_WIDTH = 112;

function widthOfCell(row: Row, column: TableColumn): number {
  const { id, type } = column;
  if (column.isUsage && column.unit !== 'percent') return USAGE_WIDTH;
  if (type === 'time') return 72;
  if (id === 'health') {
    return Math.min(300, HEALTH_WIDTH + healthReason(row).length * CHARACTER_WIDTH);
  }
  const text = textOf(cellOf(row, id), column).length * CHARACTER_WIDTH + PADDING;
  if (id === 'cluster' || id === 'type') return Math.min(300, text + ICON_WIDTH);
  return Math.min(id === 'message' ? 640 : 360, text);
}

/** An estimate, from lengths alone, of the width that shows the title and these rows. */
export function fittingWidth(column: TableColumn, rows: Row[]): number {
  const title = (column.heading ?? column.title).length * CHARACTER_WIDTH + PADDING + 4;
  return clampWidth(rows.reduce((width, row) => Math.max(width, widthOfCell(row, column)), title));
}
