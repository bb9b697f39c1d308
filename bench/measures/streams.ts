import { createParser } from 'eventsource-parser';
import { once } from 'node:events';
import { get, type IncomingMessage } from 'node:http';
import { setTimeout } from 'node:timers/promises';
import type { GeneratedFleet } from '@/bench/fleet';
import type { Fleetglass } from '@/bench/fleetglass';
import { sharedClock } from '@/bench/generator/world';
import { Oracle, type Question } from '@/bench/oracle';
import { mixedQuestions } from '@/bench/questions';
import { milliseconds, type Note } from '@/bench/report';
import { percentile } from '@/bench/statistics';
import { applyDelta, type WindowDelta } from '@/lib/api/delta';
import type { RowWindow } from '@/lib/api/window';

export const CHANGES_PER_SECOND = 2000;
const SECONDS = 20;

/** A stream that has been quiet for this long has received every change. */
const QUIET_MS = 3000;

async function openStream(fleetglass: Fleetglass, parameters: object): Promise<IncomingMessage> {
  const query = new URLSearchParams({ kind: 'pods', watch: 'true', ...parameters });
  const headers = { authorization: `Bearer ${fleetglass.token}` };
  const request = get(`${fleetglass.url}/api/rows?${query}`, { headers, agent: false });
  const [response] = (await once(request, 'response')) as [IncomingMessage];
  return response.on('error', () => undefined);
}

/** A visible row changed from one version to another. */
interface Arrival {
  from: number;
  to: number;
  at: number;
}

/**
 * Only records chunks and their times, so that reading takes little CPU from the process being
 * measured.
 */
class Viewer {
  private readonly chunks: [at: number, bytes: Buffer][] = [];

  constructor(
    readonly question: Question,
    readonly response: IncomingMessage,
  ) {
    response.on('data', (bytes: Buffer) => this.chunks.push([sharedClock(), bytes]));
  }

  get lastDeltaAt(): number {
    return this.chunks.findLast(([, bytes]) => !bytes.includes(': heartbeat'))?.[0] ?? 0;
  }

  /**
   * Returns the final window, and the arrival time of each change to a row that it already showed.
   */
  replay(): { window: RowWindow; arrivals: Arrival[] } {
    let window: RowWindow | undefined;
    let now = 0;
    const arrivals: Arrival[] = [];
    const parser = createParser({
      onEvent({ event, data }) {
        if (event === 'snapshot' || !window) return void (window = JSON.parse(data) as RowWindow);
        const delta = JSON.parse(data) as WindowDelta;
        for (const { row } of delta.insert ?? []) {
          const shown = window.rows.find(({ uid }) => uid === row.uid);
          if (shown && shown.resourceVersion !== row.resourceVersion)
            arrivals.push({
              from: Number(shown.resourceVersion),
              to: Number(row.resourceVersion),
              at: now,
            });
        }
        window = applyDelta(window, delta);
      },
    });
    for (const [at, bytes] of this.chunks) {
      now = at;
      parser.feed(bytes.toString());
    }
    return { window: window!, arrivals };
  }
}

/**
 * Measures the time from a change in a cluster to its delta, for viewers spread over distinct
 * windows.
 */
export async function measureStreams(
  fleet: GeneratedFleet,
  fleetglass: Fleetglass,
  note: Note,
  crowd: { viewers: number; windows: number },
): Promise<void> {
  const questions = mixedQuestions(fleet, crowd.windows);
  const before = await Oracle.of(fleet);
  const hot = questions.flatMap((question) =>
    before.answer(question).page.map(({ index }) => index),
  );
  const viewers: Viewer[] = [];
  for (let index = 0; index < crowd.viewers; index++) {
    const question = questions[index % questions.length]!;
    viewers.push(new Viewer(question, await openStream(fleetglass, question.parameters)));
  }

  const { first, dueAt, pods } = await fleet.call('churn', {
    perSecond: CHANGES_PER_SECOND,
    seconds: SECONDS,
    hot,
  });
  do await setTimeout(QUIET_MS);
  while (viewers.some(({ lastDeltaAt }) => sharedClock() - lastDeltaAt < QUIET_MS / 2));
  for (const { response } of viewers) response.destroy();

  const versionsOfPod = new Map<number, number[]>();
  pods.forEach((pod, index) =>
    versionsOfPod.set(pod, [...(versionsOfPod.get(pod) ?? []), first + index]),
  );
  const after = await Oracle.of(fleet);
  const delays = viewers.flatMap((viewer) => {
    const { window, arrivals } = viewer.replay();
    after.check(viewer.question, window);
    // Count superseded changes too, or a stalled window would look fast.
    return arrivals.flatMap(({ from, to, at }) => {
      const versions = versionsOfPod.get(pods[to - first]!) ?? [];
      const brought = versions.filter((version) => version > from && version <= to);
      return brought.map((version) => at - dueAt[version - first]!);
    });
  });
  const who =
    crowd.viewers === 1 ? 'one viewer' : `${crowd.viewers} viewers of ${crowd.windows} windows`;
  const delay = percentile(delays, 0.95);
  const target = crowd.viewers === 1 ? 'changeToStream' : 'changeToManyStreams';
  note(`Change to stream, p95, ${who}`, milliseconds(delay), { [target]: delay });
}

/**
 * Measures the memory cost of viewers that have stopped reading, while their windows of 1,000 rows
 * change fast.
 */
export async function measureStalledViewers(
  fleet: GeneratedFleet,
  fleetglass: Fleetglass,
  note: Note,
): Promise<void> {
  const STALLED = 50;
  const question: Question = { parameters: { limit: 1000 }, passes: () => true };
  const hot = (await Oracle.of(fleet)).answer(question).page.map(({ index }) => index);
  const churn = (): Promise<number> =>
    fleetglass.peakDuring(() =>
      fleet.call('churn', { perSecond: CHANGES_PER_SECOND, seconds: SECONDS, hot, hotEvery: 1 }),
    );
  const reader = (await openStream(fleetglass, question.parameters)).resume();
  const without = await churn();
  const stalled = await Promise.all(
    Array.from({ length: STALLED }, () => openStream(fleetglass, question.parameters)),
  );
  const extra = ((await churn()) - without) / STALLED / 1e6;
  for (const response of [reader, ...stalled]) response.destroy();
  note('Memory for each stalled viewer', `${extra.toFixed(1)} MB`);
}
