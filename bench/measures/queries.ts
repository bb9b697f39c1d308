import assert from 'node:assert/strict';
import { setTimeout } from 'node:timers/promises';
import type { GeneratedFleet } from '@/bench/fleet';
import type { Fleetglass } from '@/bench/fleetglass';
import { noise } from '@/bench/generator/model';
import { Oracle } from '@/bench/oracle';
import { mixedQuestions } from '@/bench/questions';
import { megabytes, milliseconds, type Note } from '@/bench/report';
import { percentile, SETTLE_MS, timed } from '@/bench/statistics';
import type { RowWindow } from '@/lib/api/window';

const QUERIES = 200;
const SAMPLED_OBJECTS = 200;

/** Times queries over HTTP, one after another, and checks the answers once all are in. */
export async function measureQueries(
  fleet: GeneratedFleet,
  fleetglass: Fleetglass,
  note: Note,
): Promise<void> {
  await setTimeout(SETTLE_MS);
  const questions = mixedQuestions(fleet, QUERIES);
  const answers: [RowWindow, number][] = [];
  const peak = await fleetglass.peakDuring(async () => {
    for (const { parameters } of questions)
      answers.push(await timed(() => fleetglass.rows(parameters)));
  });
  note('Memory', megabytes(peak), { memory: peak });

  const times = answers.map(([, time]) => time);
  noteQueries(note, 'Query', times);
  for (const kind of new Set(questions.map((question) => question.kind))) {
    const own = times.filter((_, index) => questions[index]!.kind === kind);
    note(`… ${kind}, median`, milliseconds(percentile(own, 0.5)));
  }
  const oracle = await Oracle.of(fleet);
  questions.forEach((question, index) => oracle.check(question, answers[index]![0]));
  await checkObjects(fleet, fleetglass, oracle);
}

export function noteQueries(note: Note, row: string, times: number[]): void {
  const query = percentile(times, 0.95);
  const slowestQuery = Math.max(...times);
  const figure = `${milliseconds(query)}, ${milliseconds(slowestQuery)}`;
  note(`${row}, p95 and max`, figure, { query, slowestQuery });
}

/** Checks that objects come back exactly as the cluster sent them. */
export async function checkObjects(
  fleet: GeneratedFleet,
  fleetglass: Fleetglass,
  oracle: Oracle,
): Promise<void> {
  const { podsPerCluster } = fleet.shape;
  for (let sample = 0; sample < SAMPLED_OBJECTS; sample++) {
    const { index, cluster, namespace, name } = oracle.pods[noise(sample, 31) % fleet.pods]!;
    const sent = await fleet.call(
      'item',
      Math.floor(index / podsPerCluster),
      'pods',
      index % podsPerCluster,
    );
    const { object } = await fleetglass.get<{ object: unknown }>('/api/object', {
      kind: 'pods',
      cluster,
      namespace,
      name,
    });
    assert.deepEqual(object, { apiVersion: 'v1', kind: 'Pod', ...JSON.parse(sent) });
  }
}
