import { ApiError } from '@/lib/api/errors';
import { gatewayContextOf, shellWord } from '@/lib/kube/kubectl-commands';
import { bareHost, isLoopback } from '@/lib/sources/transport/address';
import { toYaml } from '@/lib/yaml/writer';
import { GATEWAY_PREFIX } from './wire/route';

export interface KubeconfigOptions {
  /** As the caller reached this server. */
  origin: URL;
  /** The caller came through a reverse proxy. */
  isBehindProxy: boolean;
  /** Called only if there will be a kubeconfig to hold it. */
  issueToken(): string;
  clusters: string[];
  /** PEM, for a certificate that no system trusts. */
  ca: string | undefined;
}

const FLEET = 'fleetglass';

/** The kubectl flag that addresses one cluster of the downloaded kubeconfig. */
export function contextFlag(cluster: string): string {
  return `--context ${shellWord(gatewayContextOf(cluster))}`;
}

/** One context for the whole fleet, and one for each cluster. */
export function kubeconfigFor(options: KubeconfigOptions): string {
  const { origin, isBehindProxy, issueToken, clusters, ca } = options;
  const isPlain = origin.protocol === 'http:';
  if (isPlain && !isLoopback(bareHost(origin))) {
    throw new ApiError(
      'bad-request',
      'Beyond loopback a kubeconfig needs TLS, or its token would travel in the clear. See --tls-cert.',
    );
  }
  const token = issueToken();
  // Over plain HTTP kubectl sends no credentials but those in a URL, and it opens no WebSocket to a
  // server whose URL has some. So Fleetglass is its own proxy, unless another stands in between.
  const withToken = `http://${FLEET}:${encodeURIComponent(token)}@${origin.host}`;
  const base = (isPlain && isBehindProxy ? withToken : origin.origin) + GATEWAY_PREFIX;
  const proxy = isPlain && !isBehindProxy ? { 'proxy-url': withToken } : {};
  const trust = ca && !isPlain ? { 'certificate-authority-data': btoa(ca) } : {};
  const entries = [
    { name: FLEET, server: base },
    ...clusters.map((name) => ({
      name: gatewayContextOf(name),
      server: `${base}/clusters/${encodeURIComponent(name)}`,
    })),
  ];
  return toYaml({
    apiVersion: 'v1',
    kind: 'Config',
    'current-context': FLEET,
    clusters: entries.map(({ name, server }) => ({
      name,
      cluster: { server, ...proxy, ...trust },
    })),
    users: [{ name: FLEET, user: { token } }],
    contexts: entries.map(({ name }) => ({ name, context: { cluster: name, user: FLEET } })),
  });
}
