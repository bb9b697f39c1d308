import { waitUntil } from '@/lib/async/changes';
import type { Clock } from '@/lib/async/clock';
import type { KubeRequest } from '@/lib/gateway/request';
import { Presenter, formOf } from '@/lib/gateway/wire/presenter';
import { sequenceAskedFor } from '@/lib/gateway/wire/resource-version';
import type { ResourceRoute } from '@/lib/gateway/wire/route';
import { StatusError } from '@/lib/gateway/wire/status';
import { oneOf, type Filter, testOf } from '@/lib/query/filter';
import { selectorFilters } from '@/lib/query/plan';
import type { KindReader, ChangeLog } from '@/lib/query/reader';
import type { Selectors } from './cache';
import { ResourceRead, type ReadSpec } from './resource-read';

const FUTURE_TIMEOUT_MS = 3000;

export function openRead(
  request: KubeRequest,
  route: ResourceRoute,
  verb: ReadSpec['verb'],
): Promise<ResourceRead> {
  const spec = { cluster: request.route.cluster, route, verb };
  return ResourceRead.open(request.readers, request.caller, spec);
}

/** Which of the rows that its reader sees a list or a watch is about. */
export function filterOf(read: ResourceRead, { schema }: KindReader, options: Selectors): Filter {
  const { name } = read.route;
  const filters: Filter[] = [
    ...(name ? [oneOf('name', [name])] : []),
    ...selectorFilters(options, schema),
    testOf('cluster', (cluster) => cluster !== null && read.includes(`${cluster}`)),
  ];
  return { type: 'all', filters };
}

export function presenterOf({ header, query, route }: KubeRequest, read: ResourceRead): Presenter {
  const form = formOf(header('accept'), query);
  return new Presenter(form, read.served, read.projections(), route.cluster === undefined);
}

/** The sequence number of a resource version. It waits for the log to come that far. */
export async function awaitVersion(
  version: string,
  log: ChangeLog,
  clock: Clock,
): Promise<number | undefined> {
  const sequence = sequenceAskedFor(version, log.epoch);
  const hasCaughtUp = (): boolean => (sequence ?? 0) <= log.latest;
  if (await waitUntil(hasCaughtUp, { changes: log.changes, clock, timeoutMs: FUTURE_TIMEOUT_MS }))
    return sequence;
  const causes = [{ reason: 'ResourceVersionTooLarge', message: 'Too large resource version' }];
  throw new StatusError(504, `Too large resource version: ${version}`, {
    causes,
    retryAfterSeconds: 1,
  });
}
