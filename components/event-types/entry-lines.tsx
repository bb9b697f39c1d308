import clsx from 'clsx';
import type { ReactNode } from 'react';
import { ClusterName } from '@/components/fleet/cluster-name';
import { formatCount } from '@/components/ui/format';
import { UnfoldButton } from '@/components/ui/unfold-button';
import type { ClusterState } from '@/lib/api/coverage';
import type { CatalogueEntry } from '@/lib/api/event-types';
import { distinct, EntryDetails } from './entry-details';

interface Props {
  entry: CatalogueEntry;
  lapses: Map<string, ClusterState>;
  open: boolean;
  onToggle: () => void;
}

/** A type's summary and, while it is open, its details. */
export function EntryLines({ entry, lapses, open, onToggle }: Props): ReactNode {
  const { type, total, clusters, lacking, unknown } = entry;
  const [description] = distinct(entry, 'description');
  const asked = clusters.length + lacking.length + unknown.length;
  const lapsed = clusters.filter((name) => lapses.has(name)).length;
  return (
    <tbody aria-label={type} className="border-b border-line-soft">
      <tr
        className={clsx(
          'h-8 *:px-3 hover:bg-panel',
          open && 'sticky top-8 z-5 bg-panel',
          lapsed === clusters.length && 'not-current hatched',
        )}
      >
        <th scope="row" className="p-0!">
          <UnfoldButton name={type} open={open} onToggle={onToggle} />
        </th>
        <td title={description} className="truncate text-muted">
          {description ?? <span className="text-faint">–</span>}
        </td>
        <td className="text-right tabular-nums">{formatCount(total)}</td>
        <td className="truncate tabular-nums">
          {formatCount(clusters.length)} <span className="text-muted">of {formatCount(asked)}</span>
          {lapsed > 0 && <span className="text-xs text-warn"> · {lapsed} not live</span>}
        </td>
        <td>
          <Gaps lacking={lacking} unknown={unknown} />
        </td>
      </tr>
      {open && (
        <tr>
          <td colSpan={5} className="p-0">
            <EntryDetails entry={entry} lapses={lapses} />
          </td>
        </tr>
      )}
    </tbody>
  );
}

function Gaps({ lacking, unknown }: Pick<CatalogueEntry, 'lacking' | 'unknown'>) {
  const [first, ...others] = lacking;
  return (
    <div className="flex items-center gap-2 text-xs whitespace-nowrap text-muted">
      {first !== undefined && <ClusterName name={first} className="text-sm text-ink" />}
      {others.length > 0 && <span title={others.join('\n')}>+{others.length}</span>}
      {unknown.length > 0 && (
        <span title={unknown.join('\n')} className="text-warn">
          {unknown.length} unknown
        </span>
      )}
      {lacking.length + unknown.length === 0 && <span className="text-sm text-faint">–</span>}
    </div>
  );
}
