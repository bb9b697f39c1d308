import { collectDefaultMetrics, Counter, Gauge, Registry } from 'prom-client';
import type { CacheEntry, CacheReport } from '@/lib/api/features/cache';
import type { ControllerInfo, ControllerList } from '@/lib/api/features/controllers';
import type { Share } from '@/lib/kube/share';

const CACHE_METRICS: {
  name: string;
  help: string;
  read(entry: CacheEntry): number | null;
}[] = [
  { name: 'cached_objects', help: 'Objects in the cache.', read: ({ objects }) => objects },
  { name: 'cached_bytes', help: 'Memory that they take.', read: ({ bytes }) => bytes },
  { name: 'cache_changes_total', help: 'Changes from watches.', read: ({ changes }) => changes },
  {
    name: 'cache_changes_per_second',
    help: 'The same, averaged over about ten seconds.',
    read: ({ changesPerSecond }) => changesPerSecond,
  },
  {
    name: 'cache_last_event_timestamp_seconds',
    help: 'When the last change came.',
    read: ({ lastEventAt }) => (lastEventAt === null ? null : Date.parse(lastEventAt) / 1000),
  },
  { name: 'cache_relists_total', help: 'Lists after the first.', read: ({ relists }) => relists },
];

const CONTROLLER_METRICS: {
  name: string;
  help: string;
  read(instance: ControllerInfo): number | null;
}[] = [
  { name: 'queue_depth', help: 'Keys that wait.', read: ({ queueDepth }) => queueDepth },
  { name: 'reconciles_total', help: 'Since its last start.', read: ({ reconciles }) => reconciles },
  { name: 'errors_total', help: 'Reconciles that failed.', read: ({ errors }) => errors },
  { name: 'failing_keys', help: 'Keys that fail now.', read: ({ failingKeys }) => failingKeys },
  {
    name: 'last_error_timestamp_seconds',
    help: 'When a reconcile last failed.',
    read: ({ lastError }) => lastError && Date.parse(lastError.at) / 1000,
  },
];

/** All are of this replica alone. */
interface Figures {
  cache: CacheReport;
  controllers: ControllerList;
  reviews?: ReadonlyMap<string, number>;
  share: Share;
}

type Define = (name: string, help: string, labelNames: string[]) => Gauge | Counter;

/** Node's usual figures are those of the whole process. Collecting them costs a little, so it begins at the first scrape. */
let usual: Registry | undefined;

/** The reports and Node's usual figures, as Prometheus text. */
export function writeMetrics(figures: Figures): Promise<string> {
  if (!usual) collectDefaultMetrics({ register: (usual = new Registry()) });
  return Registry.merge([registryOf(figures), usual]).metrics();
}

/** Made afresh each time, so that a cluster which has gone leaves no series behind. */
function registryOf({ cache, controllers, reviews = new Map(), share }: Figures): Registry {
  const registry = new Registry();
  const define: Define = (name, help, labelNames) => {
    const options = { name: `fleetglass_${name}`, help, labelNames, registers: [registry] };
    return name.endsWith('_total') ? new Counter(options) : new Gauge(options);
  };
  describeCache(cache, define);
  describeControllers(controllers, define);
  const sent = define('access_reviews_total', 'Access reviews sent.', ['cluster']);
  for (const [cluster, count] of reviews) sent.labels({ cluster }).inc(count);
  define('shard_ordinal', "This replica's shard.", []).inc(share.shard);
  define('total_shards', 'How many shards it counts.', []).inc(share.total);
  return registry;
}

function describeControllers({ items, workerRestarts }: ControllerList, define: Define): void {
  const names = ['controller', 'cluster', 'crd'];
  for (const { name, help, read } of CONTROLLER_METRICS) {
    const metric = define(`controller_${name}`, help, names);
    for (const instance of items) {
      const { controller, cluster, crd } = instance;
      const value = read(instance);
      if (value !== null) metric.labels({ controller, cluster, crd }).inc(value);
    }
  }
  const states = define('controller_state', '1 for the present state.', [
    ...names,
    'version',
    'state',
  ]);
  for (const { controller, cluster, crd, version, state } of items) {
    states.labels({ controller, cluster, crd, version, state }).inc(1);
  }
  define('controller_worker_restarts_total', 'Workers that died.', []).inc(workerRestarts);
}

function describeCache({ items, budgetBytes }: CacheReport, define: Define): void {
  for (const { name, help, read } of CACHE_METRICS) {
    const metric = define(name, help, ['cluster', 'resource']);
    for (const entry of items) {
      const value = read(entry);
      if (value !== null)
        metric.labels({ cluster: entry.cluster, resource: entry.kind }).inc(value);
    }
  }
  const states = define('cache_state', '1 for the present state.', [
    'cluster',
    'resource',
    'state',
  ]);
  for (const { cluster, kind, state } of items)
    states.labels({ cluster, resource: kind, state }).inc(1);
  define('memory_budget_bytes', 'Past this, caches are evicted.', []).inc(budgetBytes);
}
