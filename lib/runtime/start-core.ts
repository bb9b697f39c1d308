import { availableParallelism } from 'node:os';
import type { Logger } from 'pino';
import { LIMITS } from '@/lib/api/limits';
import type { Thread } from '@/lib/async/channel';
import { systemClock } from '@/lib/async/clock';
import { onAbort } from '@/lib/async/lifetime';
import { Fleet } from '@/lib/cache/fleet';
import { BUDGET_TIMINGS, MemoryBudget } from '@/lib/cache/memory-budget';
import { releaseMemory } from '@/lib/cache/memory-release';
import type { ProviderSet } from '@/lib/clusters/providers/provider-set';
import { DEFAULT_TIMINGS } from '@/lib/clusters/timings';
import { EVENT_TYPES } from '@/lib/controllers/definitions/event-source/write';
import { ClusterRecords } from '@/lib/database/cluster-records';
import { openDatabase, type Database } from '@/lib/database/database';
import { lockFolder } from '@/lib/database/folder';
import { Ingest } from '@/lib/ingest/ingest';
import { Readers } from '@/lib/query/readers';
import { PeerEncryption } from '@/lib/shards/encryption';
import { Peer } from '@/lib/shards/peer';
import { Shards } from '@/lib/shards/shards';
import { systemNetwork } from '@/lib/sources/transport/connection-pool';
import { FleetStatusTracker } from '@/lib/status/fleet-status';
import { supplyClusters } from './cluster-supply';
import { etcdOptionsOf } from './etcd-options';
import { tuneMalloc } from './malloc';
import { processMemory } from './memory';
import { addQueryKeys } from './query-keys';
import type { Settings } from './settings/definitions';
import { defaultDataDir, type Environment } from './settings/resolve';
import type { Secrets } from './settings/secrets';
import { hasPeers } from './settings/shard-definitions';
import { followLayout } from './shard-layout';

/** How many threads ingest, Lua and field paths may each use. More would only wait for the main thread, which stores their results. */
export const WORKER_THREADS = Math.min(availableParallelism(), 4);

export interface RuntimeOptions {
  settings: Settings;
  environment: Environment;
  secrets: Secrets;
  /** PEM that clients must be told to trust, if any. */
  ca: string | undefined;
  /** Whether it serves HTTPS. Its peers are assumed to do the same. */
  isSecure: boolean;
  log: Logger;
  spawnIngest(): Thread;
  spawnInterpreter(): Thread;
  spawnControllers(): Thread;
  spawnHistory(): Thread;
  spawnFields(): Thread;
  spawnUsage(): Thread;
  /** Aborting it leaves no timer, socket, thread or open database. */
  signal: AbortSignal;
}

/** The database, the cache and the other replicas, which every feature is built on. */
export interface Core extends RuntimeOptions {
  dataDir: string;
  database: Database;
  fleet: Fleet;
  readers: Readers;
  status: FleetStatusTracker;
  shards: Shards;
  /** Undefined where there are no other replicas. */
  encryption: PeerEncryption | undefined;
  providers: ProviderSet;
  memoryBudgetBytes: number;
}

/** When this resolves, the fleet has its clusters and its share. It lists little until the registries are known. */
export async function startCore(options: RuntimeOptions): Promise<Core> {
  const { settings, environment, secrets, ca, log, signal } = options;
  const etcdOptions = etcdOptionsOf(settings);
  const dataDir = settings.dataDir ?? defaultDataDir(environment);
  const unlock = lockFolder(dataDir);
  const database = openDatabase(dataDir);
  onAbort(signal, () => {
    database.close();
    unlock();
  });
  const records = new ClusterRecords(database);

  const onDeath = (cause: unknown): void => log.error({ err: cause }, 'An ingest thread died.');
  const ingest = new Ingest({
    spawn: options.spawnIngest,
    mostThreads: WORKER_THREADS,
    onDeath,
    clock: systemClock,
    signal,
  });
  // An EventType is written by the shard of its source, whichever shard its own uid has.
  const unshardedKinds = settings.writeEventTypes ? [EVENT_TYPES.crd] : [];
  const fleet = new Fleet({
    network: systemNetwork,
    ingest,
    records,
    timings: DEFAULT_TIMINGS,
    unshardedKinds,
    signal,
  });
  fleet.setRegistries('pending');
  const memory = processMemory(settings.memoryBudget);
  const onEvicted = (kind: string, cluster: string): void =>
    log.warn({ kind, cluster }, 'Evicted a cache to stay within the memory budget.');
  new MemoryBudget(fleet, memory, onEvicted, BUDGET_TIMINGS, signal);
  const releasable = {
    residentBytes: process.memoryUsage.rss,
    trim: tuneMalloc(),
    collectGarbage(): void {
      ingest.collectGarbage();
      memory.collectGarbage();
    },
  };
  releaseMemory(fleet, releasable, signal);

  const status = new FleetStatusTracker(fleet);
  const providers = await supplyClusters({
    settings,
    environment,
    names: records,
    etcd: etcdOptions && { options: etcdOptions, ingest },
    onSupply(supply) {
      for (const warning of supply.warnings) log.warn(warning);
      log.info({ clusters: supply.clusters.length }, 'Loaded the clusters.');
      status.setSetup(supply);
      fleet.setClusters(supply.clusters);
    },
    clock: fleet.clock,
    signal,
  });

  const encryption = hasPeers(settings) ? new PeerEncryption(secrets.token) : undefined;
  const shards = new Shards({
    fleet,
    signal,
    connect:
      encryption &&
      ((shard, url, until) => new Peer(shard, url, { encryption, ca, clock: fleet.clock }, until)),
    onError: (error) => log.error({ err: error }, "Another replica's request failed."),
  });
  await followLayout({ ...options, fleet, status, shards });
  const readers = new Readers(fleet, DEFAULT_TIMINGS.idleMs);
  addQueryKeys(readers, {
    ...options,
    fleet,
    threads: WORKER_THREADS,
    idleMs: DEFAULT_TIMINGS.idleMs,
    mostBytes: LIMITS.pathBytesPerKind,
    onDeath: (cause) => log.error({ err: cause }, 'A thread for field paths or usage died.'),
  });
  const memoryBudgetBytes = memory.budgetBytes;
  return {
    ...options,
    dataDir,
    database,
    fleet,
    readers,
    status,
    shards,
    encryption,
    providers,
    memoryBudgetBytes,
  };
}
