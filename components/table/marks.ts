import type { Row } from '@/lib/api/window';

/**
 * The rows that are checked for an action, by `rowKey`. They stay checked when they scroll out of
 * view.
 */
export interface CheckedRows {
  rows: ReadonlyMap<string, Row>;
  /** With `isRange`, checks all rows from the one last toggled to this one. */
  toggle: (row: Row, isRange: boolean) => void;
  /** Checks every row of the result, or unchecks all if any is checked. */
  toggleAll: () => void;
}
