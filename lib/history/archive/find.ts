import { brotliDecompressSync } from 'node:zlib';
import type { Change, ChangeType, Histogram } from '@/lib/api/features/changes';
import { CRDS } from '@/lib/clusters/default-kinds';
import type { ArchiveResult, Grants, ArchiveQuery } from '@/lib/history/protocol';
import type { SqlValue, Statements } from './statements';

type Condition = [sql: string, ...values: SqlValue[]];

const SECOND = 1000;
const MINUTE = 60_000;
const HOUR = 3_600_000;
const STEPS = [1, 5, 15, 30].flatMap((count) => [count * SECOND, count * MINUTE]);
const MOST_BARS = 120;

const AMONG = 'IN (SELECT value FROM json_each(?))';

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

/** The entries from `from` on that match a query. No text of the caller's becomes SQL. */
export function findEntries(
  sql: Statements,
  question: ArchiveQuery,
  from: number,
): Omit<ArchiveResult, 'gaps' | 'definitions'> {
  const { types, until, now, offset, limit, isForKeys } = question;
  const conditions = conditionsOf(question, from);
  const histogram = histogramOf(sql, conditions, from, until ?? now);
  const counts = histogram.bars.flatMap((bar) => Object.entries(bar) as [ChangeType, number][]);
  const asked = counts.filter(([type]) => types.length === 0 || types.includes(type));

  const [where, ...values] = all(
    types.length > 0 ? [...conditions, [`type ${AMONG}`, JSON.stringify(types)]] : conditions,
  );
  const page = `FROM entries WHERE ${where} ORDER BY at DESC, id DESC LIMIT ? OFFSET ?`;
  const query = `SELECT entries.*, fields, more_fields FROM entries JOIN details USING (id)
    WHERE id IN (SELECT id ${page}) ORDER BY at DESC, id DESC`;
  const found = sql.all<StoredEntry>(
    isForKeys ? `SELECT id, at ${page}` : query,
    ...values,
    limit,
    offset,
  );
  return {
    items: isForKeys ? [] : found.map(changeOf),
    keys: found.map(({ at, id }) => [at, id]),
    histogram,
    total: asked.reduce((sum, [, count]) => sum + count, 0),
  };
}

/** The answer of `/api/changes/object` as JSON text, if there is such an entry within the grants. */
export function findObject(sql: Statements, id: number, grants: Grants): string | undefined {
  const [where, ...values] = all([['id = ?', id], ['object IS NOT NULL'], ...granted(grants)]);
  const query = `SELECT cluster, at, object FROM entries JOIN details USING (id) WHERE ${where}`;
  const [found] = sql.all<{ cluster: string; at: number; object: ArrayBuffer }>(query, ...values);
  if (!found) return undefined;
  const head = JSON.stringify({ cluster: found.cluster, at: new Date(found.at).toISOString() });
  return `${head.slice(0, -1)},"object":${brotliDecompressSync(found.object)}}`;
}

/**
 * The clusters that have an entry for the CRD of one of these kinds. A CRD's name is its kind's id.
 */
export function findDefinitions(sql: Statements, kinds: string[]): ArchiveResult['definitions'] {
  const query = `SELECT DISTINCT cluster, name FROM entries WHERE name ${AMONG} AND kind = ?`;
  return sql.all(query, JSON.stringify(kinds), CRDS);
}

function all(conditions: Condition[]): Condition {
  const text = conditions.map(([one]) => `(${one})`).join(' AND ');
  return [text, ...conditions.flatMap(([, ...values]) => values)];
}

function conditionsOf(question: ArchiveQuery, from: number): Condition[] {
  const { kind, clusters, namespaces, name, workload, words, until } = question;
  const optional: [isAsked: unknown, ...Condition][] = [
    [until !== undefined, '+first_at <= ?', until ?? 0],
    [kind, 'kind = ?', kind],
    // The plus keeps SQLite from choosing the index that is there for trimming.
    [question.isNarrowed, `+cluster ${AMONG}`, JSON.stringify(clusters)],
    [namespaces.length, `namespace ${AMONG}`, JSON.stringify(namespaces)],
    [name, 'name = ?', name],
    [workload, 'workload = ? OR title = ?', workload, workload],
    [!question.owned, "workload IS NULL OR type = 'warning'"],
    [
      words.length,
      `NOT EXISTS (SELECT 1 FROM json_each(?)
         WHERE instr(lower(title || ' ' || kind || ' ' || coalesce(manager, '')), value) = 0)`,
      JSON.stringify(words),
    ],
  ];
  const chosen = optional.flatMap(([isAsked, ...condition]) => (isAsked ? [condition] : []));
  return [['at >= ?', from], ...chosen, ...granted(question.grants)];
}

function granted(grants: Grants): Condition[] {
  if (grants === 'all') return [];
  // A kind's id and a namespace have no spaces, so these keys cannot be mistaken for one another.
  const keys = grants.flatMap(([kind, cluster, namespaces]) =>
    (namespaces === 'all' ? ['*'] : namespaces).map((one) => `${kind} ${one} ${cluster}`),
  );
  const key = (namespace: string): string =>
    `guard_kind || ' ' || ${namespace} || ' ' || cluster ${AMONG}`;
  const json = JSON.stringify(keys);
  return [[`${key("'*'")} OR ${key('guard_namespace')}`, json, json]];
}

function histogramOf(
  sql: Statements,
  conditions: Condition[],
  from: number,
  to: number,
): Histogram {
  const least = (to - from) / MOST_BARS;
  const stepMs = Math.min(
    ...STEPS.filter((step) => step >= least),
    Math.max(1, Math.ceil(least / HOUR)) * HOUR,
  );
  const start = Math.floor(from / stepMs) * stepMs;
  const last = Math.max(0, Math.floor((to - start) / stepMs));
  const bars: Histogram['bars'] = Array.from({ length: last + 1 }, () => ({}));
  const [where, ...values] = all(conditions);
  const query = `SELECT min(CAST((at - ?) / ? AS INTEGER), ?) AS bar, type, count(*) AS count
    FROM entries WHERE ${where} GROUP BY 1, 2`;
  type Counted = { bar: number; type: ChangeType; count: number };
  for (const { bar, type, count } of sql.all<Counted>(query, start, stepMs, last, ...values)) {
    bars[bar]![type] = count;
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
