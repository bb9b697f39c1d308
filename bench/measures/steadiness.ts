import { setTimeout } from 'node:timers/promises';
import type { GeneratedFleet } from '@/bench/fleet';
import { Oracle } from '@/bench/oracle';
import { mixedQuestions } from '@/bench/questions';
import { megabytes, milliseconds, type Note } from '@/bench/report';
import { percentile, SETTLE_MS, timed } from '@/bench/statistics';
import type { Subject } from '@/bench/subject';
import { checkObjects } from './queries';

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
    note('Peak memory as every pod changes, five times', series(passes));
  }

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
    note('Peak memory in each of ten relists', series(relists));
  }

  const oracle = await Oracle.of(fleet);
  const questions = mixedQuestions(fleet, 50);
  const answers = [];
  for (const { parameters } of questions) answers.push(await timed(() => subject.rows(parameters)));
  answers.forEach(([window], index) => oracle.check(questions[index]!, window));
  await checkObjects(fleet, subject, oracle);
  note(
    'Query after all that, p95',
    milliseconds(
      percentile(
        answers.map(([, time]) => time),
        0.95,
      ),
    ),
  );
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
