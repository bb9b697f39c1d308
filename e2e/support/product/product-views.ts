import type { ClusterInfo, FleetStatus } from '@/lib/api/features/fleet';
import type { RowWindow } from '@/lib/api/window';
import type { Product } from './product';

export async function clustersOf(product: Product): Promise<Record<string, ClusterInfo>> {
  const { items } = await product.get<FleetStatus>('/api/clusters');
  return Object.fromEntries(items.map((item) => [item.name, item]));
}

export async function clusterOf(product: Product, name: string): Promise<ClusterInfo | undefined> {
  return (await clustersOf(product))[name];
}

/** The names of one cluster's pods. */
export async function podsOf(product: Product, cluster: string): Promise<string[]> {
  const { rows } = await product.get<RowWindow>('/api/rows', { kind: 'pods', limit: 1000 });
  return rows.filter((row) => row.cluster === cluster).map(({ name }) => name);
}

export async function act(product: Product, cluster: string, action: string): Promise<ClusterInfo> {
  const body = JSON.stringify({ cluster, action });
  const response = await product.fetch('/api/clusters/actions', { method: 'POST', body });
  if (!response.ok) throw new Error(`${action} ${cluster}: ${await response.text()}`);
  return (await response.json()) as ClusterInfo;
}
