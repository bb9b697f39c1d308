import type { Permissions } from '@/lib/access/scope';
import type { LayoutRequest } from '@/lib/api/requests';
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

/**
 * Checks a request and starts its informers. Returns a function that compiles it afresh at each
 * call, with the columns, clusters and permissions of that moment, and keeps the informers running.
 */
export async function prepareQuery(
  readers: Readers,
  request: LayoutRequest,
  permissions: Permissions,
): Promise<() => TableQuery> {
  readers.checkClusters(request);
  const kind = await readers.findKind(request.kind);
  const open = (): LiveReader => readers.startAndOpen(kind, request, permissions);
  const compile = (): TableQuery => {
    const reader = open();
    return { reader, plan: compilePlan(request, reader.schema, reader.openedAt) };
  };
  const first = await permissions.whenDecided(open);
  await readers.retryWhile(() => first.isSchemaPending(), compile, SCHEMA_TIMEOUT_MS);
  return compile;
}
