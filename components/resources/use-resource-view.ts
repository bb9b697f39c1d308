import { useQueryStates } from 'nuqs';
import { useCallback, useState } from 'react';
import { useRows } from '@/components/data/use-stream';
import { useScope } from '@/components/fleet/use-scope';
import { useDebounced } from '@/components/hooks/use-debounced';
import { withoutHealth } from '@/components/query/health-terms';
import type { TableKind } from '@/components/query/keys';
import type { CommitQuery } from '@/components/query/use-query-draft';
import { type RowRange, WINDOW_ROWS, windowOffset } from '@/components/table/geometry';
import { sortedColumn, sortKeys } from '@/components/table/sorting';
import { DEFAULT_COLUMNS, useSavedViews } from '@/components/views/use-saved-views';
import type { LayoutRequest } from '@/lib/api/requests';
import type { Column } from '@/lib/api/window';
import { withoutGoneColumns } from './gone-columns';
import type { KindDefaults } from './kind-defaults';
import { QUERY_PARSERS } from './table-url';
import { fieldColumnsOf, labelKeysOf } from './use-column-choice';
import { usePausedWindow } from './use-paused-window';
import { type SteadyRows, useSteadyRows } from './use-steady-rows';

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
  /** The table is paused, and the user has since lost access to some of what it counted. */
  hasLostAccess: boolean;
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

interface Options {
  kind: TableKind;
  defaults: KindDefaults;
  columnIds: string[];
  paused: boolean;
  /** Groups need only the window's columns and counts, so it has no rows and no added columns. */
  isGrouped: boolean;
}

/** The live window of a kind's table, for the query and sort in the URL. */
export function useResourceView(options: Options): ResourceView {
  const { kind: tableKind, defaults, columnIds, paused, isGrouped } = options;
  const kind = tableKind.id;
  const [scope] = useScope();
  const [inUrl, setUrl] = useQueryStates(QUERY_PARSERS, { history: 'push' });
  const isSavedQuery = useSavedViews().some(({ path }) => isViewOf(path, inUrl.q));
  const [kindColumns, setKindColumns] = useState<Column[]>();
  const { q, gone, ...kept } = kindColumns
    ? withoutGoneColumns({ ...inUrl, kind: tableKind, columnIds, isSavedQuery }, kindColumns)
    : { ...inUrl, gone: [] };
  const sort = isGrouped ? '' : kept.sort || defaults.sort;
  const chosen = columnIds.flatMap((id) => (id === DEFAULT_COLUMNS ? defaults.show : [id]));
  const ids = isGrouped ? [] : chosen;
  const labelColumns = labelKeysOf([...ids, ...sortKeys(sort).map(sortedColumn)]).join(',');
  const request = {
    kind,
    ...scope,
    q,
    sort,
    labelColumns,
    fieldColumns: fieldColumnsOf(tableKind, ids),
  };

  const viewKey = JSON.stringify([scope, q, sort]);
  const [offset, onRange] = useWindowOffset(viewKey);
  const latest = useSteadyRows(
    isGrouped ? { ...request, limit: 0 } : { ...request, offset, limit: WINDOW_ROWS },
    paused,
  );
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
    hasLostAccess: rows.window?.facets !== latest.window?.facets,
    setQuery: (next, history) => void setUrl({ q: next }, { history }),
    setSort: useCallback((next: string) => void setUrl({ sort: next }), [setUrl]),
    onRange,
  };
}
