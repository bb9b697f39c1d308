import clsx from 'clsx';
import type { ReactNode } from 'react';

interface Props {
  role: 'meter' | 'progressbar';
  label: string;
  value: number;
  max: number;
  /** The value in words. */
  text: string;
  tone?: 'accent' | 'warn';
  className?: string;
}

/** A horizontal bar. A value above `max` shows as full. */
export function Meter({ role, label, value, max, text, tone, className }: Props): ReactNode {
  const shown = Math.min(value, max);
  return (
    <div
      role={role}
      aria-label={label}
      aria-valuemin={0}
      aria-valuemax={max}
      aria-valuenow={shown}
      aria-valuetext={text}
      className={clsx('h-1.5 shrink-0 overflow-hidden rounded-full bg-line', className)}
    >
      <div
        style={{ scale: `${max > 0 ? shown / max : 0} 1` }}
        className={clsx(
          'h-full origin-left duration-500 motion-safe:transition-[scale]',
          tone === 'warn' ? 'bg-warn-fill' : 'bg-accent',
        )}
      />
    </div>
  );
}
