import type { WindowDelta } from './delta';
import type { ErrorDetail } from './errors';
import type { LogBatch } from './features/logs';
import type { Patch } from './patch';

/** An open stream sends a comment line at least this often, so silence means a broken connection. */
export const HEARTBEAT_MS = 10_000;

/**
 * What one subscription sends. A `snapshot` comes first and may come again; it replaces all that
 * went before. Logs send `lines` instead. After a `failure` the subscription sends nothing more.
 */
export type SubscriptionEvent =
  | { event: 'snapshot'; data: object }
  | { event: 'delta'; data: WindowDelta }
  | { event: 'patch'; data: Patch }
  | { event: 'lines'; data: LogBatch }
  | { event: 'failure'; data: ErrorDetail };

/** The `data` line of an event on `/api/stream`. `id` is the subscription's place in the request. */
export interface StreamPayload<Data> {
  id: number;
  data: Data;
}
