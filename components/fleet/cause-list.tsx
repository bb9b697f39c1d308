import { type ReactNode, useState } from 'react';
import { Age } from '@/components/ui/age';
import { Button } from '@/components/ui/button';
import { formatCount } from '@/components/ui/format';
import type { ClusterCoverage } from '@/lib/api/coverage';
import { ClusterName } from './cluster-name';
import { StateBadge, worstFirst } from './cluster-state';
import { RetryButton } from './retry-button';

const CAUSES_AT_ONCE = 50;

/** Lists why each of these clusters is not live, and since when. */
export function CauseList({ clusters }: { clusters: ClusterCoverage[] }): ReactNode {
  const [most, setMost] = useState(CAUSES_AT_ONCE);
  return (
    <ul tabIndex={0} aria-label="Causes" className="divide-y overflow-auto text-left text-ink">
      {worstFirst(clusters)
        .slice(0, most)
        .map(({ name, state, reason, message, since, unselected, cutByRights }) => (
          <li key={name} className="px-3 py-2">
            <div className="flex items-center gap-3">
              <ClusterName name={name} className="flex-1 font-medium" />
              <StateBadge state={state} reason={reason} />
              {!cutByRights && (
                <span className="shrink-0 text-xs text-muted">
                  {state === 'stale' ? 'data from ' : 'for '}
                  <Age time={since} ago={state === 'stale'} />
                </span>
              )}
              {state === 'uncached' && !unselected && <RetryButton cluster={name} />}
            </div>
            {message && (
              <p className="mt-0.5 line-clamp-4 pl-3.5 text-xs wrap-anywhere text-muted">
                {message}
              </p>
            )}
          </li>
        ))}
      {clusters.length > CAUSES_AT_ONCE && (
        <li className="p-1">
          <Button
            variant="ghost"
            onClick={() => setMost(most < clusters.length ? Infinity : CAUSES_AT_ONCE)}
          >
            {most < clusters.length ? `Show all ${formatCount(clusters.length)}` : 'Show fewer'}
          </Button>
        </li>
      )}
    </ul>
  );
}
