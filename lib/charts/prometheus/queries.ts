/** Every query that Fleetglass sends. A caller's text gets into one only as a quoted label value. */

import type { Measure } from '@/lib/api/features/charts';

const CPU = 'container_cpu_usage_seconds_total';
const MEMORY = 'container_memory_working_set_bytes';
const PERIODS = 'container_cpu_cfs_periods_total';
const THROTTLED = 'container_cpu_cfs_throttled_periods_total';
const RESTARTS = 'kube_pod_container_status_restarts_total';

/** Enough for a rate where cAdvisor is scraped once a minute. */
const SHORTEST_WINDOW_SECONDS = 180;

/** cAdvisor also has a series for each whole pod, and with some runtimes for its pause container. */
const CONTAINERS = 'container!="",container!="POD"';

/** The usual scrape configurations put the node's name in one of these. */
const NODE_LABELS = ['node', 'instance', 'kubernetes_io_hostname'];

const USUAL_CLUSTER_LABELS = [
  'cluster',
  'cluster_id',
  'cluster_name',
  'k8s_cluster',
  'k8s_cluster_name',
  'kubernetes_cluster',
];

export type Target =
  | { type: 'pod'; namespace: string; name: string }
  | { type: 'workload'; namespace: string; podPattern: string }
  | { type: 'namespace' | 'node'; name: string };

export interface Query {
  measure: Measure;
  /** The name of its one series. Without it, there is a series for each container. */
  series?: string;
  promql: string;
}

/** PromQL reads a string in double quotes as Go does, which knows all of JSON's escapes. */
export function matcher(label: string, operator: '=' | '=~', value: string): string {
  return `${label}${operator}${JSON.stringify(value)}`;
}

function selectorsOf(target: Target): string[] {
  if (target.type === 'node') return NODE_LABELS.map((label) => matcher(label, '=', target.name));
  if (target.type === 'pod') {
    return [`${matcher('namespace', '=', target.namespace)},${matcher('pod', '=', target.name)}`];
  }
  if (target.type !== 'workload') return [matcher('namespace', '=', target.name)];
  const { namespace, podPattern } = target;
  return [`${matcher('namespace', '=', namespace)},${matcher('pod', '=~', podPattern)}`];
}

/** `inCluster` holds the matchers that keep a shared store's other clusters out. */
export function queriesOf(target: Target, inCluster: string[], stepSeconds: number): Query[] {
  const window = `${Math.max(stepSeconds, SHORTEST_WINDOW_SECONDS)}s`;
  const own = selectorsOf(target);
  // A container that is scraped twice has two series, which must not be added up.
  const perContainer = (wrap: (labels: string) => string, selectors: string[][]): string => {
    const all = selectors.map((selector) => [...selector, CONTAINERS, ...inCluster].join(','));
    return `max by (namespace,pod,container) (${all.map((labels) => wrap(`{${labels}}`)).join(' or ')})`;
  };
  const ofTarget = own.map((selector) => [selector]);
  const rate = (metric: string): string =>
    perContainer((labels) => `rate(${metric}${labels}[${window}])`, ofTarget);
  // A long step would miss peaks. A sum over many pods cannot use them, since they came at different times.
  const showsPeaks = 'namespace' in target && stepSeconds > SHORTEST_WINDOW_SECONDS;
  const memory = perContainer(
    (labels) => (showsPeaks ? `max_over_time(${MEMORY}${labels}[${window}])` : MEMORY + labels),
    ofTarget,
  );

  // kube-state-metrics does not say on which node a container restarted.
  const counted = target.type === 'node' ? [[]] : ofTarget;
  const count = perContainer((labels) => RESTARTS + labels, counted);
  const earlier = perContainer((labels) => `${RESTARTS}${labels} offset ${stepSeconds}s`, counted);
  // `increase` would extrapolate to fractions of a restart.
  const added = `(clamp_min(${count} - ${earlier}, 0) or ${count} * 0)`;
  const onNode = perContainer(
    (labels) => `last_over_time(${MEMORY}${labels}[${Math.max(stepSeconds, 600)}s])`,
    ofTarget,
  );
  const restarts = target.type === 'node' ? `${added} and on (namespace,pod) ${onNode}` : added;

  const sum = target.type === 'pod' ? 'sum by (container)' : 'sum';
  const series = target.type === 'pod' ? undefined : 'All containers';
  const amounts = (measure: Measure, each: string): Query[] =>
    target.type === 'workload'
      ? [
          { measure, series: 'Highest pod', promql: `max(sum by (pod) (${each}))` },
          { measure, series: 'Average pod', promql: `avg(sum by (pod) (${each}))` },
        ]
      : [{ measure, series, promql: `${sum} (${each})` }];
  return [
    ...amounts('cpu', rate(CPU)),
    ...amounts('memory', memory),
    {
      measure: 'throttling',
      series,
      promql: `100 * ${sum} (${rate(THROTTLED)}) / ${sum} (${rate(PERIODS)})`,
    },
    { measure: 'restarts', series, promql: `${sum} (${restarts})` },
  ];
}

/**
 * Has a result only where the store holds several clusters. They are told apart by the usual
 * labels, or whatever the label is called, by the uid of each one's `kubernetes` Service.
 */
export function severalClustersQuery(target: Target, inCluster: string[]): string {
  const series = [matcher('namespace', '=', 'kube-system'), ...selectorsOf(target)]
    .map((selector) => `${MEMORY}{${[selector, CONTAINERS, ...inCluster].join(',')}}`)
    .join(' or ');
  const service = ['namespace="default"', 'service="kubernetes"', 'uid!=""', ...inCluster];
  return (
    `count(count by (${USUAL_CLUSTER_LABELS.join(',')}) (${series})) > 1` +
    ` or count(count by (uid) (kube_service_info{${service.join(',')}})) > 1`
  );
}
