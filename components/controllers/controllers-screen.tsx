'use client';

import clsx from 'clsx';
import { RotateCw, SearchX } from 'lucide-react';
import { parseAsString, parseAsStringLiteral, useQueryStates } from 'nuqs';
import { type ReactNode, useDeferredValue, useMemo } from 'react';
import { useTopic, useFleet, useConnectionStatus } from '@/components/data/use-stream';
import { coverageWithin, isFirstSync } from '@/components/fleet/lapses';
import { NoClusters } from '@/components/fleet/no-clusters';
import { SyncNotice } from '@/components/fleet/sync-notice';
import { useScope } from '@/components/fleet/use-scope';
import { CoverageNotice } from '@/components/resources/coverage-notice';
import { Button } from '@/components/ui/button';
import { countOf } from '@/components/ui/format';
import { NoData } from '@/components/ui/no-feed';
import { Notice } from '@/components/ui/notice';
import { ScreenBar, ScreenFilter } from '@/components/ui/screen-bar';
import { Loading, StateMessage } from '@/components/ui/state-message';
import { ControllerTable } from './controller-table';
import { DefinitionsHelp, NoControllers } from './definitions';
import { groupsOf, instancesOf, matching, INSTANCE_STATUSES } from './instances';
import { StatusFilter } from './standing';

const PARSERS = {
  filter: parseAsString.withDefault(''),
  show: parseAsStringLiteral(INSTANCE_STATUSES).withOptions({ history: 'push' }),
};

export function ControllersScreen(): ReactNode {
  const fleet = useFleet();
  const live = useConnectionStatus().phase === 'open';
  const subscription = useTopic('controllers', {});
  const [scope, setScope] = useScope();
  const [url, setUrl] = useQueryStates(PARSERS);

  // There can be thousands of instances, and typing must not wait for them.
  const list = useDeferredValue(subscription.value);
  const { filter, show } = useDeferredValue(url);
  const instances = useMemo(
    () => (list ? matching(instancesOf(list), filter, scope.cluster) : []),
    [list, filter, scope.cluster],
  );
  const groups = useMemo(
    () => groupsOf(show ? instances.filter(({ status }) => status === show) : instances),
    [instances, show],
  );
  const coverage = list && coverageWithin(list.coverage, scope.cluster);

  function showAll() {
    setScope({ cluster: [] });
    void setUrl(null);
  }

  function content() {
    if (fleet?.items.length === 0) return <NoClusters />;
    if (!list) return <NoData noun="controllers" cause={subscription.failure?.message} />;
    if (groups.length > 0) return <ControllerTable groups={groups} live={live} />;
    if (coverage && isFirstSync(coverage)) {
      return <Loading title="Reading the clusters’ CRDs" />;
    }
    if (list.items.length === 0) return <NoControllers definitions={list.definitions} />;
    const action = <Button onClick={showAll}>Show all controllers</Button>;
    return <StateMessage icon={SearchX} title="No controller matches" actions={action} />;
  }

  return (
    <>
      <ScreenBar title="Controllers">
        <ScreenFilter
          label="Filter by CRD, controller, cluster or error"
          value={url.filter}
          onChange={(text) => void setUrl({ filter: text })}
        />
        <div className={clsx('flex gap-1', !live && 'not-current')}>
          <StatusFilter
            instances={list && instances}
            chosen={url.show}
            onChoose={(status) => void setUrl({ show: status })}
          />
          <DefinitionsHelp definitions={list?.definitions ?? []} />
        </div>
      </ScreenBar>
      {list && list.workerRestarts > 0 && (
        <Notice icon={RotateCw}>
          The controllers’ worker has been replaced {countOf(list.workerRestarts, 'time')}. Each
          time, its controllers start again and count from zero.
        </Notice>
      )}
      <div className={clsx('flex min-h-0 flex-1 flex-col overflow-auto', !live && 'not-current')}>
        {content()}
      </div>
      {coverage && <SyncNotice coverage={coverage} />}
      {coverage && <CoverageNotice coverage={coverage} />}
    </>
  );
}
