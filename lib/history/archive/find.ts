import { brotliDecompressSync } from 'node:zlib';
import type { Change, ChangeType, Histogram } from '@/lib/api/features/changes';
import { CRDS } from '@/lib/clusters/default-kinds';
import type { ArchiveResult, Grants, ArchiveQuery } from '@/lib/history/protocol';
import { ranksOf } from '@/lib/scatter/runs';
import { rankOf, type EntryIndex } from './entry-index';
import { Selection } from './selection';
import { AMONG, type Statements } from './statements';

const SECOND = 1000;
const MINUTE = 60_000;
const HOUR = 3_600_000;
const STEPS = [1, 5, 15, 30].flatMap((count) => [count * SECOND, count * MINUTE]);
const MOST_BARS = 120;

interface StoredEntry extends Pick<
  Change,
  | 'id'
  | 'count'
  | 'cluster'
  | 'kind'
  | 'namespace'
  | 'name'
  | 'uid'
  | 'workload'
  | 'type'
  | 'manager'
> {
  at: number;
  first_at: number;
  late: number;
  fields: string;
  more_fields: number;
}

/** The entries from `from` on that match a query. Only those on the page are read from the file. */
export function findEntries(
  sql: Statements,
  index: EntryIndex,
  question: ArchiveQuery,
  from: number,
): Omit<ArchiveResult, 'gaps' | 'definitions'> {
  const { types, until, now, offset, limit, samples } = question;
  const { id, at, type } = index.columns;
  const selection = new Selection(index, from).keepMatching(question);
  const histogram = histogramOf(selection, from, until ?? now);
  const { slots } = types.length > 0 ? selection.keepAmong(type, types) : selection;
  const total = slots.length;

  const ranks = ranksOf({ from: offset, to: offset + limit, samples }, total);
  const keys: ArchiveResult['keys'] = [];
  for (let rank = ranks.from; rank < ranks.to; rank += ranks.stride) {
    const slot = slots[total - 1 - rank]!;
    keys.push([at.numbers[slot]!, id.numbers[slot]!]);
  }
  if (samples !== undefined) return { items: [], keys, histogram, total };

  const query = `SELECT entries.*, fields, more_fields FROM entries JOIN details USING (id)
    WHERE id ${AMONG} ORDER BY at DESC, id DESC`;
  const found = sql.all<StoredEntry>(query, JSON.stringify(keys.map((key) => key[1])));
  return {
    items: found.map(changeOf),
    keys: found.map((one) => [one.at, one.id]),
    histogram,
    total,
  };
}

/** The answer of `/api/changes/object` as JSON text, if there is such an entry within the grants. */
export function findObject(
  sql: Statements,
  index: EntryIndex,
  id: number,
  grants: Grants,
): string | undefined {
  const { slots } = new Selection(index).keepId(id).keepGranted(grants);
  if (slots.length === 0) return undefined;
  const query = `SELECT cluster, at, object FROM entries JOIN details USING (id)
    WHERE id = ? AND object IS NOT NULL`;
  const [found] = sql.all<{ cluster: string; at: number; object: ArrayBuffer }>(query, id);
  if (!found) return undefined;
  const head = JSON.stringify({ cluster: found.cluster, at: new Date(found.at).toISOString() });
  return `${head.slice(0, -1)},"object":${brotliDecompressSync(found.object)}}`;
}

/**
 * The clusters that have an entry for the CRD of one of these kinds. A CRD's name is its kind's id.
 */
export function findDefinitions(index: EntryIndex, kinds: string[]): ArchiveResult['definitions'] {
  const { columns } = index;
  if (kinds.length === 0 || columns.kind.dictionary.codeOf(CRDS) === undefined) return [];
  const wanted = new Set(kinds);
  const found = new Map<string, ArchiveResult['definitions'][number]>();
  for (const slot of new Selection(index).keepAmong(columns.kind, [CRDS]).slots) {
    const cluster = columns.cluster.read(slot)!;
    const name = columns.name.read(slot);
    if (!wanted.has(name)) continue;
    const deletedAt = columns.type.read(slot) === 'deleted' ? columns.at.numbers[slot] : undefined;
    found.set(`${name} ${cluster}`, { cluster, name, deletedAt });
  }
  return [...found.values()];
}

/** The kinds of the entries whose object belongs to a workload. */
export function findOwnedKinds(index: EntryIndex, workload: string): Set<string> {
  const { columns } = index;
  const { slots } = new Selection(index).keepAmong(columns.workload, [workload]);
  return new Set(Array.from(slots, (slot) => columns.kind.read(slot)!));
}

function histogramOf({ slots, columns }: Selection, from: number, to: number): Histogram {
  const least = (to - from) / MOST_BARS;
  const stepMs = Math.min(
    ...STEPS.filter((step) => step >= least),
    Math.max(1, Math.ceil(least / HOUR)) * HOUR,
  );
  const start = Math.floor(from / stepMs) * stepMs;
  const last = Math.max(0, Math.floor((to - start) / stepMs));
  const times = columns.at.numbers;
  const { codes, dictionary } = columns.type;
  const types = dictionary.values as ChangeType[];
  const bars: Histogram['bars'] = [];
  for (let bar = 0, rank = 0; bar <= last; bar++) {
    const end = bar === last ? Infinity : start + (bar + 1) * stepMs;
    const counts = new Uint32Array(types.length);
    for (const next = rankOf(slots, times, end); rank < next; rank++)
      counts[codes[slots[rank]!]!]!++;
    bars.push(
      Object.fromEntries(
        types.flatMap((type, code) => (counts[code] ? [[type, counts[code]]] : [])),
      ),
    );
  }
  return { from: new Date(start).toISOString(), stepMs, bars };
}

function changeOf(entry: StoredEntry): Change {
  const { id, count, cluster, kind, namespace, name, uid, workload, type, manager } = entry;
  return {
    at: new Date(entry.at).toISOString(),
    cluster,
    kind,
    namespace,
    name,
    type,
    fields: JSON.parse(entry.fields) as Change['fields'],
    id,
    uid,
    workload,
    manager,
    count,
    moreFields: entry.more_fields,
    late: entry.late === 1,
    firstAt: new Date(entry.first_at).toISOString(),
    hasObject: type === 'deleted',
  };
}
