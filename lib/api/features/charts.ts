import * as z from 'zod';
import type { Coverage } from '@/lib/api/coverage';
import { objectRequest } from '@/lib/api/parameters';
import { CHART_RANGE_NAMES, DEFAULT_CHART_RANGE } from '@/lib/api/values/charts';

export const chartsRequest = objectRequest.extend({
  range: z
    .enum(CHART_RANGE_NAMES, { error: `must be one of ${CHART_RANGE_NAMES.join(', ')}` })
    .default(DEFAULT_CHART_RANGE),
});

export type ChartsRequest = z.output<typeof chartsRequest>;

/** CPU is in cores and memory in bytes. Throttling is a percentage of periods, and restarts a count for each step. */
export type Measure = 'cpu' | 'memory' | 'throttling' | 'restarts';

export interface Series {
  name: string;
  /** One for each of the answer's `times`. Null where nothing was measured. */
  values: (number | null)[];
}

/** A present value of the object's spec or status, which may have been another in the past. */
export interface Threshold {
  type: 'request' | 'limit' | 'allocatable';
  value: number;
  /** Present if it holds for one series alone. */
  series?: string;
}

export interface Chart {
  measure: Measure;
  series: Series[];
  thresholds: Threshold[];
}

export interface Gauge {
  used: number | null;
  request: number | null;
  limit: number | null;
  /** Only a node has it. */
  allocatable: number | null;
}

/** A container, or a node. */
export interface Consumer {
  name: string;
  cpu: Gauge;
  memory: Gauge;
}

/** The answer of `/api/usage`. */
export interface ObjectUsage {
  state: 'measured' | 'no-sample' | 'no-metrics' | 'forbidden' | 'failed';
  /** The cause, for any state but `measured`. */
  message: string;
  /** When the present figures were measured, in RFC 3339. */
  sampled: string | null;
  isOld: boolean;
  consumers: Consumer[];
  /** Of the recent samples, in milliseconds. */
  times: number[];
  charts: Chart[];
  /** That of the object, from which the requests and limits come. */
  coverage: Coverage;
}

export interface Rollout {
  /** In milliseconds. */
  at: number;
  /** Null for a change of the pod template that only history has, such as a rollback. */
  revision: number | null;
  /** Without a revision, only those that changed. */
  images: string[];
}

/** The answer of `/api/charts`. */
export interface Charts {
  state: 'charted' | 'no-data' | 'no-prometheus' | 'needs-cluster-label' | 'forbidden' | 'failed';
  /** The cause, for any state but `charted`. */
  message: string;
  /** The URL or the Service that was asked. Only admins get it. */
  source: string;
  /** In milliseconds. */
  times: number[];
  charts: Chart[];
  rollouts: Rollout[];
  /** That of the workload's revisions, or for another kind that of the object. */
  coverage: Coverage;
}
