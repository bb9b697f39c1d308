import { createParser } from 'eventsource-parser';
import { isCurrent, type ClusterCoverage } from '@/lib/api/coverage';
import type { FleetStatus } from '@/lib/api/features/fleet';
import type { StreamPayload } from '@/lib/api/stream';
import type { RowWindow } from '@/lib/api/window';
import { PODS } from '@/soak/kinds';
import { wholeOf, type Testbed } from '@/soak/testbed';
import { readCache } from './equality';

const currentIn = (clusters: ClusterCoverage[]): string[] =>
  clusters.filter(({ state }) => isCurrent(state)).map(({ name }) => name);

async function firstSnapshot({ fleetglass }: Testbed): Promise<RowWindow> {
  const body = JSON.stringify({ subscriptions: [{ topic: 'rows', request: wholeOf(PODS) }] });
  const response = await fleetglass.product.fetch('/api/stream', { method: 'POST', body });
  const reader = response.body!.pipeThrough(new TextDecoderStream()).getReader();
  const events: StreamPayload<RowWindow>[] = [];
  const parser = createParser({ onEvent: ({ data }) => events.push(JSON.parse(data)) });
  while (!events[0]) {
    const { value } = await reader.read();
    if (value === undefined) throw new Error('a new stream ended without a snapshot');
    parser.feed(value);
  }
  await reader.cancel();
  return events[0].data;
}

/** Each way to query Fleetglass returns the clusters that its response reports as live. */
const QUERIES: Record<string, (testbed: Testbed) => Promise<string[]>> = {
  '/api/rows': async (testbed) => currentIn((await readCache(testbed, PODS, 1)).coverage.clusters),
  '/api/clusters': async ({ fleetglass }) =>
    currentIn((await fleetglass.product.get<FleetStatus>('/api/clusters')).items),
  'a new window': async (testbed) => currentIn((await firstSnapshot(testbed)).coverage.clusters),
  async '/k8s'({ fleetglass, clusters }) {
    const response = await fleetglass.product.fetch('/k8s/api/v1/pods');
    await response.arrayBuffer();
    const warning = response.headers.get('warning') ?? '';
    return clusters.map(({ name }) => name).filter((name) => !warning.includes(name));
  },
};

/**
 * Queries in every way at once, while no cluster is reachable. Nothing is retried, so the first
 * answer must be right.
 */
export async function expectNothingLive(testbed: Testbed): Promise<void> {
  const answers = Object.entries(QUERIES).map(async ([way, ask]) => {
    const live = await ask(testbed);
    return live.length > 0 ? [`${way} passed ${live.join(', ')} off as live`] : [];
  });
  const wrong = (await Promise.all(answers)).flat();
  if (wrong.length > 0) throw new Error(`on waking, ${wrong.join('; ')}`);
}
