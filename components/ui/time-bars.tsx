import clsx from 'clsx';
import { type KeyboardEvent, type PointerEvent, type ReactNode, useState } from 'react';
import { formatClock } from './format';

export interface TimeBar {
  /** The text that is shown on hover. */
  text: string;
  /** The stacked segments, from the bottom up. */
  parts: { value: number; className: string }[];
  /** True if the data for this period is incomplete. */
  isHatched?: boolean;
}

interface Props {
  label: string;
  /** The start of the first bar, and the length of each, in milliseconds. */
  from: number;
  stepMs: number;
  bars: TimeBar[];
  onPick: (from: number, to: number) => void;
}

const heightOf = ({ parts }: TimeBar) => parts.reduce((sum, { value }) => sum + value, 0);

/** Stacked bars over time. A click, a drag, or the arrows with Shift and then Enter pick a range. */
export function TimeBars({ label, from, stepMs, bars, onPick }: Props): ReactNode {
  const [cursor, setCursor] = useState<{ at: number; anchor?: number }>();
  const last = bars.length - 1;
  const at = Math.min(cursor?.at ?? last, last);
  const low = Math.min(at, cursor?.anchor ?? at);
  const high = Math.max(at, cursor?.anchor ?? at);
  const highest = Math.max(1, ...bars.map(heightOf));
  const clockAt = (index: number) => formatClock(from + index * stepMs, stepMs < 60_000);
  const text = `${clockAt(at)}: ${bars[at]?.text ?? ''}`;

  function pick() {
    setCursor(undefined);
    onPick(from + low * stepMs, from + (high + 1) * stepMs);
  }

  function indexAt({ currentTarget, clientX }: PointerEvent) {
    const { left, width } = currentTarget.getBoundingClientRect();
    return Math.max(0, Math.min(last, Math.floor(((clientX - left) / width) * bars.length)));
  }

  function onKeyDown(event: KeyboardEvent) {
    const next = { ArrowLeft: at - 1, ArrowRight: at + 1, Home: 0, End: last }[event.key];
    if (event.key === 'Enter') pick();
    else if (next === undefined) return;
    else {
      const anchor = event.shiftKey ? (cursor?.anchor ?? at) : undefined;
      setCursor({ at: Math.max(0, Math.min(last, next)), anchor });
    }
    event.preventDefault();
  }

  return (
    <div>
      <div
        role="slider"
        tabIndex={0}
        aria-label={label}
        aria-valuemin={0}
        aria-valuemax={last}
        aria-valuenow={at}
        aria-valuetext={text}
        onKeyDown={onKeyDown}
        onBlur={() => setCursor(undefined)}
        onPointerDown={(event) => {
          event.currentTarget.setPointerCapture(event.pointerId);
          setCursor({ at: indexAt(event), anchor: indexAt(event) });
        }}
        onPointerMove={(event) =>
          setCursor({ at: indexAt(event), anchor: event.buttons ? cursor?.anchor : undefined })
        }
        onPointerUp={() => cursor?.anchor !== undefined && pick()}
        onPointerLeave={() => setCursor(undefined)}
        className="flex h-16 cursor-crosshair touch-pan-y border-b select-none"
      >
        {bars.map((bar, index) => (
          <div
            key={index}
            className={clsx(
              'flex min-w-0 flex-1 flex-col-reverse px-[0.5px]',
              cursor && index >= low && index <= high
                ? 'bg-accent-soft'
                : bar.isHatched && 'hatched',
            )}
          >
            {bar.parts.map(
              ({ value, className }, part) =>
                value > 0 && (
                  <div
                    key={part}
                    style={{ height: `${(value / highest) * 100}%` }}
                    className={clsx('min-h-[3px]', className)}
                  />
                ),
            )}
          </div>
        ))}
      </div>
      <div
        aria-hidden
        className="flex gap-3 pt-1 text-xs whitespace-nowrap text-faint tabular-nums"
      >
        <span>{clockAt(0)}</span>
        <span className="flex-1 truncate text-center text-ink">{cursor && text}</span>
        <span>{clockAt(bars.length)}</span>
      </div>
    </div>
  );
}
