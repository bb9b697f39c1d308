import { Bell, CloudOff, Info, Lock, TriangleAlert } from 'lucide-react';
import type { ReactNode } from 'react';
import type { TopicState } from '@/components/data/stream-reader';
import { useRows } from '@/components/data/use-stream';
import { Age } from '@/components/ui/age';
import { formatCount } from '@/components/ui/format';
import { Notice } from '@/components/ui/notice';
import { Loading, StateMessage } from '@/components/ui/state-message';
import type { Row, RowWindow } from '@/lib/api/window';
import type { KubeObject } from '@/lib/kube/object';
import { escapeFieldValue } from '@/lib/kube/selectors/field-selector';

export function EventsTab({ events }: { events: TopicState<RowWindow> }): ReactNode {
  const { value: window, failure } = events;
  const cluster = window?.coverage.clusters[0];
  const gap = cluster && cluster.state !== 'live' ? cluster : undefined;

  if (!window?.rows.length) {
    if (!failure && (!window || gap?.state === 'syncing'))
      return <Loading title="Loading events" />;
    if (failure || (gap && gap.state !== 'partial')) {
      return (
        <StateMessage
          icon={gap?.state === 'forbidden' ? Lock : CloudOff}
          title="Events cannot be read"
        >
          {failure?.message ?? gap?.message}
        </StateMessage>
      );
    }
    return (
      <StateMessage icon={Bell} title="No recent events">
        A cluster usually keeps events for an hour. New ones will appear automatically.{' '}
        {gap?.message}
      </StateMessage>
    );
  }
  return (
    <>
      {gap && (
        <Notice icon={Info}>
          Some events may be missing ({gap.state}). {gap.message}
        </Notice>
      )}
      <ul className="divide-y">
        {window.rows.map((row) => (
          <EventItem key={`${row.namespace}/${row.name}`} cells={row.cells} />
        ))}
      </ul>
      {window.total > window.rows.length && (
        <p className="border-t p-4 text-muted">
          The newest {window.rows.length} of {formatCount(window.total)}.
        </p>
      )}
    </>
  );
}

function EventItem({ cells }: Pick<Row, 'cells'>) {
  const { type, reason, message, count, source, 'last-seen': lastSeen } = cells;
  return (
    <li className="flex gap-2 px-4 py-2.5">
      {type === 'Warning' ? (
        <TriangleAlert role="img" aria-label="Warning" className="mt-[3px] text-warn" />
      ) : (
        <Info className="mt-[3px] text-faint" />
      )}
      <div className="min-w-0 flex-1 wrap-anywhere">
        <div className="flex items-baseline gap-2">
          <span className="font-medium">{reason}</span>
          {Number(count) > 1 && <span className="text-xs text-muted tabular-nums">×{count}</span>}
          <span className="ml-auto text-xs text-faint">
            {lastSeen && <Age time={String(lastSeen)} ago />}
          </span>
        </div>
        <p className="text-muted">{message}</p>
        <p className="mt-0.5 text-xs text-faint">{source}</p>
      </div>
    </li>
  );
}

const NEWEST_EVENTS = 100;

function selectorOf({ kind = '', metadata: { name, namespace = '', uid } }: KubeObject): string {
  // The kubelet writes a Node's name where its uid belongs.
  const fields = { kind, name, namespace, ...(uid && kind !== 'Node' && { uid }) };
  return Object.entries(fields)
    .map(([field, value]) => `involvedObject.${field}=${escapeFieldValue(value)}`)
    .join(',');
}

export function useObjectEvents(
  cluster: string,
  object: KubeObject | undefined,
): TopicState<RowWindow> {
  return useRows(
    object
      ? {
          kind: 'events',
          cluster: [cluster],
          fieldSelector: selectorOf(object),
          sort: '-last-seen',
          limit: NEWEST_EVENTS,
        }
      : null,
  );
}
