import type { Permissions } from '@/lib/access/scope';
import { ApiError } from '@/lib/api/errors';
import type { SearchExportRequest } from '@/lib/api/features/search';
import { LIMITS } from '@/lib/api/limits';
import { nextTurn } from '@/lib/async/event-loop';
import { csvLine, stateColumnOf, type StateColumn } from '@/lib/formats/csv';
import type { CsvExport, Services, Call } from '@/lib/operations/operation';
import { checkedLabelKeys } from '@/lib/query/compile/order';
import { matches } from '@/lib/query/filter';
import type { Readers } from '@/lib/query/readers';
import { sumOf } from '@/lib/scatter/aggregate';
import { mergeCachedKinds } from '@/lib/scatter/combined-coverage';
import { readPart, streamPart } from '@/lib/scatter/scatter-gather';
import { csvFile, EXPORT_WAIT_MS, mergedLines } from '@/lib/tables/export';
import { guardOf, exportStartOf, type Line } from '@/lib/tables/export-lines';
import { hasItsKeys } from '@/lib/tables/table-query';
import { bindSearch, searchPart, refuseMistake } from './part';
import { filterOf, bestFirst, DIRECTIONS, takeFirst, withBuckets, type RankedRow } from './ranking';

type LinesRequest = SearchExportRequest & Partial<Pick<StateColumn, 'states'>>;

const TITLES = ['Cluster', 'Kind', 'Namespace', 'Name', 'Health', 'Workload', 'Matched'];

const ROWS_PER_CHUNK = 500;

export const SEARCH_EXPORT_PARTS = {
  count: readPart(async (request: SearchExportRequest, { permissions }, { readers }: Services) => {
    const isIn = (): boolean =>
      bindSearch(readers, request, permissions)
        .coverages()
        .every(([, one]) => hasItsKeys(one));
    await readers.waitUntil(isIn, EXPORT_WAIT_MS);
    return searchPart(readers, { ...request, span: { from: 0, to: 0 } }, permissions);
  }),
  lines: streamPart((request: LinesRequest, { permissions }, { readers }: Services) =>
    linesOf(readers, request, permissions),
  ),
};

/** The file is made a chunk at a time, as it is read. */
export async function exportMatches(
  request: SearchExportRequest,
  { ask, caller }: Call<typeof SEARCH_EXPORT_PARTS>,
  { shards }: Services,
): Promise<CsvExport> {
  const results = await ask.count(request, caller);
  refuseMistake(results);
  if (sumOf(results.parts, ({ run }) => run.total) > LIMITS.searchRows) {
    const advice = "Narrow the search, or export one kind's table, which has no limit.";
    throw new ApiError('limit-exceeded', `The export is over the limit of 50,000 rows. ${advice}`);
  }
  const column = stateColumnOf(mergeCachedKinds(results).coverage);
  const lines = mergedLines(shards, results, DIRECTIONS, (shard, _, signal) =>
    ask.lines(shard, { ...request, states: column?.states }, caller, signal),
  );
  return csvFile('search', [...TITLES, ...checkedLabelKeys(request.labelColumns)], column, lines);
}

/** One shard's matches. They may change between chunks: each is written at most once, as it is by then. */
async function* linesOf(
  readers: Readers,
  request: LinesRequest,
  permissions: Permissions,
): AsyncGenerator<Line[]> {
  const { scans, itemOf } = await permissions.whenDecided(() =>
    bindSearch(readers, request, permissions),
  );
  const labelKeys = checkedLabelKeys(request.labelColumns);
  const states = request.states && new Map(request.states);
  const lineOf = (ranked: RankedRow): Line => {
    const { cluster, kind, namespace, name, health, workload, labels, ...item } = itemOf(ranked);
    const matched = item.matches.map(({ value }) => value).join(' ');
    const cells = [cluster, kind, namespace, name, health?.status ?? null, workload, matched];
    cells.push(...labelKeys.map((key) => labels[key]!));
    if (states) cells.push(states.get(cluster) ?? null);
    return [ranked.key, csvLine(cells)];
  };
  const releases = scans.map(({ reader }) => reader.holdSlots());
  const outsets = scans.map(({ reader }) => exportStartOf(reader, request.namespace));
  try {
    for (let bucket of await withBuckets(scans, bestFirst)) {
      const at = scans.findIndex(({ reader }) => reader === bucket.reader);
      const { reader } = scans[at]!;
      const refuseIfWorse = guardOf(reader, outsets[at]!);
      const filter = filterOf(scans[at]!);
      while (bucket.slots.length > 0) {
        refuseIfWorse();
        const [rows, rest] = takeFirst(bucket, ROWS_PER_CHUNK);
        bucket = rest;
        yield rows.filter(({ row }) => matches(filter, row)).map(lineOf);
        await nextTurn();
      }
    }
  } finally {
    for (const release of releases) release();
  }
}
