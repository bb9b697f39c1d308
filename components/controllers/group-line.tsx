import clsx from 'clsx';
import { Table2 } from 'lucide-react';
import { memo } from 'react';
import { ExpandButton } from '@/components/ui/expand-button';
import { countOf, formatCount } from '@/components/ui/format';
import { StatusBadge } from './instance-status';
import { type Group, needsAttention, type InstanceStatus, INSTANCE_STATUSES } from './instances';
import { FigureCells, type Figures, IconLink, NoteLine } from './line-parts';

/** Has primitive values only, so that `memo` skips a row unless one has changed. */
interface Summary extends Figures {
  id: string;
  controller: string;
  crd: string;
  /** The worst status among the instances. `inStatus` counts the instances that have it. */
  status: InstanceStatus;
  inStatus: number;
  clusters: number;
  /** The error of the first cluster that has one, or ''. */
  problem: string;
}

export function summarize({ id, instances }: Group): Summary {
  const [first] = instances;
  const statuses = instances.map(({ status }) => status);
  const status = INSTANCE_STATUSES.find((one) => statuses.includes(one)) ?? first.status;
  const versions = new Set(instances.flatMap(({ version }) => version || []));
  const cause = needsAttention(first) && (first.message || first.lastError?.message);
  return {
    id,
    controller: first.controller,
    crd: first.crd,
    status,
    inStatus: statuses.filter((one) => one === status).length,
    clusters: instances.length,
    problem: cause ? `${first.cluster}: ${cause}` : '',
    version: [...versions].sort().join(', '),
    queueDepth: instances.reduce((sum, { queueDepth }) => sum + queueDepth, 0),
    reconciles: instances.reduce((sum, { reconciles }) => sum + reconciles, 0),
    lastErrorAt: instances
      .flatMap(({ lastError }) => lastError?.at ?? [])
      .sort()
      .at(-1),
  };
}

interface Props extends Summary {
  objectsHref: string;
  open: boolean;
  onToggle: (id: string) => void;
}

export const GroupLine = memo(function GroupLine(props: Props) {
  const { id, controller, crd, status, inStatus, clusters, problem, open, onToggle } = props;
  return (
    <>
      <tr className={clsx('h-8 *:px-2', open && 'sticky top-8 z-5 bg-panel')}>
        <th scope="row" className="p-0!">
          <div className="xl:grid xl:grid-cols-[minmax(0,1fr)_8rem] xl:items-center">
            <ExpandButton name={crd} open={open} onToggle={() => onToggle(id)} />
            <p className="truncate text-left font-normal text-muted max-xl:-mt-1.5 max-xl:pb-1.5 max-xl:pl-9.5 max-xl:text-xs">
              {controller}
            </p>
          </div>
        </th>
        <td>
          <div className="flex items-center gap-2">
            <StatusBadge status={status} />
            <span className="truncate text-xs text-faint tabular-nums">
              in {inStatus < clusters && `${formatCount(inStatus)} of `}
              <span className="max-xl:hidden">{countOf(clusters, 'cluster')}</span>
              <span className="xl:hidden">{formatCount(clusters)}</span>
            </span>
          </div>
        </td>
        <FigureCells {...props} />
        <td>
          <div className="flex justify-end">
            <IconLink icon={Table2} label={`Objects of ${crd}`} href={props.objectsHref} />
          </div>
        </td>
      </tr>
      {problem && !open && <NoteLine className="truncate pl-9.5">{problem}</NoteLine>}
    </>
  );
});
