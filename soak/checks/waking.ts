import { createParser } from 'eventsource-parser';
import { isCurrent, type ClusterCoverage } from '@/lib/api/coverage';
import type { FleetStatus } from '@/lib/api/features/fleet';
import type { StreamPayload } from '@/lib/api/stream';
import type { RowWindow } from '@/lib/api/window';
import { PODS } from '@/soak/kinds';
import { wholeOf, type Stage } from '@/soak/stage';
import { readCache } from './equality';

const currentIn = (clusters: ClusterCoverage[]): string[] =>
  clusters.filter(({ state }) => isCurrent(state)).map(({ name }) => name);

async function firstSnapshot({ subject }: Stage): Promise<RowWindow> {
  const body = JSON.stringify({ subscriptions: [{ topic: 'rows', request: wholeOf(PODS) }] });
  const response = await subject.product.fetch('/api/stream', { method: 'POST', body });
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

/** Ways to ask, each giving the members that its answer passes off as live. */
const QUESTIONS: Record<string, (stage: Stage) => Promise<string[]>> = {
  '/api/rows': async (stage) => currentIn((await readCache(stage, PODS, 1)).coverage.clusters),
  '/api/clusters': async ({ subject }) =>
    currentIn((await subject.product.get<FleetStatus>('/api/clusters')).items),
  'a new window': async (stage) => currentIn((await firstSnapshot(stage)).coverage.clusters),
  async '/k8s'({ subject, members }) {
    const response = await subject.product.fetch('/k8s/api/v1/pods');
    await response.arrayBuffer();
    const warning = response.headers.get('warning') ?? '';
    return members.map(({ name }) => name).filter((name) => !warning.includes(name));
  },
};

/** Asks in every way at once, while no member can be reached. Nothing is asked twice. */
export async function expectNothingLive(stage: Stage): Promise<void> {
  const answers = Object.entries(QUESTIONS).map(async ([way, ask]) => {
    const live = await ask(stage);
    return live.length > 0 ? [`${way} passed ${live.join(', ')} off as live`] : [];
  });
  const wrong = (await Promise.all(answers)).flat();
  if (wrong.length > 0) throw new Error(`on waking, ${wrong.join('; ')}`);
}
