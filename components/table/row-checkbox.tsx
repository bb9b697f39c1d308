import clsx from 'clsx';
import type { ReactNode } from 'react';
import type { Row } from '@/lib/api/window';

/** The width that the checkbox adds to the first column. */
export const CHECKBOX_WIDTH = 24;

interface Props {
  label: string;
  state: boolean | 'some';
  /** A row's checkbox is not a tab stop, because the keyboard reaches it through the row cursor. */
  isInRow?: boolean;
  onToggle: (isRange: boolean) => void;
}

export function RowCheckbox({ label, state, isInRow, onToggle }: Props): ReactNode {
  return (
    <label
      onClick={(event) => event.stopPropagation()}
      className={clsx(
        'order-first flex h-8 shrink-0 cursor-pointer items-center pl-3 select-none',
        isInRow && '-ml-3 pr-1',
      )}
    >
      <input
        type="checkbox"
        aria-label={label}
        tabIndex={isInRow ? -1 : 0}
        checked={state === true}
        ref={(box) => void (box && (box.indeterminate = state === 'some'))}
        // The focus stays off the box, so that Enter still opens the selected row.
        onMouseDown={(event) => event.preventDefault()}
        onChange={({ nativeEvent }) =>
          onToggle(nativeEvent instanceof MouseEvent && nativeEvent.shiftKey)
        }
        className={clsx(
          'cursor-pointer accent-accent focus-visible:outline-offset-1',
          !state && 'opacity-50 hover:opacity-100',
        )}
      />
    </label>
  );
}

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
