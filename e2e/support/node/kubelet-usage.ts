import type { MetricsServer } from '@/e2e/support/servers/metrics-server';
import type { StoredSeries } from '@/e2e/support/servers/prometheus';
import type { Amounts } from '@/lib/demo/server/metrics';
import type { RealNode } from './real-node';

interface Stats {
  cpu?: { time: string; usageNanoCores?: number };
  memory?: { workingSetBytes?: number };
}

interface Summary {
  node: Stats;
  pods: {
    podRef: { namespace: string; name: string };
    containers?: (Stats & { name: string })[];
  }[];
}

function fromKubelet(node: RealNode, path: string): Promise<string> {
  return node.kubectl(['get', `--raw=/api/v1/nodes/${node.name}/proxy/${path}`]);
}

function amountsOf({ cpu, memory }: Stats): Amounts | undefined {
  if (cpu?.usageNanoCores === undefined || memory?.workingSetBytes === undefined) return undefined;
  return { cpu: cpu.usageNanoCores / 1e9, memory: memory.workingSetBytes };
}

/** Has the stand-in serve the kubelet's present figures. Returns those of the containers, by name. */
export async function publishKubeletUsage(
  node: RealNode,
  metrics: MetricsServer,
): Promise<Record<string, Amounts>> {
  const summary = JSON.parse(await fromKubelet(node, 'stats/summary')) as Summary;
  const own = amountsOf(summary.node);
  // The kubelet's first sample has no rate yet, and may be older than the Node.
  if (!own?.cpu) return {};
  metrics.set('nodes', '', node.name, { ...own, at: Date.parse(summary.node.cpu!.time) });
  const all: Record<string, Amounts> = {};
  for (const { podRef, containers: stats = [] } of summary.pods) {
    // metrics-server too leaves out a pod until it has figures of all its containers.
    if (stats.length === 0 || !stats.every(amountsOf)) continue;
    const containers = Object.fromEntries(stats.map((one) => [one.name, amountsOf(one)!]));
    const at = Date.parse(stats[0]!.cpu!.time);
    metrics.set('pods', podRef.namespace, podRef.name, { containers, at });
    Object.assign(all, containers);
  }
  return all;
}

const CADVISOR_LINE =
  /^(container_(?:cpu_usage_seconds_total|cpu_cfs_\w*periods_total|memory_working_set_bytes))\{(.*)\} (\S+) (\d+)$/gm;

/** Adds cAdvisor's present samples to `scraped`, with the node's name as a scrape would label them. */
export async function scrapeCadvisor(
  node: RealNode,
  scraped: Map<string, StoredSeries>,
): Promise<StoredSeries[]> {
  const text = await fromKubelet(node, 'metrics/cadvisor');
  for (const [, metric = '', written = '', value, milliseconds] of text.matchAll(CADVISOR_LINE)) {
    const pairs = [...written.matchAll(/(\w+)="([^"]+)"/g)].map(([, name, label]) => [name, label]);
    const labels = { ...Object.fromEntries(pairs), node: node.name };
    const series: StoredSeries = scraped.get(metric + written) ?? { metric, labels, samples: [] };
    scraped.set(metric + written, series);
    const time = Number(milliseconds) / 1000;
    if (time > (series.samples.at(-1)?.[0] ?? 0)) series.samples.push([time, Number(value)]);
  }
  return [...scraped.values()];
}
