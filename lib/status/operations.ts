import type { Caller } from '@/lib/access/caller';
import { clustersKnownTo, kindsKnownTo, plainCluster } from '@/lib/access/cluster-view';
import { EVERYTHING } from '@/lib/access/scope';
import type { Auth } from '@/lib/account/auth';
import type { CacheReport, CacheEntry } from '@/lib/api/features/cache';
import type { FleetStatus } from '@/lib/api/features/fleet';
import { noParameters } from '@/lib/api/parameters';
import { type ClusterActionRequest, clusterActionRequest } from '@/lib/api/requests';
import { anyChange } from '@/lib/async/changes';
import { reportCache } from '@/lib/cache/cache-report';
import type { Fleet } from '@/lib/cache/fleet';
import type { ControllerHost } from '@/lib/controllers/host/host';
import { reportControllers } from '@/lib/controllers/report';
import { type Services, operation, partAndMerge } from '@/lib/operations/operation';
import { groupBy, sumOf } from '@/lib/scatter/aggregate';
import { PRECEDENCE } from '@/lib/scatter/cluster-lines';
import { commandPart } from '@/lib/scatter/scatter-gather';
import type { ShardResults } from '@/lib/scatter/shard-results';
import type { FleetStatusTracker } from './fleet-status';
import { writeMetrics } from './metrics';

interface StatusServices extends Services {
  fleet: Fleet;
  status: FleetStatusTracker;
  auth: Pick<Auth, 'team' | 'viewerOf'>;
  controllers: ControllerHost;
  memoryBudgetBytes: number;
}

export const fleet = operation({
  summary: 'Every cluster and its state, broken contexts included.',
  input: noParameters,
  run: (_, { caller }, services: StatusServices) => statusFor(caller, services),
  // The whole status is sent at each change, and during a sync it changes all the time.
  topic: {
    gapMs: 250,
    changes: ({ status, auth }) => anyChange(status.changes, auth.team?.changes ?? anyChange()),
  },
});

function statusFor(caller: Caller, { readers, status, auth }: StatusServices): FleetStatus {
  const whole = { ...status.current, viewer: auth.viewerOf(caller) };
  const { team } = auth;
  if (!team) return whole;
  const known = new Set(clustersKnownTo(caller, readers));
  const items = whole.items
    .filter(({ name }) => caller.isAdmin || known.has(name))
    .map((cluster) => {
      const one = caller.isAdmin ? cluster : plainCluster(cluster);
      // A user's own kubeconfig is not the server's, though it may well name the context alike.
      const context = one.context && { ...one.context, files: [] };
      return { ...one, context, warnings: [...team.warningsFor(one.name), ...one.warnings] };
    });
  return { ...whole, items, warnings: caller.isAdmin ? whole.warnings : [] };
}

export const kinds = operation({
  summary: 'Every kind that any cluster serves.',
  input: noParameters,
  run: (_, { caller }, { readers }) => ({ items: kindsKnownTo(caller, readers) }),
});

export const actOnCluster = operation({
  summary: 'Pauses, resumes, retries or signs in to a cluster.',
  input: clusterActionRequest,
  isForAdmins: true,
  parts: {
    act: commandPart((request: ClusterActionRequest, _, services: StatusServices) => {
      services.fleet.act(request);
      return null;
    }),
  },
  async run(request, { ask, caller }, services: StatusServices) {
    // A pause is saved, and so reaches the other replicas even if one of them is down now.
    if (request.action === 'pause' || request.action === 'resume') services.fleet.act(request);
    else await ask.act(request, caller);
    return services.status.current.items.find(({ name }) => name === request.cluster);
  },
});

/** Memory and rates are samples, which change though nothing in the cache does. */
const SAMPLE_MS = 2000;

export const cache = operation({
  summary: 'What is cached from each cluster, and its memory.',
  input: noParameters,
  isForAdmins: true,
  ...partAndMerge(
    (_: object, _caller, services: StatusServices) => cacheReport(services),
    mergeCacheReports,
  ),
  topic: { gapMs: SAMPLE_MS, maxAgeMs: () => SAMPLE_MS },
});

/** It has a line for each kind in each cluster, and costs a pass over every table. */
function cacheReport(services: StatusServices): CacheReport {
  const residentBytes = process.memoryUsage.rss();
  return {
    residentBytes,
    budgetBytes: services.memoryBudgetBytes,
    items: reportCache(services.fleet),
  };
}

export const metrics = operation({
  summary: "This replica's figures, as Prometheus text.",
  input: noParameters,
  isForAdmins: true,
  format: 'metrics',
  run: (_, _call, services: StatusServices) =>
    writeMetrics({
      cache: cacheReport(services),
      controllers: reportControllers(services.fleet, services.controllers, EVERYTHING),
      reviews: services.auth.team?.reviews,
      share: services.shards.share,
    }),
});

function mergeCacheReports({ parts, shards }: ShardResults<CacheReport>): CacheReport {
  const entries = groupBy(
    parts.flatMap(({ items }) => items),
    ({ kind, cluster }) => `${kind} ${cluster}`,
  );
  return {
    residentBytes: sumOf(parts, ({ residentBytes }) => residentBytes),
    budgetBytes: sumOf(parts, ({ budgetBytes }) => budgetBytes),
    items: entries.map(mergeEntries),
    shards,
  };
}

function mergeEntries(alike: CacheEntry[]): CacheEntry {
  const rankOf = ({ state }: CacheEntry): number => PRECEDENCE.indexOf(state);
  const sum = (name: 'objects' | 'bytes' | 'changes' | 'changesPerSecond' | 'relists'): number =>
    sumOf(alike, (entry) => entry[name]);
  return {
    ...alike.reduce((worst, entry) => (rankOf(entry) < rankOf(worst) ? entry : worst)),
    objects: sum('objects'),
    bytes: sum('bytes'),
    changes: sum('changes'),
    relists: sum('relists'),
    changesPerSecond: Math.round(sum('changesPerSecond') * 10) / 10,
    lastEventAt:
      alike
        .flatMap(({ lastEventAt }) => lastEventAt ?? [])
        .sort()
        .at(-1) ?? null,
  };
}
