import clsx from 'clsx';
import { CircleAlert, Info, KeyRound, ListChecks, Pause } from 'lucide-react';
import { parseAsBoolean, useQueryState } from 'nuqs';
import { useEffect, useEffectEvent, useState, type ReactNode, type RefObject } from 'react';
import { urlOf } from '@/components/data/http';
import { useFleet, useConnectionStatus } from '@/components/data/use-stream';
import { useTableTools } from '@/components/dock/use-table-tools';
import { NoClusters } from '@/components/fleet/no-clusters';
import { useHasApiServer } from '@/components/fleet/use-has-api-server';
import { HealthBar } from '@/components/query/health-bar';
import { QueryBox } from '@/components/query/query-box';
import { Table } from '@/components/table/table';
import { Age } from '@/components/ui/age';
import { Button } from '@/components/ui/button';
import { countOf, formatCount } from '@/components/ui/format';
import { Kbd } from '@/components/ui/kbd';
import { Notice } from '@/components/ui/notice';
import { Loading, StateMessage } from '@/components/ui/state-message';
import { isSyncing } from '@/lib/api/coverage';
import type { Row, RowWindow } from '@/lib/api/window';
import { BulkBar } from './bulk-bar';
import { ColumnChooser } from './column-chooser';
import { CoverageNotice } from './coverage-notice';
import { FailedView, NoRows } from './empty-states';
import { RulesNotice } from './rules-notice';
import { SyncProgress } from './sync-progress';
import { TableActions } from './table-actions';
import { useCheckedRows } from './use-checked-rows';
import { useColumnChoice } from './use-column-choice';
import { useColumnLayout } from './use-column-layout';
import { useResourceView } from './use-resource-view';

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
  const view = useResourceView(kind, choice.ids ?? [], pausedAt !== '');
  const { request, window, failure } = view;
  const { available, shown, widths, hasHealth } = useColumnLayout(kind, namespaced, window, choice);
  const {
    checkedRows,
    problem,
    clear: clearChecked,
  } = useCheckedRows(request, window, pausedAt !== '');
  useInspection(view.settled ? window : undefined, onOpen);
  const hasApiServer = useHasApiServer();
  const isAllFromEtcd = window?.coverage.clusters.every(({ name }) => !hasApiServer(name));
  const canWrite = fleet?.readOnly === false && !isAllFromEtcd;
  const checked = [...checkedRows.rows.values()];
  const { onRowKey, runCommand } = useTableTools({
    request,
    title,
    checked,
    isDrawerOpen: openKey !== null,
  });
  const isMistake = failure?.code === 'bad-query' || failure?.code === 'limit-exceeded';
  const hasRows = window !== undefined && window.total > 0 && (!failure || isMistake);
  const columns = shown.map(({ id }) => id).join(',');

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
    if (!hasRows) {
      const clear = () => view.setQuery('', 'push');
      return <NoRows title={title} coverage={window.coverage} q={request.q} onClearQuery={clear} />;
    }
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
        outdated={failure !== undefined || phase === 'connecting'}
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
            kind={kind}
            columns={window?.columns ?? []}
            q={request.q}
            mistakeAt={view.settled ? failure?.position : undefined}
            onCommit={view.setQuery}
            onLeave={() => grid.current?.focus()}
          />
          <span className="w-1" />
          <ColumnChooser kind={kind} available={available} shown={shown} choice={choice} />
          <TableActions
            paused={pausedAt !== ''}
            onTogglePause={togglePause}
            exportUrl={window && !failure ? urlOf('/api/export', { ...request, columns }) : null}
            pausedRows={pausedAt && window ? { window, columns: shown } : undefined}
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
      {window && !failure && (
        <SyncProgress request={request} window={window} paused={pausedAt !== ''} />
      )}
      {window && !failure && <CoverageNotice coverage={window.coverage} />}
      <BulkBar kind={kind} rows={checked} problem={problem} onClear={clearChecked}>
        {runCommand && (
          <Button title="Run a command (!)" onClick={runCommand}>
            <ListChecks />
            <span className="@max-3xl:sr-only">Run a command</span>
          </Button>
        )}
      </BulkBar>
      {hasRows && (
        <TableFooter window={window} canSelect={canWrite} hasPods={Boolean(runCommand)} />
      )}
    </div>
  );
}

const HINTS = [
  ['j k', 'Move'],
  ['Enter', 'Open'],
  ['/', 'Filter'],
  ['p', 'Pause'],
];

const POD_HINTS = [
  ['t', 'Shell'],
  ['!', 'Run in all'],
];

interface FooterProps {
  window: RowWindow;
  canSelect: boolean;
  hasPods: boolean;
}

function TableFooter({ window, canSelect, hasPods }: FooterProps): ReactNode {
  const clusters = Object.keys(window.facets.cluster).length;
  const namespaces = Object.keys(window.facets.namespace).length;
  return (
    <div className="flex h-8 shrink-0 items-center gap-4 border-t px-4 text-xs text-faint">
      <p className="flex-1 truncate tabular-nums">
        {countOf(window.total, 'row')} in {countOf(clusters, 'cluster')}
        {namespaces > 0 && ` and ${countOf(namespaces, 'namespace')}`}
      </p>
      {[
        ...HINTS,
        ...(canSelect ? [['x', 'Select']] : []),
        ...(hasPods ? POD_HINTS : []),
        ['?', 'All keys'],
      ].map(([keys, action]) => (
        <span key={keys} className="flex items-center gap-1.5 @max-3xl:hidden">
          <Kbd>{keys}</Kbd>
          {action}
        </span>
      ))}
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
