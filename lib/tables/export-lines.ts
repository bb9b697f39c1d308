import type { Permissions } from '@/lib/access/scope';
import { isCurrent, type Coverage } from '@/lib/api/coverage';
import { csvLine } from '@/lib/api/csv';
import { ApiError } from '@/lib/api/errors';
import type { ExportRequest } from '@/lib/api/requests';
import { didYouMean } from '@/lib/api/suggest';
import type { Cell, Row } from '@/lib/api/window';
import { nextTurn } from '@/lib/async/event-loop';
import type { Fleet } from '@/lib/cache/fleet';
import { covers, partOf, type Extent } from '@/lib/cache/registries/union';
import type { SortKey } from '@/lib/query/order';
import { pick } from '@/lib/query/select/pick';
import { matchingSlots, scan, without } from '@/lib/query/select/scan';
import { openView, type View } from '@/lib/query/view';
import { placeRows } from './table-part';

/** What a shard had when the export began. It must not get worse. */
export interface Outset {
  coverage: Coverage;
  /** For each of its clusters. */
  selected: Extent[];
}

export interface LinesRequest extends ExportRequest {
  columnIds: string[];
  outset: Outset;
  /** By cluster, a last cell for each row. */
  states: [cluster: string, state: string][] | undefined;
}

export type Line = [key: SortKey, text: string];

interface CsvColumn {
  id: string;
  title: string;
  read(row: Row): Cell;
}

const ROWS_PER_CHUNK = 5000;

export function chooseColumns({ kind, plan }: View, ids: string[]): CsvColumn[] {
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
  const usual = all.filter(({ id }) => id !== 'namespace' || kind.schema.namespaced);
  return ids.length > 0 ? named : usual;
}

/** One shard's rows. They may change between chunks: each is written at most once, as it is by then. */
export async function* linesOf(
  fleet: Fleet,
  request: LinesRequest,
  permissions: Permissions,
): AsyncGenerator<Line[]> {
  const view = (await openView(fleet, request, permissions))();
  const { kind, plan } = view;
  const { table } = kind.store;
  const refuseIfWorse = guardOf(view, request.outset, request.namespace);
  const readers = chooseColumns(view, request.columnIds).map(({ read }) => read);
  const states = new Map(request.states);
  if (request.states) readers.push((row) => states.get(row.cluster) ?? null);
  const release = kind.store.holdSlots();
  try {
    let remaining: Uint32Array = matchingSlots(table, plan.filter).slice();
    for (;;) {
      refuseIfWorse();
      const present = remaining.filter((slot) => table.cluster.codes[slot] !== 0);
      remaining = scan(table, plan.filter, present);
      if (remaining.length === 0) return;
      const slots = pick(table, plan.order, remaining, 0, ROWS_PER_CHUNK);
      const rows = placeRows(table, plan, slots);
      remaining = without(remaining, new Uint32Array(slots).sort());
      yield rows.map(({ key, row }) => [key, csvLine(readers.map((read) => read(row)))]);
      await nextTurn();
    }
  } finally {
    release();
  }
}

export function outsetOf(
  { kind, coverage }: Pick<View, 'kind' | 'coverage'>,
  namespaces: string[],
): Outset {
  const selected = coverage.clusters.map(({ name }) => partOf(kind.extentIn(name), namespaces));
  return { coverage, selected };
}

/** A download that breaks is better than a file that lacks rows and does not say so. */
export function guardOf(
  { kind }: Pick<View, 'kind'>,
  { coverage, selected }: Outset,
  namespaces: string[],
): () => void {
  const clusters = coverage.clusters.map(({ name }) => name);
  return () =>
    kind.coverage(clusters, namespaces).clusters.forEach(({ name, state }, index) => {
      const { state: before } = coverage.clusters[index]!;
      if (!isCurrent(before) && before !== 'stale') return;
      if (state !== before && !isCurrent(state)) {
        throw new ApiError('unavailable', `Cluster "${name}" became ${state} during the export.`);
      }
      if (!covers(kind.extentIn(name), selected[index]!)) {
        throw new ApiError('unavailable', `Part of "${name}" left the cache during the export.`);
      }
    });
}
