import clsx from 'clsx';
import { TriangleAlert } from 'lucide-react';
import { type ReactNode, type RefObject, useEffect, useRef } from 'react';
import { ClusterName } from '@/components/fleet/cluster-name';
import { HealthBadge } from '@/components/fleet/health';
import { Age } from '@/components/ui/age';
import type { Cell, Row } from '@/lib/api/window';
import { cellOf, healthReason, isNumeric, type TableColumn, textOf } from './columns';
import { UsageCell } from './usage-cell';

const GLOW_MS = 1600;

/**
 * Highlights a changed cell, unless the value is or was undefined. A CSS animation would restart
 * whenever the row moved.
 */
function useGlow(value: Cell | undefined): RefObject<HTMLDivElement | null> {
  const cell = useRef<HTMLDivElement>(null);
  const shown = useRef(value);
  useEffect(() => {
    const before = shown.current;
    shown.current = value;
    if (before === value || before === undefined || value === undefined) return;
    if (matchMedia('(prefers-reduced-motion: reduce)').matches) return;
    cell.current?.animate([{ backgroundColor: 'var(--glow)', offset: 0 }], GLOW_MS);
  }, [value]);
  return cell;
}

interface Props {
  row: Row;
  column: TableColumn;
  /** Rendered after the value, at the end of the cell. */
  children?: ReactNode;
}

export function TableCell({ row, column, children }: Props): ReactNode {
  const value = cellOf(row, column.id);
  return (
    <div
      ref={useGlow(column.isUsage || column.isPending ? undefined : value)}
      role="gridcell"
      className={clsx(
        'flex min-w-0 items-center gap-2 overflow-hidden px-3',
        isNumeric(column) && 'justify-end tabular-nums',
        column.id === 'name' ? 'font-medium' : 'text-muted',
      )}
    >
      <CellValue row={row} column={column} value={value} />
      {children}
    </div>
  );
}

function CellValue({ row, column, value }: Props & { value: Cell }) {
  if (value === null && column.isPending) {
    return <span role="img" aria-label="Not read yet" className="h-2.5 w-12 rounded bg-hover" />;
  }
  if (value === null || value === '<none>') return <span className="text-faint">–</span>;
  if (column.id === 'cluster') return <ClusterName name={row.cluster} />;
  if (column.id === 'health' && row.health) {
    return (
      <span title={row.health.message} className="flex min-w-0 gap-2 max-sm:overflow-hidden">
        <HealthBadge status={row.health.status} />
        {healthReason(row) && <span className="truncate">{healthReason(row)}</span>}
      </span>
    );
  }
  if (column.id === 'type' && value === 'Warning') {
    return (
      <span className="flex items-center gap-1.5 text-warn">
        <TriangleAlert />
        Warning
      </span>
    );
  }
  if (column.isUsage && column.unit && typeof value === 'number') {
    return <UsageCell row={row} id={column.id} unit={column.unit} value={value} />;
  }
  const text = textOf(value, column);
  if (column.type === 'time') return <Age time={text} />;
  return (
    <span title={text} className={clsx('truncate', /^[\d./]+$/.test(text) && 'tabular-nums')}>
      {text}
    </span>
  );
}
