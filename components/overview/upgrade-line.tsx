import clsx from 'clsx';
import { TriangleAlert } from 'lucide-react';
import type { ReactNode } from 'react';
import { ClusterName } from '@/components/fleet/cluster-name';
import { stateWords } from '@/components/fleet/cluster-state';
import { formatCount } from '@/components/ui/format';
import { Meter } from '@/components/ui/meter';
import type { LineProps } from '@/components/ui/virtual-lines';
import type { ClusterState } from '@/lib/api/coverage';
import type { Counted, UpgradeFacts, Usage } from '@/lib/api/features/overview';
import type { CoverageReason } from '@/lib/api/reasons';
import { RowsLink } from './rows-link';

/** Past this share, the pods of a drained node may find no room. */
const TIGHT = 0.85;

const GIB = 1024 ** 3;

export function UpgradeLine({
  facts,
  line,
  notLiveState,
  reason,
}: {
  facts: UpgradeFacts;
  line: LineProps;
  notLiveState?: ClusterState;
  reason?: CoverageReason;
}): ReactNode {
  const { cluster, version, behind, kubelets, capacity, unknown } = facts;
  const within = { cluster: [cluster], namespace: [] };

  function count(counted: Counted) {
    const isUnsure = unknown.includes(counted.kind);
    return (
      <td className="text-right">
        <RowsLink
          rows={counted}
          within={within}
          title={isUnsure ? 'Not all of these can be seen' : undefined}
          className={clsx(
            'inline-flex min-w-6 items-center justify-end gap-1',
            counted.count > 0 ? 'font-medium text-bad' : 'text-faint',
          )}
        >
          {counted.count > 0 && <TriangleAlert />}
          {isUnsure && counted.count === 0
            ? '?'
            : formatCount(counted.count) + (isUnsure ? '+' : '')}
        </RowsLink>
      </td>
    );
  }

  function share(usage: Usage | undefined, name: string, unit: string, scale: number) {
    if (!usage?.allocatable) return <td className="text-faint">{usage ? 'No nodes' : '?'}</td>;
    const { requested, allocatable } = usage;
    const amount = (value: number) => formatCount(Math.round((value / scale) * 10) / 10);
    const text = `${amount(requested)} of ${amount(allocatable)} ${unit}`;
    return (
      <td>
        <RowsLink
          rows={{ kind: 'nodes', q: '' }}
          within={within}
          title={text}
          className="flex items-center gap-2"
        >
          <Meter
            role="meter"
            label={`${name} requested in ${cluster}`}
            value={requested}
            max={allocatable}
            text={text}
            tone={requested > allocatable * TIGHT ? 'warn' : 'accent'}
            className="w-14"
          />
          {Math.round((requested / allocatable) * 100)}%
        </RowsLink>
      </td>
    );
  }

  return (
    <tr
      {...line}
      className={clsx(
        'h-8 *:px-3',
        notLiveState && notLiveState !== 'partial' && 'not-current hatched',
      )}
    >
      <th scope="row" className="text-left font-normal">
        <span className="flex flex-wrap gap-x-2">
          <ClusterName name={cluster} />
          {notLiveState && (
            <span className="shrink-0 text-xs leading-5 text-muted">
              {stateWords(notLiveState, reason)}
            </span>
          )}
        </span>
      </th>
      <td className="wrap-anywhere">
        {version || '?'}{' '}
        {behind > 0 && (
          <span className="text-xs whitespace-nowrap text-muted">{behind} behind</span>
        )}
      </td>
      <td className="py-1">
        {kubelets.map((kubelet) => (
          <RowsLink
            key={kubelet.version}
            rows={kubelet}
            within={within}
            className="flex flex-wrap items-baseline gap-x-1.5"
          >
            <span className="wrap-anywhere">
              {kubelet.version}{' '}
              <span className="whitespace-nowrap text-muted">× {formatCount(kubelet.count)}</span>
            </span>{' '}
            <Skew skew={kubelet.skew} tooOld={kubelet.blocksUpgrade} />
          </RowsLink>
        ))}
      </td>
      {share(capacity?.cpu, 'CPU', 'cores', 1)}
      {share(capacity?.memory, 'Memory', 'GiB', GIB)}
      {count(facts.unreadyNodes)}
      {count(facts.blockingBudgets)}
      {count(facts.failingApis)}
    </tr>
  );
}

function Skew({ skew, tooOld }: { skew: number; tooOld: boolean }) {
  if (skew === 0) return null;
  const text =
    skew < 0 ? `${-skew} ahead of the server` : `${skew} behind${tooOld ? ', upgrade first' : ''}`;
  return (
    <span className={clsx('text-xs', skew < 0 || tooOld ? 'text-bad' : 'text-muted')}>{text}</span>
  );
}
