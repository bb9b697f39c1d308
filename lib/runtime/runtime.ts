import type { Caller } from '@/lib/access/caller';
import { EVERYTHING } from '@/lib/access/scope';
import type { Exchange } from '@/lib/access/signin/access';
import { Revocations } from '@/lib/access/signin/revocations';
import type { Completions } from '@/lib/api/fleet';
import type { ObjectInterpretation } from '@/lib/api/interpreters';
import type { ObjectRequest } from '@/lib/api/parameters';
import type { CompletionsRequest, ExportRequest } from '@/lib/api/requests';
import { reportControllers } from '@/lib/controllers/report';
import type { KubeObject } from '@/lib/kube/object';
import type { Reader } from '@/lib/scatter/scatter-gather';
import type { Shards } from '@/lib/shards/shards';
import { completionsReader } from '@/lib/tables/completions';
import { csvExporter, type CsvExport } from '@/lib/tables/export';
import { objectReader } from '@/lib/tables/read-object';
import { startAccess, type AccessParts } from './access-parts';
import { startActions, type ActionParts } from './action-parts';
import { inventoryProviders } from './cluster-supply';
import { explainer, type Explain } from './explain';
import { layFoundation, type Foundation } from './foundation';
import { startInsight, type InsightParts } from './insight-parts';
import { metricsWriter } from './metrics';
import { Readings } from './readings';
import { startRules, type RuleParts } from './rule-parts';
import type { RuntimeOptions } from './runtime-options';
import { refuseContradictions } from './settings/resolve';
import { startShardParts, type ShardParts } from './shard-parts';
import { cacheReport, statusReadings } from './status-readings';
import { Streams } from './streams';
import { traceParts, type Logs } from './trace-parts';

type Parts = InsightParts & ActionParts & RuleParts & AccessParts & ShardParts;

/** All that a route handler can reach. It is made by the command, outside Next.js's bundles. */
export interface Runtime
  extends Parts, Pick<Foundation, 'fleet' | 'readers' | 'board' | 'windows'> {
  /** The requests that have passed the door and are not yet answered, by their id. */
  visits: Map<string, { caller: Caller; exchange: Exchange }>;
  shards: Shards;
  streams: Streams;
  readings: Readings;
  logs: Logs;
  readObject: Reader<ObjectRequest, string>;
  interpretObject: Reader<ObjectRequest, ObjectInterpretation>;
  readCompletions: Reader<CompletionsRequest, Completions>;
  exportCsv: Reader<ExportRequest, CsvExport>;
  metrics(): Promise<string>;
  explain: Explain;
}

export async function startRuntime(options: RuntimeOptions): Promise<Runtime> {
  refuseContradictions(options.settings);
  const foundation = await layFoundation(options);
  const { fleet, readers, board, shards, windows, database, budgetBytes, signal } = foundation;
  const actions = startActions(foundation);
  const rules = await startRules(foundation);
  const insight = startInsight({ ...foundation, ...rules });
  await foundation.providers.add(inventoryProviders(options.settings, fleet, signal));

  const revocations = new Revocations(database);
  const access = startAccess({ ...foundation, revocations });
  const { logs, ...trace } = traceParts(readers, shards, rules.interpreters);
  const readings = new Readings(
    {
      ...statusReadings({ ...foundation, ...rules }),
      ...access.readings,
      ...actions.readings,
      ...insight.readings,
      ...trace.readings,
    },
    fleet,
    signal,
  );
  const onSavedNews = (): void => {
    revocations.reload();
    access.parts.credentials?.reload();
    fleet.followRecords();
    for (const name of ['views', 'overview', 'access'] as const) readings.refresh(name);
  };
  const shared = await startShardParts({ ...foundation, ...rules, ...actions.parts, onSavedNews });

  const explain = explainer(options.log);
  const writeMetrics = metricsWriter();
  const readObject = objectReader(readers, shards);
  return {
    ...insight.parts,
    ...actions.parts,
    ...rules,
    ...access.parts,
    ...shared,
    fleet,
    board,
    readers,
    windows,
    readings,
    logs,
    explain,
    readObject,
    shards: shards,
    visits: new Map(),
    streams: new Streams(
      { windows, readings, logs, explain: (error) => explain(error).detail },
      signal,
    ),
    readCompletions: completionsReader(readers, shards),
    exportCsv: csvExporter(readers, shards),
    async interpretObject(request, caller) {
      const answer = JSON.parse(await readObject(request, caller)) as { object: KubeObject };
      return rules.interpreters.explain(fleet.directory.resolve(request.kind), answer.object);
    },
    metrics: () =>
      writeMetrics({
        cache: cacheReport(fleet, budgetBytes),
        controllers: reportControllers(fleet, rules.controllers, EVERYTHING),
        reviews: access.parts.team?.reviews,
        share: fleet.share,
      }),
  };
}
