import { type KeyboardEvent, type ReactNode, useEffect, useRef, useState } from 'react';
import type uPlot from 'uplot';
import { formatAmount } from '@/components/ui/amounts';
import { formatClock } from '@/components/ui/format';
import type { Chart, Rollout, Series } from '@/lib/api/features/charts';
import { DASHES, MEASURES, seriesColour, thresholdName } from './measures';
import { createPlot, dataOf, PLOT_HEIGHT } from './plot';

const NO_ROLLOUTS: Rollout[] = [];
const ZONE = new Intl.DateTimeFormat('en-US', { timeZoneName: 'short' });

function zoneAt(time: number): string {
  return ZONE.formatToParts(time).find(({ type }) => type === 'timeZoneName')!.value;
}

interface Props {
  times: number[];
  chart: Chart;
  rollouts?: Rollout[];
}

export function TimeChart(props: Props): ReactNode {
  const { measure, series } = props.chart;
  const { title, whenEmpty } = MEASURES[measure];
  if (series.length > 0) return <Plot key={series.length} {...props} />;
  return (
    <figure aria-label={title} className="mt-3">
      <figcaption className="font-medium">{title}</figcaption>
      <p className="text-muted">{whenEmpty}</p>
    </figure>
  );
}

/** The legend has the values under the pointer or the arrow keys' cursor, and otherwise the latest. */
function Plot({ times, chart, rollouts = NO_ROLLOUTS }: Props): ReactNode {
  const box = useRef<HTMLDivElement>(null);
  const plot = useRef<uPlot>(undefined);
  const plotted = useRef({ times, chart, rollouts });
  const [cursor, setCursor] = useState<number>();

  useEffect(() => {
    const element = box.current!;
    const made = (plot.current = createPlot(element, () => plotted.current, setCursor));
    const resizes = new ResizeObserver(() =>
      made.setSize({ width: element.clientWidth, height: PLOT_HEIGHT }),
    );
    resizes.observe(element);
    const scheme = matchMedia('(prefers-color-scheme: dark)');
    const repaint = () => made.redraw();
    scheme.addEventListener('change', repaint);
    return () => {
      scheme.removeEventListener('change', repaint);
      resizes.disconnect();
      made.destroy();
    };
  }, []);

  useEffect(() => {
    plotted.current = { times, chart, rollouts };
    plot.current!.setData(dataOf(plotted.current));
  }, [times, chart, rollouts]);

  const { measure, series, thresholds } = chart;
  const { title, unit } = MEASURES[measure];
  const last = times.length - 1;
  const latest = times.findLastIndex((_, at) => series.some(({ values }) => values[at] !== null));
  const place = Math.min(cursor ?? Math.max(latest, 0), last);
  const isTotal = measure === 'restarts' && cursor === undefined;
  const time = times[place]!;
  const when = `${isTotal ? `Total since ${formatClock(times[0]!, false)}` : formatClock(time)} ${zoneAt(time)}`;
  function textOf({ values }: Series): string {
    const value = isTotal
      ? values.reduce<number>((sum, one) => sum + (one ?? 0), 0)
      : (values[place] ?? null);
    return value === null ? 'no data' : formatAmount(value, unit);
  }

  function onKeyDown(event: KeyboardEvent) {
    const next = { ArrowLeft: place - 1, ArrowRight: place + 1, Home: 0, End: last }[event.key];
    if (next === undefined) return;
    event.preventDefault();
    const left = plot.current!.valToPos(times[Math.max(0, Math.min(last, next))]!, 'x');
    plot.current!.setCursor({ left, top: 0 });
  }

  return (
    <figure aria-label={title} className="mt-3">
      <figcaption className="flex items-baseline justify-between gap-2">
        <span className="font-medium">{title}</span>
        <span className="text-xs text-faint tabular-nums">{when}</span>
      </figcaption>
      <div
        ref={box}
        role="slider"
        tabIndex={0}
        aria-label={`${title} over time`}
        aria-valuemin={0}
        aria-valuemax={last}
        aria-valuenow={place}
        aria-valuetext={`${when}: ${series.map((one) => `${one.name} ${textOf(one)}`).join(', ')}`}
        onKeyDown={onKeyDown}
        onBlur={() => plot.current!.setCursor({ left: -1, top: -1 })}
        style={{ height: PLOT_HEIGHT }}
        className="overflow-hidden rounded-sm"
      />
      <ul className="flex flex-wrap gap-x-4 text-xs text-muted tabular-nums">
        {series.map((one, index) => (
          <Entry key={one.name} name={one.name} value={textOf(one)} colour={seriesColour(index)} />
        ))}
        {thresholds.map((one) => {
          const own = series.findIndex(({ name }) => name === one.series);
          return (
            <Entry
              key={thresholdName(one)}
              name={thresholdName(one)}
              value={formatAmount(one.value, unit)}
              colour={own < 0 ? 'var(--muted)' : seriesColour(own)}
              dash={DASHES[one.type]}
            />
          );
        })}
      </ul>
    </figure>
  );
}

interface EntryProps {
  name: string;
  value: string;
  colour: string;
  dash?: number[];
}

function Entry({ name, value, colour, dash }: EntryProps): ReactNode {
  return (
    <li className="flex min-w-0 items-center gap-1.5">
      <svg aria-hidden width={18} height={4} className="shrink-0">
        <path
          d="M0 2H18"
          stroke={colour}
          strokeWidth={dash ? 1 : 2}
          strokeDasharray={dash?.join()}
        />
      </svg>
      <span className="truncate">{name}</span>{' '}
      <span className="whitespace-nowrap text-ink">{value}</span>
    </li>
  );
}
