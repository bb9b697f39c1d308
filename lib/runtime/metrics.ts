import { collectDefaultMetrics, Counter, Gauge, Registry } from 'prom-client';
import type { CacheEntry, CacheReport } from '@/lib/api/cache';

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

/** Returns a function that gives a report, and Node's usual figures, as Prometheus text. */
export function metricsWriter(): (report: CacheReport) => Promise<string> {
  let usual: Registry | undefined;
  return (report) => {
    if (!usual) collectDefaultMetrics({ register: (usual = new Registry()) });
    return Registry.merge([registryOf(report), usual]).metrics();
  };
}

/** Made afresh each time, so that a cluster which has gone leaves no series behind. */
function registryOf({ items, budgetBytes }: CacheReport): Registry {
  const registry = new Registry();
  const define = (name: string, help: string, labelNames: string[]): Gauge | Counter => {
    const options = { name: `fleetglass_${name}`, help, labelNames, registers: [registry] };
    return name.endsWith('_total') ? new Counter(options) : new Gauge(options);
  };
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
  define('memory_budget_bytes', 'Past this, caches are shed.', []).inc(budgetBytes);
  return registry;
}
