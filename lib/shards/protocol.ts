import type { User } from '@/lib/access/user';
import type { ShardCoverage } from '@/lib/api/coverage';
import type { Share } from '@/lib/kube/share';

/** A replica asks another by a POST to this and the part's name. */
export const PEER_PATH = '/peer/';

/** It holds the ticket of the call, whose body and answer are encrypted. */
export const PEER_HEADER = 'x-fleetglass-peer';

/** It rises when any request or part changes its shape, so that an upgrade never mixes two. */
export const PROTOCOL = 4;

/**
 * A replica that is working on a call sends an empty line this often. One that sends nothing counts
 * as slow.
 */
export const HEARTBEAT_MS = 500;
export const SILENCE_MS = 3000;

export interface PeerCall {
  protocol: number;
  /** The share that the caller expects the replica to have. */
  share: Share;
  /** Absent for the one operator, and for Fleetglass itself. */
  user?: User;
  request: unknown;
}

/** One line of the answer. After an error nothing follows. */
export type PeerLine = { frame: unknown } | { error: Omit<ShardCoverage, 'shard'> };

/** The last line of an answer, by which one that was cut short is known. */
export const END = 'end';

/** Why a replica with this share must not take the call, if it must not. */
export function mismatchOf(expected: Share, { shard, total, by }: Share): string | undefined {
  if (total !== expected.total) return `it counts ${total} shards`;
  if (by !== expected.by) return `it divides the fleet by ${by}`;
  return shard === expected.shard ? undefined : `its address leads to shard ${shard}`;
}
