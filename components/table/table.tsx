import clsx from 'clsx';
import {
  type CSSProperties,
  type ReactNode,
  type RefObject,
  useEffect,
  useId,
  useLayoutEffect,
  useMemo,
} from 'react';
import type { KeyName } from '@/components/hooks/use-hotkeys';
import type { Row, RowWindow } from '@/lib/api/window';
import { bodyHeight, drawingDelay, type RowRange } from './geometry';
import { CHECKBOX_WIDTH } from './row-checkbox';
import { rowAt, rowKey, stalenessByCluster } from './rows';
import { type HeaderProps, TableHeader } from './table-header';
import { PendingRow, TableRow } from './table-row';
import { useRowCursor } from './use-row-cursor';
import { useViewport } from './use-viewport';

/** The first column makes room for the age of stale rows, so that it hides no name. */
const STALE_BADGE_WIDTH = 88;

/** The `--widest-*` limits are set by the `phone-columns` class, on narrow screens only. */
function trackOf(width: number, id: string | undefined, isFirst: boolean): string {
  const limit = isFirst ? 'first' : (id === 'health' || id === 'cluster') && id;
  return limit ? `min(${width}px, var(--widest-${limit}, ${width}px))` : `${width}px`;
}

interface Props extends HeaderProps {
  grid: RefObject<HTMLDivElement | null>;
  label: string;
  window: RowWindow;
  /** Identifies the query and the sort. A change scrolls the table back to its top. */
  view: string;
  /** When the page stopped being live, or ''. */
  lostAt: string;
  /** True if the rows are about to be replaced, or belong to an earlier request. */
  outdated: boolean;
  openKey: string | null;
  onOpen: (row: Row, history: 'push' | 'replace') => void;
  onRowKey: (key: KeyName, row: Row) => unknown;
  onRange: (range: RowRange) => void;
}

/** Renders the visible rows of a window, with a scrollbar that spans the whole result. */
export function Table(props: Props): ReactNode {
  const {
    grid,
    label,
    window,
    view,
    lostAt,
    outdated,
    openKey,
    onOpen,
    onRowKey,
    onRange,
    ...header
  } = props;
  const { columns, widths, checkedRows } = header;
  const selectedId = useId();
  const viewport = useViewport(grid, window.total);
  const selected = useRowCursor({ grid, window, viewport, openKey, onOpen, onRowKey, checkedRows });
  const stale = useMemo(
    () => stalenessByCluster(window.coverage, lostAt),
    [window.coverage, lostAt],
  );

  const { start, end } = viewport.visible;
  useEffect(() => onRange({ start, end }), [onRange, start, end]);
  useLayoutEffect(() => {
    grid.current?.scrollTo({ top: 0 });
  }, [grid, view]);

  const { drawn } = viewport;
  const rows = Array.from({ length: drawn.end - drawn.start }, (_, place) => {
    const index = drawn.start + place;
    const row = rowAt(window, index);
    if (!row) return <PendingRow key={place} index={index} columns={columns} />;
    return (
      <TableRow
        key={rowKey(row)}
        id={index === selected ? selectedId : undefined}
        index={index}
        delay={drawingDelay(index, viewport.visible)}
        row={row}
        columns={columns}
        staleness={stale.get(row.cluster)}
        selected={index === selected}
        isChecked={checkedRows?.rows.has(rowKey(row)) ?? false}
        onCheck={checkedRows?.toggle}
        onOpen={(clicked) => onOpen(clicked, 'push')}
      />
    );
  });
  const showsSelected = selected >= drawn.start && selected < drawn.end && rowAt(window, selected);

  const badge = window.rows.some(({ cluster }) => stale.has(cluster)) ? STALE_BADGE_WIDTH : 0;
  const extra = badge + (checkedRows ? CHECKBOX_WIDTH : 0);
  const tracks = widths.map((width, index) =>
    trackOf(index === 0 ? width + extra : width, columns[index]?.id, index === 0),
  );
  const layout = {
    '--columns': tracks.join(' '),
    '--first-width': `${(widths[0] ?? 0) + extra}px`,
    '--cluster-width': `${widths[columns.findIndex(({ id }) => id === 'cluster')] ?? 0}px`,
    minWidth: `calc(${['4px', ...tracks].join(' + ')})`,
  } as CSSProperties;
  return (
    <div
      ref={grid}
      role="grid"
      tabIndex={0}
      aria-label={label}
      aria-rowcount={window.total + 1}
      aria-colcount={columns.length}
      aria-activedescendant={showsSelected ? selectedId : undefined}
      className="group/grid min-h-0 flex-1 overflow-auto overscroll-none outline-none [overflow-anchor:none]"
    >
      <div style={layout} className="max-sm:phone-columns">
        <TableHeader
          {...header}
          areAllChecked={
            checkedRows?.rows.size === window.total &&
            window.rows.every((row) => checkedRows.rows.has(rowKey(row)))
          }
        />
        <div style={{ height: bodyHeight(window.total) }} className="overflow-clip">
          <div
            role="rowgroup"
            style={{ top: viewport.drawnTop }}
            className={clsx('relative', outdated && 'not-current')}
          >
            {rows}
          </div>
        </div>
      </div>
    </div>
  );
}
