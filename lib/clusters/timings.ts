import { DEFAULT_BACKOFF, type BackoffPolicy } from '@/lib/async/backoff';

/** The waits of clusters and their caches, in one place so that tests can change them. */
export interface Timings {
  backoff: BackoffPolicy;
  /** A cluster that has been live is retried at least this often, since someone is waiting for it. */
  reconnectMs: number;
  /** A lost connection is noticed within the sum of these two. */
  probeMs: number;
  probeTimeoutMs: number;
  /**
   * How often discovery is read where it takes two requests. Elsewhere it is read ten times less
   * often. A change of CRDs has it read at once.
   */
  discoveryMs: number;
  /** API servers send a bookmark about every minute, so a watch that is silent for longer is replaced. */
  watchSilenceMs: number;
  /** The same for roles and bindings, whose watches must report a revocation within 30 s. */
  rbacSilenceMs: number;
  /** How often a kind is listed where no watch works, as for metrics or a user who may only list. */
  pollMs: number;
  /** Polled rows are live for this long, about as long as a lost watch can go unnoticed. */
  pollMaxAgeMs: number;
  /** The wait after a 403. It is long because each try is a line in the cluster's audit log. */
  refusalRetryMs: number;
  /** How long a credential plugin may take, unless a user has asked to sign in. */
  pluginTimeoutMs: number;
  /** A kind that is not cached by default is dropped after this long without a request. */
  idleMs: number;
  /** Upkeep that changes cause, such as compacting a store, is done at most this often. */
  housekeepingMs: number;
}

export const DEFAULT_TIMINGS: Timings = {
  backoff: DEFAULT_BACKOFF,
  reconnectMs: 8000,
  probeMs: 15_000,
  probeTimeoutMs: 15_000,
  discoveryMs: 30_000,
  watchSilenceMs: 70_000,
  rbacSilenceMs: 15_000,
  pollMs: 15_000,
  pollMaxAgeMs: 45_000,
  refusalRetryMs: 60_000,
  pluginTimeoutMs: 30_000,
  idleMs: 600_000,
  housekeepingMs: 500,
};
