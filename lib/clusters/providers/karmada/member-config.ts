import { textAt, valueAt, type KubeObject } from '@/lib/kube/object';
import { resourcePath, type ServedResource } from '@/lib/kube/reference';
import type {
  ClusterConfig,
  ApiServerConfig,
  Endpoint,
  UserConfig,
} from '@/lib/sources/cluster-config';
import type { CredentialProvider } from '@/lib/sources/credentials/credentials';

export const KARMADA_CLUSTERS: ServedResource = {
  group: 'cluster.karmada.io',
  version: 'v1alpha1',
  resource: 'clusters',
  kind: 'Cluster',
  namespaced: false,
};

/** What a Cluster object says of its cluster, apart from how to reach it. */
export function descriptionOf(
  { metadata, spec }: KubeObject,
  hub: string,
): Pick<ClusterConfig, 'name' | 'origin' | 'labels' | 'topology'> {
  const provider = textAt(spec, 'provider');
  const region = textAt(spec, 'region');
  const listed = valueAt(spec, 'zones');
  // `zone` is the older field.
  const zones = (Array.isArray(listed) ? listed.map(String) : [textAt(spec, 'zone')]).filter(
    Boolean,
  );
  const derived = Object.entries({ provider, region, zone: zones.length === 1 ? zones[0]! : '' });
  const labels = {
    ...Object.fromEntries(derived.filter(([, value]) => value)),
    ...metadata.labels,
  };
  return {
    name: metadata.name,
    origin: `hub ${hub}`,
    labels,
    topology: { provider, region, zones },
  };
}

/** The member's own address and Secret. Undefined if only the hub can reach it. */
export function directAccessOf({
  spec,
}: KubeObject): { endpoint: Endpoint; secret: { namespace: string; name: string } } | undefined {
  const address = textAt(spec, 'apiEndpoint');
  const secret = {
    namespace: textAt(spec, 'secretRef', 'namespace'),
    name: textAt(spec, 'secretRef', 'name'),
  };
  // It may be a bare host. Headers for a forward proxy are something that only Karmada sends.
  const url = URL.parse(address.includes('://') ? address : `https://${address}`);
  const isUsable = url && /^https?:$/.test(url.protocol) && !valueAt(spec, 'proxyHeader');
  if (!isUsable || !secret.name || !secret.namespace || textAt(spec, 'syncMode') === 'Pull')
    return undefined;
  const endpoint = {
    server: (url.origin + url.pathname).replace(/\/+$/, ''),
    insecure: valueAt(spec, 'insecureSkipTLSVerification') === true,
    proxyUrl: textAt(spec, 'proxyURL') || undefined,
  };
  return { endpoint, secret };
}

export function directly(
  endpoint: Endpoint,
  ca: string,
  tokenSource: UserConfig['tokenSource'],
): ApiServerConfig {
  const trusted = endpoint.insecure || !ca ? {} : { certificateAuthority: ca };
  return { endpoint: { ...endpoint, ...trusted }, user: { tokenSource } };
}

/** Through the hub, with the hub's own credentials, so that no member runs its plugin again. */
export function throughHub(
  name: string,
  hub: Endpoint,
  credentials: CredentialProvider,
): ApiServerConfig {
  const server = `${hub.server}${resourcePath(KARMADA_CLUSTERS, '', name)}/proxy`;
  return { endpoint: { ...hub, server }, user: {}, credentials };
}
