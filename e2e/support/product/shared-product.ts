import { afterAll, expect } from 'vitest';
import { contextOf, kubeconfigOf, scratchFolder } from '@/e2e/support/kubeconfigs';
import type { SimulatedCluster } from '@/lib/demo/simulator';
import { type Product, startProduct } from './product';
import { clustersOf } from './product-views';

export interface SharedProduct {
  /** The product, with these clusters and with none of an earlier test's clusters, rules or registries. */
  resetTo(clusters: SimulatedCluster[]): Promise<Product>;
  /** Rewrites its kubeconfig, which it reads again within a moment. */
  setClusters(clusters: SimulatedCluster[]): void;
}

/** One process for those tests of a file that neither stop it nor read its history. */
export function shareProduct(): SharedProduct {
  const lifetime = new AbortController();
  const scratch = scratchFolder(lifetime.signal);
  let product: Product | undefined;
  afterAll(async () => {
    await product?.stop();
    lifetime.abort();
  });

  function setClusters(clusters: SimulatedCluster[]): string {
    const contexts = clusters.map((cluster) => [cluster.name, contextOf(cluster)]);
    return scratch.write('config', kubeconfigOf(Object.fromEntries(contexts)));
  }

  async function clear(used: Product): Promise<void> {
    setClusters([]);
    for (const path of ['/api/interpreters', '/api/registries']) {
      const list = async () => (await used.get<{ items: { name: string }[] }>(path)).items;
      for (const { name } of await list())
        await used.fetch(`${path}/${name}`, { method: 'DELETE' });
      await expect.poll(list).toEqual([]);
    }
    await expect.poll(() => clustersOf(used)).toEqual({});
  }

  return {
    setClusters,
    async resetTo(clusters) {
      if (product) await clear(product);
      const kubeconfig = setClusters(clusters);
      const used = (product ??= await startProduct({ args: ['--kubeconfig', kubeconfig] }));
      const names = async () => Object.keys(await clustersOf(used));
      await expect.poll(names).toHaveLength(clusters.length);
      return used;
    },
  };
}
