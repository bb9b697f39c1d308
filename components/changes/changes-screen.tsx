'use client';

import { CircleOff, History, OctagonAlert } from 'lucide-react';
import type { ReactNode } from 'react';
import { useLatest, useTopic } from '@/components/data/use-stream';
import { LiveBody } from '@/components/fleet/live-body';
import { NoData } from '@/components/fleet/no-data';
import { inAnsweringShards, shardCaveat } from '@/components/fleet/shard-notice';
import { useScope } from '@/components/fleet/use-scope';
import { useDebounced } from '@/components/hooks/use-debounced';
import { Button } from '@/components/ui/button';
import { Notice } from '@/components/ui/notice';
import { Pager } from '@/components/ui/pager';
import { StateMessage } from '@/components/ui/state-message';
import { ChangeChart } from './change-chart';
import { ChangesBar } from './changes-bar';
import { Timeline } from './timeline';
import { useChangesView } from './use-changes-view';

const PAGE = 100;

export function ChangesScreen(): ReactNode {
  const [scope] = useScope();
  const [view, change] = useChangesView();
  const text = useDebounced(view.text, 150);
  // Filtering by kind or name includes owned objects, since the user asked for them explicitly.
  const owned = view.owned || view.kind !== '' || view.name !== '';
  const subscription = useTopic('changes', { ...scope, ...view, text, owned, limit: PAGE });
  const latest = useLatest(subscription);
  const list = subscription.failure ? undefined : latest;

  function content() {
    if (!list) {
      const reset = () => change({ kind: '', since: '1h', until: '' });
      const actions = <Button onClick={reset}>Show the last hour</Button>;
      return <NoData noun="changes" cause={subscription.failure?.message} actions={actions} />;
    }
    if (list.history.state === 'off') {
      return (
        <StateMessage icon={CircleOff} title="No changes are recorded">
          {list.history.message}
        </StateMessage>
      );
    }
    const isLastPage = view.offset + PAGE >= list.total;
    return (
      <>
        <Timeline list={list} isFirstPage={view.offset === 0} isLastPage={isLastPage} />
        {list.total === 0 && (
          <StateMessage
            icon={History}
            title={`No change was recorded${inAnsweringShards(list.coverage)}`}
          >
            {shardCaveat(list.coverage)}{' '}
            {list.gaps.length > 0 && 'History has a gap in this time. '}
            {!owned && 'Changes to pods and other owned objects are hidden.'}
          </StateMessage>
        )}
      </>
    );
  }

  const pager = list && (
    <Pager
      offset={view.offset}
      size={PAGE}
      total={list.total}
      onChange={(offset, history) => change({ offset }, history)}
    />
  );
  return (
    <>
      <ChangesBar view={view} change={change} canPurge={list?.history.state !== 'off'} />
      {list?.history.state === 'paused' && (
        <Notice icon={OctagonAlert} tone="warn" role="alert">
          {list.history.message}
        </Notice>
      )}
      {list && list.history.state !== 'off' && (
        <ChangeChart list={list} view={view} change={change} />
      )}
      <LiveBody coverage={list?.coverage} footer={pager}>
        {content()}
      </LiveBody>
    </>
  );
}
