'use client';

import { ArrowDown } from 'lucide-react';
import { useRouter } from 'next/navigation';
import { parseAsInteger, useQueryState } from 'nuqs';
import { type ReactNode, useDeferredValue } from 'react';
import { changesHref, rangeOf } from '@/components/changes/links';
import { useFleetValue, useTopic } from '@/components/data/use-stream';
import { LiveBody } from '@/components/fleet/live-body';
import { NoClusters } from '@/components/fleet/no-clusters';
import { NoData } from '@/components/fleet/no-data';
import { useScope } from '@/components/fleet/use-scope';
import { buttonClass } from '@/components/ui/button';
import { Card } from '@/components/ui/card';
import { formatCount } from '@/components/ui/format';
import { ScreenBar } from '@/components/ui/screen-bar';
import { TimeBars } from '@/components/ui/time-bars';
import type { Overview, TrendPoint } from '@/lib/api/features/overview';
import { HeatMap } from './heat-map';
import { ProblemList } from './problem-list';
import { UPGRADE_ANCHOR, UpgradeSection } from './upgrade-section';
import { WarningList } from './warning-list';

export function OverviewScreen(): ReactNode {
  const isEmpty = useFleetValue(({ items }) => items.length === 0);
  const [scope] = useScope();
  const [offset, setOffset] = useQueryState('offset', parseAsInteger.withDefault(0));
  const { value: overview, failure } = useTopic('overview', { ...scope, offset });

  function content() {
    if (isEmpty) return <NoClusters />;
    if (!overview) return <NoData noun="problems" cause={failure?.message} />;
    return (
      <Sections overview={overview} onPage={(next) => void setOffset(next, { history: 'push' })} />
    );
  }

  return (
    <>
      <ScreenBar title="Overview">
        {overview && (
          <a href={`#${UPGRADE_ANCHOR}`} className={`${buttonClass('ghost')} ml-auto`}>
            <ArrowDown />
            Upgrade readiness
          </a>
        )}
      </ScreenBar>
      <LiveBody coverage={overview?.coverage}>{content()}</LiveBody>
    </>
  );
}

function Sections({ overview, onPage }: { overview: Overview; onPage: (offset: number) => void }) {
  // React can interrupt the rendering of hundreds of tiles if it is deferred.
  const deferred = useDeferredValue(overview);
  return (
    <div className="grid grid-cols-1 items-start gap-4 p-4 @4xl:grid-cols-[minmax(0,1fr)_22rem] @7xl:grid-cols-[minmax(0,1fr)_28rem]">
      <ProblemList overview={overview} onPage={onPage} />
      <div className="grid grid-cols-1 gap-4">
        <HeatMap overview={deferred} />
        <TrendChart trend={overview.trend} />
        <WarningList overview={overview} />
      </div>
      <UpgradeSection overview={overview} />
    </div>
  );
}

const MINUTE_MS = 60_000;

/** The range starts this much earlier, because the change that broke a pod precedes the failure. */
const LEAD_MS = 2 * MINUTE_MS;

function TrendChart({ trend }: { trend: TrendPoint[] }): ReactNode {
  const router = useRouter();
  const [scope] = useScope();
  const bars = trend.map(({ broken, atLeast }) => ({
    text: `${atLeast ? 'at least ' : ''}${formatCount(broken)} broken`,
    parts: [{ value: broken, className: atLeast ? 'bg-bad-fill/35' : 'bg-bad-fill' }],
    isHatched: atLeast,
  }));
  return (
    <Card title="Broken pods, last hour">
      <div className="px-3 pt-3 pb-2">
        <TimeBars
          label="Broken pods by minute. Pick a time to see its changes"
          from={Date.parse(trend[0]?.at ?? '')}
          stepMs={MINUTE_MS}
          bars={bars}
          onPick={(from, to) => router.push(changesHref(scope, rangeOf(from - LEAD_MS, to)))}
        />
        {trend.some(({ atLeast }) => atLeast) && (
          <p className="pt-1 text-xs text-muted">Faded bars: some clusters were not watched</p>
        )}
      </div>
    </Card>
  );
}
