'use client';

import clsx from 'clsx';
import { CircleHelp, RotateCw, SearchX, Workflow } from 'lucide-react';
import { parseAsString, parseAsStringLiteral, useQueryStates } from 'nuqs';
import { useDeferredValue, useMemo, type ReactNode } from 'react';
import { useTopic, useFleet, useConnectionStatus } from '@/components/data/use-stream';
import { coverageWithin, isFirstSync } from '@/components/fleet/coverage';
import { NoClusters } from '@/components/fleet/no-clusters';
import { NoData } from '@/components/fleet/no-data';
import { SyncNotice } from '@/components/fleet/sync-notice';
import { useScope } from '@/components/fleet/use-scope';
import { CoverageNotice } from '@/components/resources/coverage-notice';
import { Button, IconButton } from '@/components/ui/button';
import { countOf } from '@/components/ui/format';
import { Notice } from '@/components/ui/notice';
import { Popover } from '@/components/ui/popover';
import { ScreenBar, ScreenFilter } from '@/components/ui/screen-bar';
import { Loading, StateMessage } from '@/components/ui/state-message';
import type { ControllerList } from '@/lib/api/features/controllers';
import { ControllerTable } from './controller-table';
import { StatusFilter } from './instance-status';
import { groupsOf, instancesOf, matching, INSTANCE_STATUSES } from './instances';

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
          The controllers’ worker has been restarted {countOf(list.workerRestarts, 'time')}. Each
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

type DefinitionsProps = Pick<ControllerList, 'definitions'>;

function DefinitionList({ definitions }: DefinitionsProps) {
  return (
    <dl className="divide-y text-left">
      {definitions.map(({ name, description }) => (
        <div key={name} className="px-3 py-2">
          <dt className="font-medium text-ink">{name}</dt>
          <dd className="text-muted">{description}</dd>
        </div>
      ))}
    </dl>
  );
}

function NoControllers({ definitions }: DefinitionsProps): ReactNode {
  return (
    <StateMessage icon={Workflow} title="No controller is running">
      A controller starts automatically for each CRD that it matches.
      <div className="mt-4 rounded-lg border">
        <DefinitionList definitions={definitions} />
      </div>
    </StateMessage>
  );
}

function DefinitionsHelp({ definitions }: DefinitionsProps): ReactNode {
  const label = 'What starts a controller';
  const trigger = <IconButton icon={CircleHelp} label={label} />;
  return (
    <Popover label={label} trigger={trigger} align="end" className="w-96">
      <DefinitionList definitions={definitions} />
    </Popover>
  );
}
