import { readFile } from 'node:fs/promises';
import { ApiError } from '@/lib/api/errors';
import type { Charts } from '@/lib/api/features/charts';
import type { Cluster } from '@/lib/clusters/cluster';
import type { Clusters } from '@/lib/clusters/cluster-set';
import type { CredentialProvider, Credentials } from '@/lib/sources/credentials/credentials';
import { fileCause } from '@/lib/sources/files';
import { SourceError } from '@/lib/sources/source-error';
import { isLoopback } from '@/lib/sources/transport/address';
import { ClusterClient } from '@/lib/sources/transport/client';
import type { Network } from '@/lib/sources/transport/network';
import { findService, type Search } from './discovery';
import { escapePattern } from './pod-names';
import { matcher } from './queries';
import type { Store } from './range-query';
import {
  DEFAULT_PROMETHEUS_NAMESPACES,
  OFF,
  settingsOf,
  type PrometheusRules,
  type PrometheusSettings,
} from './settings';

const SEARCH_HOLDS_MS = 60_000;
/** For one cluster, so that a slow store delays no other's charts. */
const MOST_AT_ONCE = 8;

export const SET_CLUSTER_LABEL =
  'Set --prometheus-cluster-label to the label that tells them apart, such as "cluster". Each ' +
  "cluster's value is its name, or its prometheus-cluster-value in the config file.";

/** A cluster's Prometheus. */
export interface ClusterStore extends Store {
  /** Its URL or its Service, for admins. */
  name: string;
  /** The matchers that every selector gets. */
  inCluster: string[];
  /** Whether those leave out every other cluster. */
  isConfined: boolean;
}

export type NoStore = Pick<Charts, 'state' | 'message'>;

/** The file is read for each request, so that a token can be rotated. */
function tokenIn(file: string | undefined, { protocol, hostname }: URL): CredentialProvider {
  return {
    async get(): Promise<Credentials> {
      if (!file) return { headers: {}, generation: 0 };
      if (protocol === 'http:' && !isLoopback(hostname)) {
        throw new SourceError('unauthorized', 'a token is sent over plain HTTP only on loopback');
      }
      const token = await readFile(file, 'utf8').catch((error: unknown) => {
        throw new SourceError('unauthorized', `cannot read ${file}: ${fileCause(error)}`);
      });
      if (!/^[!-~]+$/.test(token.trim())) {
        throw new SourceError('unauthorized', `${file} does not hold one token`);
      }
      return { headers: { authorization: `Bearer ${token.trim()}` }, generation: 0 };
    },
    rejected: () => undefined,
    accepted: () => undefined,
  };
}

/** Knows where each cluster's Prometheus is. It checks no permission. */
export class PrometheusStores {
  private readonly clients = new Map<string, ClusterClient>();
  private readonly searches = new WeakMap<ClusterClient, { at: number; search: Promise<Search> }>();
  private readonly running = new WeakMap<Cluster, number>();

  constructor(
    private readonly rules: PrometheusRules,
    private readonly clusters: Clusters,
    private readonly network: Network,
    private readonly signal: AbortSignal,
  ) {}

  /** Throws a SourceError if the cluster cannot be searched. */
  async of(cluster: Cluster): Promise<ClusterStore | NoStore> {
    const settings = settingsOf(this.rules, cluster.name);
    if (settings.url === OFF) {
      return { state: 'no-prometheus', message: 'Charts are turned off for this cluster.' };
    }
    return settings.url
      ? this.configured(cluster, settings.url, settings)
      : this.discovered(cluster, settings);
  }

  /** Runs the queries of one request, unless too many are running for the cluster. */
  async admit<Result>(cluster: Cluster, run: () => Promise<Result>): Promise<Result> {
    const count = (change: number): number => {
      this.running.set(cluster, (this.running.get(cluster) ?? 0) + change);
      return this.running.get(cluster)!;
    };
    try {
      if (count(1) <= MOST_AT_ONCE) return await run();
      const message = `${MOST_AT_ONCE} requests are waiting for this cluster's Prometheus. Try again in a moment.`;
      throw new ApiError('too-many-requests', message);
    } finally {
      count(-1);
    }
  }

  private configured(
    cluster: Cluster,
    url: string,
    { tokenFile, tenant, clusterLabel, clusterValue = '' }: PrometheusSettings,
  ): ClusterStore | NoStore {
    const sharesIt = (other: Cluster): boolean => {
      const theirs = settingsOf(this.rules, other.name);
      // A token of its own may select a tenant, as the header does.
      const isSame =
        theirs.url === url && theirs.tenant === tenant && theirs.tokenFile === tokenFile;
      return other !== cluster && isSame;
    };
    if (!clusterLabel && this.clusters.all().some(sharesIt)) {
      const message = `Several clusters have the same Prometheus URL, so their pods could be mixed up. ${SET_CLUSTER_LABEL}`;
      return { state: 'needs-cluster-label', message };
    }
    const key = JSON.stringify([url, tokenFile]);
    if (!this.clients.has(key)) {
      const client = new ClusterClient(
        { server: url },
        tokenIn(tokenFile, new URL(url)),
        this.signal,
        this.network,
      );
      this.clients.set(key, client);
    }
    return {
      name: url,
      client: this.clients.get(key)!,
      path: '',
      headers: tenant ? { 'x-scope-orgid': tenant } : {},
      inCluster: clusterLabel ? [matcher(clusterLabel, '=', clusterValue)] : [],
      isConfined: clusterLabel !== undefined,
    };
  }

  /**
   * The request is made with Fleetglass's own account, since users can rarely use a service proxy.
   * The API server removes the credentials before it passes the request on.
   */
  private async discovered(
    { capabilities, connection }: Cluster,
    {
      namespaces = DEFAULT_PROMETHEUS_NAMESPACES,
      clusterLabel,
      clusterValue = '',
    }: PrometheusSettings,
  ): Promise<ClusterStore | NoStore> {
    const advice = 'Name one with --prometheus-url.';
    if (!capabilities.directReads) {
      const message = `A Prometheus cannot be looked for without an API server. ${advice}`;
      return { state: 'no-prometheus', message };
    }
    if (!connection?.client) throw new SourceError('unreachable', 'the cluster is not connected');
    const { client } = connection;
    const now = this.network.clock.now();
    if (now - (this.searches.get(client)?.at ?? -Infinity) > SEARCH_HOLDS_MS) {
      const search = findService(client, namespaces, connection.signal);
      this.searches.set(client, { at: now, search });
      search.catch(() => this.searches.delete(client));
    }
    const { found, unread } = await this.searches.get(client)!.search;
    if (!found) {
      const read = namespaces.filter((namespace) => !unread.includes(namespace));
      const sentences = [
        read.length > 0 && `No Prometheus Service was found in ${read.join(', ')}.`,
        unread.length > 0 && `Fleetglass's account may not list Services in ${unread.join(', ')}.`,
        'Name its namespace with --prometheus-namespace, or its address with --prometheus-url.',
      ];
      return { state: 'no-prometheus', message: sentences.filter(Boolean).join(' ') };
    }
    return {
      name: `the Service ${found.name}`,
      client,
      path: found.path,
      headers: {},
      // A Prometheus adds its cluster label only to what it sends elsewhere.
      inCluster: clusterLabel
        ? [matcher(clusterLabel, '=~', `${escapePattern(clusterValue)}|`)]
        : [],
      isConfined: false,
    };
  }
}
