import clsx from 'clsx';
import type { ReactNode } from 'react';
import { ClusterName } from '@/components/fleet/cluster-name';
import { ExpandButton } from '@/components/ui/expand-button';
import { formatCount } from '@/components/ui/format';
import type { ClusterState } from '@/lib/api/coverage';
import type { CatalogueEntry } from '@/lib/api/features/event-types';
import { distinct, EntryDetails } from './entry-details';

interface Props {
  entry: CatalogueEntry;
  notLive: Map<string, ClusterState>;
  open: boolean;
  onToggle: () => void;
}

/** A type's summary row and, when it is expanded, its details. */
export function EntryLines({ entry, notLive, open, onToggle }: Props): ReactNode {
  const { type, total, clusters, lacking, unknown } = entry;
  const [description] = distinct(entry, 'description');
  const asked = clusters.length + lacking.length + unknown.length;
  const notLiveCount = clusters.filter((name) => notLive.has(name)).length;
  const doubts = [
    notLiveCount && `${notLiveCount} not live`,
    unknown.length && `${unknown.length} unknown`,
  ]
    .filter(Boolean)
    .join(', ');
  return (
    <tbody aria-label={type} className="border-b border-line-soft">
      <tr
        className={clsx(
          'h-8 *:px-3 hover:bg-panel',
          open && 'sticky top-8 z-5 bg-panel',
          notLiveCount === clusters.length && 'not-current hatched',
        )}
      >
        <th scope="row" className="p-0!">
          <ExpandButton name={type} open={open} onToggle={onToggle} />
        </th>
        <td title={description} className="truncate text-muted">
          {!open && (description ?? <span className="text-faint">–</span>)}
        </td>
        <td className="text-right tabular-nums">{formatCount(total)}</td>
        <td className="truncate tabular-nums">
          {formatCount(clusters.length)} <span className="text-muted">of {formatCount(asked)}</span>
          {doubts && (
            <span title={doubts} className="ml-2 text-xs text-warn">
              {doubts}
            </span>
          )}
        </td>
        <td>
          <Lacking names={lacking} />
        </td>
      </tr>
      {open && (
        <tr>
          <td colSpan={5} className="p-0">
            <EntryDetails entry={entry} notLive={notLive} />
          </td>
        </tr>
      )}
    </tbody>
  );
}

function Lacking({ names }: { names: string[] }) {
  const [first, ...others] = names;
  if (first === undefined) return <span className="text-faint">–</span>;
  return (
    <div className="flex items-center gap-2">
      <ClusterName name={first} />
      {others.length > 0 && (
        <span title={others.join('\n')} className="text-xs text-muted">
          +{others.length}
        </span>
      )}
    </div>
  );
}
