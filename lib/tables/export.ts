import { describeShard } from '@/lib/api/coverage';
import { BYTE_ORDER_MARK, csvLine, stateColumnOf, type StateColumn } from '@/lib/api/csv';
import { ApiError } from '@/lib/api/errors';
import type { ExportRequest } from '@/lib/api/requests';
import { shardsOf } from '@/lib/kube/share';
import { splitList } from '@/lib/query/compile/order';
import { compareKeys, directionsOf, type Directions } from '@/lib/query/order';
import type { Readers } from '@/lib/query/readers';
import { interleave } from '@/lib/scatter/interleave';
import type { Reader, ScatterGather } from '@/lib/scatter/scatter-gather';
import { asShardError } from '@/lib/scatter/shard-error';
import { resharded, type ShardResults } from '@/lib/scatter/shard-results';
import { chooseColumns, linesOf, outsetOf, type Line, type LinesRequest } from './export-lines';
import { prepareQuery } from './table-query';

export interface CsvExport {
  fileName: string;
  isComplete: boolean;
  chunks: AsyncIterable<string>;
}

/** The whole result of a query as CSV, made a chunk at a time as it is read. */
export function csvExporter(
  readers: Readers,
  shards: ScatterGather,
): Reader<ExportRequest, CsvExport> {
  const gather = shards.read('export', async (request: ExportRequest, { permissions }) => {
    const query = (await prepareQuery(readers, request, permissions))();
    const chosen = chooseColumns(query, splitList(request.columns));
    const { reader, plan } = query;
    const outset = outsetOf(reader, request.namespace);
    const columns = chosen.map(({ id, title }) => ({ id, title }));
    return { kind: reader.kind.id, outset, columns, directions: directionsOf(plan.order) };
  });
  const flows = shards.flow('export-lines', (request: LinesRequest, { permissions }) =>
    linesOf(readers, request, permissions),
  );

  return async (request, caller) => {
    const results = await gather(request, caller);
    const { own } = results;
    const column = stateColumnOf(results.cover((part) => part.outset.coverage));
    const asked = {
      ...request,
      states: column?.states,
      columnIds: own.columns.map(({ id }) => id),
    };
    const lines = mergedLines(shards, results, own.directions, (shard, { outset }, signal) =>
      flows(shard)({ ...asked, outset }, caller, signal),
    );
    return csvFile(
      own.kind,
      own.columns.map(({ title }) => title),
      column,
      lines,
    );
  };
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
