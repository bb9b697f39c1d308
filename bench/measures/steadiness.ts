import { setTimeout } from 'node:timers/promises';
import type { GeneratedFleet } from '@/bench/fleet';
import type { Fleetglass } from '@/bench/fleetglass';
import { Oracle } from '@/bench/oracle';
import { mixedQuestions } from '@/bench/questions';
import { megabytes, type Note } from '@/bench/report';
import { SETTLE_MS, timed } from '@/bench/statistics';
import { checkObjects, noteQueries } from './queries';

const PASSES = 5;
const RELISTS = 10;

const series = (peaks: number[]): string =>
  `${peaks.map((bytes) => Math.round(bytes / 1e6)).join(', ')} MB`;

/**
 * Measures the peak memory of each pass that changes all pods and of each relist, and then the
 * queries again.
 */
export async function measureAgeing(
  fleet: GeneratedFleet,
  fleetglass: Fleetglass,
  note: Note,
): Promise<void> {
  const passes: number[] = [];
  for (let pass = 0; pass < PASSES; pass++) {
    passes.push(await fleetglass.peakDuring(() => fleet.call('changeAll')));
    note('Peak memory as every pod changes, five times', series(passes), {
      memoryUnderChurn: Math.max(...passes),
    });
  }

  // Check before the relists, which would repair anything that the watches had lost.
  await setTimeout(SETTLE_MS);
  await checkAnswers(fleet, fleetglass);

  const relists: number[] = [];
  const cheap = { limit: 0 };
  const relist = async (): Promise<void> => {
    const before = new Date().toISOString();
    await fleet.call('expire');
    await fleetglass.until(cheap, ({ coverage }) =>
      coverage.clusters.every(({ state, since }) => state === 'live' && since > before),
    );
  };
  for (let round = 0; round < RELISTS; round++) {
    relists.push(await fleetglass.peakDuring(relist));
    note('Peak memory in each of ten relists', series(relists), {
      memoryUnderChurn: Math.max(...relists),
    });
  }

  await setTimeout(SETTLE_MS);
  note('Memory after all that', megabytes(fleetglass.residentBytes()));
  noteQueries(note, 'Query after all that', await checkAnswers(fleet, fleetglass));
}

/** Returns how long each query took. */
async function checkAnswers(fleet: GeneratedFleet, fleetglass: Fleetglass): Promise<number[]> {
  const questions = mixedQuestions(fleet, 50);
  const answers = [];
  for (const { parameters } of questions)
    answers.push(await timed(() => fleetglass.rows(parameters)));
  const oracle = await Oracle.of(fleet);
  answers.forEach(([window], index) => oracle.check(questions[index]!, window));
  await checkObjects(fleet, fleetglass, oracle);
  return answers.map(([, time]) => time);
}

/** Removes half of the clusters, and does not add them back. */
export async function measureRemoval(
  fleet: GeneratedFleet,
  fleetglass: Fleetglass,
  note: Note,
): Promise<void> {
  const kept = Math.floor(fleet.shape.clusters / 2);
  await setTimeout(SETTLE_MS);
  const before = fleetglass.residentBytes();
  fleet.keepClusters(kept);
  await fleetglass.until({}, ({ total }) => total === kept * fleet.shape.podsPerCluster);
  await setTimeout(SETTLE_MS);
  note(
    'Memory before and after removing half the clusters',
    `${megabytes(before)}, ${megabytes(fleetglass.residentBytes())}`,
  );
}
