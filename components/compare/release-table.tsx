import Link from 'next/link';
import { Fragment, type ReactNode, useMemo, useState } from 'react';
import { ClusterMark } from '@/components/fleet/cluster-name';
import { type Scope, useScope } from '@/components/fleet/use-scope';
import { useVirtualItems } from '@/components/hooks/use-virtual-items';
import { type LineProps, VirtualLines } from '@/components/ui/virtual-lines';
import type { ReleaseGrid, ReleaseRow } from '@/lib/api/features/releases';
import { compareHref } from './links';
import { mixedReleases, ReleaseCellLink } from './release-cell';

const PINNED = 'sticky left-0 z-1 px-4 shadow-[inset_-1px_0_var(--line)]';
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

/** A grid of up to this many cells is drawn whole, so that the browser's own search finds them. */
const MOST_PLAIN_CELLS = 400;
const ROW_HEIGHT = 53;

const keyOf = ({ kind, namespace, name }: ReleaseRow): string => `${kind}/${namespace}/${name}`;

/** The link that last had the focus. A row's own heading has no cluster. */
interface Focus {
  row: string;
  cluster: string | undefined;
}

export function ReleaseTable({ grid: { clusters, rows } }: { grid: ReleaseGrid }): ReactNode {
  const [scope] = useScope();
  const [table, setTable] = useState<HTMLElement | null>(null);
  const [focus, setFocus] = useState<Focus>();
  const [remPixels] = useState(() =>
    parseFloat(getComputedStyle(document.documentElement).fontSize),
  );
  const widths = leastWidths(clusters);
  const isPlain = clusters.length * rows.length <= MOST_PLAIN_CELLS;
  const inView = useVirtualItems({
    container: table,
    keys: clusters,
    sizeOf: (index) => widths[index]! * remPixels,
    isEnabled: !isPlain && clusters.length > MOST_ROOMY,
    isHorizontal: true,
  }).drawn.map(({ index }) => index);
  const focusedRow = rows.findIndex((row) => keyOf(row) === focus?.row);
  return (
    <table
      ref={setTable}
      aria-label="Releases by cluster"
      aria-rowcount={rows.length + 1}
      aria-colcount={clusters.length + 1}
      style={{
        minWidth: `calc(var(--pinned) + ${widths.reduce((sum, width) => sum + width, 0)}rem)`,
      }}
      className="w-full shrink-0 table-fixed [--pinned:min(clamp(17rem,21vw,22rem),46vw)]"
    >
      <colgroup>
        <col className="w-(--pinned)" />
        {clusters.map((name, index) => (
          <col key={name} style={{ width: `${widths[index]}rem` }} />
        ))}
      </colgroup>
      <thead className="table-head">
        <tr className="h-8">
          <th scope="col" className={`${PINNED} bg-panel font-medium`}>
            Workload
          </th>
          <Cells clusters={clusters} columns={inView}>
            {(name, column) => (
              <th
                scope="col"
                aria-colindex={column + 2}
                title={name}
                className="px-2 py-1.5 font-medium"
              >
                <span className="flex items-center gap-2 wrap-anywhere">
                  <ClusterMark name={name} />
                  {name}
                </span>
              </th>
            )}
          </Cells>
        </tr>
      </thead>
      <VirtualLines
        as="tbody"
        items={rows}
        keyOf={keyOf}
        lineHeight={ROW_HEIGHT}
        mostPlain={isPlain ? Infinity : 0}
      >
        {(row, line) => (
          <Line
            row={row}
            line={line}
            clusters={clusters}
            columns={
              focus && Math.abs(line['data-index'] - focusedRow) <= 1
                ? withTabStops(inView, row, clusters, focus)
                : inView
            }
            scope={scope}
            onFocus={(cluster) => setFocus({ row: keyOf(row), cluster })}
          />
        )}
      </VirtualLines>
    </table>
  );
}

/** Adds the columns that Tab can go to next: a row's first and last link, and those around the focus. */
function withTabStops(
  columns: number[],
  row: ReleaseRow,
  clusters: string[],
  focus: Focus,
): number[] {
  const present = new Set(row.cells.map(({ cluster }) => cluster));
  const links = clusters.flatMap((name, column) => (present.has(name) ? [column] : []));
  const at =
    keyOf(row) === focus.row ? links.findIndex((column) => clusters[column] === focus.cluster) : -1;
  const stops = [0, links.length - 1, at - 1, at, at + 1].flatMap((place) => links[place] ?? []);
  return [...new Set([...columns, ...stops])].sort((a, b) => a - b);
}

interface CellsProps {
  clusters: string[];
  /** In order. */
  columns: number[];
  children: (cluster: string, column: number) => ReactNode;
}

/** Draws these columns of a row, and spans each run of the others with one empty cell. */
function Cells({ clusters, columns, children }: CellsProps) {
  const skip = (after: number, before: number) =>
    before - after > 1 && <td aria-hidden colSpan={before - after - 1} />;
  return (
    <>
      {columns.map((column, place) => (
        <Fragment key={clusters[column]}>
          {skip(columns[place - 1] ?? -1, column)}
          {children(clusters[column]!, column)}
        </Fragment>
      ))}
      {skip(columns.at(-1) ?? -1, clusters.length)}
    </>
  );
}

interface RowProps extends Omit<CellsProps, 'children'> {
  row: ReleaseRow;
  line: LineProps;
  scope: Scope;
  onFocus: (cluster: string | undefined) => void;
}

function Line({ row, line, clusters, columns, scope, onFocus }: RowProps) {
  const cells = useMemo(() => new Map(row.cells.map((cell) => [cell.cluster, cell])), [row]);
  const mixed = useMemo(() => mixedReleases(row), [row]);
  const [target] = row.releases;
  return (
    <tr {...line} className="border-b border-line-soft">
      <th
        scope="row"
        onFocus={() => onFocus(undefined)}
        className={`${PINNED} bg-canvas text-left font-normal`}
      >
        <div className="flex items-baseline justify-between gap-3">
          <Link
            href={compareHref(scope, row)}
            prefetch={false}
            title={`Compare ${row.name} across clusters`}
            className="scroll-mt-12 truncate font-medium hover:text-accent hover:underline"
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
      <Cells clusters={clusters} columns={columns}>
        {(name, column) => {
          const cell = cells.get(name);
          return (
            <td aria-colindex={column + 2} onFocus={() => onFocus(name)} className="p-0.5">
              {cell ? (
                <ReleaseCellLink
                  row={row}
                  cell={cell}
                  isMixed={mixed.has(cell.release)}
                  scope={scope}
                />
              ) : (
                <Gap isUnread={row.unread.includes(name)} />
              )}
            </td>
          );
        }}
      </Cells>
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
