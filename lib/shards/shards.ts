import type { Caller } from '@/lib/access/caller';
import { isApiError } from '@/lib/api/errors';
import { nextTurn } from '@/lib/async/event-loop';
import { childController, onAbort } from '@/lib/async/lifetime';
import type { Fleet } from '@/lib/cache/fleet';
import { shardsOf, type Share } from '@/lib/kube/share';
import type { Flow, Flows, Gather, ScatterGather, Work } from '@/lib/scatter/scatter-gather';
import { asShardError, ShardError } from '@/lib/scatter/shard-error';
import { ShardResults, resharded } from '@/lib/scatter/shard-results';
import type { PeerEncryption } from './encryption';
import { Peer, type PeerOptions } from './peer';
import { mismatchOf, PROTOCOL, type PeerCall, type PeerLine } from './protocol';

/** This replica's share, and where each shard is. An address may not be known yet. */
export interface Layout {
  share: Share;
  addresses: (string | undefined)[];
  /** Why an address may be lacking. */
  lack: string;
}

export interface ShardOptions extends PeerOptions {
  fleet: Fleet;
  onError(error: unknown): void;
  signal: AbortSignal;
}

interface Job {
  flow: Flow<never, unknown>;
  /** Only a replica with the expected share may do it. */
  isOfShare: boolean;
}

/** Asks the other replicas for their parts, and answers them. */
export class Shards implements ScatterGather {
  readonly hasPeers: boolean;
  readonly encryption: PeerEncryption | undefined;
  private readonly jobs = new Map<string, Job>();
  private readonly peers = new Map<number, { peer: Peer; lifetime: AbortController }>();
  private lack = '';
  /** Aborts when the share changes. */
  private era: AbortController;

  constructor(private readonly options: ShardOptions) {
    this.encryption = options.encryption;
    this.hasPeers = options.encryption !== undefined;
    this.era = childController(options.signal);
  }

  get share(): Share {
    return this.options.fleet.share;
  }

  setLayout({ share, addresses, lack }: Layout): void {
    const { fleet, signal } = this.options;
    const before = this.share;
    fleet.setShare(share);
    this.lack = lack;
    for (const [shard, { peer, lifetime }] of this.peers) {
      if (peer.url === addresses[shard]) continue;
      lifetime.abort();
      this.peers.delete(shard);
    }
    addresses.forEach((url, shard) => {
      if (!url || shard === share.shard || this.peers.has(shard)) return;
      const lifetime = childController(signal);
      this.peers.set(shard, {
        lifetime,
        peer: new Peer(shard, url, this.options, lifetime.signal),
      });
    });
    if (this.share === before) return;
    const ended = this.era;
    this.era = childController(signal);
    ended.abort();
  }

  read<Request, Part>(name: string, work: Work<Request, Part>): Gather<Request, Part> {
    const decided: Work<Request, Part> = async (request, caller) => {
      await nextTurn(caller.id);
      return caller.permissions.whenDecided(() => work(request, caller));
    };
    const gather = this.gatherer(name, decided, true);
    return async (request, caller) => {
      for (;;) {
        const results = await gather(request, caller);
        if (results.share === this.share) return results;
      }
    };
  }

  command<Request, Part>(name: string, work: Work<Request, Part>): Gather<Request, Part> {
    return this.gatherer(name, work, false);
  }

  flow<Request, Frame>(name: string, flow: Flow<Request, Frame>): Flows<Request, Frame> {
    this.register(name, { flow, isOfShare: true });
    return (shard) => (request, caller, signal) =>
      this.whileShared(shard, signal, (until) =>
        shard === this.share.shard
          ? flow(request, caller, until)
          : (this.ask(shard, name, request, caller, until) as AsyncIterable<Frame>),
      );
  }

  /** The answer to another replica's call. */
  async *answer(
    name: string,
    { protocol, share, request }: PeerCall,
    caller: Caller,
    signal: AbortSignal,
  ): AsyncGenerator<PeerLine> {
    const job = protocol === PROTOCOL ? this.jobs.get(name) : undefined;
    const mismatch = job?.isOfShare ? mismatchOf(share, this.share) : undefined;
    if (!job || mismatch) {
      return yield { lapse: { state: 'mismatched', message: mismatch ?? 'it is another release' } };
    }
    const open = (until: AbortSignal): AsyncIterable<unknown> =>
      job.flow(request as never, caller, until);
    try {
      const frames = job.isOfShare ? this.whileShared(share.shard, signal, open) : open(signal);
      for await (const frame of frames) yield { frame };
    } catch (error) {
      if (error instanceof ShardError) return yield { lapse: error.coverage };
      if (!isApiError(error)) this.options.onError(error);
      const cause = isApiError(error) ? error.message.replace(/\.$/, '') : 'its log has the cause';
      yield { lapse: { state: 'missing', message: `it failed: ${cause}` } };
    }
  }

  private register(name: string, job: Job): void {
    if (this.jobs.has(name)) throw new Error(`Two kinds of work are called "${name}".`);
    this.jobs.set(name, job);
  }

  private gatherer<Request, Part>(
    name: string,
    work: Work<Request, Part>,
    isOfShare: boolean,
  ): Gather<Request, Part> {
    async function* flow(request: Request, caller: Caller): AsyncGenerator<Part> {
      yield await work(request, caller);
    }
    this.register(name, { flow, isOfShare });
    const partOf = async (...call: Parameters<Shards['ask']>): Promise<Part> => {
      const frames: unknown[] = [];
      for await (const frame of this.ask(...call)) frames.push(frame);
      if (frames.length === 0) throw resharded(call[0]);
      return frames[0] as Part;
    };
    return async (given, caller) => {
      const { share } = this;
      const requestOf = (shard: number): Request =>
        typeof given === 'function' ? (given as (shard: number) => Request)(shard) : given;
      const asked = shardsOf(share).map((shard) =>
        shard === share.shard
          ? undefined
          : partOf(shard, name, requestOf(shard), caller, this.options.signal).catch(asShardError),
      );
      // The questions leave first, so that the peers work while this thread does.
      if (share.total > 1) await new Promise((resolve) => setImmediate(resolve));
      const own = await work(requestOf(share.shard), caller);
      return new ShardResults(share, own, await Promise.all(asked.map((part) => part ?? own)));
    };
  }

  private ask(
    shard: number,
    name: string,
    request: unknown,
    { user }: Caller,
    signal: AbortSignal,
  ): AsyncIterable<unknown> {
    const peer = this.peers.get(shard)?.peer;
    if (!peer) throw new ShardError({ shard, state: 'missing', message: this.lack });
    const call = { protocol: PROTOCOL, share: { ...this.share, shard }, user, request };
    return peer.ask(name, call, signal);
  }

  /** No frame that was made under another share comes through. */
  private async *whileShared<Frame>(
    shard: number,
    signal: AbortSignal,
    open: (until: AbortSignal) => AsyncIterable<Frame>,
  ): AsyncGenerator<Frame> {
    const era = this.era.signal;
    const lifetime = childController(signal);
    onAbort(
      lifetime.signal,
      onAbort(era, () => lifetime.abort()),
    );
    try {
      for await (const frame of open(lifetime.signal)) {
        if (era.aborted) break;
        yield frame;
      }
    } catch (error) {
      if (!era.aborted) throw error;
    } finally {
      lifetime.abort();
    }
    if (era.aborted) throw resharded(shard);
  }
}
