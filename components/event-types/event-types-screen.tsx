'use client';

import clsx from 'clsx';
import { Info, OctagonAlert, SearchX } from 'lucide-react';
import { parseAsString, useQueryState } from 'nuqs';
import { type ReactNode, useRef } from 'react';
import { isFirstSync } from '@/components/fleet/lapses';
import { NoClusters } from '@/components/fleet/no-clusters';
import { SyncNotice } from '@/components/fleet/sync-notice';
import { useScope } from '@/components/fleet/use-scope';
import { CoverageNotice } from '@/components/resources/coverage-notice';
import { Button } from '@/components/ui/button';
import { FilterInput } from '@/components/ui/filter-input';
import { countOf, formatCount } from '@/components/ui/format';
import { NoFeed } from '@/components/ui/no-feed';
import { Notice } from '@/components/ui/notice';
import { Loading, StateMessage } from '@/components/ui/state-message';
import { useHotkeys } from '@/components/ui/use-hotkeys';
import { useFleet, useLinkStatus } from '@/components/ui/use-stream';
import { CatalogueTable } from './catalogue-table';
import { NoEventTypes } from './no-event-types';
import { useCatalogue } from './use-catalogue';

export function EventTypesScreen(): ReactNode {
  const fleet = useFleet();
  const [scope, setScope] = useScope();
  const [q, setQ] = useQueryState('q', parseAsString.withDefault(''));
  const { catalogue, narrowed, failure, retry } = useCatalogue(q, scope);
  const live = useLinkStatus().phase === 'open' && !failure;
  const input = useRef<HTMLInputElement>(null);
  useHotkeys({ '/': () => input.current?.focus() });

  const retryButton = retry && <Button onClick={retry}>Try again</Button>;

  function showAll() {
    setScope({ cluster: [], namespace: [] });
    void setQ(null);
  }

  function content() {
    if (fleet?.items.length === 0) return <NoClusters />;
    if (!catalogue) return <NoFeed noun="event types" cause={failure} actions={retryButton} />;
    if (catalogue.total > 0) return <CatalogueTable catalogue={catalogue} live={live} />;
    if (isFirstSync(catalogue.coverage)) return <Loading title="Reading the event sources" />;
    if (!narrowed) return <NoEventTypes complete={catalogue.coverage.complete} />;
    const action = <Button onClick={showAll}>Show all event types</Button>;
    return <StateMessage icon={SearchX} title="No event type matches" actions={action} />;
  }

  return (
    <>
      <div className="flex shrink-0 items-center gap-1 border-b px-4 py-2">
        <h1 className="mr-3 min-w-28 text-base font-semibold">Event types</h1>
        <FilterInput
          ref={input}
          label="Search by type, description, emitter or sink"
          value={q}
          onChange={(text) => void setQ(text)}
          className="min-h-8 min-w-40 flex-1"
        />
        <span role="status" className="min-w-18 pl-2 text-right text-muted tabular-nums">
          {catalogue && countOf(catalogue.total, 'type')}
        </span>
      </div>
      {catalogue && failure && (
        <Notice icon={OctagonAlert} tone="warn" role="alert" action={retryButton}>
          <strong className="font-semibold">This list may be out of date.</strong> {failure}
        </Notice>
      )}
      <div className={clsx('flex min-h-0 flex-1 flex-col overflow-auto', !live && 'not-current')}>
        {content()}
      </div>
      {catalogue && catalogue.total > catalogue.entries.length && (
        <Notice icon={Info} edge="top">
          These are the first {catalogue.entries.length} of {formatCount(catalogue.total)} types by
          name. Search to see others.
        </Notice>
      )}
      {catalogue && <SyncNotice coverage={catalogue.coverage} />}
      {catalogue && <CoverageNotice coverage={catalogue.coverage} />}
    </>
  );
}
