import { memo } from 'react';
import { ClusterName } from '@/components/fleet/cluster-name';
import { isFaulty, StateBadge } from '@/components/fleet/cluster-state';
import { kindHref } from '@/components/fleet/links';
import { RetryButton } from '@/components/fleet/retry-button';
import { useDrawnAfter } from '@/components/ui/use-drawn-after';
import type { CacheEntry } from '@/lib/api/features/cache';
import { FigureCells } from './figure-cells';

interface Props extends CacheEntry {
  /** How many animation frames a new row waits before it renders. */
  delay: number;
}

/** Each report has new entry objects, so this takes their fields as props for `memo` to compare. */
export const ClusterLine = memo(function ClusterLine({ delay, ...entry }: Props) {
  const { kind, cluster, state, reason, message, unselected } = entry;
  const isDrawn = useDrawnAfter(delay);
  if (!isDrawn) return null;
  return (
    <tr className="border-b border-line-soft align-top text-muted *:px-4 *:py-1.5 hover:bg-panel">
      <th scope="row" className="font-normal">
        <ClusterName name={cluster} className="pl-5.5 text-ink" />
      </th>
      <td>
        <div className="flex items-center gap-3">
          <div className="min-w-0 flex-1">
            <StateBadge state={state} reason={reason} />
            {message && <p className="text-xs wrap-anywhere">{message}</p>}
          </div>
          {isFaulty(state) && !unselected && <RetryButton cluster={cluster} />}
        </div>
      </td>
      <FigureCells line={entry} href={kindHref(kind, { cluster: [cluster] })} />
    </tr>
  );
});
