import { Readable } from 'node:stream';
import { text } from 'node:stream/consumers';
import { type Caller, OPERATOR } from '@/lib/access/caller';
import { rowsRequest, windowRequest } from '@/lib/api/requests';
import type { RowWindow } from '@/lib/api/window';
import type { SimulatedCluster } from '@/lib/demo/simulator';
import { LineSplitter } from '@/lib/formats/json-lines';
import { Gateway } from '@/lib/gateway/gateway';
import { OwnCache } from '@/lib/gateway/reads/own-cache';
import { ShardedCache } from '@/lib/gateway/sharded/sharded-cache';
import { type Answer, refusalAnswer } from '@/lib/gateway/wire/answer';
import { toStatusError } from '@/lib/gateway/wire/status';
import { exportGroups, groups } from '@/lib/groups/operations';
import type { Share } from '@/lib/kube/share';
import { bindOperations } from '@/lib/operations/bind';
import type { CsvExport } from '@/lib/operations/operation';
import { ShardError } from '@/lib/scatter/shard-error';
import { KnownMatches } from '@/lib/search/known-matches';
import { search } from '@/lib/search/operations';
import type { PeerCall } from '@/lib/shards/protocol';
import type { ShardOptions, Shards } from '@/lib/shards/shards';
import { Sessions } from '@/lib/streaming/sessions';
import type { WindowListener } from '@/lib/tables/live-window';
import { completions, exportTable } from '@/lib/tables/operations';
import { Windows } from '@/lib/tables/windows';
import { configOf, testSignal } from './local-fleet';
import { MemoryFleet, settled } from './memory-fleet';
import { contextOf } from './operations';

interface Init {
  method?: string;
  body?: string;
  headers?: Record<string, string>;
}

const overTheWire = <Value>(value: Value): Value => JSON.parse(JSON.stringify(value));

/** One replica over a MemoryFleet, with its `/k8s` called directly. */
export class MemoryReplica {
  readonly local: MemoryFleet;
  readonly shards: Shards;
  readonly windows: Windows;
  private readonly gateway: Gateway;
  private readonly operations;

  constructor(clusters: SimulatedCluster[], connect?: ShardOptions['connect']) {
    const local = (this.local = new MemoryFleet(clusters));
    const { readers } = local;
    const { signal } = local.lifetime;
    this.shards = local.newShards(connect);
    this.windows = new Windows(readers, this.shards, signal);
    this.operations = bindOperations({ groups, exportGroups, exportTable, completions, search }, {
      readers,
      shards: this.shards,
      knownMatches: new KnownMatches(),
    } as never);
    const own = new OwnCache(readers, signal);
    this.gateway = new Gateway({
      sessions: new Sessions({ isReadOnly: false, clock: readers.clock, signal }),
      readers,
      cache: connect ? new ShardedCache(readers, own, this.shards) : own,
      audit: { begin: () => () => undefined } as never,
      isProtected: () => false,
      isReadOnly: false,
    });
  }

  setClusters(clusters: SimulatedCluster[]): void {
    this.local.fleet.setClusters(clusters.map(configOf));
  }

  rows(kind: string, parameters = {}, caller = OPERATOR): Promise<RowWindow> {
    return settled(this.windows.read(rowsRequest.parse({ kind, ...parameters }), caller));
  }

  /** Calls an operation as its route would. */
  run(name: keyof MemoryReplica['operations'], input: object, caller = OPERATOR) {
    const operation = this.operations[name];
    return settled((async () => operation.run(operation.parse(input), contextOf(caller)))());
  }

  async csv(name: 'exportGroups' | 'exportTable', input: object, caller = OPERATOR) {
    const { fileName, chunks } = (await this.run(name, input, caller)) as CsvExport;
    const lines = (await settled(text(Readable.from(chunks)))).trim().split('\r\n');
    return { fileName, lines };
  }

  /** Every frame that a live window publishes, as it comes. */
  async follow(kind: string, parameters = {}, caller = OPERATOR, signal = testSignal()) {
    const seen = { frames: [] as RowWindow[], failures: [] as string[] };
    const listener: WindowListener = {
      window: (window) => seen.frames.push(window),
      failure: ({ message }) => seen.failures.push(message),
    };
    await settled(
      this.windows.subscribe(
        windowRequest.parse({ kind, ...parameters }),
        caller,
        listener,
        signal,
      ),
    );
    return seen;
  }

  async fetch(url: string, init?: Init) {
    const { status, headers, body } = await this.answer(url, init);
    const sent = await settled(textOf(body));
    return { status, headers, text: sent, json: JSON.parse(sent) };
  }

  async get(path: string, query: Record<string, unknown> = {}) {
    return (await this.fetch(`${path}?${new URLSearchParams(query as never)}`)).json;
  }

  /** The events of a watch, as they come. */
  async watch(path: string, query = '') {
    const { body } = await this.answer(`${path}?watch=1&${query}`);
    const seen = { events: [] as unknown[], hasEnded: false };
    void (async () => {
      const lines = new LineSplitter();
      for await (const chunk of Readable.from(body)) {
        for (const line of lines.pushText(Buffer.from(chunk))) seen.events.push(JSON.parse(line));
      }
      seen.hasEnded = true;
    })();
    return seen;
  }

  private answer(
    url: string,
    { method = 'GET', body = '', headers = {} }: Init = {},
  ): Promise<Answer> {
    const answer = async (): Promise<Answer> =>
      this.gateway.answer(url, {
        method,
        caller: OPERATOR,
        signal: this.local.lifetime.signal,
        header: (name) => headers[name],
        body: async () => Buffer.from(body),
        admitStream() {},
      });
    const rethrow = (error: unknown): never => {
      throw error;
    };
    return settled(answer().catch((error) => refusalAnswer(toStatusError(error, rethrow))));
  }
}

function textOf(body: Answer['body']): Promise<string> {
  return text(Readable.from(body instanceof Uint8Array ? [body] : body));
}

/** Replicas that divide the same clusters, and call each other without a socket. */
export class MemoryReplicas {
  readonly running: MemoryReplica[] = [];
  /** Whom a replica takes its peers' calls to be from. */
  caller: Caller = OPERATOR;
  /** For each shard, what its answers wait for. */
  private readonly stalls: (Promise<void> | undefined)[] = [];

  constructor(
    private readonly clusters: SimulatedCluster[],
    private readonly total: number,
    private readonly by: Share['by'] = 'uid',
  ) {
    for (let shard = 0; shard < total; shard++) this.start(shard);
  }

  /** `share` is what the replica takes its own to be. */
  start(shard: number, share: Partial<Share> = {}): MemoryReplica {
    const replica = new MemoryReplica(this.clusters, (other, url) => ({
      url,
      ask: (...call) => this.call(other, ...call),
    }));
    const { total, by } = this;
    const addresses = Array.from({ length: total }, (_, index) => `shard-${index}`);
    replica.shards.setLayout({ share: { shard, total, by, ...share }, addresses, lack: '' });
    return (this.running[shard] = replica);
  }

  stop(shard: number): void {
    this.running[shard]!.local.lifetime.abort();
  }

  /** Holds back what the shard sends, until the returned function is called. */
  stall(shard: number): () => void {
    let resume: () => void;
    this.stalls[shard] = new Promise((resolve) => (resume = resolve));
    return () => resume();
  }

  private async *call(
    shard: number,
    name: string,
    call: PeerCall,
    until: AbortSignal,
  ): AsyncGenerator<unknown> {
    const { shards, local } = this.running[shard]!;
    const { signal } = local.lifetime;
    if (!signal.aborted) {
      for await (const line of shards.answer(
        name,
        overTheWire(call),
        this.caller,
        AbortSignal.any([until, signal]),
      )) {
        await this.stalls[shard];
        if (signal.aborted) break;
        if ('error' in line) throw new ShardError({ shard, ...line.error });
        yield overTheWire(line).frame;
      }
    }
    if (signal.aborted)
      throw new ShardError({ shard, state: 'missing', message: 'it has stopped' });
  }
}
