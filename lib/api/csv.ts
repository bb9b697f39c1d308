import { isAccountedFor, type Coverage } from './coverage';
import type { Cell } from './window';

/** Excel reads a file as UTF-8 only if it begins with this. */
export const BYTE_ORDER_MARK = '\ufeff';

/**
 * What makes a spreadsheet take text for a formula: at the start of a cell, and also after a
 * semicolon, a tab or a line break, where a spreadsheet set for another separator starts a cell.
 */
const FORMULA_START = /(^|[;\t\r\n])((?:[^\S\t\r\n]|")*[=+\-@\uff1d\uff0b\uff0d\uff20])/g;

/** One line of CSV, in which text stays text. */
export function csvLine(cells: Cell[]): string {
  return `${cells.map(csvCell).join(',')}\r\n`;
}

function csvCell(cell: Cell): string {
  if (typeof cell !== 'string') return `${cell ?? ''}`;
  const inert = cell.replace(FORMULA_START, "$1'$2");
  return /[",;\s]/.test(inert) ? `"${inert.replaceAll('"', '""')}"` : inert;
}

/** A last column, with which a file says what the page's notices would. */
export interface StateColumn {
  title: string;
  /** By cluster. */
  states: [cluster: string, state: string][];
}

/** Undefined unless rows are missing or old, as those of a paused cluster are missing. */
export function stateColumnOf({ complete, clusters }: Coverage): StateColumn | undefined {
  const paused = clusters.filter(({ state }) => state === 'paused').map(({ name }) => name);
  if (complete && paused.length === 0) return undefined;
  return {
    title: `Cluster state${paused.length > 0 ? ` (paused, and left out: ${paused.join(', ')})` : ''}`,
    states: clusters.map(({ name, state, since }) => [
      name,
      isAccountedFor(state) ? state : `${state} since ${since}`,
    ]),
  };
}
