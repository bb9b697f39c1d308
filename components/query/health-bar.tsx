import clsx from 'clsx';
import type { ReactNode } from 'react';
import { HEALTH_LOOKS, HealthIcon } from '@/components/fleet/health';
import { Button } from '@/components/ui/button';
import { formatCount } from '@/components/ui/format';
import { HEALTH_STATUSES } from '@/lib/api/window';
import { chosenHealth, toggleHealth } from './health-terms';

interface Props {
  /**
   * Counted without the query's health terms, so that choosing a status does not hide the others.
   */
  counts: Record<string, number>;
  q: string;
  onChange: (q: string) => void;
}

export function HealthBar({ counts, q, onChange }: Props): ReactNode {
  const chosen = chosenHealth(q);
  const segments = HEALTH_STATUSES.map((status) => ({
    status,
    count: counts[status] ?? 0,
    pressed: chosen.includes(status.toLowerCase()),
    toggle: () => onChange(toggleHealth(q, status)),
  })).filter(({ count, pressed }) => count > 0 || pressed);

  return (
    <div role="group" aria-label="Health" className="flex min-w-0 flex-1 items-center gap-0.5">
      <div aria-hidden className="mr-3 flex w-1/4 max-w-80 min-w-12 gap-0.5">
        {segments.map(({ status, count, pressed, toggle }) => (
          <div
            key={status}
            title={`${formatCount(count)} ${status}`}
            onClick={toggle}
            style={{ flexGrow: count }}
            className={clsx(
              'min-w-1.5 basis-0 cursor-pointer py-2.5 transition-opacity',
              chosen.length > 0 && !pressed && 'opacity-30 hover:opacity-70',
            )}
          >
            <div className={clsx('h-2 rounded-xs', HEALTH_LOOKS[status].fill)} />
          </div>
        ))}
      </div>
      {segments.map(({ status, count, pressed, toggle }) => (
        <Button key={status} variant="ghost" aria-pressed={pressed} onClick={toggle}>
          <HealthIcon status={status} />
          <span className="text-ink tabular-nums">{formatCount(count)}</span>{' '}
          <span className="font-normal">{status}</span>
        </Button>
      ))}
    </div>
  );
}
