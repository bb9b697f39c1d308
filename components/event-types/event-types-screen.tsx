'use client';

import clsx from 'clsx';
import { Info, OctagonAlert, SearchX } from 'lucide-react';
import { parseAsString, useQueryState } from 'nuqs';
import type { ReactNode } from 'react';
import { useFleet, useConnectionStatus } from '@/components/data/use-stream';
import { isFirstSync } from '@/components/fleet/lapses';
import { NoClusters } from '@/components/fleet/no-clusters';
import { SyncNotice } from '@/components/fleet/sync-notice';
import { useScope } from '@/components/fleet/use-scope';
import { CoverageNotice } from '@/components/resources/coverage-notice';
import { Button } from '@/components/ui/button';
import { countOf, formatCount } from '@/components/ui/format';
import { NoData } from '@/components/ui/no-feed';
import { Notice } from '@/components/ui/notice';
import { ScreenBar, ScreenFilter } from '@/components/ui/screen-bar';
import { Loading, StateMessage } from '@/components/ui/state-message';
import { CatalogueTable } from './catalogue-table';
import { NoEventTypes } from './no-event-types';
import { useCatalogue } from './use-catalogue';

export function EventTypesScreen(): ReactNode {
  const fleet = useFleet();
  const [scope, setScope] = useScope();
  const [q, setQ] = useQueryState('q', parseAsString.withDefault(''));
  const { catalogue, narrowed, failure, retry } = useCatalogue(q, scope);
  const live = useConnectionStatus().phase === 'open' && !failure;

  const retryButton = retry && <Button onClick={retry}>Try again</Button>;

  function showAll() {
    setScope({ cluster: [], namespace: [] });
    void setQ(null);
  }

  function content() {
    if (fleet?.items.length === 0) return <NoClusters />;
    if (!catalogue) return <NoData noun="event types" cause={failure} actions={retryButton} />;
    if (catalogue.total > 0) return <CatalogueTable catalogue={catalogue} live={live} />;
    if (isFirstSync(catalogue.coverage)) return <Loading title="Reading the event sources" />;
    if (!narrowed) return <NoEventTypes complete={catalogue.coverage.complete} />;
    const action = <Button onClick={showAll}>Show all event types</Button>;
    return <StateMessage icon={SearchX} title="No event type matches" actions={action} />;
  }

  return (
    <>
      <ScreenBar title="Event types">
        <ScreenFilter
          label="Search by type, description, emitter or sink"
          value={q}
          onChange={(text) => void setQ(text)}
        />
        <span role="status" className="min-w-16 text-right text-muted tabular-nums max-sm:sr-only">
          {catalogue && countOf(catalogue.total, 'type')}
        </span>
      </ScreenBar>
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
