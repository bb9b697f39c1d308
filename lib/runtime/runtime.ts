import { join } from 'node:path';
import type { Logger } from 'pino';
import type { Caller } from '@/lib/access/caller';
import type { Exchange } from '@/lib/access/signin/access';
import { Revocations } from '@/lib/access/signin/revocations';
import type { Auth } from '@/lib/account/auth';
import { SavedViewStore } from '@/lib/account/saved-views';
import { Actions } from '@/lib/actions/actions';
import { Audit } from '@/lib/actions/audit';
import { ApiError, isApiError, messageOf } from '@/lib/api/errors';
import { anyChange } from '@/lib/async/changes';
import type { Fleet } from '@/lib/cache/fleet';
import { twinFinder, isProtected } from '@/lib/cache/twins';
import { PrometheusStores } from '@/lib/charts/prometheus/stores';
import { RecentSamples } from '@/lib/charts/recent-samples';
import { AuditRecords } from '@/lib/database/audit-records';
import { causeOf, isDatabaseError } from '@/lib/database/errors';
import { SavedChanges } from '@/lib/database/saved-changes';
import { Gateway } from '@/lib/gateway/gateway';
import { OwnCache } from '@/lib/gateway/reads/own-cache';
import { ShardedCache } from '@/lib/gateway/sharded/sharded-cache';
import { migrateHistory } from '@/lib/history/archive/schema';
import { History } from '@/lib/history/history';
import { OwnChanges } from '@/lib/history/own-changes';
import type { Interpreters } from '@/lib/interpreter/interpreters';
import { bindOperations, type BoundOperation } from '@/lib/operations/bind';
import { SharedAnswers } from '@/lib/operations/shared-answers';
import { Streams } from '@/lib/operations/streams';
import { Mutes } from '@/lib/overview/mutes';
import { OverviewParts } from '@/lib/overview/part';
import { ApiSchemas } from '@/lib/schemas/api-schemas';
import { ObjectSamples } from '@/lib/schemas/object-samples';
import { KnownMatches } from '@/lib/search/known-matches';
import { SavedExchange } from '@/lib/shards/saved-exchange';
import type { Shards } from '@/lib/shards/shards';
import { isLoopback } from '@/lib/sources/transport/address';
import { systemNetwork } from '@/lib/sources/transport/connection-pool';
import type { FleetStatusTracker } from '@/lib/status/fleet-status';
import { Forwards } from '@/lib/streaming/forwards/forwards';
import { Sessions } from '@/lib/streaming/sessions';
import { Windows } from '@/lib/tables/windows';
import { inventoryProviders } from './cluster-supply';
import { OPERATIONS, type OperationName, type TopicName } from './operations';
import { prometheusRulesOf } from './prometheus-rules';
import type { Settings } from './settings/definitions';
import { refuseContradictions } from './settings/resolve';
import { hasPeers } from './settings/shard-definitions';
import { startAuth } from './start-auth';
import { type RuntimeOptions, startCore, type Core } from './start-core';
import { startGossip } from './start-gossip';
import { startRules } from './start-rules';

/** What the HTTP server and the route handlers use. The command makes it, outside Next.js's bundles. */
export interface Runtime {
  operations: Record<OperationName, BoundOperation>;
  streams: Streams;
  gateway: Gateway;
  sessions: Pick<Sessions, 'shutDown'>;
  auth: Auth;
  shards: Pick<Shards, 'answer'>;
  encryption: Core['encryption'];
  status: Pick<FleetStatusTracker, 'current'>;
  fleet: Pick<Fleet, 'noticeSleep' | 'clock'>;
  /** The requests that the auth middleware has let in and that are not yet answered, by their id. */
  requests: Map<string, { caller: Caller; exchange: Exchange; arrivedAt: number }>;
  sharedAnswers: SharedAnswers;
  /** Sends the other replicas what users have saved here, if there is anything new. */
  spreadSaved(): Promise<void>;
  explain: Explain;
}

export async function startRuntime(options: RuntimeOptions): Promise<Runtime> {
  refuseContradictions(options.settings);
  const core = await startCore(options);
  const { fleet, readers, status, shards, database, settings, secrets, log, signal } = core;
  const rules = await startRules(core);
  const history = startHistory(core, rules.interpreters);
  await core.providers.add(inventoryProviders(settings, fleet, signal));

  const explain = explainer(log);
  const revocations = new Revocations(database);
  const auth = startAuth(core, revocations);
  const windows = new Windows(readers, shards, signal);
  const audit = new Audit(new AuditRecords(database), (error) =>
    log.error({ err: error }, 'Cannot write the audit log.'),
  );
  const isReadOnly = settings.readOnly;
  const streams = new Streams({
    readers,
    shards,
    topicOf: (name) => operations[name as TopicName].topic!,
    explain: (error) => explain(error).detail,
    signal,
  });

  const sessions = new Sessions({ isReadOnly, clock: fleet.clock, signal });

  // Each operation names the ones that it needs, and the compiler checks that they are here.
  const services = {
    ...core,
    ...rules,
    auth,
    audit,
    windows,
    streams,
    actions: new Actions({
      readers,
      fleet,
      windows,
      audit,
      isReadOnly,
      fingerprintKey: secrets.token,
      signal,
    }),
    sessions,
    forwards: new Forwards(isOperatorsOwn(settings), signal),
    ownChanges: new OwnChanges(readers, history),
    overviewParts: new OverviewParts(readers, signal),
    recentSamples: new RecentSamples(),
    prometheus: new PrometheusStores(
      prometheusRulesOf(settings),
      fleet.clusters,
      systemNetwork,
      signal,
    ),
    mutes: new Mutes(database, fleet.clock),
    knownMatches: new KnownMatches(),
    apiSchemas: new ApiSchemas(readers),
    objectSamples: new ObjectSamples(),
    savedViews: new SavedViewStore(database),
  };
  const operations: Runtime['operations'] = bindOperations(OPERATIONS, services);

  const ownCache = new OwnCache(readers, signal);
  const gateway = new Gateway({
    readers,
    audit,
    sessions,
    cache: shards.hasPeers ? new ShardedCache(readers, ownCache, shards) : ownCache,
    isProtected: (cluster) => isProtected(cluster, twinFinder(fleet)(cluster)),
    isReadOnly,
  });

  const saved = new SavedExchange(new SavedChanges(database), shards, () => {
    revocations.reload();
    auth.credentials?.reload();
    fleet.followRecords();
    services.mutes.changes.raise();
    services.savedViews.changes.raise();
  });
  if (shards.hasPeers) {
    const changes = anyChange(
      ...Object.values(operations).flatMap(({ topic }) =>
        topic ? [topic.changes, topic.edits] : [],
      ),
    );
    await startGossip(core, { saved, interpreters: rules.interpreters, changes });
  }

  return {
    operations,
    streams,
    gateway,
    sessions,
    auth,
    shards,
    status,
    fleet,
    encryption: core.encryption,
    requests: new Map(),
    sharedAnswers: new SharedAnswers(fleet.clock),
    spreadSaved: () => saved.spread(),
    explain,
  };
}

/** Whether the server is for one operator, on the machine at which they sit. */
function isOperatorsOwn(settings: Settings): boolean {
  const { auth, host, publicUrl, inCluster } = settings;
  return auth === 'token' && isLoopback(host) && !publicUrl && !inCluster && !hasPeers(settings);
}

/** Any error as one that the caller may see. One that was not meant for them is logged. */
export type Explain = (error: unknown, requestId?: string) => ApiError;

function explainer(log: Logger): Explain {
  return (error, requestId) => {
    if (isApiError(error)) return error;
    log.error({ err: error, requestId }, 'A request failed.');
    return isDatabaseError(error)
      ? new ApiError(
          'unavailable',
          `Nothing was changed in the database, because ${causeOf(error)}.`,
        )
      : new ApiError('internal', "Fleetglass failed; the server's log has the cause.");
  };
}

/** Undefined with `--history off`. */
function startHistory(core: Core, rules: Interpreters): History | undefined {
  const { fleet, shards, status, dataDir, settings, log, signal } = core;
  if (settings.history === 'off') {
    migrateHistory(dataDir, (error) => log.warn(messageOf(error)));
    return undefined;
  }
  return new History({
    readers: core.readers,
    fleet,
    shards,
    signal,
    rules,
    spawn: core.spawnHistory,
    // What happens to simulated clusters must not mix with, or push out, the history of real ones.
    folder: status.current.demo ? join(dataDir, 'demo') : dataDir,
    maxAgeMs: settings.historyAge,
    maxBytes: settings.historySize,
    onDeath: (cause) => log.error({ err: cause }, 'The history thread died.'),
    onStatus({ message }) {
      log.warn(message || 'History is being recorded again.');
      status.setWarning('history', message);
    },
  });
}
