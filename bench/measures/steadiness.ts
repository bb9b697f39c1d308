import { setTimeout } from 'node:timers/promises';
import type { GeneratedFleet } from '@/bench/fleet';
import { Oracle } from '@/bench/oracle';
import { mixedQuestions } from '@/bench/questions';
import { megabytes, type Note } from '@/bench/report';
import { SETTLE_MS, timed } from '@/bench/statistics';
import type { Subject } from '@/bench/subject';
import { checkObjects, noteQueries } from './queries';

const PASSES = 5;
const RELISTS = 10;

const series = (peaks: number[]): string =>
  `${peaks.map((bytes) => Math.round(bytes / 1e6)).join(', ')} MB`;

/** The peak of memory in each pass over all pods and in each relist, and then queries again. */
export async function measureAgeing(
  fleet: GeneratedFleet,
  subject: Subject,
  note: Note,
): Promise<void> {
  const passes: number[] = [];
  for (let pass = 0; pass < PASSES; pass++) {
    passes.push(await subject.peakDuring(() => fleet.call('changeAll')));
    note('Peak memory as every pod changes, five times', series(passes), {
      memoryUnderChurn: Math.max(...passes),
    });
  }

  // A relist would repair whatever the watches had lost.
  await setTimeout(SETTLE_MS);
  await checkAnswers(fleet, subject);

  const relists: number[] = [];
  const cheap = { limit: 0 };
  const relist = async (): Promise<void> => {
    const before = new Date().toISOString();
    await fleet.call('expire');
    await subject.until(cheap, ({ coverage }) =>
      coverage.clusters.every(({ state, since }) => state === 'live' && since > before),
    );
  };
  for (let round = 0; round < RELISTS; round++) {
    relists.push(await subject.peakDuring(relist));
    note('Peak memory in each of ten relists', series(relists), {
      memoryUnderChurn: Math.max(...relists),
    });
  }

  await setTimeout(SETTLE_MS);
  note('Memory after all that', megabytes(subject.residentBytes()));
  noteQueries(note, 'Query after all that', await checkAnswers(fleet, subject));
}

/** Returns how long each query took. */
async function checkAnswers(fleet: GeneratedFleet, subject: Subject): Promise<number[]> {
  const questions = mixedQuestions(fleet, 50);
  const answers = [];
  for (const { parameters } of questions) answers.push(await timed(() => subject.rows(parameters)));
  const oracle = await Oracle.of(fleet);
  answers.forEach(([window], index) => oracle.check(questions[index]!, window));
  await checkObjects(fleet, subject, oracle);
  return answers.map(([, time]) => time);
}

/** It leaves the subject with half its clusters. */
export async function measureRemoval(
  fleet: GeneratedFleet,
  subject: Subject,
  note: Note,
): Promise<void> {
  const kept = Math.floor(fleet.shape.clusters / 2);
  await setTimeout(SETTLE_MS);
  const before = subject.residentBytes();
  fleet.keepClusters(kept);
  await subject.until({}, ({ total }) => total === kept * fleet.shape.podsPerCluster);
  await setTimeout(SETTLE_MS);
  note(
    'Memory before and after removing half the clusters',
    `${megabytes(before)}, ${megabytes(subject.residentBytes())}`,
  );
}
