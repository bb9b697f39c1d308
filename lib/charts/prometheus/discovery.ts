import { tcpPorts } from '@/lib/kube/containers';
import { isKubeObject, listAt, textAt, type KubeObject } from '@/lib/kube/object';
import { matchesLabels, parseLabelSelector } from '@/lib/kube/selectors/label-selector';
import { toSourceError } from '@/lib/sources/source-error';
import type { ClusterClient } from '@/lib/sources/transport/client';

/** The labels that the usual charts and operators give a Service that answers PromQL, best first. */
const KNOWN: { selector: string; port: number; prefix?: string }[] = [
  { selector: 'app=kube-prometheus-stack-prometheus', port: 9090 },
  { selector: 'app.kubernetes.io/name=prometheus', port: 9090 },
  { selector: 'app=prometheus,component=server', port: 9090 },
  { selector: 'operated-prometheus=true', port: 9090 },
  { selector: 'app.kubernetes.io/name=vmsingle', port: 8429 },
  { selector: 'app.kubernetes.io/name=thanos-query', port: 9090 },
  { selector: 'app.kubernetes.io/name=vmselect', port: 8481, prefix: '/select/0/prometheus' },
];

const WEB_PORTS = ['http-web', 'web', 'http'];

export interface FoundService {
  /** `namespace/name`. */
  name: string;
  /** The path of its API, through the API server's service proxy. */
  path: string;
}

export interface Search {
  found?: FoundService;
  /** The namespaces whose Services may not be listed. */
  unread: string[];
}

function bestOf(services: KubeObject[], namespace: string): FoundService | undefined {
  for (const { selector, port: usualPort, prefix = '' } of KNOWN) {
    for (const service of services) {
      const { name, labels = {} } = service.metadata;
      if (!matchesLabels(parseLabelSelector(selector), labels)) continue;
      if (textAt(service, 'spec', 'type') === 'ExternalName') continue;
      const ports = tcpPorts(service);
      const port =
        ports.find((one) => one.port === usualPort) ??
        ports.find((one) => WEB_PORTS.includes(one.name));
      if (!port) continue;
      const path = `/api/v1/namespaces/${namespace}/services/${encodeURIComponent(name)}:${port.port}/proxy`;
      return { name: `${namespace}/${name}`, path: path + prefix };
    }
  }
  return undefined;
}

/**
 * Looks in these namespaces alone. Anywhere else a tenant could label a Service of their own, and so
 * learn what others look at and forge their charts.
 */
export async function findService(
  client: ClusterClient,
  namespaces: string[],
  signal: AbortSignal,
): Promise<Search> {
  const unread: string[] = [];
  for (const namespace of namespaces) {
    try {
      const list = await client.json({ path: `/api/v1/namespaces/${namespace}/services`, signal });
      const found = bestOf(listAt(list, 'items').filter(isKubeObject), namespace);
      if (found) return { found, unread };
    } catch (error) {
      if (toSourceError(error).code !== 'forbidden') throw error;
      unread.push(namespace);
    }
  }
  return { unread };
}
