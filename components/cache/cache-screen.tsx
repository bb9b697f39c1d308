'use client';

import clsx from 'clsx';
import { ArrowDown, ArrowUp, Database, SearchX } from 'lucide-react';
import { parseAsNativeArrayOf, parseAsString, parseAsStringLiteral, useQueryStates } from 'nuqs';
import { useDeferredValue, type ReactNode } from 'react';
import { useTopic, useFleet, useConnectionStatus } from '@/components/data/use-stream';
import { NoClusters } from '@/components/fleet/no-clusters';
import { NoData } from '@/components/fleet/no-data';
import { ShardNotice } from '@/components/fleet/shard-notice';
import { useScope } from '@/components/fleet/use-scope';
import { RegistrySection } from '@/components/registries/registry-section';
import { isNumeric } from '@/components/table/columns';
import { directionOf, nextSort } from '@/components/table/sorting';
import { Button } from '@/components/ui/button';
import { ScreenBar, ScreenFilter } from '@/components/ui/screen-bar';
import { StateMessage } from '@/components/ui/state-message';
import type { CacheEntry } from '@/lib/api/features/cache';
import { COLUMNS, DEFAULT_SORT, sortLines, SORTS } from './columns';
import { KindLines } from './kind-lines';
import { MemorySummary } from './memory-summary';
import { totalsByKind } from './totals';

const PARSERS = {
  filter: parseAsString.withDefault(''),
  sort: parseAsStringLiteral(SORTS).withDefault(DEFAULT_SORT),
  open: parseAsNativeArrayOf(parseAsString),
};

function matching(entries: CacheEntry[], filter: string, scope: string[]): CacheEntry[] {
  const words = filter.toLowerCase().split(/\s+/);
  return entries.filter(({ kind, cluster, state }) => {
    if (scope.length > 0 && !scope.includes(cluster)) return false;
    const text = `${kind} ${cluster} ${state}`.toLowerCase();
    return words.every((word) => text.includes(word));
  });
}

export function CacheScreen(): ReactNode {
  const fleet = useFleet();
  const { phase } = useConnectionStatus();
  const subscription = useTopic('cache', {});
  const registries = useTopic('registries', {});
  const [scope, setScope] = useScope();
  const [url, setUrl] = useQueryStates(PARSERS, { history: 'push' });

  // Expanded kinds can have thousands of rows. Deferring their render keeps typing responsive.
  const report = useDeferredValue(subscription.value);
  const { filter, sort, open } = useDeferredValue(url);
  // Wait for both topics, since a section that arrived late would push the others down.
  const isAwaited = !subscription.failure && !(report && (registries.value ?? registries.failure));

  function toggle(kind: string) {
    const others = url.open.filter((other) => other !== kind);
    void setUrl({ open: others.length < url.open.length ? others : [...others, kind] });
  }

  function show(change: Partial<typeof url>) {
    setScope({ cluster: [] });
    void setUrl(change);
  }

  function content() {
    if (fleet?.items.length === 0) return <NoClusters />;
    if (!report) return <NoData noun="cache statistics" cause={subscription.failure?.message} />;
    if (report.items.length === 0) {
      return (
        <StateMessage icon={Database} title="Nothing is cached">
          Kinds appear here as the clusters are reached.
        </StateMessage>
      );
    }
    const kinds = totalsByKind(matching(report.items, filter, scope.cluster));
    if (kinds.length === 0) {
      const showAll = <Button onClick={() => show({ filter: '' })}>Show all caches</Button>;
      return <StateMessage icon={SearchX} title="No cache matches" actions={showAll} />;
    }
    const shown = new Set(kinds.flatMap(({ entries }) => entries));
    const narrowed = new Set(report.items.flatMap((entry) => (shown.has(entry) ? [] : entry.kind)));
    return (
      <table
        aria-label="Caches"
        className={clsx('w-full min-w-4xl table-fixed', phase !== 'open' && 'hatched')}
      >
        <CacheHeader sort={sort} onSort={(next) => void setUrl({ sort: next })} />
        {sortLines(kinds, sort, ({ kind }) => kind).map((totals) => (
          <KindLines
            key={totals.kind}
            totals={totals}
            narrowed={narrowed.has(totals.kind)}
            sort={sort}
            open={open.includes(totals.kind)}
            onToggle={() => toggle(totals.kind)}
          />
        ))}
      </table>
    );
  }

  return (
    <>
      <ScreenBar title="Cache">
        <ScreenFilter
          label="Filter by kind, cluster or state"
          value={url.filter}
          onChange={(text) => void setUrl({ filter: text }, { history: 'replace' })}
        />
      </ScreenBar>
      {isAwaited ? (
        <NoData noun="cache statistics" cause={undefined} />
      ) : (
        <div className={clsx('flex min-h-0 flex-1 flex-col', phase !== 'open' && 'not-current')}>
          {report && (
            <MemorySummary
              report={report}
              onShowEvicted={(kinds) => show({ filter: 'uncached', open: kinds })}
            />
          )}
          {registries.value && <RegistrySection list={registries.value} />}
          <div className="flex min-h-0 flex-1 flex-col overflow-auto">{content()}</div>
        </div>
      )}
      <ShardNotice shards={report?.shards} />
    </>
  );
}

interface CacheHeaderProps {
  sort: string;
  onSort: (sort: string) => void;
}

function CacheHeader({ sort, onSort }: CacheHeaderProps): ReactNode {
  return (
    <thead className="table-head">
      <tr>
        {COLUMNS.map((column) => {
          const direction = directionOf(sort, column);
          const Arrow = direction === 'ascending' ? ArrowUp : ArrowDown;
          return (
            <th key={column.id} aria-sort={direction} className={clsx('p-0', column.width)}>
              <button
                type="button"
                onClick={() => onSort(nextSort(sort, column, false) || nextSort('', column, false))}
                className={clsx(
                  'flex h-8 w-full items-center gap-1 px-4 font-medium whitespace-nowrap hover:text-ink',
                  isNumeric(column) && 'flex-row-reverse',
                  direction && 'text-ink',
                )}
              >
                {column.title}
                {direction && <Arrow className="size-3 text-accent" />}
              </button>
            </th>
          );
        })}
      </tr>
    </thead>
  );
}
