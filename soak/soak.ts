import { expectEqual } from './checks/equality';
import { KINDS } from './kinds';
import type { Step } from './plan';
import type { Usage } from './product/fleetglass';
import { expectRecovered, runRound, type Outcome } from './round';
import type { Testbed } from './testbed';

export interface Sample extends Usage {
  /** How many faults had been injected when the sample was taken. */
  faults: number;
}

export interface Result {
  outcomes: Outcome[];
  /** All samples are from the last process that was started. */
  samples: Sample[];
  writes: number;
}

/** Together, the filler writes exceed the 8,192 entries of a kind's log. */
const FILLERS = 128;
const FILLINGS = 65;

/**
 * Fills the kinds' logs, so that they have the same content at every sample. The logs are bounded,
 * but they look like a leak until they are full, and again while single changes replace batched
 * ones.
 */
async function fillLogs(testbed: Testbed): Promise<void> {
  const cluster = testbed.clusters[0]!;
  for (const kind of KINDS) {
    for (let done = 0; done < FILLINGS; done++) await cluster.store(kind, 'filler', FILLERS);
    await cluster.etcd.deleteUnder(cluster.folderOf(kind, 'filler'));
    await expectEqual(testbed, cluster, [kind]);
  }
}

/** Runs the rounds, and takes a sample after each one that follows the last `kill -9`. */
export async function soak(
  testbed: Testbed,
  plan: Step[][],
  report: (event: Outcome | Sample) => void,
): Promise<Result> {
  const { clusters, fleetglass } = testbed;
  const outcomes: Outcome[] = [];
  const samples: Sample[] = [];
  const lastKill = plan.findLastIndex((round) =>
    round.some(({ name }) => name === 'killed-process'),
  );
  const firstSampled = Math.max(lastKill, 0);

  await expectRecovered(testbed, clusters);
  for (const [index, round] of plan.entries()) {
    await runRound(testbed, round, (outcome) => {
      outcomes.push(outcome);
      report(outcome);
    });
    if (index < firstSampled) continue;
    await fillLogs(testbed);
    await expectRecovered(testbed, clusters);
    samples.push({ ...(await fleetglass.usage()), faults: outcomes.length });
    report(samples.at(-1)!);
  }
  return {
    outcomes,
    samples,
    writes: clusters.reduce((sum, { writer }) => sum + writer.writes, 0),
  };
}
