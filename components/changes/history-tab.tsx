import { CircleOff } from 'lucide-react';
import Link from 'next/link';
import type { ReactNode } from 'react';
import { useTopic } from '@/components/data/use-stream';
import { NoData } from '@/components/fleet/no-data';
import { formatCount } from '@/components/ui/format';
import { StateMessage } from '@/components/ui/state-message';
import type { ObjectRequest } from '@/lib/api/parameters';
import { changesHref } from './links';
import { Timeline } from './timeline';

/** The drawer's tab with the changes of one object. */
export default function HistoryTab({
  target: { cluster, namespace, kind, name },
}: {
  target: ObjectRequest;
}): ReactNode {
  const scope = { cluster: [cluster], namespace: namespace ? [namespace] : [] };
  const { value: list, failure } = useTopic('changes', { ...scope, kind, name, limit: 50 });
  if (!list) return <NoData noun="changes" cause={failure?.message} />;
  if (list.history.state === 'off') {
    return (
      <StateMessage icon={CircleOff} title="No changes are recorded">
        {list.history.message}
      </StateMessage>
    );
  }
  return (
    <div className="@container">
      <Timeline list={list} isFirstPage isLastPage={list.total === list.items.length} isNarrow />
      <p className="px-4 py-3 text-muted">
        {list.total === 0 && 'No change was recorded. '}
        {list.total > list.items.length && `These are the latest of ${formatCount(list.total)}. `}
        <Link
          href={changesHref(scope, { kind, name, since: '24h' })}
          prefetch={false}
          className="link underline"
        >
          Open in Changes
        </Link>
      </p>
    </div>
  );
}
