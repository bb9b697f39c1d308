import { CircleDashed, OctagonAlert, ScrollText, SearchX } from 'lucide-react';
import type { ReactNode } from 'react';
import { Button } from '@/components/ui/button';
import { countOf } from '@/components/ui/format';
import { Loading, StateMessage } from '@/components/ui/state-message';
import type { LogStatus } from '@/lib/api/features/logs';
import type { ChangeLogView, LogView } from './use-log-view';

interface Props {
  status: LogStatus;
  /** How many lines there are before the filter. */
  buffered: number;
  view: LogView;
  change: ChangeLogView;
}

/** Says why there is nothing to read. */
export function NoLines({ status, buffered, view, change }: Props): ReactNode {
  const { sources, containers, coverage } = status;
  if (buffered > 0) {
    const actions = <Button onClick={() => change({ filter: '' })}>Clear the filter</Button>;
    const title = `Nothing matches in ${countOf(buffered, 'line')}`;
    return <StateMessage icon={SearchX} title={title} actions={actions} />;
  }
  const isSyncing =
    sources.length === 0 && coverage.clusters.some((one) => one.state === 'syncing');
  if (isSyncing || sources.some(({ state }) => state === 'opening')) {
    return <Loading title="Opening the logs" />;
  }
  if (sources.length === 0 && view.container && containers.length > 0) {
    const actions = <Button onClick={() => change({ container: '' })}>Show all containers</Button>;
    const title = `No container is called ${view.container}`;
    return <StateMessage icon={CircleDashed} title={title} actions={actions} />;
  }
  if (sources.length === 0) {
    return (
      <StateMessage
        icon={CircleDashed}
        title={view.unhealthy ? 'No unhealthy pod was found' : 'No pod was found'}
      >
        {!status.isDone && 'New pods join as they appear.'}
      </StateMessage>
    );
  }
  const failed = sources.find(({ state }) => state === 'failed');
  if (failed) {
    return (
      <StateMessage icon={OctagonAlert} title="The log cannot be read">
        In {failed.origin.cluster}: {failed.message}
      </StateMessage>
    );
  }
  const explained = sources.find(({ message }) => message);
  return (
    <StateMessage icon={ScrollText} title="No lines">
      {explained ? `${explained.origin.pod}: ${explained.message}` : 'Nothing has been written.'}
    </StateMessage>
  );
}
