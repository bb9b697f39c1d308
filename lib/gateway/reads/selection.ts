import type { KubeRequest } from '@/lib/gateway/request';
import { Presenter, formOf } from '@/lib/gateway/wire/presenter';
import { sequenceAskedFor } from '@/lib/gateway/wire/resource-version';
import type { ResourceRoute } from '@/lib/gateway/wire/route';
import { StatusError } from '@/lib/gateway/wire/status';
import { oneOf, type Filter } from '@/lib/query/filter';
import { ownedFilters } from '@/lib/query/owned';
import { selectorFilters } from '@/lib/query/plan';
import { waitWhile } from '@/lib/query/view';
import type { EventLog } from '@/lib/storage/event-log';
import type { Selectors } from './cache';
import { Reading, type Subject } from './reading';

const FUTURE_TIMEOUT_MS = 3000;

export function readingOf(
  request: KubeRequest,
  route: ResourceRoute,
  verb: Subject['verb'],
): Promise<Reading> {
  const subject = { cluster: request.route.cluster, route, verb };
  return Reading.open(request.fleet, request.caller, subject);
}

/** The rows that a list or a watch is about. */
export function filterOf(reading: Reading, options: Selectors): Filter {
  const { namespace, name } = reading.route;
  const filters: Filter[] = [
    ...(namespace ? [oneOf('namespace', [namespace])] : []),
    ...(name ? [oneOf('name', [name])] : []),
    ...selectorFilters(options, reading.kind.schema),
    {
      type: 'test',
      field: 'cluster',
      test: (cluster) => cluster !== null && reading.includes(`${cluster}`),
    },
    { type: 'scope', scope: reading.scope },
    ...ownedFilters(reading.kind),
  ];
  return { type: 'all', filters };
}

export function presenterOf({ header, query, route }: KubeRequest, reading: Reading): Presenter {
  const form = formOf(header('accept'), query);
  return new Presenter(form, reading.served, reading.projections(), route.cluster === undefined);
}

/** The sequence number that a version stands for, once the log has come that far. */
export async function awaitVersion(version: string, log: EventLog): Promise<number | undefined> {
  const sequence = sequenceAskedFor(version, log.epoch);
  const isAhead = (): boolean => (sequence ?? 0) > log.latest;
  await waitWhile(isAhead, FUTURE_TIMEOUT_MS);
  if (!isAhead()) return sequence;
  const causes = [{ reason: 'ResourceVersionTooLarge', message: 'Too large resource version' }];
  throw new StatusError(504, `Too large resource version: ${version}`, {
    causes,
    retryAfterSeconds: 1,
  });
}
