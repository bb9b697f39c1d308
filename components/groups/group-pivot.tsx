import clsx from 'clsx';
import { type ReactNode, useMemo } from 'react';
import { countOf, formatCount } from '@/components/ui/format';
import { VirtualLines } from '@/components/ui/virtual-lines';
import {
  groupKey,
  healthCounts,
  HealthShares,
  healthText,
  keyHeading,
  KeyValue,
  type LayoutProps,
  Measure,
  measureText,
  nameOf,
  stalenessOf,
} from './group-parts';
import { pivotOf } from './pivot';
import { keyWidths, pivotColumnWidth } from './widths';

/** More cannot be read, and would make each line slow to draw. */
const MOST_COLUMNS = 60;

export function GroupPivot({ answer, measure, linkTo, stale }: LayoutProps): ReactNode {
  const { keys, across, columns: all, rows } = useMemo(() => pivotOf(answer), [answer]);
  const columns = all.slice(0, MOST_COLUMNS);
  const widths = keyWidths(keys, rows, false);
  const columnWidths = columns.map((value) => pivotColumnWidth(nameOf([value])));
  const width = [...widths, ...columnWidths].reduce((sum, one) => sum + one, 0);
  const staleClass = (value: string | null) =>
    stalenessOf([across], [value], stale) && 'not-current hatched';
  return (
    <>
      {all.length > columns.length && (
        <p role="status" className="sticky left-0 border-b px-4 py-1.5 text-xs text-muted">
          The first {formatCount(columns.length)} of {countOf(all.length, 'column')} are shown. The
          export has them all.
        </p>
      )}
      <table
        aria-label="Groups"
        aria-rowcount={rows.length + 1}
        style={{ minWidth: width }}
        className="w-full table-fixed"
      >
        <thead className="table-head">
          <tr className="h-8 *:font-medium">
            {keys.map((column, index) => (
              <th
                key={column.id}
                title={column.id}
                style={{ width: widths[index] }}
                className="left-0 truncate px-3 first:z-10 first:bg-panel first:pl-4 first:shadow-[inset_0_-1px_var(--line)] sm:first:sticky"
              >
                {keyHeading(column, keys)}
              </th>
            ))}
            {columns.map((value, index) => (
              <th
                key={JSON.stringify(value)}
                style={{ width: columnWidths[index] }}
                className={clsx('px-3', staleClass(value))}
              >
                <a {...linkTo([across], [value])} className="flex justify-end hover:text-ink">
                  <KeyValue column={across} value={value} />
                </a>
              </th>
            ))}
            <td />
          </tr>
        </thead>
        <VirtualLines as="tbody" items={rows} keyOf={groupKey} lineHeight={32}>
          {({ values, cells }, line) => (
            <tr
              {...line}
              className={clsx(
                'h-8 border-b border-line-soft bg-canvas hover:bg-panel has-focus-visible:bg-panel',
                stalenessOf(keys, values, stale) && 'not-current hatched',
              )}
            >
              {keys.map((column, index) => {
                const value = <KeyValue column={column} value={values[index] ?? null} />;
                return index === 0 ? (
                  <th
                    key={column.id}
                    scope="row"
                    className="left-0 z-[1] bg-inherit pr-3 pl-4 text-left font-medium sm:sticky"
                  >
                    <a
                      {...linkTo(keys, values)}
                      aria-label={nameOf(values)}
                      className="flex w-fit max-w-full scroll-mt-10 outline-offset-2 hover:underline"
                    >
                      {value}
                    </a>
                  </th>
                ) : (
                  <td key={column.id} className="px-3 text-muted">
                    <span className="flex">{value}</span>
                  </td>
                );
              })}
              {columns.map((value) => {
                const group = cells.get(value);
                return (
                  <td
                    key={JSON.stringify(value)}
                    className={clsx('border-l border-line-soft', staleClass(value))}
                  >
                    {group && (
                      <a
                        {...linkTo(answer.by, group.values)}
                        title={healthText(group)}
                        aria-label={[
                          `${nameOf(group.values)}: ${measureText(group, measure)}`,
                          healthText(group),
                        ]
                          .filter(Boolean)
                          .join(', ')}
                        className="flex h-[31px] scroll-mt-10 items-center justify-end gap-2 px-3 hover:bg-hover"
                      >
                        {healthCounts(group).some(([status]) => status !== 'Healthy') && (
                          <HealthShares group={group} className="h-1.5 w-8" />
                        )}
                        <Measure group={group} measure={measure} />
                      </a>
                    )}
                  </td>
                );
              })}
              <td className="border-l border-line-soft" />
            </tr>
          )}
        </VirtualLines>
      </table>
    </>
  );
}
