import type { Thread } from '@/lib/async/channel';
import { OnDemandWorker } from '@/lib/async/on-demand-worker';
import type { Fleet } from '@/lib/cache/fleet';
import type { FieldCalls } from '@/lib/fields/extract';
import { fieldKeys } from '@/lib/fields/keys';
import { joinKeys } from '@/lib/joins/keys';
import type { Readers } from '@/lib/query/readers';
import { usageKeys } from '@/lib/usage/keys';

export interface KeyOptions {
  fleet: Fleet;
  spawnFields(): Thread;
  spawnUsage(): Thread;
  threads: number;
  idleMs: number;
  /** The limit on the values of one kind's field paths. */
  mostBytes: number;
  onDeath(cause: unknown): void;
  signal: AbortSignal;
}

/** Gives queries their field paths, joins and usage. None of them does any work until a query names it. */
export function addQueryKeys(readers: Readers, options: KeyOptions): void {
  const { fleet, spawnFields, spawnUsage, threads, idleMs, mostBytes, onDeath, signal } = options;
  const { caches, clock } = fleet;
  const workers = Array.from(
    { length: threads },
    () => new OnDemandWorker<FieldCalls>({ spawn: spawnFields, onDeath, clock, signal }),
  );
  readers.addKeys(fieldKeys(caches, { workers, clock, idleMs, mostBytes }));
  readers.addKeys(joinKeys(readers));
  readers.addKeys(usageKeys({ fleet, spawn: spawnUsage, onDeath, signal }));
}
