'use client';

import clsx from 'clsx';
import { Info, OctagonAlert, RadioTower, SearchX } from 'lucide-react';
import Link from 'next/link';
import { parseAsString, useQueryState } from 'nuqs';
import type { ReactNode } from 'react';
import { urlOf } from '@/components/data/http';
import { useFleet, useConnectionStatus } from '@/components/data/use-stream';
import { isFirstSync, notLiveClusters } from '@/components/fleet/coverage';
import { NoClusters } from '@/components/fleet/no-clusters';
import { NoData } from '@/components/fleet/no-data';
import { SyncNotice } from '@/components/fleet/sync-notice';
import { useScope } from '@/components/fleet/use-scope';
import { useExpanded } from '@/components/hooks/use-expanded';
import { CoverageNotice } from '@/components/resources/coverage-notice';
import { Button, buttonClass } from '@/components/ui/button';
import { countOf, formatCount } from '@/components/ui/format';
import { Notice } from '@/components/ui/notice';
import { ScreenBar, ScreenFilter } from '@/components/ui/screen-bar';
import { Loading, StateMessage } from '@/components/ui/state-message';
import type { EventCatalogue } from '@/lib/api/features/event-types';
import { EntryLines } from './entry-lines';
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

function CatalogueTable(props: { catalogue: EventCatalogue; live: boolean }): ReactNode {
  const { entries, coverage } = props.catalogue;
  const [open, toggle] = useExpanded();
  const notLive = notLiveClusters(coverage);
  return (
    <table
      aria-label="Event types"
      className={clsx('w-full min-w-3xl table-fixed', !props.live && 'hatched')}
    >
      <thead className="table-head">
        <tr className="h-8 whitespace-nowrap *:px-3 *:font-medium">
          <th className="w-[32%] pl-4! xl:w-[27%]">Type</th>
          <th>Description</th>
          <th className="w-18 text-right">Emitters</th>
          <th className="w-36 xl:w-52">Clusters</th>
          <th className="w-[18%] xl:w-[15%]">Missing in</th>
        </tr>
      </thead>
      {entries.map((entry) => (
        <EntryLines
          key={entry.type}
          entry={entry}
          notLive={notLive}
          open={open.includes(entry.type)}
          onToggle={() => toggle(entry.type)}
        />
      ))}
    </table>
  );
}

const CODE = 'text-xs whitespace-nowrap text-ink';

function NoEventTypes({ complete }: { complete: boolean }): ReactNode {
  const [scope] = useScope();
  const action = (
    <Link href={urlOf('/controllers', { ...scope })} prefetch={false} className={buttonClass()}>
      See the controllers
    </Link>
  );
  const title = complete ? 'No event types' : 'No event types are known so far';
  return (
    <StateMessage icon={RadioTower} title={title} actions={action}>
      They come from the objects of any CRD labelled{' '}
      <code className={CODE}>duck.knative.dev/source=true</code>. An object that has a{' '}
      <code className={CODE}>spec.sink.ref</code> emits the types in its{' '}
      <code className={CODE}>status.ceAttributes</code>.
    </StateMessage>
  );
}
