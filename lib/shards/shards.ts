import type { Caller } from '@/lib/access/caller';
import { isApiError } from '@/lib/api/errors';
import { Revision } from '@/lib/async/changes';
import { nextTurn } from '@/lib/async/event-loop';
import { childController, onAbort } from '@/lib/async/lifetime';
import type { Fleet } from '@/lib/cache/fleet';
import { shardsOf, type Share } from '@/lib/kube/share';
import type { Gather, ScatterGather, Parts, Ask, OpenStream } from '@/lib/scatter/scatter-gather';
import { asShardError, ShardError } from '@/lib/scatter/shard-error';
import { ShardResults, resharded } from '@/lib/scatter/shard-results';
import { Peer } from './peer';
import { mismatchOf, PROTOCOL, type PeerCall, type PeerLine } from './protocol';

/** This replica's share, and where each shard is. An address may not be known yet. */
export interface Layout {
  share: Share;
  addresses: (string | undefined)[];
  /** Why an address may be missing. */
  lack: string;
}

/** Another replica, as far as asking it goes. */
export type PeerClient = Pick<Peer, 'url' | 'ask'>;

export interface ShardOptions {
  /** Undefined where there are no other replicas. */
  connect: ((shard: number, url: string, signal: AbortSignal) => PeerClient) | undefined;
  fleet: Pick<Fleet, 'share' | 'setShare'>;
  onError(error: unknown): void;
  signal: AbortSignal;
}

/** A part's work with its services given. Only a stream has a signal. */
type Work = (request: unknown, caller: Caller, signal?: AbortSignal) => unknown;

interface Job {
  open(request: unknown, caller: Caller, signal: AbortSignal): AsyncIterable<unknown>;
  /** Only a replica with the expected share may run it. */
  isOfShare: boolean;
}

/** Asks the other replicas for their parts, and answers them. */
export class Shards implements ScatterGather {
  readonly hasPeers: boolean;
  /** The replicas' exchange of status raises it. */
  readonly peerChanges = new Revision();
  private readonly jobs = new Map<string, Job>();
  private readonly peers = new Map<number, { peer: PeerClient; lifetime: AbortController }>();
  private lack = '';
  /** Aborts when the share changes. */
  private layoutLifetime: AbortController;

  constructor(private readonly options: ShardOptions) {
    this.hasPeers = options.connect !== undefined;
    this.layoutLifetime = childController(options.signal);
  }

  get share(): Share {
    return this.options.fleet.share;
  }

  setLayout({ share, addresses, lack }: Layout): void {
    const { fleet, connect, signal } = this.options;
    const before = this.share;
    fleet.setShare(share);
    this.lack = lack;
    for (const [shard, { peer, lifetime }] of this.peers) {
      if (peer.url === addresses[shard]) continue;
      lifetime.abort();
      this.peers.delete(shard);
    }
    addresses.forEach((url, shard) => {
      if (!url || !connect || shard === share.shard || this.peers.has(shard)) return;
      const lifetime = childController(signal);
      this.peers.set(shard, {
        lifetime,
        peer: connect(shard, url, lifetime.signal),
      });
    });
    if (this.share === before) return;
    const ended = this.layoutLifetime;
    this.layoutLifetime = childController(signal);
    ended.abort();
  }

  register<Services, Declared extends Parts<Services>>(
    name: string,
    parts: Declared,
    services: Services,
  ): Ask<Declared> {
    const askers = Object.entries(parts).map(([key, part]) => {
      const work: Work = (request, caller, signal) =>
        part.work(request as never, caller, services, signal!);
      const fullName = `${name}.${key}`;
      if (part.mode === 'stream') return [key, this.registerStream(fullName, work)];
      if (part.mode === 'read') return [key, this.registerRead(fullName, work)];
      return [key, this.gatherer(fullName, work, false)];
    });
    return Object.fromEntries(askers) as Ask<Declared>;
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
      return yield { error: { state: 'mismatched', message: mismatch ?? 'it is another release' } };
    }
    const open = (until: AbortSignal): AsyncIterable<unknown> => job.open(request, caller, until);
    try {
      const frames = job.isOfShare ? this.whileShared(share.shard, signal, open) : open(signal);
      for await (const frame of frames) yield { frame };
    } catch (error) {
      if (error instanceof ShardError) return yield { error: error.coverage };
      if (!isApiError(error)) this.options.onError(error);
      const cause = isApiError(error) ? error.message.replace(/\.$/, '') : 'its log has the cause';
      yield { error: { state: 'missing', message: `it failed: ${cause}` } };
    }
  }

  private registerRead(name: string, work: Work): Gather<unknown, unknown> {
    const decided: Work = async (request, caller) => {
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

  private registerStream(name: string, work: Work): OpenStream<unknown, unknown> {
    const open = work as Job['open'];
    this.addJob(name, { open, isOfShare: true });
    return (shard, request, caller, signal) =>
      this.whileShared(shard, signal, (until) =>
        shard === this.share.shard
          ? open(request, caller, until)
          : this.ask(shard, name, request, caller, until),
      );
  }

  private addJob(name: string, job: Job): void {
    if (this.jobs.has(name)) throw new Error(`Two parts are called "${name}".`);
    this.jobs.set(name, job);
  }

  private gatherer(name: string, work: Work, isOfShare: boolean): Gather<unknown, unknown> {
    async function* open(request: unknown, caller: Caller): AsyncGenerator<unknown> {
      yield await work(request, caller);
    }
    this.addJob(name, { open, isOfShare });
    const partOf = async (...call: Parameters<Shards['ask']>): Promise<unknown> => {
      const frames: unknown[] = [];
      for await (const frame of this.ask(...call)) frames.push(frame);
      if (frames.length === 0) throw resharded(call[0]);
      return frames[0];
    };
    return async (given, caller) => {
      const { share } = this;
      const requestOf = (shard: number): unknown =>
        typeof given === 'function' ? given(shard) : given;
      const asked = shardsOf(share).map((shard) =>
        shard === share.shard
          ? undefined
          : partOf(shard, name, requestOf(shard), caller, this.options.signal).catch(asShardError),
      );
      // The requests are sent first, so that the peers work while this thread does.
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
    const layoutLifetime = this.layoutLifetime.signal;
    const lifetime = childController(signal);
    onAbort(
      lifetime.signal,
      onAbort(layoutLifetime, () => lifetime.abort()),
    );
    try {
      for await (const frame of open(lifetime.signal)) {
        if (layoutLifetime.aborted) break;
        yield frame;
      }
    } catch (error) {
      if (!layoutLifetime.aborted) throw error;
    } finally {
      lifetime.abort();
    }
    if (layoutLifetime.aborted) throw resharded(shard);
  }
}
