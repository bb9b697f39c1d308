import type { Permissions } from '@/lib/access/scope';
import { type Coverage, isAwaited, isSyncing } from '@/lib/api/coverage';
import type { LayoutRequest, Selection } from '@/lib/api/requests';
import type { Keys } from '@/lib/query/keys';
import { compilePlan, type Plan } from '@/lib/query/plan';
import type { LiveReader } from '@/lib/query/reader';
import type { Readers } from '@/lib/query/readers';

/** A table's request, compiled against the cache as it is at one moment. */
export interface TableQuery {
  reader: LiveReader;
  plan: Plan;
}

/** How long a request that names an unknown column may wait for a CRD's columns. */
const SCHEMA_TIMEOUT_MS = 3000;

const NO_LAYOUT = { sort: '', labelColumns: '', fieldColumns: [] };

/**
 * Checks a request and starts its informers. Returns a function that compiles it afresh at each
 * call, with the columns, clusters and permissions of that moment, and keeps running what it needs.
 * `findOthers` looks up the keys that the request has beside those of a table.
 */
export async function prepareQuery(
  readers: Readers,
  request: Selection & Partial<LayoutRequest>,
  permissions: Permissions,
  findOthers?: (keys: Keys) => unknown,
): Promise<() => TableQuery> {
  readers.checkClusters(request);
  const kind = await readers.findKind(request.kind);
  const open = (): LiveReader => readers.startAndOpen(kind, request, permissions);
  const compile = (): TableQuery => {
    const reader = open();
    const keys = readers.keysOf(reader, request.q, permissions);
    findOthers?.(keys);
    const plan = compilePlan({ ...NO_LAYOUT, ...request }, reader.schema, keys, reader.openedAt);
    keys.start();
    return { reader, plan };
  };
  const first = await permissions.whenDecided(open);
  const { plan } = await readers.retryWhile(
    () => first.isSchemaPending(),
    compile,
    SCHEMA_TIMEOUT_MS,
  );
  if (plan.keys.sources.size > 0) await permissions.whenDecided(compile);
  return compile;
}

export function coverageOfQuery({ reader, plan }: TableQuery): Coverage {
  return plan.keys.qualify(reader.coverage());
}

export function hasItsKeys({ keys = [] }: Coverage): boolean {
  return !keys.some(isAwaited);
}

function isSettled(coverage: Coverage): boolean {
  return coverage.rules?.total === undefined && !isSyncing(coverage) && hasItsKeys(coverage);
}

/** The query once its coverage is good enough, or the time is up. By default nothing may be on its way. */
export async function settledQuery(
  readers: Readers,
  compile: () => TableQuery,
  waitMs: number,
  isEnough = isSettled,
): Promise<TableQuery> {
  if (waitMs > 0) await readers.waitUntil(() => isEnough(coverageOfQuery(compile())), waitMs);
  return compile();
}
