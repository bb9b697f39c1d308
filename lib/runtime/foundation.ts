import { systemClock } from '@/lib/async/clock';
import { onAbort } from '@/lib/async/lifetime';
import { Fleet } from '@/lib/cache/fleet';
import { BUDGET_TIMINGS, MemoryBudget } from '@/lib/cache/memory-budget';
import type { ProviderSet } from '@/lib/clusters/providers/provider-set';
import { DEFAULT_TIMINGS } from '@/lib/clusters/timings';
import { EVENT_TYPES } from '@/lib/controllers/definitions/event-source/write';
import { ClusterRecords } from '@/lib/database/cluster-records';
import { openDatabase, type Database } from '@/lib/database/database';
import { lockFolder } from '@/lib/database/folder';
import { Ingest } from '@/lib/ingest/ingest';
import { Readers } from '@/lib/query/readers';
import { PeerEncryption } from '@/lib/shards/encryption';
import { Shards } from '@/lib/shards/shards';
import { systemNetwork } from '@/lib/sources/transport/connection-pool';
import { Windows } from '@/lib/tables/windows';
import { supplyClusters } from './cluster-supply';
import { etcdOptionsOf } from './etcd-options';
import { FleetStatusBoard } from './fleet-status';
import { processMemory } from './memory';
import type { RuntimeOptions } from './runtime-options';
import { defaultDataDir } from './settings/resolve';
import { hasPeers } from './settings/shard-definitions';
import { followLayout } from './shard-layout';

/** What every other part of the runtime is built on. */
export interface Foundation extends RuntimeOptions {
  dataDir: string;
  database: Database;
  fleet: Fleet;
  readers: Readers;
  board: FleetStatusBoard;
  shards: Shards;
  windows: Windows;
  providers: ProviderSet;
  budgetBytes: number;
}

/** The fleet has its clusters and its share, and lists little until registries are in force. */
export async function layFoundation(options: RuntimeOptions): Promise<Foundation> {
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

  const onDeath = (cause: unknown): void => log.error({ err: cause }, 'The ingest thread died.');
  const ingest = new Ingest({ spawn: options.spawnIngest, onDeath, clock: systemClock, signal });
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

  const board = new FleetStatusBoard(fleet);
  const providers = await supplyClusters({
    settings,
    environment,
    names: records,
    etcd: etcdOptions && { options: etcdOptions, ingest },
    onSupply(supply) {
      for (const warning of supply.warnings) log.warn(warning);
      log.info({ clusters: supply.clusters.length }, 'Loaded the clusters.');
      board.setSupply(supply);
    },
    clock: fleet.clock,
    signal,
  });

  const shards = new Shards({
    fleet,
    signal,
    ca,
    encryption: hasPeers(settings) ? new PeerEncryption(secrets.token) : undefined,
    onError: (error) => log.error({ err: error }, "Another replica's request failed."),
  });
  await followLayout({ ...options, fleet, board, shards: shards });
  const readers = new Readers(fleet, DEFAULT_TIMINGS.idleMs);
  const windows = new Windows(readers, shards, signal);
  const { budgetBytes } = memory;
  return {
    ...options,
    dataDir,
    readers,
    database,
    fleet,
    board,
    shards,
    windows,
    providers,
    budgetBytes,
  };
}
