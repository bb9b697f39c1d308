import { useCallback, useEffect, useMemo, useRef, useState } from 'react';
import { getJson, urlOf } from '@/components/data/http';
import { decidingKey, subjectOf } from '@/components/fleet/key-coverage';
import type { CheckedRows } from '@/components/table/row-checkbox';
import { rowKey } from '@/components/table/rows';
import { formatCount } from '@/components/ui/format';
import { messageOf } from '@/lib/api/errors';
import type { WindowParameters } from '@/lib/api/requests';
import { MOST_TARGETS } from '@/lib/api/values/actions';
import type { Row, RowWindow } from '@/lib/api/window';

const NONE: ReadonlyMap<string, Row> = new Map();
const TIMEOUT_MS = 15_000;

const entryOf = (row: Row) => [rowKey(row), row] as const;

interface CheckedRowsState {
  checkedRows: CheckedRows;
  /** Why "select all" failed, or ''. */
  problem: string;
  clear: () => void;
}

/**
 * Tracks the checked rows. A check refers to that object, not to a later one with the same name.
 */
export function useCheckedRows(
  request: WindowParameters,
  window: RowWindow | undefined,
  paused: boolean,
): CheckedRowsState {
  const [rows, setRows] = useState(NONE);
  const [problem, setProblem] = useState('');
  const anchor = useRef('');
  const inView = useRef<Row[]>([]);
  useEffect(() => {
    inView.current = window?.rows ?? [];
  }, [window]);

  const clear = useCallback(() => {
    setRows(NONE);
    setProblem('');
  }, []);

  const toggle = useCallback((row: Row, isRange: boolean) => {
    const key = rowKey(row);
    const keys = inView.current.map(rowKey);
    const ends = [keys.indexOf(anchor.current), keys.indexOf(key)];
    const range =
      isRange &&
      !ends.includes(-1) &&
      inView.current.slice(Math.min(...ends), Math.max(...ends) + 1);
    anchor.current = key;
    setProblem('');
    setRows((now) => {
      const next = new Map([...now, ...(range || [row]).map(entryOf)]);
      if (!range && now.has(key)) next.delete(key);
      return next;
    });
  }, []);

  const allUrl = urlOf('/api/rows', { ...request, offset: 0, limit: MOST_TARGETS });
  const pausedTotal = paused ? window?.total : undefined;
  const isPausedEarly =
    paused && window !== undefined && decidingKey(window.coverage) !== undefined;
  const checkedRows = useMemo(() => {
    async function checkAll() {
      if (isPausedEarly) {
        return setProblem(
          'The table was paused before all matches were found. Resume it to select all.',
        );
      }
      if (pausedTotal === inView.current.length)
        return setRows(new Map(inView.current.map(entryOf)));
      if (pausedTotal !== undefined) {
        return setProblem(
          'A paused table holds only the rows near those in view. Resume it to select all.',
        );
      }
      const all = await getJson<RowWindow>(allUrl, AbortSignal.timeout(TIMEOUT_MS));
      const awaited = decidingKey(all.coverage);
      if (awaited) {
        return setProblem(
          `Still reading ${subjectOf(awaited)}, so it is not yet known which rows match. Select all when that is done.`,
        );
      }
      if (all.total <= MOST_TARGETS) return setRows(new Map(all.rows.map(entryOf)));
      setProblem(
        `One action takes up to ${formatCount(MOST_TARGETS)} objects, and ${formatCount(all.total)} match. Narrow the query.`,
      );
    }
    function toggleAll() {
      clear();
      if (rows.size === 0) checkAll().catch((error) => setProblem(messageOf(error)));
    }
    return { rows, toggle, toggleAll };
  }, [rows, toggle, clear, allUrl, pausedTotal, isPausedEarly]);
  return { checkedRows, problem, clear };
}
