import { setMaxListeners } from 'node:events';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { type Product, startProduct } from '@/e2e/support/product/product';
import { type SimulatedCluster, startSimulatedCluster } from '@/lib/demo/simulator';
import type { KubeObject } from '@/lib/kube/object';

/** The built command in front of simulated clusters. */
export interface Site {
  product: Product;
  cluster(name: string): SimulatedCluster;
  /** A link that signs in and leads to the path. */
  link(path: string): string;
  /** Starts the stopped command again, on the same port and with the same token. */
  startAgain(): Promise<void>;
  stop(): Promise<void>;
}

export type Seeds = Record<string, (cluster: SimulatedCluster) => void>;

export interface SiteOptions {
  args?: string[];
  /** The names of the clusters that serve metrics.k8s.io. */
  withMetrics?: string[];
  /** The kubeconfig's user for a cluster, instead of its token. */
  userOf?: (cluster: SimulatedCluster) => object;
}

export function linkTo({ url, token }: Pick<Product, 'url' | 'token'>, path: string): string {
  return `${url}${path}${path.includes('?') ? '&' : '?'}token=${encodeURIComponent(token)}`;
}

function kubeconfigOf(clusters: SimulatedCluster[], { userOf }: SiteOptions): string {
  return JSON.stringify({
    apiVersion: 'v1',
    kind: 'Config',
    clusters: clusters.map(({ name, url }) => ({ name, cluster: { server: url } })),
    users: clusters.map((one) => ({ name: one.name, user: userOf?.(one) ?? { token: one.token } })),
    contexts: clusters.map(({ name }) => ({ name, context: { cluster: name, user: name } })),
  });
}

export async function startSite(seeds: Seeds, options: SiteOptions = {}): Promise<Site> {
  const running = new AbortController();
  setMaxListeners(0, running.signal);
  const folder = mkdtempSync(join(tmpdir(), 'fleetglass-site-'));
  const clusters: SimulatedCluster[] = [];
  for (const [name, seed] of Object.entries(seeds)) {
    const metrics = options.withMetrics?.includes(name);
    const cluster = await startSimulatedCluster({ name, metrics }, running.signal);
    seed(cluster);
    clusters.push(cluster);
  }
  const kubeconfig = join(folder, 'kubeconfig');
  writeFileSync(kubeconfig, kubeconfigOf(clusters, options));
  const args = ['--kubeconfig', kubeconfig, ...(options.args ?? [])];

  const site: Site = {
    product: await startProduct({ args }),
    cluster(name) {
      const found = clusters.find((cluster) => cluster.name === name);
      if (!found) throw new Error(`The site has no cluster "${name}"`);
      return found;
    },
    link: (path) => linkTo(site.product, path),
    async startAgain() {
      const { url, token } = site.product;
      const env = { FLEETGLASS_PORT: new URL(url).port, FLEETGLASS_TOKEN: token };
      site.product = await startProduct({ args, env });
    },
    async stop() {
      await site.product.stop();
      running.abort();
      rmSync(folder, { recursive: true, force: true });
    },
  };
  return site;
}

interface PodOptions {
  namespace?: string;
  labels?: Record<string, string>;
  restarts?: number;
  crashing?: boolean;
  ageMinutes?: number;
}

export function pod(name: string, options: PodOptions = {}): KubeObject {
  const { namespace = 'shop', labels, restarts = 0, crashing = false, ageMinutes = 600 } = options;
  const creationTimestamp = new Date(Date.now() - ageMinutes * 60_000).toISOString();
  const state = crashing ? { waiting: { reason: 'CrashLoopBackOff' } } : { running: {} };
  return {
    metadata: { name, namespace, labels, creationTimestamp },
    spec: { containers: [{ name: 'app', image: 'shop/app:1.0' }] },
    status: {
      phase: 'Running',
      conditions: [{ type: 'Ready', status: crashing ? 'False' : 'True' }],
      containerStatuses: [{ name: 'app', ready: !crashing, restartCount: restarts, state }],
    },
  };
}
