import { Registries } from '@/lib/config/registries/registries';
import { EventTypes } from '@/lib/controllers/event-types';
import { ControllerHost } from '@/lib/controllers/host/host';
import { Interpreters } from '@/lib/interpreter/interpreters';
import { openRegistryStore, openRuleStore } from './config-stores';
import { WORKER_THREADS, type Core } from './start-core';

export interface RuleServices {
  registries: Registries;
  interpreters: Interpreters;
  controllers: ControllerHost;
  eventTypes: EventTypes;
}

/** What follows configuration and CRDs: registries, rules and controllers. */
export async function startRules(core: Core): Promise<RuleServices> {
  const { settings, fleet, status, database, log, signal } = core;
  const store = await openRuleStore(settings, fleet, database, status.current.demo);
  const onError = (error: unknown): void => log.error({ err: error }, 'Cannot record a revision.');
  const registries = new Registries({
    fleet,
    onError,
    signal,
    store: openRegistryStore(settings, fleet, database),
    onFallback: (cause) => log.warn({ cause }, 'Cannot list the registries; the defaults apply.'),
  });
  const spawn = core.spawnInterpreter;
  const interpreters = new Interpreters({
    threads: WORKER_THREADS,
    readers: core.readers,
    fleet,
    store,
    spawn,
    onError,
    signal,
  });
  const controllers = new ControllerHost({
    readers: core.readers,
    fleet,
    signal,
    spawn: core.spawnControllers,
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
    eventTypes: new EventTypes(fleet, controllers),
  };
}
