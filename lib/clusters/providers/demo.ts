import type { ClusterConfig } from '@/lib/sources/cluster-config';
import type { ClusterProvider } from './provider';

/** A simulated API server that is already running. */
export interface DemoCluster {
  cluster: { name: string; url: string; token: string };
  labels: Record<string, string>;
}

export function demoProvider(running: DemoCluster[]): ClusterProvider {
  const clusters = running.map(({ cluster: { name, url, token }, labels }): ClusterConfig => ({
    name,
    labels,
    origin: 'demo',
    apiServer: { endpoint: { server: url }, user: { token } },
  }));
  return { obeysContextFlag: true, onSameName: 'warn', list: () => ({ clusters, warnings: [] }) };
}
