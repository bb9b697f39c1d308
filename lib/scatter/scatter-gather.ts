import type { Caller } from '@/lib/access/caller';
import type { Share } from '@/lib/kube/share';
import type { ShardResults } from './shard-results';

/** What one replica does for its own share. Requests and parts are plain JSON. */
export type Work<Request, Part> = (request: Request, caller: Caller) => Part | Promise<Part>;

/** A read of the whole fleet. */
export type Reader<Request, Answer> = (request: Request, caller: Caller) => Promise<Answer>;

/** Has every replica do it, each with its own request if a function gives them. */
export type Gather<Request, Part> = (
  request: Request | ((shard: number) => Request),
  caller: Caller,
) => Promise<ShardResults<Part>>;

/** The frames end with the signal. */
export type Flow<Request, Frame> = (
  request: Request,
  caller: Caller,
  signal: AbortSignal,
) => AsyncIterable<Frame>;

/** The flow of each shard. That of another replica throws only ShardLapses. */
export type Flows<Request, Frame> = (shard: number) => Flow<Request, Frame>;

/**
 * Divides work among the replicas. A read is written as a part and a merge, and with one replica
 * there is one part. Each name is given once, at the start, and alike in every replica.
 */
export interface ScatterGather {
  readonly share: Share;
  /** Whether there are other replicas, or may come to be. */
  readonly hasPeers: boolean;
  /** A read, which may run again once the caller's permissions are decided. */
  read<Request, Part>(name: string, work: Work<Request, Part>): Gather<Request, Part>;
  /** It runs once in each replica, even in one that divides the fleet in another way. */
  command<Request, Part>(name: string, work: Work<Request, Part>): Gather<Request, Part>;
  flow<Request, Frame>(name: string, flow: Flow<Request, Frame>): Flows<Request, Frame>;
}
