import clsx from 'clsx';
import type { ReactNode } from 'react';
import { StateBadge } from '@/components/fleet/cluster-state';
import { kindHref } from '@/components/fleet/links';
import { countOf } from '@/components/ui/format';
import { ExpandButton } from '@/components/ui/unfold-button';
import { ClusterLine } from './cluster-line';
import { sortLines } from './columns';
import { FigureCells } from './figure-cells';
import type { KindTotals } from './totals';

const LINES_PER_FRAME = 25;

interface Props {
  totals: KindTotals;
  /** True if the filter or the scope hides some of the kind's clusters. */
  narrowed: boolean;
  sort: string;
  open: boolean;
  onToggle: () => void;
}

/** A row with a kind's totals and, when it is expanded, a row for each cluster. */
export function KindLines({ totals, narrowed, sort, open, onToggle }: Props): ReactNode {
  const { kind, state, entries } = totals;
  const inState = entries.filter((entry) => entry.state === state).length;
  const cluster = narrowed ? entries.map((entry) => entry.cluster) : [];
  return (
    <tbody aria-label={kind}>
      <tr
        className={clsx(
          'h-8 border-b border-line-soft *:px-4 hover:bg-panel',
          open && 'sticky top-8 z-5 bg-panel',
        )}
      >
        <th scope="row" className="p-0! font-medium">
          <ExpandButton name={kind} open={open} onToggle={onToggle} />
        </th>
        <td>
          <div className="flex items-center gap-2">
            <StateBadge state={state} />
            <span className="truncate text-xs text-faint tabular-nums">
              in {inState < entries.length && `${inState} of `}
              {countOf(entries.length, 'cluster')}
            </span>
          </div>
        </td>
        <FigureCells line={totals} href={kindHref(kind, { cluster })} />
      </tr>
      {open &&
        sortLines(entries, sort, (entry) => entry.cluster).map((entry, index) => (
          <ClusterLine key={entry.cluster} {...entry} delay={Math.floor(index / LINES_PER_FRAME)} />
        ))}
    </tbody>
  );
}
