import { join } from 'node:path';
import { onAbort } from '@/lib/async/lifetime';
import { scratchFolder } from '@/e2e/support/kubeconfigs';
import { freePort } from '@/e2e/support/ports';
import { startProduct, type Product } from './product';
import { PROXY_SECRET } from './team';

/** Replicas that keep their ports and data folders through a restart. */
export interface Replicas {
  urls: string[];
  running: Product[];
  /**
   * Starts the replica at this index. It is the shard of that number unless flags say otherwise.
   */
  start(place: number, shardFlags?: string[]): Promise<Product>;
  startAll(): Promise<Product[]>;
}

/** Reserves ports and folders, and starts nothing yet. The signal kills every replica. */
export async function planReplicas(
  total: number,
  args: string[],
  signal: AbortSignal,
  env: Record<string, string> = {},
): Promise<Replicas> {
  const { folder } = scratchFolder(signal);
  const ports = await Promise.all(Array.from({ length: total }, freePort));
  const urls = ports.map((port) => `http://127.0.0.1:${port}`);
  const running: Product[] = [];
  async function start(place: number, shardFlags?: string[]): Promise<Product> {
    const share = shardFlags ?? [`--shard=${place}`, `--total-shards=${total}`, `--peers=${urls}`];
    const own = [`--port=${ports[place]}`, `--data-dir=${join(folder, `${place}`)}`];
    const product = await startProduct({
      args: [...args, ...own, ...share],
      env: { FLEETGLASS_TOKEN: PROXY_SECRET, ...env },
    });
    onAbort(signal, () => void product.stop('SIGKILL'));
    return (running[place] = product);
  }
  return { urls, running, start, startAll: () => Promise.all(ports.map((_, at) => start(at))) };
}

/** How many objects or bytes of a kind this replica holds, according to its metrics. */
export async function heldBy(product: Product, kind: string, unit = 'objects'): Promise<number> {
  const lines = (await (await product.fetch('/metrics')).text()).split('\n');
  return lines
    .filter((line) => line.startsWith(`fleetglass_cached_${unit}{`) && line.includes(`"${kind}"`))
    .reduce((sum, line) => sum + Number(line.split(' ').at(-1)), 0);
}
