import { afterAll, beforeAll, expect } from 'vitest';
import { startProduct, type Product } from '@/e2e/support/product/product';
import { startKubelet, type Kubelet } from '@/e2e/support/servers/kubelet';
import type { ApiServers, RealCluster } from '@/e2e/support/servers/real-fleet';
import { borrowApiServers } from '@/e2e/support/servers/server-pool';
import type { AuditEntry, AuditLog } from '@/lib/api/features/audit';

interface Testbed {
  fleet: ApiServers;
  east: RealCluster;
  kubelet: Kubelet;
  kubelets: Record<string, Kubelet>;
  product: Product;
}

/** Real API servers, each with a stand-in kubelet, and the product in front of them. The first is `east`. */
export function useTestbed(others: string[] = []): Testbed {
  const bed = { kubelets: {} } as Testbed;
  beforeAll(async () => {
    bed.fleet = await borrowApiServers(['east', ...others]);
    for (const name of ['east', ...others]) {
      bed.kubelets[name] = await startKubelet(bed.fleet, bed.fleet.cluster(name));
    }
    bed.east = bed.fleet.cluster('east');
    bed.kubelet = bed.kubelets.east!;
    bed.product = await startOn(bed.fleet);
  });
  afterAll(async () => {
    await bed.product?.stop();
    for (const kubelet of Object.values(bed.kubelets)) kubelet.stop();
    await bed.fleet?.stop();
  });
  return bed;
}

export async function startOn({ kubeconfig }: ApiServers, ...args: string[]): Promise<Product> {
  const product = await startProduct({ args: ['--kubeconfig', kubeconfig, ...args] });
  await product.get('/api/rows', { kind: 'pods', wait: 60 });
  return product;
}

export function inPod(name: string, cluster = 'east'): Record<string, string> {
  return { cluster, kind: 'pods', namespace: 'default', name };
}

/** The audit log's entries that have this word, oldest first. */
export async function auditOf(product: Product, text: string): Promise<AuditEntry[]> {
  return (await product.get<AuditLog>('/api/audit', { text })).items.reverse();
}

/** Waits until the cache has so many healthy pods that match. */
export async function untilCached(product: Product, q: string, total: number): Promise<void> {
  const query = { kind: 'pods', q: `${q} health:healthy` };
  await expect
    .poll(async () => (await product.get<{ total: number }>('/api/rows', query)).total)
    .toBe(total);
}
