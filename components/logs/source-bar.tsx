import { ChevronUp, TriangleAlert } from 'lucide-react';
import type { ReactNode } from 'react';
import { ClusterName } from '@/components/fleet/cluster-name';
import { Button } from '@/components/ui/button';
import { countOf, formatCount } from '@/components/ui/format';
import { Popover } from '@/components/ui/popover';
import type { LogSource, LogStatus } from '@/lib/api/features/logs';
import { LOG_LIMITS, originKey } from '@/lib/api/values/logs';

const WORST_FIRST: LogSource['state'][] = ['failed', 'waiting', 'opening', 'ended', 'reading'];

interface Props {
  status: LogStatus;
  shown: number;
  buffered: number;
  /** Controls that choose the containers. */
  children: ReactNode;
}

/** Shows which containers the lines come from, and which could not be read. */
export function SourceBar({
  status: { sources, leftOut },
  shown,
  buffered,
  children,
}: Props): ReactNode {
  const failed = sources.filter(({ state }) => state === 'failed').length;
  const omission = `${formatCount(leftOut)} left out: at most ${LOG_LIMITS.containers} are read, unhealthy first`;
  const trigger = (
    <Button variant="ghost" disabled={sources.length === 0}>
      {countOf(sources.length, 'container')}
      {failed > 0 && (
        <span className="flex items-center gap-1 text-warn">
          <TriangleAlert />
          {failed} cannot be read
        </span>
      )}
      <ChevronUp />
    </Button>
  );
  return (
    <div className="flex min-h-9 shrink-0 flex-wrap items-center gap-x-2 border-t pr-4 pl-2 text-muted tabular-nums">
      <Popover label="Containers" trigger={trigger} className="w-[36rem]">
        <SourceList sources={sources} />
      </Popover>
      {children}
      {leftOut > 0 && (
        <span className="px-2 py-1 max-sm:order-last max-sm:text-xs">{omission}</span>
      )}
      <span className="ml-auto shrink-0">
        {shown < buffered && `${formatCount(shown)} of `}
        {countOf(buffered, 'line')}
      </span>
    </div>
  );
}

function SourceList({ sources }: { sources: LogSource[] }) {
  const rankOf = ({ state }: LogSource) => WORST_FIRST.indexOf(state);
  return (
    <ul tabIndex={0} className="divide-y divide-line-soft overflow-auto">
      {sources
        .toSorted((a, b) => rankOf(a) - rankOf(b))
        .map(({ origin, state, message }) => (
          <li key={originKey(origin)} className="px-3 py-1.5">
            <div className="flex items-center gap-3">
              <ClusterName name={origin.cluster} className="w-32 shrink-0" />
              <span className="flex-1 truncate">
                {origin.pod} <span className="text-muted">{origin.container}</span>
              </span>
              <span className={state === 'failed' ? 'text-warn' : 'text-muted'}>{state}</span>
            </div>
            {message && <p className="text-xs wrap-anywhere text-muted">{message}</p>}
          </li>
        ))}
    </ul>
  );
}
