import clsx from 'clsx';
import Link from 'next/link';
import { memo, type ReactNode } from 'react';
import { ClusterName } from '@/components/fleet/cluster-name';
import { isFaulty, StateBadge } from '@/components/fleet/cluster-state';
import { kindHref } from '@/components/fleet/links';
import { RetryButton } from '@/components/fleet/retry-button';
import { useDrawnAfter } from '@/components/hooks/use-drawn-after';
import { Age } from '@/components/ui/age';
import { ExpandButton } from '@/components/ui/expand-button';
import { countOf, formatBytes, formatCount, formatRate } from '@/components/ui/format';
import type { CacheEntry } from '@/lib/api/features/cache';
import { sortLines } from './columns';
import type { Figures, KindTotals } from './totals';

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

interface ClusterLineProps extends CacheEntry {
  /** How many animation frames a new row waits before it renders. */
  delay: number;
}

/** Each report has new entry objects, so this takes their fields as props for `memo` to compare. */
const ClusterLine = memo(function ClusterLine({ delay, ...entry }: ClusterLineProps) {
  const { kind, cluster, state, reason, message, unselected } = entry;
  const isDrawn = useDrawnAfter(delay);
  if (!isDrawn) return null;
  return (
    <tr className="border-b border-line-soft align-top text-muted *:px-4 *:py-1.5 hover:bg-panel">
      <th scope="row" className="font-normal">
        <ClusterName name={cluster} className="pl-5.5 text-ink" />
      </th>
      <td>
        <div className="flex items-center gap-3">
          <div className="min-w-0 flex-1">
            <StateBadge state={state} reason={reason} />
            {message && <p className="text-xs wrap-anywhere">{message}</p>}
          </div>
          {isFaulty(state) && !unselected && <RetryButton cluster={cluster} />}
        </div>
      </td>
      <FigureCells line={entry} href={kindHref(kind, { cluster: [cluster] })} />
    </tr>
  );
});

const CELL = 'text-right whitespace-nowrap tabular-nums';
const NONE = <span className="text-faint">–</span>;

/** `href` leads to the objects that are counted. */
function FigureCells({ line, href }: { line: Figures; href: string }): ReactNode {
  const { objects, bytes, changesPerSecond, lastEventAt, relists } = line;
  return (
    <>
      <td className={CELL}>
        <Link href={href} prefetch={false} className="link">
          {formatCount(objects)}
        </Link>
      </td>
      <td className={CELL}>{bytes > 0 ? formatBytes(bytes) : NONE}</td>
      <td className={CELL}>{changesPerSecond > 0 ? formatRate(changesPerSecond) : NONE}</td>
      <td className={CELL}>{lastEventAt ? <Age time={lastEventAt} ago /> : NONE}</td>
      <td className={CELL}>{relists > 0 ? formatCount(relists) : NONE}</td>
    </>
  );
}
