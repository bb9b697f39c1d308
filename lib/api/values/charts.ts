import { PODS_AND_WORKLOADS } from '@/lib/kube/workloads';

const MINUTE_MS = 60_000;

/** How far back a chart from Prometheus can go, in milliseconds. */
export const CHART_RANGES = {
  '15m': 15 * MINUTE_MS,
  '1h': 60 * MINUTE_MS,
  '6h': 6 * 60 * MINUTE_MS,
  '24h': 24 * 60 * MINUTE_MS,
  '7d': 7 * 24 * 60 * MINUTE_MS,
};

export type ChartRange = keyof typeof CHART_RANGES;

export const CHART_RANGE_NAMES = Object.keys(CHART_RANGES) as ChartRange[];
export const DEFAULT_CHART_RANGE: ChartRange = '1h';

/** The ids of the kinds that metrics.k8s.io measures. */
export const MEASURED_KINDS = ['pods', 'nodes'];

/** The ids of the kinds that have charts from Prometheus. */
export const CHARTED_KINDS = [...PODS_AND_WORKLOADS, 'nodes', 'namespaces'];
