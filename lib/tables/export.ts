import { describeShard } from '@/lib/api/coverage';
import { ApiError } from '@/lib/api/errors';
import type { ExportRequest } from '@/lib/api/requests';
import { BYTE_ORDER_MARK, csvLine, stateColumnOf, type StateColumn } from '@/lib/formats/csv';
import { splitKeys } from '@/lib/formats/keys';
import { shardsOf } from '@/lib/kube/share';
import type { Services, Call, CsvExport } from '@/lib/operations/operation';
import { compareKeys, directionsOf, type Directions } from '@/lib/query/order';
import { interleave } from '@/lib/scatter/interleave';
import { type ScatterGather, readPart, streamPart } from '@/lib/scatter/scatter-gather';
import { asShardError } from '@/lib/scatter/shard-error';
import { resharded, type ShardResults } from '@/lib/scatter/shard-results';
import {
  chooseColumns,
  linesOf,
  prepareExport,
  exportStartOf,
  type Line,
  type LinesRequest,
} from './export-lines';
import { coverageOfQuery, hasItsKeys, settledQuery } from './table-query';

/** A file cannot be brought up to date, so an export waits this long for field paths and usage. */
export const EXPORT_WAIT_MS = 60_000;

export const EXPORT_PARTS = {
  columns: readPart(async (request: ExportRequest, { permissions }, { readers }: Services) => {
    const compile = await prepareExport(readers, request, permissions);
    const query = await settledQuery(readers, compile, EXPORT_WAIT_MS, hasItsKeys);
    const { reader, plan } = query;
    return {
      kind: reader.kind.id,
      start: exportStartOf(reader, request.namespace, coverageOfQuery(query)),
      columns: chooseColumns(query, splitKeys(request.columns)).map(({ id, title }) => ({
        id,
        title,
      })),
      directions: directionsOf(plan.order),
      isEmpty: plan.keys.decisive.size > 0 && reader.select(plan.filter).length === 0,
    };
  }),
  lines: streamPart((request: LinesRequest, { permissions }, { readers }: Services) =>
    linesOf(readers, request, permissions),
  ),
};

/** The file is made a chunk at a time, as it is read. */
export async function exportRows(
  request: ExportRequest,
  { ask, caller }: Call<typeof EXPORT_PARTS>,
  { shards }: Services,
): Promise<CsvExport> {
  const results = await ask.columns(request, caller);
  const { own } = results;
  const coverage = results.cover((part) => part.start.coverage);
  const column = stateColumnOf(coverage);
  // A mistyped path would otherwise give a file that passes for a clean result.
  const notes = results.parts.every(({ isEmpty }) => isEmpty)
    ? (coverage.keys ?? []).filter(({ reason }) => reason === 'FieldNotFound')
    : [];
  const asked = { ...request, states: column?.states, columnIds: own.columns.map(({ id }) => id) };
  const lines = mergedLines(shards, results, own.directions, (shard, { start }, signal) =>
    ask.lines(shard, { ...asked, start }, caller, signal),
  );
  return csvFile(
    own.kind,
    [...own.columns.map(({ title }) => title), ...notes.map(({ message }) => message)],
    column,
    lines,
  );
}

export function csvFile(
  name: string,
  titles: string[],
  column: StateColumn | undefined,
  lines: AsyncIterable<string>,
): CsvExport {
  async function* chunks(): AsyncGenerator<string> {
    yield BYTE_ORDER_MARK + csvLine(column ? [...titles, column.title] : titles);
    yield* lines;
  }
  return {
    fileName: `${name}${column ? '-incomplete' : ''}.csv`,
    isComplete: !column,
    chunks: chunks(),
  };
}

/** The lines of every shard that answered, in one order. It throws if one of them breaks off. */
export async function* mergedLines<Part>(
  shards: ScatterGather,
  results: ShardResults<Part>,
  directions: Directions,
  open: (shard: number, part: Part, signal: AbortSignal) => AsyncIterable<Line[]>,
): AsyncGenerator<string> {
  const { share } = results;
  const lifetime = new AbortController();
  const streams = shardsOf(share).flatMap((shard) => {
    const part = results.partOf(shard);
    return part ? [open(shard, part, lifetime.signal)] : [];
  });
  const compare = (a: Line, b: Line): number => compareKeys(directions, a[0], b[0]);
  try {
    if (shards.share !== share) throw resharded(share.shard);
    for await (const lines of interleave(streams, compare)) {
      yield lines.map(([, text]) => text).join('');
    }
  } catch (error) {
    const cause = describeShard(asShardError(error).coverage, share.total);
    throw new ApiError('unavailable', `The export broke off, because ${cause}.`);
  } finally {
    lifetime.abort();
  }
}
