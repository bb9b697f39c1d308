import { Command, InvalidArgumentError, Option } from 'commander';
import { cpus, totalmem } from 'node:os';
import { messageOf } from '@/lib/api/errors';
import { traitsOf } from './clusters/cluster';
import { FAULT_NAMES, type FaultName } from './faults';
import { planOf } from './plan';
import { describe, problemsIn, toMarkdown } from './report';
import { soak } from './soak';
import { withTestbed } from './testbed';

/** At the end of a round every cluster waits for the slowest, so rounds should be long. */
const FAULTS_PER_ROUND = 100;

const between = (least: number, most: number) => (text: string) => {
  const number = Number(text);
  if (Number.isInteger(number) && number >= least && number <= most) return number;
  throw new InvalidArgumentError(`Give a whole number from ${least} to ${most}.`);
};

const { seed, faults, members, only } = new Command('npm run soak --')
  .option('--seed <text>', 'decides the faults, their order and the writes', '7420')
  .option('--faults <count>', 'how many to inject', between(1, 100_000), 500)
  // A kind needs a second cluster to outlive its CRD, and all its objects must fit in one window.
  .option('--members <count>', 'how many API servers to run', between(2, 8), 8)
  .addOption(new Option('--only <kinds...>', 'what to inject').choices(FAULT_NAMES))
  .parse()
  .opts<{ seed: string; faults: number; members: number; only?: FaultName[] }>();

const start = performance.now();
const minutes = (): string => ((performance.now() - start) / 60_000).toFixed(1);
const rounds = Math.max(Math.round(faults / FAULTS_PER_ROUND), 2);
const plan = planOf(seed, only ?? FAULT_NAMES, faults, rounds);
const traits = Array.from({ length: members }, (_, index) => traitsOf(index));

try {
  const result = await withTestbed(traits, seed, (testbed) =>
    soak(testbed, plan, (event) => console.error(`${minutes()} min  ${describe(event)}`)),
  );
  const problems = problemsIn(result);
  const memory = `${Math.round(totalmem() / 2 ** 30)} GiB`;
  console.log(
    `Seed ${seed}: ${result.outcomes.length} faults and ${result.writes} writes on ${members} members`,
    `in ${minutes()} min. ${cpus().length} × ${cpus()[0]?.model}, ${memory}, Node ${process.version}.`,
  );
  console.log(`\n${toMarkdown(result)}`);
  if (problems.length > 0) throw new Error(problems.join('\n'));
  console.log('Every check passed.');
} catch (error) {
  console.log(`FAILED with seed ${seed}: ${messageOf(error)}`);
  // Checks of other clusters may still be waiting.
  process.exit(1);
}
