import type { ImportRequest } from '@/lib/api/interpreter-requests';
import type { ImportRemoval, ImportReport } from '@/lib/api/interpreters';
import { Registries } from '@/lib/config/registries/registries';
import { EventTypes } from '@/lib/controllers/event-types';
import { ControllerHost } from '@/lib/controllers/host/host';
import { importRules } from '@/lib/interpreter/import/apply';
import { exportRules } from '@/lib/interpreter/import/export';
import { removeImport } from '@/lib/interpreter/import/remove';
import { Interpreters } from '@/lib/interpreter/interpreters';
import type { Foundation } from './foundation';
import { openRegistryStore, openRuleStore } from './rule-home';

export interface RuleParts {
  registries: Registries;
  interpreters: Interpreters;
  importRules(request: ImportRequest): Promise<ImportReport>;
  removeImport(id: string): Promise<ImportRemoval>;
  exportRules(names: string[]): string;
  controllers: ControllerHost;
  eventTypes: EventTypes;
}

/** What follows configuration and CRDs: registries, rules and controllers. */
export async function startRules(foundation: Foundation): Promise<RuleParts> {
  const { settings, fleet, shards, board, database, log, signal } = foundation;
  const store = await openRuleStore(settings, fleet, database, board.current.demo);
  const onError = (error: unknown): void => log.error({ err: error }, 'Cannot record a revision.');
  const registries = new Registries({
    fleet,
    onError,
    signal,
    store: openRegistryStore(settings, fleet, database),
    onFallback: (cause) => log.warn({ cause }, 'Cannot list the registries; the defaults apply.'),
  });
  const spawn = foundation.spawnInterpreter;
  const interpreters = new Interpreters({
    readers: foundation.readers,
    fleet,
    store,
    spawn,
    onError,
    signal,
  });
  const controllers = new ControllerHost({
    readers: foundation.readers,
    fleet,
    signal,
    spawn: foundation.spawnControllers,
    rules: () => interpreters.rules,
    settings: { writeEventTypes: settings.writeEventTypes && !settings.readOnly },
    isReadOnly: settings.readOnly,
    onDeath: (cause) => log.error({ err: cause }, 'The controller thread died.'),
  });
  if (settings.writeEventTypes && settings.readOnly) {
    log.warn('No EventType is written, because --read-only outranks --write-event-types.');
  }
  return {
    registries,
    interpreters,
    controllers,
    importRules: (request) => importRules(request, store, interpreters.rules?.rules ?? []),
    removeImport: (id) => removeImport(id, interpreters.book.objects([]), store),
    exportRules: (names) => exportRules(interpreters.book.objects(names)),
    eventTypes: new EventTypes(fleet, controllers, shards),
  };
}
