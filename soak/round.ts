import { messageOf } from '@/lib/api/errors';
import { Random } from '@/lib/demo/random';
import { expectLive, expectMarked } from './checks/coverage';
import { expectEqual } from './checks/equality';
import type { SoakCluster } from './clusters/cluster';
import { faultNamed, type FaultName } from './faults';
import type { FaultContext } from './faults/fault';
import type { Step } from './plan';
import type { Testbed } from './testbed';

/** The timings of a fault that Fleetglass recovered from. */
export interface Outcome {
  name: FaultName;
  cluster: string | undefined;
  /**
   * The time from the outage until every view reported it, if the fault makes a cluster
   * unreachable.
   */
  markedMs: number | undefined;
  /** The time from the end of the fault until every view was live and equal to the cluster. */
  recoveredMs: number;
}

/** The writes between the two checks prove that the watches work again, and not only the lists. */
export async function expectRecovered(testbed: Testbed, clusters: SoakCluster[]): Promise<void> {
  await Promise.all(
    clusters.map(async (cluster) => {
      await expectLive(testbed, cluster);
      await cluster.writer.turnOver();
      await expectEqual(testbed, cluster);
      await expectLive(testbed, cluster);
    }),
  );
}

async function runFault(
  testbed: Testbed,
  { name, seed }: Step,
  cluster?: SoakCluster,
): Promise<Outcome> {
  const fault = faultNamed(name);
  let markedMs: number | undefined;
  const context: FaultContext = {
    ...testbed,
    random: new Random(seed),
    async cutOff(lost, cause) {
      const start = performance.now();
      await cause();
      await expectMarked(testbed, lost);
      markedMs = performance.now() - start;
    },
  };
  try {
    await ('onCluster' in fault ? fault.onCluster(cluster!, context) : fault.onProduct(context));
    const end = performance.now();
    await expectRecovered(testbed, cluster ? [cluster] : testbed.clusters);
    return { name, cluster: cluster?.name, markedMs, recoveredMs: performance.now() - end };
  } catch (error) {
    const log = testbed.fleetglass.product.output().trim().split('\n').slice(-5).join('\n');
    const what = `${name}${cluster ? ` on ${cluster.name}` : ''}: ${messageOf(error)}`;
    throw new Error(`${what}\nThe end of Fleetglass's log:\n${log}`, { cause: error });
  }
}

/**
 * Each cluster takes the next fault that suits it as soon as it has recovered from the last. Then
 * the faults of Fleetglass itself run one by one. The first failed check throws.
 */
export async function runRound(
  testbed: Testbed,
  steps: Step[],
  onOutcome: (outcome: Outcome) => void,
): Promise<void> {
  const waiting = [...steps];
  const takeFor = ({ traits }: SoakCluster): Step | undefined => {
    const index = waiting.findIndex(({ name }) => {
      const fault = faultNamed(name);
      return 'onCluster' in fault && (fault.suits?.(traits) ?? true);
    });
    return index < 0 ? undefined : waiting.splice(index, 1)[0];
  };
  await Promise.all(
    testbed.clusters.map(async (cluster) => {
      for (let step; (step = takeFor(cluster));) onOutcome(await runFault(testbed, step, cluster));
    }),
  );
  for (const step of waiting) onOutcome(await runFault(testbed, step));
}
