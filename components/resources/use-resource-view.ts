import { parseAsString, useQueryStates } from 'nuqs';
import { useCallback, useState } from 'react';
import { useRows } from '@/components/data/use-stream';
import { useScope } from '@/components/fleet/use-scope';
import { useDebounced } from '@/components/hooks/use-debounced';
import { withoutHealth } from '@/components/query/health-terms';
import type { CommitQuery } from '@/components/query/use-query-draft';
import { type RowRange, WINDOW_ROWS, windowOffset } from '@/components/table/geometry';
import { sortedColumn, sortKeys } from '@/components/table/sorting';
import { useSavedViews } from '@/components/views/use-saved-views';
import type { LayoutRequest } from '@/lib/api/requests';
import type { Column } from '@/lib/api/window';
import { withoutGoneColumns } from './gone-columns';
import { defaultsOf } from './kind-defaults';
import { labelKeysOf } from './use-column-choice';
import { usePausedWindow } from './use-paused-window';
import { type SteadyRows, useSteadyRows } from './use-steady-rows';

const PARSERS = { q: parseAsString.withDefault(''), sort: parseAsString.withDefault('') };

/** A dragged scrollbar passes many windows that nobody will read. */
const SCROLL_PAUSE_MS = 40;

export interface ResourceView extends SteadyRows {
  /** The request without its offset and limit. */
  request: Omit<LayoutRequest, 'labelSelector' | 'fieldSelector'>;
  /** The ids of columns that the URL names and the kind lacks. The request leaves them out. */
  gone: string[];
  /** Changes when the rows or their order do. */
  viewKey: string;
  /** Counted without the query's health terms. */
  healthCounts: Record<string, number>;
  setQuery: CommitQuery;
  setSort: (sort: string) => void;
  onRange: (range: RowRange) => void;
}

function useWindowOffset(viewKey: string): [number, (range: RowRange) => void] {
  const [wanted, setWanted] = useState(0);
  const [seenKey, setSeenKey] = useState(viewKey);
  if (viewKey !== seenKey) {
    setSeenKey(viewKey);
    setWanted(0);
  }
  const debounced = useDebounced(wanted, SCROLL_PAUSE_MS);
  const onRange = useCallback(
    (range: RowRange) => setWanted((now) => windowOffset(now, range)),
    [],
  );
  return [wanted === 0 ? 0 : debounced, onRange];
}

const idsOf = (columns: Column[] = []): string => columns.map(({ id }) => id).join();

function isViewOf(path: string, q: string): boolean {
  const { pathname, searchParams } = new URL(path, location.origin);
  return pathname === location.pathname && searchParams.get('q') === q;
}

/** The live window of a kind's table, for the query and sort in the URL. */
export function useResourceView(kind: string, columnIds: string[], paused: boolean): ResourceView {
  const [scope] = useScope();
  const [inUrl, setUrl] = useQueryStates(PARSERS, { history: 'push' });
  const isSavedQuery = useSavedViews().some(({ path }) => isViewOf(path, inUrl.q));
  const [kindColumns, setKindColumns] = useState<Column[]>();
  const { q, gone, ...kept } = kindColumns
    ? withoutGoneColumns({ ...inUrl, kind, columnIds, isSavedQuery }, kindColumns)
    : { ...inUrl, gone: [] };
  const sort = kept.sort || defaultsOf(kind).sort;
  const labelColumns = labelKeysOf([...columnIds, ...sortKeys(sort).map(sortedColumn)]).join(',');
  const request = { kind, ...scope, q, sort, labelColumns, fieldColumns: [] };

  const viewKey = JSON.stringify([scope, q, sort]);
  const [offset, onRange] = useWindowOffset(viewKey);
  const latest = useSteadyRows({ ...request, offset, limit: WINDOW_ROWS }, paused);
  const rows = { ...latest, window: usePausedWindow(request, latest.window, paused) };

  // A request that names a removed column is refused, so the columns must come from a plain one.
  const isRefused = latest.failure?.code === 'bad-query' && !latest.window;
  const probe = useRows(isRefused ? { kind, ...scope, limit: 0 } : null).value;
  const known = probe ?? latest.window;
  // A custom kind's columns are complete only when all of its clusters have synced.
  const columns =
    known && !known.coverage.clusters.some(({ state }) => state === 'syncing')
      ? known.columns
      : undefined;
  if (columns && idsOf(columns) !== idsOf(kindColumns)) setKindColumns(columns);

  const wider = withoutHealth(q);
  const filtersHealth = wider !== q.trim();
  const all = useSteadyRows(filtersHealth ? { kind, ...scope, q: wider, limit: 0 } : null, paused);
  const unfiltered = usePausedWindow(request, all.window, paused && filtersHealth);
  const counted = filtersHealth ? { ...all, window: unfiltered } : rows;
  const [healthCounts, setHealthCounts] = useState<Record<string, number>>({});
  const latestCounts = counted.settled && !counted.failure && counted.window?.facets.health;
  if (latestCounts && latestCounts !== healthCounts) setHealthCounts(latestCounts);

  return {
    ...rows,
    request,
    gone,
    viewKey,
    healthCounts,
    setQuery: (next, history) => void setUrl({ q: next }, { history }),
    setSort: useCallback((next: string) => void setUrl({ sort: next }), [setUrl]),
    onRange,
  };
}
