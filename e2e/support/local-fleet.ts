import { EventEmitter } from 'node:events';
import { MessageChannel } from 'node:worker_threads';
import { onTestFinished } from 'vitest';
import { OPERATOR } from '@/lib/access/caller';
import type { ClusterCoverage } from '@/lib/api/coverage';
import type { ClusterInfo } from '@/lib/api/features/fleet';
import { rowsRequest, windowRequest, type WindowParameters } from '@/lib/api/requests';
import type { RowWindow } from '@/lib/api/window';
import { Channel, type Handlers, type Port, type Thread } from '@/lib/async/channel';
import { childController } from '@/lib/async/lifetime';
import { reportClusters } from '@/lib/cache/cluster-report';
import { Fleet } from '@/lib/cache/fleet';
import { DEFAULT_TIMINGS, type Timings } from '@/lib/clusters/timings';
import {
  startSimulatedCluster,
  type SimulatedCluster,
  type SimulatorOptions,
} from '@/lib/demo/simulator';
import { extract, type FieldCalls } from '@/lib/fields/extract';
import { Ingest } from '@/lib/ingest/ingest';
import { serveIngest } from '@/lib/ingest/serve';
import { Readers } from '@/lib/query/readers';
import { addQueryKeys } from '@/lib/runtime/query-keys';
import { Shards, type ShardOptions } from '@/lib/shards/shards';
import type { ClusterConfig } from '@/lib/sources/cluster-config';
import { systemNetwork } from '@/lib/sources/transport/connection-pool';
import { Windows } from '@/lib/tables/windows';
import { readSamples } from '@/lib/usage/samples';

/** Retries are quick, and no deadline is short enough for a busy machine to miss. */
const QUICK: Timings = {
  ...DEFAULT_TIMINGS,
  backoff: { firstMs: 20, longestMs: 400, forgetAfterMs: 60_000 },
  reconnectMs: 200,
  probeMs: 500,
  discoveryMs: 500,
  refusalRetryMs: 500,
  housekeepingMs: 50,
};

/** A signal that aborts when the running test ends. */
export function testSignal(): AbortSignal {
  const lifetime = new AbortController();
  onTestFinished(() => lifetime.abort());
  return lifetime.signal;
}

/** As when the machine has slept: the wall clock has run on, and no timer has. */
export function skipTime(milliseconds: number): void {
  const realNow = Date.now;
  Date.now = () => realNow() + milliseconds;
  onTestFinished(() => void (Date.now = realNow));
}

export function simulate(name: string, options: Partial<SimulatorOptions> = {}) {
  return startSimulatedCluster({ name, ...options }, testSignal());
}

export function configOf({ name, url, token }: SimulatedCluster): ClusterConfig {
  return { name, origin: 'test', apiServer: { endpoint: { server: url }, user: { token } } };
}

/** A worker's code behind a real message channel, but in this thread. */
export function spawnInThread(serve: (port: Port, signal: AbortSignal) => void): Thread {
  const { port1, port2 } = new MessageChannel();
  const lifetime = new AbortController();
  const events = new EventEmitter();
  serve(port2, lifetime.signal);
  return {
    postMessage: (message, transfer) => port1.postMessage(message, transfer),
    on: (event, listener) => port1.on(event, listener),
    once: (event, listener) => events.once(event, listener),
    terminate() {
      lifetime.abort();
      port1.close();
      events.emit('exit');
    },
  };
}

/** The cache and its queries without HTTP in front, so that tests can set its timings. */
export class LocalFleet {
  readonly lifetime = childController(testSignal());
  readonly threads: Thread[] = [];
  readonly fleet: Fleet;
  readonly ingest: Ingest;
  readonly timings: Timings;
  readonly readers: Readers;
  readonly windows: Windows;

  constructor(
    clusters: (SimulatedCluster | ClusterConfig)[],
    timings: Partial<Timings> = {},
    network = systemNetwork,
  ) {
    const { signal } = this.lifetime;
    const paused = new Map<string, string>();
    const serve = (port: Port, until: AbortSignal): void => serveIngest(port, until, network);
    const spawn = (): Thread => this.threads[this.threads.push(spawnInThread(serve)) - 1]!;
    this.ingest = new Ingest({ spawn, mostThreads: 2, onDeath() {}, clock: network.clock, signal });
    this.timings = { ...QUICK, ...timings };
    this.fleet = new Fleet({
      network,
      signal,
      ingest: this.ingest,
      timings: this.timings,
      records: {
        pausedSince: (name) => paused.get(name),
        pause: (name) => void paused.set(name, new Date().toISOString()),
        resume: (name) => void paused.delete(name),
      },
    });
    this.readers = new Readers(this.fleet, this.timings.idleMs);
    addQueryKeys(this.readers, {
      fleet: this.fleet,
      spawnFields: () => this.spawnFields(),
      spawnUsage: () => spawnInThread((port) => new Channel(port, { readSamples })),
      threads: 2,
      mostBytes: 2 ** 20,
      idleMs: this.timings.idleMs,
      onDeath() {},
      signal,
    });
    this.windows = new Windows(this.readers, this.newShards(), signal);
    this.fleet.setClusters(clusters.map((one) => ('url' in one ? configOf(one) : one)));
  }

  /** A test can replace it, to hold the thread's answers back or to make it fail. */
  extract: Handlers<FieldCalls>['extract'] = extract;
  readonly fieldThreads: Thread[] = [];

  private spawnFields(): Thread {
    const thread = spawnInThread(
      (port) => new Channel(port, { extract: (job) => this.extract(job) }),
    );
    this.fieldThreads.push(thread);
    return thread;
  }

  /** The scatter-gather of this replica. A part can be registered only once with each. */
  newShards(connect?: ShardOptions['connect']): Shards {
    return new Shards({ connect, onError() {}, fleet: this.fleet, signal: this.lifetime.signal });
  }

  read(kind: string, parameters: Partial<WindowParameters> = {}): Promise<RowWindow> {
    return this.windows.read(rowsRequest.parse({ kind, ...parameters }), OPERATOR);
  }

  /** `cluster/name` of each row. */
  async names(kind: string, parameters: Partial<WindowParameters> = {}): Promise<string[]> {
    return namesIn(await this.read(kind, parameters));
  }

  async coverage(kind: string, cluster: string): Promise<ClusterCoverage | undefined> {
    return (await this.read(kind)).coverage.clusters.find(({ name }) => name === cluster);
  }

  /** The state of each cluster, in name order. */
  async states(kind: string): Promise<string[]> {
    return (await this.read(kind)).coverage.clusters.map(({ state }) => state);
  }

  report(cluster: string): ClusterInfo | undefined {
    return reportClusters(this.fleet).find(({ name }) => name === cluster);
  }

  /** Every frame that a live window publishes, as it comes. */
  async follow(kind: string, parameters: Partial<WindowParameters> = {}) {
    const seen = { frames: [] as RowWindow[], failures: [] as string[] };
    await this.windows.subscribe(
      windowRequest.parse({ kind, ...parameters }),
      OPERATOR,
      {
        window: (window) => seen.frames.push(window),
        failure: ({ message }) => seen.failures.push(message),
      },
      this.lifetime.signal,
    );
    return seen;
  }
}

export function namesIn({ rows }: RowWindow): string[] {
  return rows.map(({ cluster, name }) => `${cluster}/${name}`);
}
