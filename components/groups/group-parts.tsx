import clsx from 'clsx';
import type { ComponentProps, ReactNode } from 'react';
import { ClusterName } from '@/components/fleet/cluster-name';
import { HEALTH_LOOKS, HealthBadge } from '@/components/fleet/health';
import { LABEL_OWNERS, labelPrefixOf } from '@/components/query/keys';
import { headingOf } from '@/components/table/columns';
import type { Staleness } from '@/components/table/rows';
import { Age } from '@/components/ui/age';
import { formatAmount } from '@/components/ui/amounts';
import { countOf, formatCount } from '@/components/ui/format';
import type { Group, Groups } from '@/lib/api/features/groups';
import { type Column, HEALTH_STATUSES, type HealthStatus } from '@/lib/api/window';
import { measureOf } from './pivot';

type Value = Group['values'][number];

/** What every layout of groups is given. */
export interface LayoutProps {
  answer: Groups;
  /** The sum that orders the groups. Undefined stands for their count. */
  measure: Column | undefined;
  /** The props of a link to the rows that have these values of these keys. */
  linkTo: (keys: Column[], values: Value[]) => ComponentProps<'a'>;
  /** By cluster, for those that are not live. */
  stale: Map<string, Staleness>;
}

export const NO_VALUE = 'No value';

export const groupKey = ({ values }: Pick<Group, 'values'>): string => JSON.stringify(values);

export function nameOf(values: Value[]): string {
  return values.map((value) => (value === '' ? '""' : (value ?? NO_VALUE))).join(' · ');
}

/** A key's heading. A label's says whose label it is, as two may have one name. */
export function keyHeading(column: Column, all: Column[]): string {
  const prefix = labelPrefixOf(column.id);
  return prefix
    ? `${LABEL_OWNERS[prefix]} ${column.id.slice(prefix.length)}`
    : headingOf(column, all);
}

export function stalenessOf(
  keys: Column[],
  values: Value[],
  stale: LayoutProps['stale'],
): Staleness | undefined {
  return stale.get(values[keys.findIndex(({ id }) => id === 'cluster')] ?? '');
}

export function StaleTag({ state, since }: Staleness): ReactNode {
  return (
    <span className="shrink-0 rounded border border-line-strong bg-canvas px-1 text-[11px] leading-4 font-normal">
      {state} <Age time={since} />
    </span>
  );
}

export function KeyValue({ column, value }: { column: Column; value: Value }): ReactNode {
  if (value === null) return <span className="font-normal text-faint italic">{NO_VALUE}</span>;
  if (column.id === 'cluster') return <ClusterName name={value} />;
  const status = column.id === 'health' && HEALTH_STATUSES.find((one) => one === value);
  if (status) return <HealthBadge status={status} />;
  // Images differ at their end.
  return (
    <span title={value} dir={column.id === 'image' ? 'rtl' : undefined} className="truncate">
      <bdi dir="ltr">{nameOf([value])}</bdi>
    </span>
  );
}

export function measureText(group: Group, measure: Column | undefined): string {
  const amount = measureOf(group, measure?.id ?? '');
  return amount === undefined ? '–' : formatAmount(amount, measure?.unit);
}

/** Says how many of the group's objects a sum leaves out, or is ''. */
export function missingText({ missing, count }: Group, measure: Column | undefined): string {
  const left = measure && missing[measure.id];
  if (!left) return '';
  return `${formatCount(left)} of ${countOf(count, 'object')} ${left === 1 ? 'has' : 'have'} no value`;
}

/** A count or a sum. A sum that leaves objects out has a star. */
export function Measure({
  group,
  measure,
}: {
  group: Group;
  measure: Column | undefined;
}): ReactNode {
  const missing = missingText(group, measure);
  const isNone = measureOf(group, measure?.id ?? '') === undefined;
  return (
    <span
      title={missing || undefined}
      className={clsx('relative whitespace-nowrap tabular-nums', isNone && 'text-faint')}
    >
      {measureText(group, measure)}
      {missing && !isNone && (
        <span aria-hidden className="absolute left-full pl-px text-faint">
          *
        </span>
      )}
      {missing && <span className="sr-only"> ({missing})</span>}
    </span>
  );
}

export function healthCounts({ health }: Group): [HealthStatus, number][] {
  return HEALTH_STATUSES.flatMap((status) => (health[status] ? [[status, health[status]]] : []));
}

export function healthText(group: Group): string {
  return healthCounts(group)
    .map(([status, count]) => `${formatCount(count)} ${status}`)
    .join(', ');
}

/** The shares of the statuses. Even one unhealthy object among thousands stays visible. */
export function HealthShares({ group, className }: { group: Group; className: string }): ReactNode {
  return (
    <span aria-hidden className={clsx('flex gap-px overflow-hidden rounded-xs', className)}>
      {healthCounts(group).map(([status, count]) => (
        <span
          key={status}
          style={{ flexGrow: count }}
          className={clsx('min-w-[3px] basis-0', HEALTH_LOOKS[status].fill)}
        />
      ))}
    </span>
  );
}
