import { isIPv6 } from 'node:net';
import { join } from 'node:path';
import type { ClusterConfig } from '@/lib/sources/cluster-config';
import { readTextFile } from '@/lib/sources/files';
import type { ClusterProvider } from './provider';

const SERVICE_ACCOUNT = '/var/run/secrets/kubernetes.io/serviceaccount';

/** The cluster that this pod runs in. Throws outside a pod. */
export function inClusterConfig(
  environment: Record<string, string | undefined>,
  folder = SERVICE_ACCOUNT,
): ClusterConfig {
  const { KUBERNETES_SERVICE_HOST: host, KUBERNETES_SERVICE_PORT: port } = environment;
  if (!host || !port) {
    throw new Error('--in-cluster works only in a pod: KUBERNETES_SERVICE_HOST or _PORT is unset');
  }
  return {
    name: 'in-cluster',
    origin: 'in-cluster',
    apiServer: {
      endpoint: {
        server: `https://${isIPv6(host) ? `[${host}]` : host}:${port}`,
        certificateAuthority: readTextFile(join(folder, 'ca.crt')),
      },
      user: { tokenFile: join(folder, 'token') },
      namespace: readTextFile(join(folder, 'namespace')).trim(),
    },
  };
}

export function inClusterProvider(
  environment: Record<string, string | undefined>,
): ClusterProvider {
  const clusters = [inClusterConfig(environment)];
  return { obeysContextFlag: false, onSameName: 'warn', list: () => ({ clusters, warnings: [] }) };
}
