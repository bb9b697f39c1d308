import { createHash } from 'node:crypto';
import type { ControllerList } from '@/lib/api/controllers';
import type { EventTypesRevision } from '@/lib/api/event-types';
import type { EventTypes } from '@/lib/controllers/event-types';
import type { ControllerHost } from '@/lib/controllers/host/host';
import { reportControllers } from '@/lib/controllers/report';
import type { Fleet } from '@/lib/fleet/fleet';
import { PolledBoard } from './board';

/** The list has a line for each of a thousand instances. */
const CONTROLLERS_MS = 1000;
const EVENT_TYPES_MS = 500;

export function controllerBoards(
  fleet: Fleet,
  host: ControllerHost,
  eventTypes: EventTypes,
  signal: AbortSignal,
): { controllers: PolledBoard<ControllerList>; 'event-types': PolledBoard<EventTypesRevision> } {
  const startedAt = Date.now();
  const readRevision = (): EventTypesRevision => {
    const coverage = eventTypes.coverage([...fleet.members.keys()]);
    const parts = [startedAt, host.publications.revision, fleet.directory.revision, coverage];
    return { revision: createHash('sha256').update(JSON.stringify(parts)).digest('base64url') };
  };
  return {
    controllers: new PolledBoard(() => reportControllers(fleet, host), CONTROLLERS_MS, signal),
    'event-types': new PolledBoard(readRevision, EVENT_TYPES_MS, signal),
  };
}
