import clsx from 'clsx';
import { History } from 'lucide-react';
import type { ReactNode } from 'react';
import { Age, useIsOlderThan } from '@/components/ui/age';
import { formatAmount } from '@/components/ui/amounts';
import { OLD_SAMPLE_MS, SAMPLED } from '@/lib/api/values/keys';
import type { Row, Unit } from '@/lib/api/window';
import { cellOf } from './columns';

interface Props {
  row: Row;
  id: string;
  unit: Unit;
  value: number;
}

interface Gauge {
  /** These two are shares of the bar's width. */
  used: number;
  request?: number;
  text: string;
}

/** From this share of its limit, a bar stands out. */
const NEARLY_FULL = 0.9;

/**
 * A pod's bar ends at its limit, with a mark at its request. Without a limit the mark is in the
 * middle, and the bar fades out. A node's bar ends at what is allocatable.
 */
function gaugeOf({ row, id, unit, value }: Props): (Gauge & { hasLimit: boolean }) | undefined {
  const amount = (suffix: string) => Number(cellOf(row, `${id}-${suffix}`)) || undefined;
  const request = amount('request');
  const limit = amount('limit');
  const percent = cellOf(row, `${id}-percent`);
  const whole = limit ?? (request && 2 * request);
  if (!whole) {
    if (typeof percent !== 'number') return undefined;
    const text = `${formatAmount(percent, 'percent')} of allocatable`;
    return { used: percent / 100, text, hasLimit: true };
  }
  const against = (name: string, bound: number | undefined) =>
    bound
      ? `${formatAmount((100 * value) / bound, 'percent')} of the ${name} of ${formatAmount(bound, unit)}`
      : `no ${name}`;
  return {
    used: value / whole,
    ...(request && { request: request / whole }),
    text: `${against('request', request)}, ${against('limit', limit)}`,
    hasLimit: limit !== undefined,
  };
}

const widthOf = (share: number) => `${Math.min(1, share) * 100}%`;

/** A measured amount. An old sample shows its age in the place of the bar. */
export function UsageCell(props: Props): ReactNode {
  const { row, unit, value } = props;
  const sampled = String(cellOf(row, SAMPLED));
  const isOld = useIsOlderThan(sampled, OLD_SAMPLE_MS);
  const text = formatAmount(value, unit);
  if (isOld) {
    return (
      <span title="This sample is old" className="flex items-center gap-1.5 text-faint">
        {text}
        <span className="flex items-center gap-0.5 text-[11px]">
          <History className="size-3" />
          <span className="sr-only">sampled</span> <Age time={sampled} />
        </span>
      </span>
    );
  }
  if (unit === 'percent') return text;
  const gauge = gaugeOf(props);
  return (
    <span title={gauge?.text ?? 'No request or limit'} className="flex items-center gap-2">
      {text}
      <span
        {...(gauge && { role: 'img', 'aria-label': gauge.text })}
        className={clsx(
          'relative h-1.5 w-8 shrink-0 rounded-xs',
          gauge &&
            (gauge.hasLimit ? 'bg-line' : 'bg-linear-to-r from-line from-50% to-transparent'),
        )}
      >
        {gauge && (
          <span
            style={{ width: widthOf(gauge.used) }}
            className={clsx(
              'block h-full min-w-px rounded-xs',
              gauge.hasLimit && gauge.used >= NEARLY_FULL ? 'bg-accent' : 'bg-accent/45',
            )}
          />
        )}
        {gauge?.request !== undefined && (
          <span
            style={{ left: widthOf(gauge.request) }}
            className="absolute -inset-y-0.5 -ml-px w-px bg-faint"
          />
        )}
      </span>
    </span>
  );
}
