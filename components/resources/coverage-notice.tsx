import { Info, TriangleAlert } from 'lucide-react';
import type { ReactNode } from 'react';
import { CauseList } from '@/components/fleet/cause-list';
import { isFaulty, stateWords, worstFirst } from '@/components/fleet/cluster-state';
import { linesOfObjects } from '@/components/fleet/key-coverage';
import { PermissionsNotice } from '@/components/fleet/permissions-notice';
import { RetryButton } from '@/components/fleet/retry-button';
import { unavailableShards, ShardNotice } from '@/components/fleet/shard-notice';
import { UncachedNotice } from '@/components/registries/uncached-notice';
import { Age } from '@/components/ui/age';
import { Notice, NoticeDetails } from '@/components/ui/notice';
import { type ClusterCoverage, type Coverage, isUnchecked, UNCHECKED } from '@/lib/api/coverage';
import { KeyNotices, type PathRepair } from './key-notices';

function countsByState(clusters: ClusterCoverage[]): string {
  const counts = new Map<string, number>();
  for (const { state, reason } of clusters) {
    const words = stateWords(state, reason);
    counts.set(words, (counts.get(words) ?? 0) + 1);
  }
  return [...counts].map(([state, count]) => `${count} ${state}`).join(', ');
}

function isEvicted({ state }: ClusterCoverage): boolean {
  return state === 'uncached';
}

interface Props {
  coverage: Coverage;
  repair?: PathRepair;
}

/**
 * Names the clusters whose rows are missing from this view or stale. Syncing clusters are not
 * included.
 */
export function CoverageNotice({ coverage, repair }: Props): ReactNode {
  const limited = linesOfObjects(coverage).filter(({ cutByRights }) => cutByRights);
  return (
    <>
      <KeyNotices coverage={coverage} repair={repair} />
      <ShardNotice shards={coverage.shards} />
      <GapNotice coverage={coverage} />
      <UncachedNotice clusters={coverage.clusters} />
      {limited.length > 0 && <PermissionsNotice clusters={limited} />}
    </>
  );
}

function GapNotice({ coverage }: Props) {
  const unavailable = unavailableShards(coverage.shards);
  const gaps = worstFirst(
    linesOfObjects(coverage).filter(
      ({ state, reason, cutByRights, unselected }) =>
        !cutByRights &&
        !unselected &&
        // The notice about shards says this already.
        reason !== 'ShardUnavailable' &&
        !['live', 'absent', 'syncing'].includes(state),
    ),
  );
  const [worst] = gaps;
  if (!worst) return null;

  const hasFault = gaps.some(({ state }) => isFaulty(state));
  const icon = hasFault ? TriangleAlert : Info;
  const action = (
    <>
      {gaps.length === 1 && isEvicted(worst) && <RetryButton cluster={worst.name} />}
      <NoticeDetails label="Coverage">
        <CauseList clusters={gaps} />
      </NoticeDetails>
    </>
  );
  return (
    <Notice icon={icon} tone={hasFault ? 'warn' : 'plain'} edge="top" action={action}>
      <p className="line-clamp-2 sm:line-clamp-1">
        {!coverage.complete && unavailable.length === 0 && (
          <strong className="font-semibold">This view is incomplete. </strong>
        )}
        {gaps.length > 1 ? (
          <>
            Of {coverage.clusters.length} clusters: {countsByState(gaps)}.{' '}
            {gaps.some(isUnchecked) && <span className="text-muted">In some, {UNCHECKED}. </span>}
            {gaps.some(isEvicted) && (
              <span className="text-muted">
                Some were evicted to save memory; retry them under Details.
              </span>
            )}
          </>
        ) : isUnchecked(worst) ? (
          `In ${worst.name}, ${worst.message}.`
        ) : (
          <>
            {worst.name} has been {stateWords(worst.state, worst.reason)} for{' '}
            <Age time={worst.since} />. <span className="text-muted">{worst.message}</span>
          </>
        )}
      </p>
    </Notice>
  );
}
