import clsx from 'clsx';
import { memo, type ReactNode } from 'react';
import { ClusterName } from '@/components/fleet/cluster-name';
import { StateBadge, stateWords } from '@/components/fleet/cluster-state';
import { HealthIcon } from '@/components/fleet/health';
import { Card } from '@/components/ui/card';
import { countOf, formatCount } from '@/components/ui/format';
import { type ClusterState, isCurrent } from '@/lib/api/coverage';
import type { ClusterHeat, Overview } from '@/lib/api/features/overview';
import type { CoverageReason } from '@/lib/api/reasons';
import { BROKEN_QUERY } from '@/lib/api/values/overview';
import { RowsLink } from './rows-link';

/** Past this many there is no room for names, and a cluster is a square with its count. */
const MOST_NAMED = 12;
/** Past this many the squares shrink, so that the cards below stay within reach. */
const MOST_LARGE = 60;

type Counts = Pick<ClusterHeat, 'name' | 'pods' | 'broken'>;

/** A count of zero can be trusted only if all of the cluster's pods are visible. */
function isCountKnown(broken: number, state: ClusterState): boolean {
  return broken > 0 ? isCurrent(state) : state === 'live';
}

function shadeOf({ pods, broken }: Counts, state: ClusterState): string {
  if (!isCountKnown(broken, state)) return 'hatched';
  if (broken === 0) return 'bg-good-fill/10';
  const share = broken / pods;
  if (share < 0.05) return share < 0.01 ? 'bg-bad-fill/10' : 'bg-bad-fill/20';
  return share < 0.25 ? 'bg-bad-fill/35' : 'bg-bad-fill/50';
}

/** A tile counts only pods, so a cluster that is `partial` for another kind is shown as live. */
function podStates({ coverage, upgrade }: Overview): Map<string, ClusterState> {
  const withAllPods = new Set(
    upgrade.filter(({ unknown }) => !unknown.includes('pods')).map(({ cluster }) => cluster),
  );
  return new Map(
    coverage.clusters.map(({ name, state }) => [
      name,
      state === 'partial' && withAllPods.has(name) ? 'live' : state,
    ]),
  );
}

export const HeatMap = memo(function HeatMap({ overview }: { overview: Overview }): ReactNode {
  const { clusters, coverage } = overview;
  const states = podStates(overview);
  const reasons = new Map(coverage.clusters.map(({ name, reason }) => [name, reason]));
  const areNamed = clusters.length <= MOST_NAMED;
  const size =
    clusters.length > MOST_LARGE
      ? 'gap-0.5 text-[10px] [--square:1.3rem]'
      : 'gap-1 text-xs [--square:1.75rem]';
  return (
    <Card title="Clusters" aside="by share of broken pods">
      <ul
        className={clsx(
          'grid p-2',
          areNamed
            ? 'grid-cols-2 gap-1'
            : ['grid-cols-[repeat(auto-fill,minmax(var(--square),1fr))]', size],
        )}
      >
        {clusters.map(({ name, pods, broken }) => (
          <Tile
            key={name}
            name={name}
            pods={pods}
            broken={broken}
            state={states.get(name) ?? 'syncing'}
            reason={reasons.get(name)}
            isNamed={areNamed}
          />
        ))}
      </ul>
    </Card>
  );
});

interface TileProps extends Counts {
  state: ClusterState;
  reason: CoverageReason | undefined;
  isNamed: boolean;
}

const Tile = memo(function Tile({ state, reason, isNamed, ...cluster }: TileProps) {
  const { name, pods, broken } = cluster;
  const counts = `${formatCount(broken)} of ${countOf(pods, 'pod')} broken`;
  const text = `${name}: ${counts}${state === 'live' ? '' : `, ${stateWords(state, reason)}`}`;
  return (
    <li className="min-w-0">
      <RowsLink
        rows={{ kind: 'pods', q: broken > 0 ? BROKEN_QUERY : '' }}
        within={{ cluster: [name] }}
        title={text}
        className={clsx(
          'rounded-md border border-transparent no-underline! hover:border-line-strong',
          isNamed ? 'block px-2 py-1.5' : 'relative grid h-(--square) place-items-center',
          shadeOf(cluster, state),
        )}
      >
        {isNamed ? (
          <Named cluster={cluster} state={state} reason={reason} />
        ) : (
          <Square text={text} broken={broken} state={state} />
        )}
      </RowsLink>
    </li>
  );
});

function Named({
  cluster: { name, pods, broken },
  state,
  reason,
}: {
  cluster: Counts;
  state: ClusterState;
  reason: CoverageReason | undefined;
}) {
  return (
    <>
      <ClusterName name={name} className="font-medium" />
      <span className="flex items-center gap-1.5 text-xs leading-5 whitespace-nowrap">
        {isCountKnown(broken, state) ? (
          <>
            <HealthIcon status={broken > 0 ? 'Degraded' : 'Healthy'} />
            {broken > 0 && `${formatCount(broken)} of `}
            {countOf(pods, 'pod')}
          </>
        ) : (
          <StateBadge state={state} reason={reason} />
        )}
      </span>
    </>
  );
}

function Square({ text, broken, state }: { text: string; broken: number; state: ClusterState }) {
  const count = broken >= 1000 ? `${Math.round(broken / 1000)}k` : broken || '·';
  return (
    <>
      <span aria-hidden>{isCountKnown(broken, state) ? count : '?'}</span>
      <span className="sr-only">{text}</span>
    </>
  );
}
