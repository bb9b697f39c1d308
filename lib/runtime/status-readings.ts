import { createHash } from 'node:crypto';
import { demandAdmin, type Caller } from '@/lib/access/caller';
import type { CacheReport } from '@/lib/api/cache';
import type { InterpreterList } from '@/lib/api/interpreters';
import { reportCache } from '@/lib/cache/cache-report';
import type { Fleet } from '@/lib/cache/fleet';
import { mergeControllers, reportControllers } from '@/lib/controllers/report';
import type { Reader } from '@/lib/scatter/scatter-gather';
import type { ShardResults } from '@/lib/scatter/shard-results';
import { mergeCacheReports } from '@/lib/shards/merges/cache';
import { mergeRuleLists } from '@/lib/shards/merges/rules';
import type { Foundation } from './foundation';
import type { ReadingTable } from './readings';
import type { RuleParts } from './rule-parts';

type Context = Foundation & RuleParts;

type Names = 'cache' | 'registries' | 'interpreters' | 'controllers' | 'event-types';

/** It has a line for each kind in each cluster, and costs a pass over every table. */
export function cacheReport(fleet: Fleet, budgetBytes: number): CacheReport {
  return { residentBytes: process.memoryUsage.rss(), budgetBytes, items: reportCache(fleet) };
}

/** How Fleetglass's own parts are doing. What counts every object is for admins. */
export function statusReadings(context: Context): Pick<ReadingTable, Names> {
  const { fleet, shards, budgetBytes, registries, interpreters, controllers, eventTypes } = context;
  const startedAt = Date.now();
  function eventTypesRevision({ permissions }: Caller): string {
    const coverage = eventTypes.coverage(fleet.clusters.names());
    const scopes = [...eventTypes.scopesOf(permissions).values()];
    const seen =
      permissions.key === 'all' ? [] : scopes.map((one) => [one.key, one.qualify(coverage)]);
    const revisions = [startedAt, controllers.publications.changes.value, fleet.directory.revision];
    return digestOf([revisions, coverage, seen]);
  }
  function rulesFor({ permissions, isAdmin }: Caller): InterpreterList {
    const list = interpreters.report(permissions);
    const refusal = 'Only the admins of Fleetglass save rules. You can still try and preview one.';
    if (isAdmin) return list;
    // An error outlives its object's cluster and kind, so no present right can vouch for it.
    const items = list.items.map((info) => ({ ...info, lastError: '' }));
    return { ...list, items, home: { ...list.home, refusal, message: '' } };
  }
  function summed<Part, Answer>(
    name: string,
    partFor: (caller: Caller) => Part,
    merge: (results: ShardResults<Part>) => Answer,
  ): Reader<unknown, Answer> {
    const gather = shards.read(name, (_: null, caller) => partFor(caller));
    return async (_, caller) => merge(await gather(null, caller));
  }
  const cache = summed('cache', () => cacheReport(fleet, budgetBytes), mergeCacheReports);
  return {
    cache: { everyMs: 2000, read: forAdmins(cache) },
    registries: { everyMs: 500, read: forAdmins(() => registries.report()) },
    interpreters: { everyMs: 500, read: summed('rules', rulesFor, mergeRuleLists) },
    controllers: {
      everyMs: 1000,
      read: summed(
        'controllers',
        ({ permissions }) => reportControllers(fleet, controllers, permissions),
        mergeControllers,
      ),
    },
    'event-types': {
      everyMs: 500,
      read: summed('event-types-revision', eventTypesRevision, ({ parts, errors }) => ({
        revision: digestOf([parts, errors]),
      })),
    },
  };
}

function digestOf(value: unknown): string {
  return createHash('sha256').update(JSON.stringify(value)).digest('base64url');
}

function forAdmins<Answer>(read: (request: unknown, caller: Caller) => Answer): typeof read {
  return (request, caller) => {
    demandAdmin(caller);
    return read(request, caller);
  };
}
