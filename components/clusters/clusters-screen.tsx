'use client';

import clsx from 'clsx';
import { SearchX, TriangleAlert } from 'lucide-react';
import { parseAsString, parseAsStringLiteral, useQueryStates } from 'nuqs';
import type { ReactNode } from 'react';
import { useFleet, useConnectionStatus } from '@/components/data/use-stream';
import { isFaulty, stateLabel } from '@/components/fleet/cluster-state';
import { NoClusters } from '@/components/fleet/no-clusters';
import { ShardNotice } from '@/components/fleet/shard-notice';
import { Button } from '@/components/ui/button';
import { includesText } from '@/components/ui/format';
import { CountFilter } from '@/components/ui/inputs/count-filter';
import { Notice } from '@/components/ui/notice';
import { ScreenBar, ScreenFilter } from '@/components/ui/screen-bar';
import { Loading, StateMessage } from '@/components/ui/state-message';
import { VirtualLines } from '@/components/ui/virtual-lines';
import { isCurrent } from '@/lib/api/coverage';
import type { ClusterInfo } from '@/lib/api/features/fleet';
import { ClusterRow } from './cluster-row';
import { KubectlButton } from './kubectl-button';

const GROUP_IDS = ['all', 'live', 'trouble', 'paused'] as const;

type Group = { title: string; holds: (cluster: ClusterInfo) => boolean };

const GROUPS: Record<(typeof GROUP_IDS)[number], Group> = {
  all: { title: 'All', holds: () => true },
  live: { title: 'Live', holds: ({ state }) => isCurrent(state) },
  trouble: {
    title: 'Needs attention',
    holds: ({ state, warnings }) => isFaulty(state) || warnings.length > 0,
  },
  paused: { title: 'Paused', holds: ({ state }) => state === 'paused' },
};

const PARSERS = {
  filter: parseAsString.withDefault(''),
  show: parseAsStringLiteral(GROUP_IDS).withDefault('all'),
};

function matches(cluster: ClusterInfo, filter: string): boolean {
  const { name, state, reason, message, version, server, origin, labels } = cluster;
  const pairs = Object.entries(labels).map((pair) => pair.join('='));
  const label = stateLabel(state, reason);
  const text = [name, state, label, message, version, server, origin, ...pairs].join('\n');
  return filter.split(/\s+/).every((word) => includesText(text, word));
}

export function ClustersScreen(): ReactNode {
  const fleet = useFleet();
  const [{ filter, show }, setUrl] = useQueryStates(PARSERS);

  const matching = (fleet?.items ?? []).filter((cluster) => matches(cluster, filter));
  const shown = matching.filter(GROUPS[show].holds);

  function content() {
    if (!fleet) return <Loading title="Loading the clusters" />;
    if (fleet.items.length === 0) return <NoClusters />;
    if (shown.length > 0) return <ClusterTable clusters={shown} all={fleet.items} />;
    const showAll = <Button onClick={() => void setUrl(null)}>Show all clusters</Button>;
    return <StateMessage icon={SearchX} title="No cluster matches" actions={showAll} />;
  }

  return (
    <>
      <ScreenBar title="Clusters">
        <ScreenFilter
          label="Filter by name, label, version or cause"
          value={filter}
          onChange={(text) => void setUrl({ filter: text })}
        />
        <CountFilter
          label="Show"
          choices={GROUP_IDS.map((id) => ({
            id,
            title: GROUPS[id].title,
            count: fleet && matching.filter(GROUPS[id].holds).length,
          }))}
          value={show}
          onChange={(id) => void setUrl({ show: id }, { history: 'push' })}
        />
        <KubectlButton />
      </ScreenBar>
      <div className="flex min-h-0 flex-1 flex-col overflow-auto">
        {fleet?.warnings.map((warning) => (
          <Notice key={warning} icon={TriangleAlert} tone="warn">
            {warning}
          </Notice>
        ))}
        {content()}
      </div>
      <ShardNotice shards={fleet?.shards} />
    </>
  );
}

/** Until a context has answered, only its address suggests which cluster it points to. */
function hasAnswered({ state, version }: ClusterInfo): boolean {
  return state !== 'unreachable' && version !== '';
}

function twinsOf(cluster: ClusterInfo, all: ClusterInfo[]): ClusterInfo[] {
  if (!hasAnswered(cluster)) return [];
  return all.filter((other) => cluster.twins.includes(other.name) && hasAnswered(other));
}

const NAME_ORDER = new Intl.Collator('en', { numeric: true });

/** Sorted by name rather than state, so that no row moves under the pointer. */
function ClusterTable({ clusters, all }: { clusters: ClusterInfo[]; all: ClusterInfo[] }) {
  const { phase } = useConnectionStatus();
  const showsLabels = clusters.some(({ labels }) => Object.keys(labels).length > 0);
  const byName = clusters.toSorted((one, other) => NAME_ORDER.compare(one.name, other.name));
  return (
    <table
      aria-label="Clusters"
      aria-rowcount={clusters.length + 1}
      className="w-full table-fixed sm:min-w-4xl"
    >
      <thead className="table-head max-sm:hidden">
        <tr className="h-8 *:px-4 *:font-medium">
          <th>Cluster</th>
          <th>State</th>
          <th className="w-[10%]">Version</th>
          {showsLabels && <th className="w-[27%]">Labels</th>}
          <th className="w-48">
            <span className="sr-only">Actions</span>
          </th>
        </tr>
      </thead>
      <VirtualLines
        as="tbody"
        items={byName}
        keyOf={({ name }) => name}
        lineHeight={57}
        className={clsx(phase !== 'open' && 'not-current hatched')}
      >
        {(cluster, line) => (
          <ClusterRow
            cluster={cluster}
            line={line}
            twins={twinsOf(cluster, all)}
            showsLabels={showsLabels}
          />
        )}
      </VirtualLines>
    </table>
  );
}
