import * as z from 'zod';
import type { Coverage } from '@/lib/api/coverage';
import { count, kind, list, required, segment, yesOrNo } from '@/lib/api/parameters';
import { LOG_LIMITS } from '@/lib/api/values/logs';

const origin = z.object({
  cluster: z.string(),
  pod: z.string(),
  uid: z.string(),
  container: z.string(),
});

/** How far one container's log has been read. */
const cursor = z.object({
  /** The container's restart count at the time. */
  run: count,
  /** The latest time of any line. */
  time: z.iso.datetime({ precision: 9, error: 'must be a time in UTC with nine decimals' }),
  /** How many lines were read from the first with that time onwards. */
  lines: count,
});

export const logsOnceRequest = z.object({
  kind,
  namespace: segment(required("the pods' namespace")),
  name: segment(required('the name of a pod or a workload')),
  cluster: list,
  /** None means all but the init containers that have done their work. */
  container: z.string().default(''),
  previous: yesOrNo,
  /** Leaves out the pods that are healthy. */
  unhealthy: yesOrNo,
  /** With how many of its latest lines each container starts. */
  tail: count
    .min(1, 'must be at least 1')
    .max(LOG_LIMITS.tailLines, 'is over the limit of 5,000 lines')
    .default(200),
});

export const logsRequest = logsOnceRequest.extend({
  follow: yesOrNo,
  /**
   * The client has all the lines that it asked for, and only needs to know if it loses the
   * permission to read them.
   */
  isDone: yesOrNo,
  /** The cursors from the batches that the client has had. It is sent what follows them. */
  after: z
    .array(z.object({ origin, cursor }))
    .max(LOG_LIMITS.cursors, 'is over the limit of 200 cursors')
    .default([]),
});

export type LogOrigin = z.output<typeof origin>;
export type LogCursor = z.output<typeof cursor>;
export type LogsOnceRequest = z.output<typeof logsOnceRequest>;
export type LogsRequest = z.output<typeof logsRequest>;

export interface LogLine {
  /** In UTC with nine decimals, so that times compare as text. */
  time: string;
  /** Without escape sequences, and with any other control character made visible. */
  text: string;
  /** How many bytes were cut off its end. */
  cut?: number;
  /**
   * This is a note from Fleetglass, not output of the container: it restarted, or lines are
   * missing.
   */
  isNote?: true;
}

export interface LogChunk {
  origin: LogOrigin;
  lines: LogLine[];
  cursor: LogCursor;
}

export interface LogSource {
  origin: LogOrigin;
  state: 'opening' | 'reading' | 'ended' | 'waiting' | 'failed';
  /** Why it has ended, waits or has failed. */
  message: string;
}

export interface LogStatus {
  sources: LogSource[];
  /** How many containers are beyond the limit. */
  leftOut: number;
  /** The names of the containers in the chosen pods, to choose from. */
  containers: string[];
  /** Nothing follows. It is never true while following. */
  isDone: boolean;
  coverage: Coverage;
}

/** One `lines` event. It adds to those before it, and has a status only when that has changed. */
export interface LogBatch {
  chunks: LogChunk[];
  status?: LogStatus;
}
