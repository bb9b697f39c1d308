import { setTimeout } from 'node:timers/promises';
import type { RealFleet } from '@/bench/fleet';
import type { Fleetglass } from '@/bench/fleetglass';
import { appName } from '@/bench/generator/model';
import type { Outcome } from '@/bench/generator/real/world';
import { recorded } from '@/bench/measures/mass-failure';
import { processorMs } from '@/bench/processor';
import { megabytes, milliseconds, seconds, type Note } from '@/bench/report';
import { timed } from '@/bench/statistics';
import { openViewer, type Subscription } from '@/bench/viewer';

const SECONDS = 20;
const PROBE_MS = 20;

/** The page of each of ten viewers. The first one's bytes are counted. */
const PAGES: Subscription[] = [
  { topic: 'overview' },
  { topic: 'overview' },
  { topic: 'overview', request: { cluster: ['cluster-001', 'cluster-002'] } },
  { topic: 'rows', request: { kind: 'pods', q: 'health:degraded' } },
  { topic: 'rows', request: { kind: 'pods', sort: '-restarts' } },
  { topic: 'rows', request: { kind: 'deployments' } },
  { topic: 'rows', request: { kind: 'events', sort: '-last-seen' } },
  { topic: 'search', request: { q: appName(0).slice(0, -5) } },
  { topic: 'changes' },
  { topic: 'releases' },
];

/** The slowest answer of `/healthz` during `work`, which shows how long the main thread was held. */
async function longestStall(fleetglass: Fleetglass, work: () => Promise<unknown>): Promise<number> {
  let isWorking = true;
  let longest = 0;
  const probe = async (): Promise<void> => {
    for (; isWorking; await setTimeout(PROBE_MS)) {
      const [, time] = await timed(async () => (await fleetglass.fetch('/healthz')).text());
      longest = Math.max(longest, time);
    }
  };
  await Promise.all([probe(), work().finally(() => (isWorking = false))]);
  return longest;
}

/** Resolves once the cache shows the outcome. */
async function untilShown(
  fleetglass: Fleetglass,
  { crashingPods, events }: Outcome,
): Promise<void> {
  await fleetglass.until({ q: 'health:degraded', limit: 0 }, ({ total }) => total === crashingPods);
  await fleetglass.until({ kind: 'events', limit: 0 }, ({ total }) => total === events);
}

/** A third of the pods fail, they recover, and a tenth of the Deployments roll, before ten viewers. */
export async function measureBadDay(
  fleet: RealFleet,
  fleetglass: Fleetglass,
  note: Note,
): Promise<void> {
  const viewers = await Promise.all(PAGES.map((page) => openViewer(fleetglass, [page])));
  const peaks: number[] = [];
  async function observe(title: string, change: () => Promise<Outcome>): Promise<Outcome> {
    let outcome!: Outcome;
    const start = performance.now();
    const processorBefore = processorMs(fleetglass.process.pid!);
    const happen = async (): Promise<void> => untilShown(fleetglass, (outcome = await change()));
    const stall = await longestStall(fleetglass, async () =>
      peaks.push(await fleetglass.peakDuring(happen)),
    );
    note(`${title}: changes`, outcome.changes.toLocaleString('en'));
    note(`${title}: all shown after`, seconds((performance.now() - start) / 1000));
    note(
      `${title}: processor time`,
      seconds((processorMs(fleetglass.process.pid!) - processorBefore) / 1000),
    );
    note(`${title}: longest stall`, milliseconds(stall), { stall });
    return outcome;
  }

  const { total: crashingBefore } = await fleetglass.rows({ q: 'health:degraded', limit: 0 });
  const bytesBefore = viewers[0]!.bytes;
  const [failure, time] = await timed(() =>
    observe('A third of the pods fail in 20 s', () => fleet.call('setCrashing', 3, SECONDS)),
  );
  const overviewStream = (viewers[0]!.bytes - bytesBefore) / time;
  note("… an overview's stream meanwhile", `${overviewStream.toFixed(0)} kB/s`, { overviewStream });
  const failed = failure.crashingPods - crashingBefore;
  const historyDrops = failed - (await recorded(fleetglass, { kind: 'pods', type: 'health' }));
  note(
    '… failed pods that history lacks',
    `${historyDrops.toLocaleString('en')} of ${failed.toLocaleString('en')}`,
    { historyDrops },
  );

  await observe('They recover in 20 s', () => fleet.call('setCrashing', 0, SECONDS));
  await recorded(fleetglass, {});
  await observe('A tenth of the Deployments roll in 20 s', () =>
    fleet.call('rollOut', 10, SECONDS),
  );
  const memoryUnderChurn = Math.max(...peaks);
  note('Peak memory in all that', megabytes(memoryUnderChurn), { memoryUnderChurn });
  for (const viewer of viewers) viewer.close();
}
