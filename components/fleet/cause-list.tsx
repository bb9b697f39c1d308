import type { ReactNode } from 'react';
import { Age } from '@/components/ui/age';
import type { ClusterCoverage } from '@/lib/api/coverage';
import { ClusterName } from './cluster-name';
import { StateBadge, worstFirst } from './cluster-state';
import { RetryButton } from './retry-button';

/** Lists why each of these clusters is not live, and since when. */
export function CauseList({ clusters }: { clusters: ClusterCoverage[] }): ReactNode {
  return (
    <ul tabIndex={0} aria-label="Causes" className="divide-y overflow-auto text-left text-ink">
      {worstFirst(clusters).map(
        ({ name, state, reason, message, since, unselected, cutByRights }) => (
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
        ),
      )}
    </ul>
  );
}
