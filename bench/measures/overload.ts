import { setTimeout } from 'node:timers/promises';
import type { GeneratedFleet } from '@/bench/fleet';
import { withFleetglass, type Fleetglass } from '@/bench/fleetglass';
import { megabytes, milliseconds, type Note } from '@/bench/report';
import { percentile, timed } from '@/bench/statistics';
import { collectEvents } from '@/e2e/support/product/events';
import { measureSync } from './sync';

const CLIENTS = 100;
const LOAD_MS = 20_000;
const SMALL_HEAP = { NODE_OPTIONS: '--max-old-space-size=384' };

const ROUTES = [
  (turn: number) => `/api/rows?kind=pods&sort=name&offset=${turn * 37}`,
  (turn: number) => `/api/rows?kind=pods&q=restarts>${turn % 9}&limit=1000`,
  (turn: number) => `/api/search?q=${turn % 97}`,
  () => '/api/overview',
  () => '/api/changes',
  () => '/api/releases',
  () => '/resources/pods',
  (turn: number) => `/api/export?kind=pods&q=${100 + (turn % 97)}`,
  () => '/k8s/api/v1/pods?limit=2000',
];

/** Measures the effect of too many open windows. */
export async function measureOverload(fleet: GeneratedFleet, note: Note): Promise<void> {
  const synced = (fleetglass: Fleetglass) => measureSync(fleet, fleetglass, () => undefined);
  await withFleetglass(
    fleet,
    [],
    async (fleetglass) => {
      await synced(fleetglass);
      await measureWindows(fleetglass, note);
    },
    SMALL_HEAP,
  );
}

/** Measures many clients that ask for one thing after another, and a probe beside them. */
export async function measureClients(fleetglass: Fleetglass, note: Note): Promise<void> {
  const end = Date.now() + LOAD_MS;
  const timeOf = async (path: string): Promise<number> => {
    const [response, time] = await timed(async () => {
      const answer = await fleetglass.fetch(path);
      await answer.arrayBuffer();
      return answer;
    });
    if (!response.ok) throw new Error(`${path} was answered with ${response.status}.`);
    return time;
  };
  const answers: number[] = [];
  const probes: number[] = [];
  const client = async (first: number): Promise<void> => {
    for (let turn = first; Date.now() < end; turn++)
      answers.push(await timeOf(ROUTES[turn % ROUTES.length]!(turn)));
  };
  const probe = async (): Promise<void> => {
    for (; Date.now() < end; await setTimeout(100)) probes.push(await timeOf('/healthz'));
  };
  await Promise.all([probe(), ...Array.from({ length: CLIENTS }, (_, at) => client(at * 7))]);
  const spread = (times: number[]): string =>
    [0.5, 1].map((share) => milliseconds(percentile(times, share))).join(', ');
  note(`/healthz beside ${CLIENTS} clients: median, slowest`, spread(probes));
  note('Their requests: median, slowest', spread(answers), {
    mixedClients: percentile(answers, 0.5),
  });
  note('Requests answered', `${answers.length}`);
}

async function measureWindows(fleetglass: Fleetglass, note: Note): Promise<void> {
  const lifetime = new AbortController();
  const streams = await Promise.all(
    [0, 1, 2, 3].map(async (stream) => {
      const subscriptions = Array.from({ length: 64 }, (_, at) => {
        return { topic: 'rows', request: { kind: 'pods', limit: 1000, offset: stream * 64 + at } };
      });
      const { signal } = lifetime;
      const body = JSON.stringify({ subscriptions });
      const headers = { 'content-type': 'application/json' };
      const response = await fleetglass.fetch('/api/stream', {
        method: 'POST',
        headers,
        body,
        signal,
      });
      return collectEvents(response.body!);
    }),
  );
  const countOf = (name: string): number =>
    streams.flatMap(({ events }) => events).filter(({ event }) => event === name).length;
  while (countOf('snapshot') + countOf('failure') < 256) {
    if (streams.some(({ hasEnded }) => hasEnded)) throw new Error('The server has ended a stream.');
    await setTimeout(100);
  }
  const outcome = `${countOf('snapshot')} open, ${countOf('failure')} refused`;
  note(
    '256 windows of 1,000 rows in a heap of 384 MB',
    `${outcome}, ${megabytes(fleetglass.residentBytes())}`,
  );
  lifetime.abort();
}
