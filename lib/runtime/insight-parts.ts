import { join } from 'node:path';
import { messageOf } from '@/lib/api/errors';
import type { SearchExportRequest } from '@/lib/api/search';
import { migrateHistory } from '@/lib/history/archive/schema';
import { History } from '@/lib/history/history';
import { Changes } from '@/lib/history/read-changes';
import { Overviews } from '@/lib/overview/overview';
import type { Reader } from '@/lib/scatter/scatter-gather';
import { searchExporter } from '@/lib/search/export';
import { searcher } from '@/lib/search/search';
import type { CsvExport } from '@/lib/tables/export';
import { readableIn } from '@/lib/tables/readable';
import type { Foundation } from './foundation';
import { Mutes } from './mutes';
import type { ReadingTable } from './readings';
import type { RuleParts } from './rule-parts';
import { SavedViewStore } from './saved-views';

export interface InsightParts {
  changes: Changes;
  mutes: Mutes;
  views: SavedViewStore;
  exportSearch: Reader<SearchExportRequest, CsvExport>;
}

type Names = 'overview' | 'search' | 'readable' | 'changes' | 'views';

/** What answers questions about the whole fleet: the overview, search and history. */
export function startInsight(context: Foundation & RuleParts): {
  parts: InsightParts;
  readings: Pick<ReadingTable, Names>;
} {
  const { readers, shards, database, signal } = context;
  const changes = new Changes(readers, shards, startHistory(context));
  const overviews = new Overviews(readers, shards, signal);
  const search = searcher(readers, shards);
  const mutes = new Mutes(database);
  const views = new SavedViewStore(database);
  return {
    parts: {
      changes,
      mutes,
      views,
      exportSearch: searchExporter(readers, shards),
    },
    readings: {
      overview: {
        everyMs: 1000,
        read: (request, caller) => overviews.read(request, caller, mutes),
      },
      readable: {
        everyMs: 1000,
        read: (request, { permissions }) => readableIn(readers, request, permissions),
      },
      search: { everyMs: 1000, read: search },
      changes: { everyMs: 1000, read: (request, caller) => changes.read(request, caller) },
      views: { everyMs: 5000, read: (_, caller) => views.list(caller) },
    },
  };
}

function startHistory(context: Foundation & RuleParts): History | undefined {
  const { fleet, shards, board, dataDir, settings, log, signal } = context;
  if (settings.history === 'off') {
    migrateHistory(dataDir, (error) => log.warn(messageOf(error)));
    return undefined;
  }
  return new History({
    readers: context.readers,
    fleet,
    shards,
    signal,
    rules: context.interpreters,
    spawn: context.spawnHistory,
    // What happens to simulated clusters must not mix with, or push out, the history of real ones.
    folder: board.current.demo ? join(dataDir, 'demo') : dataDir,
    maxAgeMs: settings.historyAge,
    maxBytes: settings.historySize,
    onDeath: (cause) => log.error({ err: cause }, 'The history thread died.'),
    onStatus({ message }) {
      log.warn(message || 'History is being recorded again.');
      board.setWarning('history', message);
    },
  });
}
