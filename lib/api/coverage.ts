import type { CoverageReason, KeyReason } from './reasons';

export type ClusterState =
  | 'live'
  | 'syncing'
  | 'stale'
  | 'unreachable'
  | 'forbidden'
  | 'partial'
  | 'absent'
  | 'uncached'
  | 'paused';

export interface ClusterCoverage {
  name: string;
  state: ClusterState;
  /** A code for the cause. It is present whenever `message` is not empty. */
  reason?: CoverageReason;
  /** The cause, for any state but `live`. */
  message: string;
  /** When the state began, in RFC 3339. For `stale`, the age of the rows. */
  since: string;
  /** While a list is under way: how many objects it has brought so far. */
  listed?: number;
  /** It is `uncached` or `partial` for no other cause than that no registry selects the rest. */
  unselected?: true;
  /** The kinds of the answer that the registries leave out here, wholly or in part. */
  unselectedKinds?: string[];
  /** It is `stale` because it is polled, and `since` is the time of its last list. */
  polled?: true;
  /** It is `forbidden` or `partial` by the caller's own permissions. */
  cutByRights?: true;
}

/** How far an answer can be trusted, for each cluster that the request was about. */
export interface Coverage {
  complete: boolean;
  clusters: ClusterCoverage[];
  /** Present while the health of the kind's rows does not yet follow the rules as they are. */
  rules?: RuleCoverage;
  /** Present where the request uses a field path, a join or usage whose values are not all in. */
  keys?: KeyCoverage[];
  /**
   * On a sharded server: every shard, in order. The clusters' states take missing shards into
   * account.
   */
  shards?: ShardCoverage[];
}

export interface ShardCoverage {
  shard: number;
  /** A `mismatched` shard divides the fleet in another way, so its part is not used. */
  state: 'live' | 'missing' | 'slow' | 'mismatched';
  /** The cause, for any state but `live`. */
  message: string;
  /** When this replica first missed its answer, in RFC 3339. */
  since?: string;
}

/** As in "shard 2 of 3 is missing: connection refused". */
export function describeShard({ shard, state, message }: ShardCoverage, total: number): string {
  return `shard ${shard} of ${total} is ${state}${message && `: ${message}`}`;
}

export interface RuleCoverage {
  reason: 'Evaluating' | 'RulesNotLoaded' | 'RulesOutOfDate' | 'RuleUnused';
  message: string;
  /**
   * While changed rules are being evaluated: how many of the kind's objects are done, of how many.
   */
  done?: number;
  total?: number;
}

/**
 * Where the values of a key are missing or old. If the key filters, sorts, groups or is summed, the
 * lines of these clusters say so too. If it is only shown, their rows are whole and they stay live.
 */
export interface KeyCoverage {
  /** A field path, `uses`, `nodes` or `namespaces` for a join, or `usage`. */
  key: string;
  reason: KeyReason;
  /** Completes "In these clusters, …". For `FieldNotFound` it is a sentence of its own. */
  message: string;
  clusters: string[];
  /** The key filters, sorts, groups or is summed, and is not only shown. */
  decisive?: true;
  /** For `ReadingField`: how many of the objects have been read, of how many. */
  done?: number;
  total?: number;
}

/** Whether the values are on their way. */
export function isAwaited({ reason }: KeyCoverage): boolean {
  return reason === 'ReadingField' || reason === 'WaitingForJoin' || reason === 'WaitingForUsage';
}

/** Whether nothing is missing from an answer on account of a cluster in this state. */
export function isAccountedFor(state: ClusterState): boolean {
  return state === 'live' || state === 'absent' || state === 'paused';
}

/** Whether rows from a cluster in this state follow that cluster. */
export function isCurrent(state: ClusterState): boolean {
  return state === 'live' || state === 'partial';
}

/** Whether an object that the cache lacks is known not to be in the cluster. */
export function provesAbsence({ state }: ClusterCoverage): boolean {
  return state === 'live' || state === 'absent';
}

export function isSyncing({ clusters }: Coverage): boolean {
  return clusters.some(({ state }) => state === 'syncing');
}

export function coverageOf(clusters: ClusterCoverage[]): Coverage {
  return { complete: clusters.every(({ state }) => isAccountedFor(state)), clusters };
}

/** The cluster has objects that could not be taken, such as encrypted ones. */
export function hasSkips({ reason }: ClusterCoverage): boolean {
  return reason === 'ObjectsSkipped';
}

export const UNCHECKED = 'permissions cannot be checked';

/** The cluster did not answer the access review for the caller, so nothing of it is shown. */
export function isUnchecked({ reason }: ClusterCoverage): boolean {
  return reason === 'PermissionsUnchecked';
}

export function unselectedKindsOf(clusters: ClusterCoverage[]): string[] {
  return [...new Set(clusters.flatMap(({ unselectedKinds }) => unselectedKinds ?? []))];
}
