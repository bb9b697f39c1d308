import { childController } from '@/lib/async/lifetime';
import { readTextFile } from '@/lib/sources/files';
import { SourceError, toSourceError } from '@/lib/sources/source-error';
import { ConnectionPool } from '@/lib/sources/transport/connection-pool';
import { Dialer } from '@/lib/sources/transport/dialer';
import { callGrpc } from './grpc';
import {
  rangeReply,
  rangeRequest,
  watchReply,
  watchRequest,
  type KeyRange,
  type RangeOptions,
  type RangeReply,
  type StoreEvent,
} from './messages';

/** How to reach an etcd. The files are read for each new connection, so they can be renewed. */
export interface EtcdAddress {
  /** URLs of its members. */
  endpoints: string[];
  caFile?: string;
  certificateFile?: string;
  keyFile?: string;
}

/** Holds only complete revisions, so that a watch can resume after `revision` and lose nothing. */
export interface Progress {
  events: StoreEvent[];
  revision: number;
}

interface Connection {
  pool: ConnectionPool;
  lifetime: AbortController;
  /** Why the connection was closed. Every call that was using it fails with this error. */
  failure?: SourceError;
}

const RANGE_TIMEOUT_MS = 60_000;

/** Reads from one member of an etcd at a time, and turns to the next when that one fails. */
export class EtcdClient {
  private connection: Connection | undefined;
  private connections = 0;

  constructor(
    private readonly address: EtcdAddress,
    private readonly signal: AbortSignal,
  ) {}

  /** All ranges are read at one revision. Like `watch`, it fails with a SourceError. */
  async range(
    ranges: KeyRange[],
    options: RangeOptions & { timeoutMs?: number },
    signal: AbortSignal,
  ): Promise<RangeReply> {
    const { timeoutMs = RANGE_TIMEOUT_MS } = options;
    const connection = this.connect();
    const silence = `etcd sent nothing for ${Math.round(timeoutMs / 1000)} s`;
    const timer = setTimeout(
      () => this.giveUp(connection, new SourceError('timeout', silence)),
      timeoutMs,
    );
    try {
      let reply: RangeReply | undefined;
      for await (const message of this.call(connection, rangeRequest(ranges, options), signal)) {
        reply = rangeReply(message, ranges.length);
      }
      if (reply?.ranges.length === ranges.length) return reply;
      throw new SourceError('server', 'etcd did not answer for every range');
    } finally {
      clearTimeout(timer);
    }
  }

  /** All changes after a revision. The first progress is empty, and says that etcd has accepted. */
  async *watch(range: KeyRange, after: number, signal: AbortSignal): AsyncGenerator<Progress> {
    let revision = after;
    let held: StoreEvent[] = [];
    // Older etcds drop a deletion at the very revision that they are compacted to. Asking from one
    // revision earlier makes that a refusal instead.
    for await (const message of this.call(this.connect(), watchRequest(range, after), signal)) {
      const reply = watchReply(message);
      if (reply.cancellation?.isCompacted) {
        throw new SourceError('expired', 'etcd has compacted its history');
      }
      if (reply.cancellation) {
        const { reason } = reply.cancellation;
        const isDenied = reason.includes('permission denied');
        throw new SourceError(isDenied ? 'forbidden' : 'server', `etcd ended a watch: ${reason}`);
      }
      const events = held.concat(reply.events.filter((event) => event.revision > after));
      const last = events.at(-1)?.revision;
      held = reply.isFragment
        ? events.splice(events.findIndex((one) => one.revision === last))
        : [];
      // Only the revision of a progress notification is safe to resume from. Other headers can be
      // ahead of the events.
      const isNotice = !reply.isCreated && reply.events.length === 0;
      revision = Math.max(revision, events.at(-1)?.revision ?? (isNotice ? reply.revision : 0));
      yield { events, revision };
    }
    throw new SourceError('unreachable', 'etcd closed a watch');
  }

  private async *call(
    connection: Connection,
    [path, message]: [string, Buffer],
    signal: AbortSignal,
  ): AsyncGenerator<Buffer> {
    const exchange = childController(signal);
    try {
      yield* callGrpc(connection.pool, path, message, exchange.signal);
    } catch (thrown) {
      const error = connection.failure ?? toSourceError(thrown, 'unreachable');
      const isBroken = error.code === 'unreachable' || error.code === 'timeout';
      if (isBroken && !signal.aborted) this.giveUp(connection, error);
      throw error;
    } finally {
      exchange.abort();
    }
  }

  private connect(): Connection {
    if (this.connection) return this.connection;
    const { endpoints, caFile, certificateFile, keyFile } = this.address;
    const [certificateAuthority, certificate, key] = [caFile, certificateFile, keyFile].map(
      (file) => file && readTextFile(file),
    );
    const server = endpoints[this.connections++ % endpoints.length]!;
    const lifetime = childController(this.signal);
    const endpoint = { server, certificateAuthority, isHttp2Only: true };
    const dialer = new Dialer(endpoint, { certificate, key }, lifetime.signal);
    return (this.connection = { pool: new ConnectionPool(dialer), lifetime });
  }

  private giveUp(connection: Connection, failure: SourceError): void {
    connection.failure ??= failure;
    connection.lifetime.abort();
    if (this.connection === connection) this.connection = undefined;
  }
}
