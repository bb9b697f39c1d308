'use client';

import { ArrowDown } from 'lucide-react';
import { parseAsInteger, useQueryState } from 'nuqs';
import type { ReactNode } from 'react';
import { useFleet, useTopic } from '@/components/data/use-stream';
import { LiveBody } from '@/components/fleet/live-body';
import { NoClusters } from '@/components/fleet/no-clusters';
import { useScope } from '@/components/fleet/use-scope';
import { buttonClass } from '@/components/ui/button';
import { NoData } from '@/components/ui/no-feed';
import { ScreenBar } from '@/components/ui/screen-bar';
import type { Overview } from '@/lib/api/features/overview';
import { HeatMap } from './heat-map';
import { ProblemList } from './problem-list';
import { TrendChart } from './trend-chart';
import { UPGRADE_ANCHOR, UpgradeSection } from './upgrade-section';
import { WarningList } from './warning-list';

export function OverviewScreen(): ReactNode {
  const fleet = useFleet();
  const [scope] = useScope();
  const [offset, setOffset] = useQueryState('offset', parseAsInteger.withDefault(0));
  const { value: overview, failure } = useTopic('overview', { ...scope, offset });

  function content() {
    if (fleet?.items.length === 0) return <NoClusters />;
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
  return (
    <div className="grid grid-cols-1 items-start gap-4 p-4 @4xl:grid-cols-[minmax(0,1fr)_22rem] @7xl:grid-cols-[minmax(0,1fr)_28rem]">
      <ProblemList overview={overview} onPage={onPage} />
      <div className="grid grid-cols-1 gap-4">
        <HeatMap overview={overview} />
        <TrendChart trend={overview.trend} />
        <WarningList overview={overview} />
      </div>
      <UpgradeSection overview={overview} />
    </div>
  );
}
