import Link from 'next/link';
import type { ReactNode } from 'react';
import { ClusterMark } from '@/components/fleet/cluster-name';
import { type Scope, useScope } from '@/components/fleet/use-scope';
import type { ReleaseGrid, ReleaseRow } from '@/lib/api/features/releases';
import { compareHref } from './links';
import { ReleaseCellLink } from './release-cell';

const PINNED = 'sticky left-0 px-4 shadow-[inset_-1px_0_var(--line)]';
const BASES = {
  newest: 'The highest version',
  tied: 'One of several equally common releases whose versions cannot be ordered',
  commonest: 'What most clusters run',
};

/** Up to this many clusters, a column is wide enough for a reason as well as a release. */
const MOST_ROOMY = 12;
const CHARACTER_REM = 0.42;
/** A heading's padding and its cluster's mark. */
const HEADING_REM = 2.25;
/** A longer name wraps, and is never cut: two ARNs can differ in any part. */
const WIDEST_HEADING_REM = 12;

/** The minimum width of each column, in rem. Columns share any room that is left. */
function leastWidths(clusters: string[]): number[] {
  const narrowest = clusters.length > MOST_ROOMY ? 6.5 : 8;
  return clusters.map(({ length }) =>
    Math.max(narrowest, Math.min(length * CHARACTER_REM + HEADING_REM, WIDEST_HEADING_REM)),
  );
}

export function ReleaseTable({ grid: { clusters, rows } }: { grid: ReleaseGrid }): ReactNode {
  const [scope] = useScope();
  const widths = leastWidths(clusters);
  return (
    <table
      aria-label="Releases by cluster"
      style={{
        minWidth: `calc(var(--pinned) + ${widths.reduce((sum, width) => sum + width, 0)}rem)`,
      }}
      className="w-full shrink-0 table-fixed [--pinned:min(clamp(17rem,21vw,22rem),46vw)]"
    >
      <thead className="table-head">
        <tr className="h-8">
          <th scope="col" className={`${PINNED} w-(--pinned) bg-panel font-medium`}>
            Workload
          </th>
          {clusters.map((name, index) => (
            <th
              key={name}
              scope="col"
              title={name}
              style={{ width: `${widths[index]}rem` }}
              className="px-2 py-1.5 font-medium"
            >
              <span className="flex items-center gap-2 wrap-anywhere">
                <ClusterMark name={name} />
                {name}
              </span>
            </th>
          ))}
        </tr>
      </thead>
      <tbody>
        {rows.map((row) => (
          <Line
            key={`${row.kind}/${row.namespace}/${row.name}`}
            row={row}
            clusters={clusters}
            scope={scope}
          />
        ))}
      </tbody>
    </table>
  );
}

function Line({ row, clusters, scope }: { row: ReleaseRow; clusters: string[]; scope: Scope }) {
  const cells = new Map(row.cells.map((cell) => [cell.cluster, cell]));
  const [target] = row.releases;
  return (
    <tr className="border-b border-line-soft">
      <th scope="row" className={`${PINNED} bg-canvas text-left font-normal`}>
        <div className="flex items-baseline justify-between gap-3">
          <Link
            href={compareHref(scope, row)}
            prefetch={false}
            title={`Compare ${row.name} across clusters`}
            className="truncate font-medium hover:text-accent hover:underline"
          >
            {row.name}
          </Link>
          <code
            title={[`${BASES[row.basis]}:`, ...(target?.images ?? [])].join('\n')}
            className="max-w-1/2 shrink-0 truncate text-xs"
          >
            {target?.label}
          </code>
        </div>
        <div className="flex justify-between gap-x-3 text-xs text-muted max-sm:flex-col">
          <span title={`${row.kindName} in ${row.namespace}`} className="truncate">
            {row.kindName} in {row.namespace}
          </span>
          <span className="shrink-0 tabular-nums">
            landed in {row.standings.landed} of {row.cells.length}
          </span>
        </div>
      </th>
      {clusters.map((name) => {
        const cell = cells.get(name);
        return (
          <td key={name} className="p-0.5">
            {cell ? (
              <ReleaseCellLink row={row} cell={cell} scope={scope} />
            ) : (
              <Gap isUnread={row.unread.includes(name)} />
            )}
          </td>
        );
      })}
    </tr>
  );
}

function Gap({ isUnread }: { isUnread: boolean }) {
  return (
    <div
      className={`flex h-12 items-center px-1.5 text-xs text-faint ${isUnread ? 'hatched' : ''}`}
    >
      {isUnread ? 'not known' : 'absent'}
    </div>
  );
}
