import { type RefObject, useEffect, useEffectEvent, useRef, useState } from 'react';
import { useHotkeys, type KeyName } from '@/components/hooks/use-hotkeys';
import type { Row, RowWindow } from '@/lib/api/window';
import type { CheckedRows } from './row-checkbox';
import { rowAt, rowKey } from './rows';
import type { Viewport } from './use-viewport';

interface Options {
  grid: RefObject<HTMLElement | null>;
  window: RowWindow;
  viewport: Viewport;
  /** The row in the drawer. While there is one, the drawer follows the cursor. */
  openKey: string | null;
  onOpen: (row: Row, history: 'push' | 'replace') => void;
  checkedRows: CheckedRows | undefined;
  /** Acts on the row under the cursor. It returns false to leave the key to others. */
  onRowKey: (key: KeyName, row: Row) => unknown;
}

/** Arrows and paging keys scroll the drawer while it has the focus. */
const isInDrawer = (target: Element) => target.closest('aside') !== null;

/**
 * Returns the index of the selected row, or -1. The selection follows the object when its row
 * moves.
 */
export function useRowCursor({
  grid,
  window,
  viewport,
  openKey,
  onOpen,
  checkedRows,
  onRowKey,
}: Options): number {
  /** A row's key, or the index of a row whose window is still on its way. */
  const [cursor, setCursor] = useState<string | number | null>(openKey);
  const [seenOpenKey, setSeenOpenKey] = useState(openKey);
  if (openKey !== seenOpenKey) {
    setSeenOpenKey(openKey);
    if (openKey) setCursor(openKey);
  }
  const arrived = typeof cursor === 'number' && rowAt(window, cursor);
  const [lateRow, setLateRow] = useState<Row>();
  if (arrived) {
    setCursor(rowKey(arrived));
    setLateRow(arrived);
  }
  const follow = useEffectEvent((row: Row) => openKey && onOpen(row, 'replace'));
  useEffect(() => {
    if (lateRow) follow(lateRow);
  }, [lateRow]);

  const place = cursor === null ? -1 : window.rows.findIndex((row) => rowKey(row) === cursor);
  const index = typeof cursor === 'number' ? cursor : place < 0 ? -1 : window.offset + place;
  const lastIndex = useRef(-1);
  useEffect(() => {
    if (index >= 0) lastIndex.current = index;
  }, [index]);

  function moveTo(wanted: number) {
    const next = Math.max(0, Math.min(window.total - 1, wanted));
    const row = rowAt(window, next);
    setCursor(row ? rowKey(row) : next);
    viewport.reveal(next);
    grid.current?.focus({ preventScroll: true });
    if (row && openKey) onOpen(row, 'replace');
  }

  const { start, end } = viewport.visible;
  function moveBy(step: number) {
    if (index >= 0) return moveTo(index + step);
    // The selected row has gone, so carry on from where it was if that is still in view.
    const last = lastIndex.current;
    moveTo(last >= start && last < end ? last : start);
  }

  function check(isRange: boolean) {
    const row = rowAt(window, index);
    if (row) checkedRows?.toggle(row, isRange);
  }

  const page = Math.max(1, end - start - 2);
  const row = rowAt(window, index < 0 ? start : index);
  const onKey = (key: KeyName) => () => (row ? onRowKey(key, row) : false);
  useHotkeys({
    shell: onKey('shell'),
    files: onKey('files'),
    forward: onKey('forward'),
    next: () => moveBy(1),
    previous: () => moveBy(-1),
    check: (stroke) => check(stroke === 'X'),
    checkAll: () => checkedRows?.toggleAll(),
    step: (stroke, target) => !isInDrawer(target) && moveBy(stroke === 'ArrowDown' ? 1 : -1),
    page: (stroke, target) => !isInDrawer(target) && moveBy(stroke === 'PageDown' ? page : -page),
    first: (stroke, target) => !(stroke === 'Home' && isInDrawer(target)) && moveTo(0),
    last: (stroke, target) => !(stroke === 'End' && isInDrawer(target)) && moveTo(Infinity),
    open(_, target) {
      if (!row || (target !== grid.current && target !== document.body)) return false;
      onOpen(row, 'push');
    },
  });
  return index;
}
