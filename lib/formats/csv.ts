import { type Options, stringify } from 'csv-stringify/sync';
import { isAccountedFor, type Coverage } from '@/lib/api/coverage';
import type { Cell } from '@/lib/api/window';

/** Excel reads a file as UTF-8 only if it begins with this. */
export const BYTE_ORDER_MARK = '\ufeff';

/**
 * What makes a spreadsheet take text for a formula: at the start of a cell, and also after a
 * semicolon, a tab or a line break, where a spreadsheet set for another separator starts a cell.
 */
const FORMULA_START = /(^|[;\t\r\n])((?:[^\S\t\r\n]|")*[=+\-@\uff1d\uff0b\uff0d\uff20])/g;

/** Most cells cannot hold a formula, and this test is much quicker than the one above. */
const MAY_HOLD_FORMULA = /^\W|[;\s]/;

/** The library's `escape_formulas` looks only at a cell's first character, so the guard is ours. */
const FORMAT: Options = {
  record_delimiter: 'windows',
  quoted_match: /[;\s]/,
  cast: {
    string: (text) => (MAY_HOLD_FORMULA.test(text) ? text.replace(FORMULA_START, "$1'$2") : text),
  },
};

/** One line of CSV, in which no text can be taken for a formula. */
export function csvLine(cells: Cell[]): string {
  return stringify([cells], FORMAT);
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
