import type { Caller } from '@/lib/access/caller';
import type { ChangeSignal } from '@/lib/async/changes';
import type { Share } from '@/lib/kube/share';
import type { ShardResults } from './shard-results';

/** What one replica does for its own share. Requests and results must be plain JSON. */
export interface Part<Request, Result, Services> {
  mode: 'read' | 'command';
  work: (request: Request, caller: Caller, services: Services) => Result | Promise<Result>;
}

/** A part whose result comes in frames, until the signal aborts. */
export interface StreamPart<Request, Frame, Services> {
  mode: 'stream';
  work: (
    request: Request,
    caller: Caller,
    services: Services,
    signal: AbortSignal,
  ) => AsyncIterable<Frame>;
}

export type Parts<Services> = Record<
  string,
  {
    mode: 'read' | 'command' | 'stream';
    work: (request: never, caller: Caller, services: Services, signal: AbortSignal) => unknown;
  }
>;

/** It must have no effect: it runs again once the caller's permissions are decided, or the shards change. */
export function readPart<Request, Result, Services = unknown>(
  work: Part<Request, Result, Services>['work'],
): Part<Request, Result, Services> {
  return { mode: 'read', work };
}

/** It runs once in each replica, even in one that divides the fleet in another way. */
export function commandPart<Request, Result, Services = unknown>(
  work: Part<Request, Result, Services>['work'],
): Part<Request, Result, Services> {
  return { mode: 'command', work };
}

export function streamPart<Request, Frame, Services = unknown>(
  work: StreamPart<Request, Frame, Services>['work'],
): StreamPart<Request, Frame, Services> {
  return { mode: 'stream', work };
}

/** Runs a part in every replica. If `request` is a function, it gives each shard its own request. */
export type Gather<Request, Result> = (
  request: Request | ((shard: number) => Request),
  caller: Caller,
) => Promise<ShardResults<Result>>;

/** Opens a streamed part in one shard. The stream of another replica throws only ShardErrors. */
export type OpenStream<Request, Frame> = (
  shard: number,
  request: Request,
  caller: Caller,
  signal: AbortSignal,
) => AsyncIterable<Frame>;

/** For each part, the function that runs it in the replicas. */
export type Ask<Declared> = {
  [Name in keyof Declared]: Declared[Name] extends StreamPart<infer Request, infer Frame, never>
    ? OpenStream<Request, Frame>
    : Declared[Name] extends Part<infer Request, infer Result, never>
      ? Gather<Request, Result>
      : never;
};

/** Runs work in every replica and gathers the results. Without shards there is one result, and no JSON in between. */
export interface ScatterGather {
  readonly share: Share;
  /** Whether there are other replicas, or may come to be. */
  readonly hasPeers: boolean;
  /** Something in another replica may have changed, or one has come or gone. */
  readonly peerChanges: ChangeSignal;
  /** Makes the parts callable by peers, as `name.key`. Every replica must register the same at its start. */
  register<Services, Declared extends Parts<Services>>(
    name: string,
    parts: Declared,
    services: Services,
  ): Ask<Declared>;
}
