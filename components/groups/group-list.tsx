import clsx from 'clsx';
import { ArrowDown } from 'lucide-react';
import type { MouseEvent, ReactNode } from 'react';
import { HEALTH_LOOKS } from '@/components/fleet/health';
import { formatCount } from '@/components/ui/format';
import { VirtualLines } from '@/components/ui/virtual-lines';
import type { Group } from '@/lib/api/features/groups';
import type { Column } from '@/lib/api/window';
import {
  groupKey,
  healthCounts,
  HealthShares,
  healthText,
  keyHeading,
  KeyValue,
  type LayoutProps,
  Measure,
  nameOf,
  stalenessOf,
  StaleTag,
} from './group-parts';
import { keyWidths } from './widths';

const AMOUNT_WIDTH = 144;
const HEALTH_WIDTH = 260;

/** A click anywhere on a line follows its link, unless it selected some text. */
function followLink({ target, currentTarget }: MouseEvent) {
  if ((target as Element).closest('a') || getSelection()?.type === 'Range') return;
  currentTarget.querySelector('a')?.click();
}

export function GroupList(props: LayoutProps & { onOrder: (key: string) => void }): ReactNode {
  const { answer, measure, linkTo, stale, onOrder } = props;
  const { by, sum, groups } = answer;
  const hasHealth = groups.some((group) => healthCounts(group).length > 0);
  const measures: (Column | undefined)[] = [undefined, ...sum];
  const widths = keyWidths(by, groups, stale.size > 0);
  const width = widths.reduce((all, one) => all + one, measures.length * AMOUNT_WIDTH);
  return (
    <table
      aria-label="Groups"
      aria-rowcount={groups.length + 1}
      style={{ minWidth: width + (hasHealth ? HEALTH_WIDTH : 0) }}
      className="w-full table-fixed"
    >
      <thead className="table-head">
        <tr className="h-8 *:font-medium">
          {by.map((column, index) => (
            <th
              key={column.id}
              title={column.id}
              style={{ width: widths[index] }}
              className="truncate px-3 first:pl-4"
            >
              {keyHeading(column, by)}
            </th>
          ))}
          {measures.map((one) => {
            const isOrder = one?.id === measure?.id;
            const title = one ? keyHeading(one, sum) : 'Count';
            return (
              <th
                key={one?.id ?? ''}
                aria-sort={isOrder ? 'descending' : undefined}
                style={{ width: AMOUNT_WIDTH }}
              >
                <button
                  type="button"
                  title={`Put the groups with the largest ${one?.title ?? 'count'} first`}
                  onClick={() => onOrder(one?.id ?? '')}
                  className={clsx(
                    'flex h-8 w-full items-center justify-end gap-1 px-3 hover:text-ink',
                    isOrder && 'text-ink',
                  )}
                >
                  {isOrder && <ArrowDown className="size-3 text-accent" />}
                  <span className="truncate">{title}</span>
                </button>
              </th>
            );
          })}
          {hasHealth ? <th className="pl-6">Health</th> : <td />}
        </tr>
      </thead>
      <VirtualLines as="tbody" items={groups} keyOf={groupKey} lineHeight={32}>
        {(group, line) => {
          const staleness = stalenessOf(by, group.values, stale);
          return (
            <tr
              {...line}
              onClick={followLink}
              className={clsx(
                'h-8 cursor-pointer border-b border-line-soft hover:bg-panel has-focus-visible:bg-accent-soft has-focus-visible:shadow-[inset_2px_0_var(--accent)]',
                staleness && 'not-current hatched',
              )}
            >
              {by.map((column, index) => {
                const value = <KeyValue column={column} value={group.values[index] ?? null} />;
                return index === 0 ? (
                  <th key={column.id} scope="row" className="pr-3 pl-4 text-left font-medium">
                    <span className="flex items-center justify-between gap-2">
                      <a
                        {...linkTo(by, group.values)}
                        aria-label={nameOf(group.values)}
                        className="flex min-w-0 scroll-mt-10 outline-none"
                      >
                        {value}
                      </a>
                      {staleness && <StaleTag {...staleness} />}
                    </span>
                  </th>
                ) : (
                  <td key={column.id} className="px-3 text-muted">
                    <span className="flex">{value}</span>
                  </td>
                );
              })}
              {measures.map((one) => (
                <td
                  key={one?.id ?? ''}
                  className={clsx('px-3 text-right', one?.id !== measure?.id && 'text-muted')}
                >
                  <Measure group={group} measure={one} />
                </td>
              ))}
              <td className="pr-4 pl-6">{hasHealth && <GroupHealth group={group} />}</td>
            </tr>
          );
        }}
      </VirtualLines>
    </table>
  );
}

function GroupHealth({ group }: { group: Group }) {
  const unwell = healthCounts(group).filter(([status]) => status !== 'Healthy');
  return (
    <span
      title={healthText(group)}
      className="relative flex items-center gap-3 overflow-hidden text-xs whitespace-nowrap"
    >
      <HealthShares group={group} className="h-1.5 w-28 shrink-0" />
      <span className="sr-only">{healthText(group)}</span>
      {unwell.map(([status, count]) => (
        <span key={status} aria-hidden className={HEALTH_LOOKS[status].text}>
          {formatCount(count)} {status}
        </span>
      ))}
    </span>
  );
}
