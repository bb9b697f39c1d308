import type { Measure, Threshold } from '@/lib/api/features/charts';
import type { Unit } from '@/lib/api/window';

export const MEASURES: Record<Measure, { title: string; unit?: Unit; whenEmpty: string }> = {
  cpu: { title: 'CPU', unit: 'cores', whenEmpty: 'No data in this range.' },
  memory: { title: 'Memory', unit: 'bytes', whenEmpty: 'No data in this range.' },
  throttling: {
    title: 'Throttled CPU periods',
    unit: 'percent',
    whenEmpty: 'No data. Only a container with a CPU limit can be throttled.',
  },
  restarts: {
    title: 'Restarts',
    whenEmpty: 'No data. Restarts are counted by kube-state-metrics.',
  },
};

/** None is green, amber or red, and each stands out in both schemes. */
const COLOURS = ['var(--accent)', '#0e9fbf', '#c750d6', '#7c8aa0', '#a47148', '#3b82f6'];

export function seriesColour(index: number): string {
  return COLOURS[index % COLOURS.length]!;
}

export const DASHES: Record<Threshold['type'], number[]> = {
  request: [2, 3],
  limit: [7, 4],
  allocatable: [7, 4],
};

export function thresholdName({ type, series }: Threshold): string {
  return series ? `${series} ${type}` : type;
}
