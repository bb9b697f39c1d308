import { DEFAULT_BACKOFF, type BackoffPolicy } from '@/lib/async/backoff';

/** Every wait of the fleet, in one place so that tests can shorten them. */
export interface Timings {
  backoff: BackoffPolicy;
  /** A cluster that has been live is retried at least this often: someone is waiting for it. */
  reconnectMs: number;
  /** A cluster out of contact is noticed within the sum of these two. */
  probeMs: number;
  probeTimeoutMs: number;
  /** Where it costs two requests; otherwise ten times as seldom. A change of CRDs forces it. */
  discoveryMs: number;
  /** API servers send a bookmark about every minute, so longer silence is worth a new watch. */
  watchSilenceMs: number;
  /** Where no watch works, as for metrics or for a user who may only list. */
  pollMs: number;
  /** Polled rows are live for this long, about as long as a lost watch can go unnoticed. */
  pollMaxAgeMs: number;
  /** After a 403. Each refusal is a line in the member's audit log. */
  refusalRetryMs: number;
  /** How long a credential plugin may take when nobody has asked for it. */
  pluginTimeoutMs: number;
  /** A kind that is not cached by default is dropped after this long without a request. */
  idleMs: number;
  housekeepingMs: number;
}

export const DEFAULT_TIMINGS: Timings = {
  backoff: DEFAULT_BACKOFF,
  reconnectMs: 8000,
  probeMs: 15_000,
  probeTimeoutMs: 15_000,
  discoveryMs: 30_000,
  watchSilenceMs: 70_000,
  pollMs: 15_000,
  pollMaxAgeMs: 45_000,
  refusalRetryMs: 60_000,
  pluginTimeoutMs: 30_000,
  idleMs: 600_000,
  housekeepingMs: 500,
};
