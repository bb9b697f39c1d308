import clsx from 'clsx';
import { CircleAlert, Info, KeyRound, ListChecks, Pause } from 'lucide-react';
import { parseAsBoolean, useQueryState } from 'nuqs';
import {
  lazy,
  Suspense,
  useEffect,
  useEffectEvent,
  useState,
  type ReactNode,
  type RefObject,
} from 'react';
import { useFleet, useConnectionStatus } from '@/components/data/use-stream';
import { useTableTools } from '@/components/dock/use-table-tools';
import { NoClusters } from '@/components/fleet/no-clusters';
import { useHasApiServer } from '@/components/fleet/use-has-api-server';
import { GroupChooser } from '@/components/groups/group-chooser';
import { useGrouping, useGroups } from '@/components/groups/use-groups';
import { HealthBar } from '@/components/query/health-bar';
import { QueryBox } from '@/components/query/query-box';
import { Table } from '@/components/table/table';
import { Age } from '@/components/ui/age';
import { Button } from '@/components/ui/button';
import { formatCount } from '@/components/ui/format';
import { Notice } from '@/components/ui/notice';
import { Loading, StateMessage } from '@/components/ui/state-message';
import { type Coverage, isSyncing } from '@/lib/api/coverage';
import type { Row, RowWindow } from '@/lib/api/window';
import { BulkBar } from './bulk-bar';
import { ColumnChooser } from './column-chooser';
import { CoverageNotice } from './coverage-notice';
import { FailedView, NoRows } from './empty-states';
import { RulesNotice } from './rules-notice';
import { SyncProgress } from './sync-progress';
import { TableActions } from './table-actions';
import { groupsExport, rowsExport } from './table-export';
import { TableFooter } from './table-footer';
import { useCheckedRows } from './use-checked-rows';
import { useColumnChoice } from './use-column-choice';
import { useColumnLayout } from './use-column-layout';
import { useKindDefaults } from './use-kind-defaults';
import { usePathRepair } from './use-path-repair';
import { useResourceView } from './use-resource-view';

const GroupsView = lazy(() => import('@/components/groups/groups-view'));

const EITHER = new Intl.ListFormat('en-GB', { type: 'disjunction' });

interface Props {
  kind: string;
  title: string;
  namespaced: boolean;
  grid: RefObject<HTMLDivElement | null>;
  openKey: string | null;
  onOpen: (row: Row, history: 'push' | 'replace') => void;
}

/** One kind's table. Notices go below it, so that they never shift the rows. */
export function ResourceList({ kind, title, namespaced, grid, openKey, onOpen }: Props): ReactNode {
  const fleet = useFleet();
  const { phase, since } = useConnectionStatus();
  // A tab that has just become visible is only greyed out, not marked stale, while it reconnects.
  const lostAt = phase === 'connecting' ? '' : since;
  const [pausedAt, setPausedAt] = useState('');
  const togglePause = () => setPausedAt(pausedAt ? '' : new Date().toISOString());

  const choice = useColumnChoice(kind);
  const paused = pausedAt !== '';
  const tableKind = { id: kind, namespaced };
  const defaults = useKindDefaults(kind);
  const [grouping, changeGrouping] = useGrouping();
  const isGrouped = grouping.by.length > 0;
  const view = useResourceView({
    kind: tableKind,
    defaults,
    columnIds: choice.ids,
    paused,
    isGrouped,
  });
  const groups = useGroups(view, grouping, paused);
  const repair = usePathRepair(kind, choice);
  const { request, window, failure } = view;
  const { available, shown, widths, hasHealth } = useColumnLayout({
    kind: tableKind,
    defaults,
    window,
    request,
    choice,
  });
  const { checkedRows, problem, clear: clearChecked } = useCheckedRows(request, window, paused);
  useInspection(view.settled && !isGrouped ? window : undefined, onOpen);
  const hasApiServer = useHasApiServer();
  const isAllFromEtcd = window?.coverage.clusters.every(({ name }) => !hasApiServer(name));
  const canWrite = fleet?.readOnly === false && !isAllFromEtcd;
  const checked = isGrouped ? [] : [...checkedRows.rows.values()];
  const { onRowKey, runCommand } = useTableTools({
    request,
    title,
    checked,
    isDrawerOpen: openKey !== null,
  });
  const isMistake = failure?.code === 'bad-query' || failure?.code === 'limit-exceeded';
  const hasRows = window !== undefined && window.total > 0 && (!failure || isMistake);
  const outdated = failure !== undefined || phase === 'connecting';
  const coverage = failure ? undefined : (isGrouped ? groups.value : window)?.coverage;

  function noRows(answer: { coverage: Coverage }) {
    const clear = () => view.setQuery('', 'push');
    return <NoRows title={title} coverage={answer.coverage} q={request.q} onClearQuery={clear} />;
  }

  function content() {
    if (fleet?.items.length === 0) return <NoClusters />;
    if (pausedAt && phase === 'signed-out') {
      return (
        <StateMessage
          icon={KeyRound}
          title="The paused rows were cleared when your session ended"
        />
      );
    }
    if (failure && !hasRows) return <FailedView kind={kind} failure={failure} />;
    if (!window) return <Loading title={`Loading ${title}`} />;
    if (isGrouped) {
      return (
        <Suspense fallback={<Loading title="Loading the groups" />}>
          <GroupsView
            scroller={grid}
            available={available}
            grouping={grouping}
            onChange={changeGrouping}
            groups={groups}
            lostAt={lostAt}
            outdated={outdated}
            hasLostAccess={view.hasLostAccess}
            empty={noRows}
          />
        </Suspense>
      );
    }
    if (!hasRows) return noRows(window);
    return (
      <Table
        grid={grid}
        window={window}
        widths={widths}
        lostAt={lostAt}
        openKey={openKey}
        onOpen={onOpen}
        onRowKey={onRowKey}
        label={title}
        checkedRows={canWrite ? checkedRows : undefined}
        view={view.viewKey}
        columns={shown}
        outdated={outdated}
        sort={request.sort}
        onSort={view.setSort}
        onResize={choice.resize}
        onRange={view.onRange}
      />
    );
  }

  return (
    <div className="@container flex min-w-0 flex-1 flex-col">
      <div className="shrink-0 border-b px-4 py-2">
        <div className="flex items-center gap-1 max-sm:flex-wrap">
          <div className="mr-3 flex min-w-0 items-baseline gap-2 max-sm:flex-1 @2xl:min-w-28">
            <h1 className="truncate text-base font-semibold">{title}</h1>
            {hasRows && (
              <span className="text-muted tabular-nums">{formatCount(window.total)}</span>
            )}
          </div>
          <QueryBox
            kind={tableKind}
            columns={window?.columns ?? []}
            q={request.q}
            mistakeAt={view.settled ? failure?.position : undefined}
            onCommit={view.setQuery}
            onLeave={() => grid.current?.focus()}
          />
          <span className="w-1" />
          <GroupChooser
            kind={tableKind}
            available={available}
            by={grouping.by}
            onChange={(by) => changeGrouping({ by })}
          />
          <ColumnChooser
            kind={tableKind}
            available={available}
            shown={shown}
            choice={choice}
            isDisabled={isGrouped}
          />
          <TableActions
            paused={paused}
            onTogglePause={togglePause}
            exported={
              isGrouped ? groupsExport(groups, grouping, paused) : rowsExport(view, shown, paused)
            }
          />
        </div>
        {failure && hasRows ? (
          <p role="alert" className="mt-1.5 flex min-h-7 items-center gap-2">
            <CircleAlert className="text-accent" />
            <span className="wrap-anywhere">
              {failure.parameter === 'q' ? failure.problem : failure.message}{' '}
              <span className="text-muted">The rows below are not current.</span>
            </span>
          </p>
        ) : (
          hasHealth && (
            <div
              className={clsx(
                'mt-1.5 flex h-7 overflow-x-auto overflow-y-hidden [scrollbar-width:none]',
                lostAt && 'not-current',
              )}
            >
              <HealthBar
                counts={view.healthCounts}
                q={request.q}
                onChange={(q) => view.setQuery(q, 'push')}
              />
            </div>
          )
        )}
      </div>
      {content()}
      {view.gone.length > 0 && (
        <Notice icon={Info} edge="top">
          {title} have no column {EITHER.format(view.gone)} now, so this view opens without{' '}
          {view.gone.length === 1 ? 'it' : 'them'}.
        </Notice>
      )}
      {pausedAt && (
        <Notice
          icon={Pause}
          tone="accent"
          edge="top"
          action={<Button onClick={togglePause}>Resume</Button>}
        >
          <strong className="font-semibold">The table is paused.</strong> It stopped updating{' '}
          <Age time={pausedAt} ago />.
        </Notice>
      )}
      {window?.coverage.rules && !failure && <RulesNotice rules={window.coverage.rules} />}
      {window && !failure && <SyncProgress request={request} window={window} paused={paused} />}
      {coverage && <CoverageNotice coverage={coverage} repair={repair} />}
      <BulkBar kind={kind} rows={checked} problem={problem} onClear={clearChecked}>
        {runCommand && (
          <Button title="Run a command (!)" onClick={runCommand}>
            <ListChecks />
            <span className="@max-3xl:sr-only">Run a command</span>
          </Button>
        )}
      </BulkBar>
      {hasRows && !isGrouped && (
        <TableFooter window={window} canSelect={canWrite} hasPods={Boolean(runCommand)} />
      )}
    </div>
  );
}

/** Opens the first row for a link with `inspect`, which knows a query but no object's name. */
function useInspection(
  window: RowWindow | undefined,
  onOpen: (row: Row, history: 'replace') => void,
): void {
  const [isAsked, setAsked] = useQueryState('inspect', parseAsBoolean);
  const isAwaited = window?.total === 0 && isSyncing(window.coverage);
  const isDue = isAsked === true && window !== undefined && !isAwaited;
  const inspect = useEffectEvent(() => {
    const first = window?.rows[0];
    if (first) onOpen(first, 'replace');
    void setAsked(null);
  });
  useEffect(() => {
    if (isDue) inspect();
  }, [isDue]);
}
