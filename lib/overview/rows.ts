import { isAccountedFor, type Coverage } from '@/lib/api/coverage';
import type { Cell } from '@/lib/api/window';
import { parseQuery } from '@/lib/formats/query-syntax';
import { termFilter } from '@/lib/query/compile/terms';
import { Expiry } from '@/lib/query/expiry';
import { Keys } from '@/lib/query/keys';
import type { KindReader, Rows } from '@/lib/query/reader';

/** The readers of one overview, by the id of their kind. */
export type KindReaders = ReadonlyMap<string, KindReader>;

/**
 * An overview runs the same query on a reader several times, with no `await` in between, so the
 * result is kept.
 */
const known = new WeakMap<KindReader, Map<string, Uint32Array>>();

/** The rows that match `q`. Counting by the query that a number links to keeps the two equal. */
export function rowsWhere(reader: KindReader, q: string): Uint32Array {
  const byQuery = known.get(reader) ?? new Map<string, Uint32Array>();
  known.set(reader, byQuery);
  if (!byQuery.has(q)) {
    const now = reader.openedAt;
    const keys = new Keys(reader);
    byQuery.set(
      q,
      reader.select(...parseQuery(q).map((term) => termFilter(term, keys, new Expiry(now)))),
    );
  }
  return byQuery.get(q)!;
}

export function countByCluster(rows: Rows, slots: Uint32Array): Map<Cell, number> {
  return new Map(rows.countBy({ id: 'cluster' }, slots));
}

/** The clusters of which a reader with this coverage has every row, as they are now. */
export function completeClusters({ clusters }: Coverage): Set<string> {
  const complete = clusters.filter(({ state }) => isAccountedFor(state) && state !== 'paused');
  return new Set(complete.map(({ name }) => name));
}
