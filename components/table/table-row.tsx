import clsx from 'clsx';
import { memo, type ReactNode } from 'react';
import { useDrawnAfter } from '@/components/hooks/use-drawn-after';
import { Age } from '@/components/ui/age';
import type { Column, Row } from '@/lib/api/window';
import { RowCheckbox, type CheckedRows } from './row-checkbox';
import type { Staleness } from './rows';
import { TableCell } from './table-cell';

/** With its size fixed and contained, a row is laid out in one pass and painted on its own. */
const ROW =
  'grid h-8 grid-cols-(--columns) grid-rows-[100%] border-b border-line-soft pl-1 contain-strict';

/** The header is row 1. */
const ariaIndex = (index: number) => index + 2;

interface CellsProps {
  row: Row;
  columns: Column[];
  staleness: Staleness | undefined;
  isChecked: boolean;
  onCheck: CheckedRows['toggle'] | undefined;
}

interface Props extends CellsProps {
  id: string | undefined;
  index: number;
  /** How many animation frames a new row waits before it renders. */
  delay: number;
  selected: boolean;
  onOpen: (row: Row) => void;
}

export function TableRow({ id, index, delay, selected, onOpen, ...cells }: Props): ReactNode {
  const isDrawn = useDrawnAfter(delay);
  if (!isDrawn) return <div className="h-8" />;
  return (
    <div
      id={id}
      role="row"
      aria-rowindex={ariaIndex(index)}
      aria-selected={selected}
      data-version={cells.row.resourceVersion}
      // Selecting a name to copy it must not open the row.
      onClick={() => getSelection()?.type !== 'Range' && onOpen(cells.row)}
      className={clsx(
        ROW,
        'cursor-pointer',
        selected ? 'bg-accent-soft shadow-[inset_2px_0_var(--accent)]' : 'hover:bg-panel',
        cells.isChecked && !selected && 'bg-panel',
        cells.staleness && 'not-current hatched',
      )}
    >
      <Cells {...cells} />
    </div>
  );
}

/** A row that has only moved, or been selected, renders none of its cells again. */
const Cells = memo(function Cells({ row, columns, staleness, isChecked, onCheck }: CellsProps) {
  return columns.map((column, index) => (
    <TableCell key={column.id} row={row} column={column}>
      {index === 0 && onCheck && (
        <RowCheckbox
          isInRow
          label={`Select ${row.name} in ${row.cluster}`}
          state={isChecked}
          onToggle={(isRange) => onCheck(row, isRange)}
        />
      )}
      {index === 0 && staleness && (
        <span className="ml-auto shrink-0 rounded border border-line-strong bg-canvas px-1 text-[11px] leading-4 font-normal">
          <span className="max-sm:sr-only">{staleness.state}</span> <Age time={staleness.since} />
        </span>
      )}
    </TableCell>
  ));
});

/** A placeholder for a row whose window has not arrived. */
export function PendingRow({ index, columns }: { index: number; columns: Column[] }): ReactNode {
  return (
    <div role="row" aria-rowindex={ariaIndex(index)} aria-busy className={ROW}>
      {columns.map(({ id }) => (
        <div key={id} role="gridcell" className="mx-3 my-[11px] rounded bg-hover" />
      ))}
    </div>
  );
}
