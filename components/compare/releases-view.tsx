import { CircleCheck, CircleHelp, SearchX } from 'lucide-react';
import { parseAsBoolean, parseAsInteger, parseAsString, useQueryStates } from 'nuqs';
import type { ReactNode } from 'react';
import { useLatest, useTopic } from '@/components/data/use-stream';
import { LiveBody } from '@/components/fleet/live-body';
import { NoData } from '@/components/fleet/no-data';
import { inAnsweringShards, shardCaveat } from '@/components/fleet/shard-notice';
import { useScope } from '@/components/fleet/use-scope';
import { useDebounced } from '@/components/hooks/use-debounced';
import { Button } from '@/components/ui/button';
import { formatCount } from '@/components/ui/format';
import { Pager } from '@/components/ui/pager';
import { ScreenBar, ScreenFilter } from '@/components/ui/screen-bar';
import { StateMessage } from '@/components/ui/state-message';
import { FleetObjectPicker } from './fleet-object-picker';
import { compareHref } from './links';
import { ReleaseTable } from './release-table';

const PARSERS = {
  search: parseAsString.withDefault(''),
  lagging: parseAsBoolean.withDefault(false),
  offset: parseAsInteger.withDefault(0),
};

export function ReleasesView(): ReactNode {
  const [scope] = useScope();
  const [view, setView] = useQueryStates(PARSERS, { history: 'push' });
  const search = useDebounced(view.search, 150);
  const subscription = useTopic('releases', { ...scope, ...view, search });
  const latest = useLatest(subscription);
  const grid = subscription.failure ? undefined : latest;

  function content() {
    if (!grid) return <NoData noun="releases" cause={subscription.failure?.message} />;
    if (grid.total > 0) return <ReleaseTable grid={grid} />;
    const caveat = shardCaveat(grid.coverage);
    if (caveat) {
      const title = `No workload ${view.lagging ? 'lags' : 'matches'}${inAnsweringShards(grid.coverage)}`;
      return (
        <StateMessage icon={CircleHelp} title={title}>
          {caveat}
        </StateMessage>
      );
    }
    if (view.lagging) {
      return <StateMessage icon={CircleCheck} title="No workload lags in the live clusters" />;
    }
    return (
      <StateMessage icon={SearchX} title="No workload matches">
        The grid has Deployments, StatefulSets and DaemonSets.
      </StateMessage>
    );
  }

  const pager = grid && (
    <Pager
      offset={view.offset}
      size={grid.limit}
      total={grid.total}
      onChange={(offset, history) => void setView({ offset }, { history })}
    />
  );
  return (
    <>
      <ScreenBar title="Compare">
        <ScreenFilter
          label="Filter workloads by name or image"
          value={view.search}
          onChange={(text) => void setView({ search: text, offset: 0 }, { history: 'replace' })}
        />
        <Button
          aria-pressed={view.lagging}
          onClick={() => void setView({ lagging: !view.lagging, offset: 0 })}
        >
          Lagging
          {grid && <span className="font-normal tabular-nums">{formatCount(grid.lagging)}</span>}
        </Button>
        <FleetObjectPicker
          object={null}
          prompt="Compare any object"
          hrefOf={(object) => compareHref(scope, object)}
        />
      </ScreenBar>
      <LiveBody coverage={grid?.coverage} footer={pager}>
        {content()}
      </LiveBody>
    </>
  );
}
