import { createHash } from 'node:crypto';
import type { Caller } from '@/lib/access/caller';
import { ApiError } from '@/lib/api/errors';
import type { InstanceName } from '@/lib/api/features/controllers';
import type { EventTypesRevision } from '@/lib/api/features/event-types';
import { noParameters } from '@/lib/api/parameters';
import { type EventTypesRequest, instanceRequest, eventTypesRequest } from '@/lib/api/requests';
import { type ChangeSignal, anyChange } from '@/lib/async/changes';
import type { Fleet } from '@/lib/cache/fleet';
import { type Services, operation, partAndMerge } from '@/lib/operations/operation';
import { commandPart } from '@/lib/scatter/scatter-gather';
import type { EventTypes, PublishedTypes } from './event-types';
import type { ControllerHost } from './host/host';
import { reportControllers, mergeControllers } from './report';

interface ControllerServices extends Services {
  fleet: Fleet;
  controllers: ControllerHost;
  eventTypes: EventTypes;
}

function changesOf(services: ControllerServices): ChangeSignal {
  return anyChange(services.readers.stateChanges, services.controllers.changes);
}

export const controllers = operation({
  summary: 'The controller instances and their figures.',
  input: noParameters,
  ...partAndMerge(
    (_: object, { permissions }, services: ControllerServices) =>
      reportControllers(services.fleet, services.controllers, permissions),
    mergeControllers,
  ),
  topic: { changes: changesOf },
});

export const restartController = operation({
  summary: 'Restarts one controller instance.',
  input: instanceRequest,
  isForAdmins: true,
  parts: {
    restart: commandPart((name: InstanceName, _, services: ControllerServices) =>
      services.controllers.restart(name),
    ),
  },
  async run(name, { ask, caller }) {
    const results = await ask.restart(name, caller);
    results.demandAll('It was not restarted everywhere');
    if (results.parts.includes(true)) return name;
    const { controller, crd, cluster } = name;
    throw new ApiError('not-found', `No ${controller} controller runs for ${crd} in "${cluster}".`);
  },
});

function publishedTypes(
  request: EventTypesRequest,
  { permissions }: Caller,
  { eventTypes }: ControllerServices,
): PublishedTypes {
  return eventTypes.select(request, permissions);
}

export const listEventTypes = operation({
  summary: 'The event types that sources emit.',
  input: eventTypesRequest,
  ...partAndMerge(publishedTypes, (results, { q }, { eventTypes }) => eventTypes.list(results, q)),
});

export const eventCatalogue = operation({
  summary: 'Event types by type, with the clusters that emit and lack each.',
  input: eventTypesRequest,
  ...partAndMerge(publishedTypes, (results, { q }, { eventTypes }) =>
    eventTypes.catalogue(results, q),
  ),
});

const eventTypesRevision = operation({
  summary: 'A text that differs whenever the event types that the caller may see have changed.',
  input: noParameters,
  ...partAndMerge(
    (_: object, { permissions }, { eventTypes }: ControllerServices) =>
      digestOf(eventTypes.stateFor(permissions)),
    ({ parts, errors }): EventTypesRevision => ({ revision: digestOf([parts, errors]) }),
  ),
  topic: { gapMs: 500, changes: changesOf },
});

export { eventTypesRevision as 'event-types' };

function digestOf(value: unknown): string {
  return createHash('sha256').update(JSON.stringify(value)).digest('base64url');
}
