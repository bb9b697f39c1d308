import clsx from 'clsx';
import { CircleHelp } from 'lucide-react';
import Link from 'next/link';
import { memo, type ReactNode } from 'react';
import { HealthIcon } from '@/components/fleet/health';
import { objectHref } from '@/components/fleet/links';
import type { Scope } from '@/components/fleet/use-scope';
import type { ReleaseCell, ReleaseRow, Standing } from '@/lib/api/features/releases';

const WORDS: Record<Standing, string> = {
  landed: 'Landed',
  behind: 'On another release',
  unready: 'Not ready',
  unknown: 'Last known state; the cluster is not live',
};

interface Props {
  row: ReleaseRow;
  cell: ReleaseCell;
  /** Its release is among the row's `mixedReleases`. */
  isMixed: boolean;
  scope: Scope;
}

export const ReleaseCellLink = memo(function ReleaseCellLink({
  row,
  cell,
  isMixed,
  scope,
}: Props): ReactNode {
  const { cluster, standing, health, ready, desired, generation, observedGeneration } = cell;
  const release = row.releases[cell.release];
  const isDegraded = standing !== 'unknown' && health?.status === 'Degraded';
  const words =
    standing === 'unready' && health?.status === 'Healthy' ? 'Old pods still run' : WORDS[standing];
  const details = [
    `${release?.label ?? 'A release'} in ${cluster}`,
    words,
    health && `${health.status}: ${health.message}`,
    `Generation ${generation ?? 'unknown'}, observed ${observedGeneration ?? 'none'}`,
    ...(release?.images ?? []),
    ...cell.digests.map((digest) => `Runs ${digest}`),
  ];
  return (
    <Link
      href={`${objectHref(row.kind, { ...row, cluster }, scope)}&tab=graph`}
      prefetch={false}
      title={details.filter(Boolean).join('\n')}
      className={clsx(
        'flex h-12 scroll-mt-12 scroll-ml-(--pinned) flex-col justify-center rounded-md px-1.5 text-xs leading-[15px] hover:ring hover:ring-line-strong',
        isDegraded ? 'bg-bad-soft' : standing === 'unready' && 'bg-warn-soft',
        !isDegraded && standing === 'behind' && 'bg-hover',
        standing === 'unknown' && 'not-current hatched',
      )}
    >
      <code className={clsx('truncate', standing === 'landed' && 'text-muted')}>
        {release?.label}
      </code>
      <span className="relative flex flex-wrap items-center gap-x-1 whitespace-nowrap text-muted tabular-nums">
        <Mark cell={cell} />
        {ready}/{desired}
        <span className="truncate">{remarkOn(cell, row, isMixed)}</span>
        <span className="sr-only">{words}</span>
      </span>
    </Link>
  );
});

/** The releases that have landed with the same tags in several clusters, but as different images. */
export function mixedReleases({ cells }: ReleaseRow): Set<number> {
  const first = new Map<number, string>();
  const mixed = new Set<number>();
  for (const { standing, release, digests } of cells) {
    if (standing !== 'landed' || digests.length === 0) continue;
    if (!first.has(release)) first.set(release, digests.join());
    else if (first.get(release) !== digests.join()) mixed.add(release);
  }
  return mixed;
}

function remarkOn(cell: ReleaseCell, { basis }: ReleaseRow, isMixed: boolean): string {
  const { standing, health } = cell;
  const observed = cell.observedGeneration ?? 0;
  const latest = cell.generation ?? 0;
  if (observed < latest) return `gen ${observed}→${latest}`;
  if (standing === 'behind') return basis === 'newest' ? '· older' : '· differs';
  if (standing === 'landed' && isMixed && cell.digests.length > 0) return '· digests differ';
  // The ready pods of a rollout may all run the old release.
  if (cell.updated < cell.desired && health?.status !== 'Degraded')
    return `· ${cell.updated} updated`;
  if (standing !== 'unready') return basis === 'tied' ? '· differs' : '';
  return health?.message ?? '';
}

/** Health is shown separately from the release, because an older release may be the healthy one. */
function Mark({ cell: { standing, health } }: { cell: ReleaseCell }) {
  if (standing === 'unknown') return <CircleHelp />;
  if (standing === 'behind' || health?.status === 'Degraded')
    return <HealthIcon status={health?.status ?? 'Unknown'} />;
  return <HealthIcon status={standing === 'landed' ? 'Healthy' : 'Progressing'} />;
}
