import clsx from 'clsx';
import { ArrowDown, ArrowUp, HeartPulse } from 'lucide-react';
import { memo } from 'react';
import { isNumeric, MIN_COLUMN_WIDTH, type TableColumn } from './columns';
import { ResizeHandle } from './resize-handle';
import { RowCheckbox, type CheckedRows } from './row-checkbox';
import { directionOf, nextSort, sortedColumn, sortKeys } from './sorting';

export interface HeaderProps {
  columns: TableColumn[];
  widths: number[];
  sort: string;
  /** Undefined if the rows cannot be acted on. */
  checkedRows: CheckedRows | undefined;
  onSort: (sort: string) => void;
  onResize: (id: string, width: number | null) => void;
}

export const TableHeader = memo(function TableHeader(
  props: HeaderProps & { areAllChecked: boolean },
) {
  const { columns, widths, sort, checkedRows, areAllChecked, onSort, onResize } = props;
  const leading = sortedColumn(sortKeys(sort)[0] ?? '');
  return (
    <div role="rowgroup" className="sticky top-0 z-10">
      <div
        role="row"
        aria-rowindex={1}
        className="group/header grid h-8 grid-cols-(--columns) border-b bg-panel pl-1 text-xs font-medium text-muted select-none group-focus-visible/grid:border-accent"
      >
        {columns.map((column, index) => {
          const direction = directionOf(sort, column);
          const Arrow = direction === 'ascending' ? ArrowUp : ArrowDown;
          return (
            <div
              key={column.id}
              role="columnheader"
              aria-label={column.title}
              aria-sort={column.id === leading ? direction : undefined}
              className="relative flex min-w-0"
            >
              {index === 0 && checkedRows && (
                <RowCheckbox
                  label="Select all rows"
                  state={areAllChecked || (checkedRows.rows.size > 0 && 'some')}
                  onToggle={checkedRows.toggleAll}
                />
              )}
              <button
                type="button"
                title={`Sort by ${column.title}. Shift adds it to the sort.`}
                onClick={({ shiftKey }) => onSort(nextSort(sort, column, shiftKey))}
                className={clsx(
                  'flex min-w-0 flex-1 items-center gap-1 px-3 hover:text-ink',
                  isNumeric(column) && 'flex-row-reverse',
                  direction && 'text-ink',
                )}
              >
                {column.id === 'health' && !direction && <HeartPulse className="sm:hidden" />}
                <span className={clsx('truncate', column.id === 'health' && 'max-sm:sr-only')}>
                  {column.heading ?? column.title}
                </span>
                {direction && <Arrow className="size-3 text-accent" />}
              </button>
              <ResizeHandle
                title={column.title}
                width={widths[index] ?? MIN_COLUMN_WIDTH}
                onResize={(width) => onResize(column.id, width)}
              />
            </div>
          );
        })}
      </div>
    </div>
  );
});
