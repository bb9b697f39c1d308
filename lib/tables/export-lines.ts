import type { Permissions } from '@/lib/access/scope';
import { isCurrent, type Coverage } from '@/lib/api/coverage';
import { ApiError } from '@/lib/api/errors';
import type { ExportRequest } from '@/lib/api/requests';
import { didYouMean } from '@/lib/api/suggest';
import type { Cell, Row } from '@/lib/api/window';
import { nextTurn } from '@/lib/async/event-loop';
import { covers, partOf, type Extent } from '@/lib/cache/registries/union';
import { csvLine } from '@/lib/formats/csv';
import { splitKeys } from '@/lib/formats/keys';
import type { SortKey } from '@/lib/query/order';
import type { LiveReader } from '@/lib/query/reader';
import type { Readers } from '@/lib/query/readers';
import { without, stillVisible } from '@/lib/query/slots';
import { placeRows } from './table-part';
import { prepareQuery, type TableQuery } from './table-query';

/** A shard's coverage when the export began. The export fails if it gets worse. */
export interface ExportStart {
  coverage: Coverage;
  /** What the registries select in each of its clusters. */
  selected: Extent[];
}

export interface LinesRequest extends ExportRequest {
  columnIds: string[];
  start: ExportStart;
  /** The state of each cluster, which becomes the last cell of its rows. */
  states: [cluster: string, state: string][] | undefined;
}

export type Line = [key: SortKey, text: string];

interface CsvColumn {
  id: string;
  title: string;
  read(row: Row): Cell;
}

const IN_EVERY_ROW = ['cluster', 'namespace', 'name', 'health'];

const ROWS_PER_CHUNK = 5000;
const LINES_PER_TURN = 500;

/** A file has no notices, so where a column's values are lacking, its last column must say so. */
export function prepareExport(
  readers: Readers,
  request: ExportRequest,
  permissions: Permissions,
): Promise<() => TableQuery> {
  const named = splitKeys(request.columns).filter((id) => !IN_EVERY_ROW.includes(id));
  const fieldColumns = named.length > 0 ? named : request.fieldColumns.filter(Boolean);
  const parameter = named.length > 0 ? 'columns' : 'fieldColumns';
  return prepareQuery(readers, { ...request, fieldColumns }, permissions, (keys) =>
    fieldColumns.map((id) => keys.demand(parameter, id)),
  );
}

export function chooseColumns({ reader, plan }: TableQuery, ids: string[]): CsvColumn[] {
  const all: CsvColumn[] = [
    { id: 'cluster', title: 'Cluster', read: (row) => row.cluster },
    { id: 'namespace', title: 'Namespace', read: (row) => row.namespace },
    { id: 'name', title: 'Name', read: (row) => row.name },
    { id: 'health', title: 'Health', read: (row) => row.health?.status ?? null },
    ...plan.columns.map(({ column }) => ({ ...column, read: (row: Row) => row.cells[column.id]! })),
  ];
  const named = ids.map((id) => {
    const found = all.find((column) => column.id === id);
    if (found) return found;
    const hint = didYouMean(
      id,
      all.map((column) => column.id),
    );
    throw new ApiError('bad-query', `columns: there is no column "${id}".${hint}`);
  });
  const usual = all.filter(({ id }) => id !== 'namespace' || reader.schema.namespaced);
  return ids.length > 0 ? named : usual;
}

/** One shard's rows. They may change between chunks: each is written at most once, as it is by then. */
export async function* linesOf(
  readers: Readers,
  request: LinesRequest,
  permissions: Permissions,
): AsyncGenerator<Line[]> {
  const query = (await prepareExport(readers, request, permissions))();
  const { reader, plan } = query;
  const refuseIfWorse = guardOf(reader, request.start);
  const cells = chooseColumns(query, request.columnIds).map(({ read }) => read);
  const states = new Map(request.states);
  if (request.states) cells.push((row) => states.get(row.cluster) ?? null);
  const release = reader.holdSlots();
  try {
    let remaining: Uint32Array = reader.select(plan.filter).slice();
    for (;;) {
      await nextTurn();
      refuseIfWorse();
      plan.keys.start();
      remaining = reader.narrow(stillVisible(reader, remaining), plan.filter);
      if (remaining.length === 0) return;
      const slots = reader.pick(plan.order, remaining, 0, ROWS_PER_CHUNK);
      const rows = placeRows(reader, plan, slots);
      remaining = without(remaining, new Uint32Array(slots).sort());
      for (let at = 0; at < rows.length; at += LINES_PER_TURN) {
        await nextTurn();
        const some = rows.slice(at, at + LINES_PER_TURN);
        yield some.map(({ key, row }) => [key, csvLine(cells.map((read) => read(row)))]);
      }
    }
  } finally {
    release();
  }
}

export function exportStartOf(
  reader: LiveReader,
  namespaces: string[],
  coverage = reader.coverage(),
): ExportStart {
  const selected = coverage.clusters.map(({ name }) => partOf(reader.extentIn(name), namespaces));
  return { coverage, selected };
}

/**
 * Returns a check that throws if rows have left the cache. A broken download is better than a file
 * that silently lacks rows.
 */
export function guardOf(reader: LiveReader, { coverage, selected }: ExportStart): () => void {
  return () => {
    const states = new Map(
      reader.objectCoverage().clusters.map(({ name, state }) => [name, state]),
    );
    coverage.clusters.forEach(({ name, state: before }, index) => {
      if (!isCurrent(before) && before !== 'stale') return;
      const state = states.get(name) ?? 'uncached';
      if (state !== before && !isCurrent(state)) {
        throw new ApiError('unavailable', `Cluster "${name}" became ${state} during the export.`);
      }
      if (!covers(reader.extentIn(name), selected[index]!)) {
        throw new ApiError('unavailable', `Part of "${name}" left the cache during the export.`);
      }
    });
  };
}
