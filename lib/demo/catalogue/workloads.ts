import type { ClusterProfile } from './clusters';

export interface Workload {
  namespace: string;
  name: string;
  version: string;
  /** The share of a cluster's pods that it gets, relative to the other deployments. */
  weight: number;
  /** Absent for a program that serves nothing and so has no probes or service. */
  port?: number;
  cpu: string;
  memory: string;
  cpuLimit?: string;
  /** Its memory is requested, and not limited. */
  unlimited?: boolean;
  privileged?: boolean;
  /** Its version in the clusters of an environment, or in a neglected one, where that is another. */
  versions?: Record<string, string>;
  /** How it refers to its namespace's shared ConfigMap and Secrets, beside the usual ways. */
  uses?: ('env-from' | 'config-key' | 'tls-volume' | 'pull-secret')[];
  /** Reachable from outside, through an ingress. */
  exposed?: boolean;
  /** The size of each pod's own volume. */
  storage?: string;
  /** The `minAvailable` of its PodDisruptionBudget. */
  minAvailable?: number;
}

export interface ScheduledWorkload extends Workload {
  everyMinutes: number;
  schedule: string;
  suspended?: boolean;
}

/** Each namespace, and the team that owns it. */
export const TEAMS: Record<string, string> = {
  default: 'platform',
  'kube-system': 'platform',
  edge: 'platform',
  monitoring: 'observability',
  shop: 'storefront',
  payments: 'payments',
  identity: 'accounts',
  search: 'discovery',
  analytics: 'data',
};

function workload(
  path: string,
  version: string,
  weight: number,
  rest: Partial<Workload> = {},
): Workload {
  const [namespace = '', name = ''] = path.split('/');
  return { namespace, name, version, weight, port: 8080, cpu: '250m', memory: '512Mi', ...rest };
}

export const DEPLOYMENTS: Workload[] = [
  workload('shop/storefront', '5.12.0', 10, {
    port: 3000,
    cpu: '500m',
    cpuLimit: '800m',
    exposed: true,
    versions: { staging: '5.13.0', dev: 'latest', neglected: '5.9.4' },
    uses: ['env-from', 'tls-volume'],
  }),
  workload('shop/cart', '2.8.3', 6),
  workload('shop/catalog', '3.21.1', 7, { memory: '1Gi', uses: ['config-key'] }),
  workload('shop/checkout', '4.6.0', 3),
  workload('shop/inventory', '1.17.2', 4),
  workload('shop/recommendations', '0.31.4', 5, {
    cpu: '1',
    memory: '2Gi',
    uses: ['env-from', 'pull-secret'],
  }),
  workload('payments/payment-api', '7.3.2', 6, {
    port: 8443,
    exposed: true,
    uses: ['tls-volume', 'config-key'],
  }),
  workload('payments/ledger', '2.14.0', 3, { memory: '1Gi' }),
  workload('payments/fraud-check', '1.9.6', 3, { cpu: '500m' }),
  workload('identity/login', '3.4.1', 5, { exposed: true }),
  workload('identity/profiles', '1.26.0', 3),
  workload('search/query-api', '6.2.5', 6, { cpu: '500m', exposed: true }),
  workload('search/indexer', '6.2.1', 3, { memory: '2Gi' }),
  workload('analytics/collector', '2.3.7', 6, { port: 4317, unlimited: true, uses: ['env-from'] }),
  workload('edge/gateway', '1.13.3', 4, {
    port: 8443,
    cpuLimit: '450m',
    memory: '256Mi',
    versions: { dev: '1.14.0', neglected: '1.11.8' },
  }),
  workload('monitoring/alert-router', 'latest', 0, {
    cpu: '100m',
    memory: '128Mi',
    unlimited: true,
  }),
  workload('kube-system/cluster-dns', '1.12.1', 1, { port: 8053, cpu: '100m', memory: '170Mi' }),
];

export const STATEFUL_SETS: Workload[] = [
  workload('shop/orders-db', '16.4.0', 0, {
    port: 5432,
    memory: '4Gi',
    storage: '200Gi',
    minAvailable: 1,
  }),
  workload('search/index-store', '2.19.1', 0, {
    port: 9200,
    memory: '8Gi',
    storage: '500Gi',
    privileged: true,
  }),
  workload('monitoring/metrics-store', '3.5.0', 0, { port: 9090, memory: '4Gi', storage: '100Gi' }),
];

export const DAEMON_SETS: Workload[] = [
  workload('kube-system/network-agent', '1.18.2', 0, {
    port: 9879,
    cpu: '100m',
    memory: '128Mi',
    privileged: true,
    unlimited: true,
  }),
  workload('monitoring/log-shipper', '4.0.9', 0, { port: 2020, cpu: '50m', memory: '96Mi' }),
];

export const CRON_JOBS: ScheduledWorkload[] = [
  {
    ...workload('payments/settlement', '2.14.0', 0, { port: undefined }),
    schedule: '*/5 * * * *',
    everyMinutes: 5,
  },
  {
    ...workload('analytics/daily-export', '1.5.2', 0, { port: undefined, memory: '2Gi' }),
    schedule: '0 0 * * *',
    everyMinutes: 24 * 60,
  },
  {
    ...workload('search/full-reindex', '6.2.1', 0, { port: undefined, memory: '4Gi' }),
    schedule: '0 */6 * * *',
    everyMinutes: 6 * 60,
    suspended: true,
  },
];

/** Asks for more memory than any node has. */
export const OVERSIZED: Workload = workload('analytics/forecast-trainer', '0.7.0', 0, {
  cpu: '4',
  memory: '96Gi',
});

/** The release that the demo's incident is about. Its containers exit as soon as they start. */
export const BAD_RELEASE = { name: 'cart', version: '2.9.0' };

/** The workload at the version that a cluster runs. */
export function runIn(workload: Workload, { env, neglected }: ClusterProfile): Workload {
  const version = workload.versions?.[neglected ? 'neglected' : env];
  return version ? { ...workload, version } : workload;
}

export function isBadRelease({ name, version }: Workload): boolean {
  return name === BAD_RELEASE.name && version === BAD_RELEASE.version;
}
