import { isIPv6 } from 'node:net';
import { formatSelector } from '@/lib/kinds/built-in/format';
import { isRecord, listAt, textAt, valueAt, type KubeObject } from '@/lib/kube/object';
import { MOST_SHARDS, type Share } from '@/lib/kube/share';
import type { ClusterClient } from '@/lib/sources/transport/client';
import type { Layout } from './shards';

export interface PodOptions {
  name: string;
  namespace: string;
  by: Share['by'];
  /** Addresses that take the place of the first shards' own. */
  peers: string[];
  /** Whether this replica serves HTTPS. The others are assumed to do the same. */
  isSecure: boolean;
  port: number;
}

/** The layout that a pod's StatefulSet gives. */
export class StatefulSetLayout {
  private constructor(
    private readonly client: ClusterClient,
    private readonly setName: string,
    private readonly options: PodOptions,
  ) {}

  /** Throws a SourceError if the pod cannot be read, and another error if it has no StatefulSet. */
  static async of(
    client: ClusterClient,
    options: PodOptions,
    signal: AbortSignal,
  ): Promise<StatefulSetLayout> {
    const { name, namespace } = options;
    const path = `/api/v1/namespaces/${namespace}/pods/${name}`;
    const { metadata } = (await client.json({ path, signal })) as KubeObject;
    const owner = metadata.ownerReferences?.find(({ controller }) => controller);
    const isOfSet = owner?.kind === 'StatefulSet' && owner.apiVersion === 'apps/v1';
    if (isOfSet && ordinalOf(name, owner.name) !== undefined)
      return new StatefulSetLayout(client, owner.name, options);
    throw new Error('no StatefulSet controls it');
  }

  async read(signal: AbortSignal): Promise<Layout> {
    const { client, setName } = this;
    const { name, namespace, by, peers } = this.options;
    const path = `/apis/apps/v1/namespaces/${namespace}/statefulsets/${setName}`;
    const { spec } = (await client.json({ path, signal })) as KubeObject;
    const start = Number(valueAt(spec, 'ordinals', 'start') ?? 0);
    // At zero replicas this pod is on its way out, and may as well answer for all until it ends.
    const total = Math.min(Math.max(Number(valueAt(spec, 'replicas') ?? 1), 1), MOST_SHARDS);
    const place = ordinalOf(name, setName)! - start;

    const pods =
      peers.length >= total || this.options.isSecure ? [] : await this.podsOf(spec, signal);
    const addresses = Array.from({ length: total }, (_, shard) => {
      const podName = `${setName}-${start + shard}`;
      const pod = pods.find(({ metadata }) => metadata.name === podName);
      return peers[shard] ?? this.addressOf(podName, pod, spec);
    });
    const share = { by, total, shard: place < 0 ? total : place };
    return { share, addresses, lack: 'its pod has no address yet' };
  }

  private async podsOf(spec: unknown, signal: AbortSignal): Promise<KubeObject[]> {
    const labelSelector = formatSelector(valueAt(spec, 'selector') as never);
    const path = `/api/v1/namespaces/${this.options.namespace}/pods`;
    // Version 0 is answered from the API server's memory.
    const query = { labelSelector, resourceVersion: '0' };
    return valueAt(await this.client.json({ path, query, signal }), 'items') as KubeObject[];
  }

  /**
   * With TLS the address is the pod's DNS name, which the certificate has. Otherwise it is the IP,
   * which no DNS cache can make stale.
   */
  private addressOf(name: string, pod: KubeObject | undefined, set: unknown): string | undefined {
    const { isSecure, namespace } = this.options;
    const port = portOf(pod?.spec ?? valueAt(set, 'template', 'spec')) ?? this.options.port;
    if (isSecure) return `https://${name}.${textAt(set, 'serviceName')}.${namespace}.svc:${port}`;
    const ip = textAt(pod, 'status', 'podIP');
    return ip ? `http://${isIPv6(ip) ? `[${ip}]` : ip}:${port}` : undefined;
  }
}

function ordinalOf(pod: string, set: string): number | undefined {
  const rest = pod.startsWith(`${set}-`) ? pod.slice(set.length + 1) : '';
  return /^\d+$/.test(rest) ? Number(rest) : undefined;
}

function portOf(podSpec: unknown): number | undefined {
  const ports = listAt(podSpec, 'containers').flatMap((container) => listAt(container, 'ports'));
  const named = (wanted: string): unknown =>
    ports.filter(isRecord).find(({ name }) => name === wanted)?.containerPort;
  return (named('peer') ?? named('http')) as number | undefined;
}
