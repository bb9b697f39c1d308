import type { Caller } from '@/lib/access/caller';
import type { LogsOnceRequest, LogsRequest } from '@/lib/api/logs';
import { comparer } from '@/lib/compare/compare';
import { releasesReader } from '@/lib/compare/releases/grid';
import { graphReader, type InterpretDependencies } from '@/lib/graph/graph';
import type { Interpreters } from '@/lib/interpreter/interpreters';
import { containerChooser } from '@/lib/logs/choose';
import { readLogs, streamLogs, type LogReader } from '@/lib/logs/session';
import type { Readers } from '@/lib/query/readers';
import type { ScatterGather } from '@/lib/scatter/scatter-gather';
import type { ReadingTable } from './readings';

export interface Logs {
  read(request: LogsOnceRequest, caller: Caller, until: AbortSignal): ReturnType<typeof readLogs>;
  send(request: LogsRequest, caller: Caller, reader: LogReader, until: AbortSignal): Promise<void>;
}

/** What traces a fault to its cause: comparisons, the release grid, graphs and logs. */
export function traceParts(
  readers: Readers,
  shards: ScatterGather,
  interpreters: Interpreters,
): { logs: Logs; readings: Pick<ReadingTable, 'compare' | 'releases' | 'graph'> } {
  const dependencies: InterpretDependencies = async (kind, object) =>
    (await interpreters.explain(kind, object)).operations.InterpretDependency;
  const context = { readers, choose: containerChooser(readers, shards) };
  return {
    logs: {
      read: (...call) => readLogs(context, ...call),
      send: (...call) => streamLogs(context, ...call),
    },
    readings: {
      compare: { everyMs: 1000, read: comparer(readers, shards) },
      releases: { everyMs: 1000, read: releasesReader(readers, shards) },
      graph: { everyMs: 1000, read: graphReader(readers, shards, dependencies) },
    },
  };
}
