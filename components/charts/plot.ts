import uPlot from 'uplot';
import 'uplot/dist/uPlot.min.css';
import { formatAmount } from '@/components/ui/amounts';
import type { Chart, Rollout } from '@/lib/api/features/charts';
import { DASHES, MEASURES, seriesColour } from './measures';

export const PLOT_HEIGHT = 132;

/** A threshold further above the values than this would flatten them, so only the legend has it. */
const FURTHEST_THRESHOLD = 12;
const SHORTEST_SPAN_MS = 300_000;
const DAY_MS = 86_400_000;

const TIME = new Intl.DateTimeFormat('en-US', { timeStyle: 'short', hourCycle: 'h23' });
const DATE = new Intl.DateTimeFormat('en-US', { month: 'short', day: 'numeric' });

const powers = (base: number, from: number, to: number): number[] =>
  Array.from({ length: to - from + 1 }, (_, at) => base ** (from + at));
const decimalSteps = (from: number): number[] =>
  powers(10, from, 7).flatMap((power) => [1, 2, 5].map((one) => +(one * power).toPrecision(1)));

/** The distances between ticks, and the least that the axis spans. */
const AXES = {
  cpu: { steps: decimalSteps(-3), least: 0.004 },
  memory: { steps: powers(2, 10, 55), least: 2 ** 20 },
  throttling: { steps: decimalSteps(0), least: 10 },
  restarts: { steps: decimalSteps(0), least: 2 },
};

export interface Plotted {
  times: number[];
  chart: Chart;
  rollouts: Rollout[];
}

export function dataOf({ times, chart }: Plotted): uPlot.AlignedData {
  return [times, ...chart.series.map(({ values }) => values)];
}

/** A canvas cannot resolve a CSS variable. */
function resolved(colour: string, element: Element): string {
  const variable = /^var\((.*)\)$/.exec(colour)?.[1];
  return variable ? getComputedStyle(element).getPropertyValue(variable) : colour;
}

function topOf({ measure, thresholds }: Chart, highest: number | null): number {
  const values = Math.max(highest ?? 0, AXES[measure].least);
  const near = thresholds.filter(({ value }) => value <= values * FURTHEST_THRESHOLD);
  return 1.1 * Math.max(values, ...near.map(({ value }) => value));
}

/** A value with a gap on each side has no line, and so gets a dot. */
function loneValues(plot: uPlot, series: number): number[] {
  const values = plot.data[series]!;
  const isMissing = (at: number): boolean => (values[at] ?? null) === null;
  return [...values.keys()].filter(
    (at) => !isMissing(at) && isMissing(at - 1) && isMissing(at + 1),
  );
}

function drawMarks(plot: uPlot, { chart, rollouts }: Plotted): void {
  const { ctx, bbox, root } = plot;
  const ratio = uPlot.pxRatio;
  const line = (colour: string, dash: number[], ...[x0, y0, x1, y1]: number[]): void => {
    ctx.strokeStyle = resolved(colour, root);
    ctx.setLineDash(dash.map((length) => length * ratio));
    ctx.beginPath();
    ctx.moveTo(x0!, y0!);
    ctx.lineTo(x1!, y1!);
    ctx.stroke();
  };
  ctx.save();
  ctx.lineWidth = ratio;
  for (const { type, value, series } of chart.thresholds) {
    const y = Math.round(plot.valToPos(value, 'y', true)) + 0.5;
    const own = chart.series.findIndex(({ name }) => name === series);
    const colour = own < 0 ? 'var(--muted)' : seriesColour(own);
    if (y >= bbox.top) line(colour, DASHES[type], bbox.left, y, bbox.left + bbox.width, y);
  }
  ctx.fillStyle = resolved('var(--muted)', root);
  for (const { at } of rollouts) {
    const x = Math.min(Math.round(plot.valToPos(at, 'x', true)), bbox.left + bbox.width) + 0.5;
    line('var(--muted)', [], x, bbox.top, x, bbox.top + bbox.height);
    ctx.beginPath();
    ctx.moveTo(x - 4 * ratio, bbox.top - 6 * ratio);
    ctx.lineTo(x + 4 * ratio, bbox.top - 6 * ratio);
    ctx.lineTo(x, bbox.top);
    ctx.fill();
  }
  ctx.restore();
}

/** The plot asks `current` whenever it draws. Its measure and its number of series must not change. */
export function createPlot(
  element: HTMLElement,
  current: () => Plotted,
  onCursor: (place: number | undefined) => void,
): uPlot {
  const { measure, series } = current().chart;
  const paint = (colour: string) => (): string => resolved(colour, element);
  const axis = {
    font: `11px ${getComputedStyle(element).fontFamily}`,
    stroke: paint('var(--faint)'),
    ticks: { show: false },
  };
  const isCount = measure === 'restarts';
  const options: uPlot.Options = {
    width: element.clientWidth,
    height: PLOT_HEIGHT,
    ms: 1,
    padding: [8, 16, 0, 0],
    legend: { show: false },
    cursor: { y: false, drag: { x: false, y: false } },
    scales: {
      x: {
        range: () => {
          const { times } = current();
          const end = times.at(-1)!;
          return [Math.min(times[0]!, end - SHORTEST_SPAN_MS), end];
        },
      },
      y: { range: (_, __, highest) => [0, topOf(current().chart, highest)] },
    },
    axes: [
      {
        ...axis,
        size: 22,
        space: 60,
        grid: { show: false },
        values: (_, ticks, __, ___, stepMs) =>
          ticks.map((at) => (stepMs >= DAY_MS ? DATE : TIME).format(at)),
      },
      {
        ...axis,
        size: 50,
        space: 22,
        incrs: AXES[measure].steps,
        grid: { stroke: paint('var(--line)'), width: 1 },
        values: (_, ticks) => ticks.map((value) => formatAmount(value, MEASURES[measure].unit)),
      },
    ],
    series: [
      {},
      ...series.map((_, index): uPlot.Series => {
        const colour = paint(seriesColour(index));
        return isCount
          ? {
              fill: colour,
              width: 0,
              paths: uPlot.paths.bars!({ size: [0.8, 8, 2] }),
              points: { show: false },
            }
          : {
              stroke: colour,
              width: 1.5,
              points: { show: false, size: 5, fill: colour, filter: loneValues },
            };
      }),
    ],
    hooks: {
      draw: [(plot) => drawMarks(plot, current())],
      setCursor: [(plot) => onCursor(plot.cursor.idx ?? undefined)],
    },
  };
  return new uPlot(options, dataOf(current()), element);
}
