import clsx from 'clsx';
import type { ReactNode } from 'react';
import { formatAmount } from '@/components/ui/amounts';
import { countOf } from '@/components/ui/format';
import { VirtualLines } from '@/components/ui/virtual-lines';
import type { Group } from '@/lib/api/features/groups';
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
  missingText,
  nameOf,
  stalenessOf,
} from './group-parts';
import { measureOf } from './pivot';
import { ticksUpTo } from './ticks';
import { keyWidths } from './widths';

/** The padding at the end leaves room for the longest bar's value. */
const LINE = 'grid grid-cols-[min(var(--names),40%)_1fr] gap-3 pr-20 pl-4';

/** One bar for each group. A count's bar is divided by health. */
export function GroupChart({ answer, measure, linkTo, stale }: LayoutProps): ReactNode {
  const { by, groups } = answer;
  const amountOf = (group: Group) => Math.max(0, measureOf(group, measure?.id ?? '') ?? 0);
  const ticks = ticksUpTo(Math.max(...groups.map(amountOf)), measure?.unit);
  const shareOf = (amount: number) => `${(100 * amount) / ticks.at(-1)!}%`;
  const names = keyWidths(by, groups, false).reduce((sum, one) => sum + one - 24, 0);
  const title = `${measure ? keyHeading(measure, []) : 'Count'} by ${by.map((one) => keyHeading(one, by)).join(', ')}`;
  const gridLines = {
    backgroundImage: 'linear-gradient(to left, var(--line-soft) 1px, transparent 0)',
    backgroundSize: `${shareOf(ticks[1]!)} 100%`,
  };
  return (
    <div style={{ '--names': `${names}px` } as object}>
      <div aria-hidden className={clsx(LINE, 'table-head h-8 items-center')}>
        <span title={title} className="truncate font-medium">
          {title}
        </span>
        <span className="relative h-4 tabular-nums">
          {ticks.map((tick) => (
            <span
              key={tick}
              style={{ left: shareOf(tick) }}
              className="absolute -translate-x-1/2 max-sm:not-first:not-last:hidden"
            >
              {formatAmount(tick, measure?.unit)}
            </span>
          ))}
        </span>
      </div>
      <VirtualLines as="ul" aria-label={title} items={groups} keyOf={groupKey} lineHeight={28}>
        {(group, line) => {
          const details = [
            countOf(group.count, 'object'),
            healthText(group),
            missingText(group, measure),
          ]
            .filter(Boolean)
            .join(' · ');
          const hasHealth = !measure && healthCounts(group).length > 0;
          return (
            <li
              {...line}
              className={clsx(stalenessOf(by, group.values, stale) && 'not-current hatched')}
            >
              <a
                {...linkTo(by, group.values)}
                aria-label={`${nameOf(group.values)}: ${measureText(group, measure)}. ${details}`}
                className={clsx(
                  LINE,
                  'group/bar h-7 scroll-mt-10 hover:bg-panel focus-visible:bg-accent-soft',
                )}
              >
                <span className="flex min-w-0 items-center gap-3 overflow-hidden">
                  {by.map((column, index) => (
                    <span
                      key={column.id}
                      className={clsx('flex min-w-0', index > 0 && 'text-muted')}
                    >
                      <KeyValue column={column} value={group.values[index] ?? null} />
                    </span>
                  ))}
                </span>
                <span
                  style={gridLines}
                  className="relative flex items-center border-l border-line-strong"
                >
                  <span style={{ width: shareOf(amountOf(group)) }} className="relative h-4">
                    {hasHealth ? (
                      <HealthShares group={group} className="h-full" />
                    ) : (
                      <span className="block h-full rounded-r-xs bg-accent/70" />
                    )}
                    <span className="absolute top-0 left-full pl-2 text-xs text-muted">
                      <Measure group={group} measure={measure} />
                    </span>
                  </span>
                  <span className="floating pointer-events-none absolute top-full left-2 hidden w-max max-w-full px-2 py-1 text-xs group-hover/bar:block group-focus-visible/bar:block">
                    {measure && (
                      <strong className="font-semibold">{measureText(group, measure)} · </strong>
                    )}
                    {details}
                  </span>
                </span>
              </a>
            </li>
          );
        }}
      </VirtualLines>
      <div className="h-10" />
    </div>
  );
}
