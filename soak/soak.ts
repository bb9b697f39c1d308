import { expectEqual } from './checks/equality';
import { KINDS } from './kinds';
import { expectRecovered, performAct, type Outcome } from './perform';
import type { Step } from './plan';
import type { Usage } from './product/subject';
import type { Stage } from './stage';

export interface Sample extends Usage {
  /** How many had been injected by then. */
  faults: number;
}

export interface Result {
  outcomes: Outcome[];
  /** All of one process: the last that was started. */
  samples: Sample[];
  writes: number;
}

/** Together more than the 8,192 entries of a kind's log. */
const FILLERS = 128;
const FILLINGS = 65;

/**
 * Gives every sample logs of the same content. They are bounded, but grow as a leak does until they
 * are full, and again while changes that came singly replace ones that came in batches.
 */
async function fillLogs(stage: Stage): Promise<void> {
  const member = stage.members[0]!;
  for (const kind of KINDS) {
    for (let done = 0; done < FILLINGS; done++) await member.store(kind, 'filler', FILLERS);
    await member.etcd.deleteUnder(member.folderOf(kind, 'filler'));
    await expectEqual(stage, member, [kind]);
  }
}

/** Runs the acts, and from the last `kill -9` on takes a sample after each. */
export async function soak(
  stage: Stage,
  plan: Step[][],
  tell: (event: Outcome | Sample) => void,
): Promise<Result> {
  const { members, subject } = stage;
  const outcomes: Outcome[] = [];
  const samples: Sample[] = [];
  const lastKill = plan.findLastIndex((act) => act.some(({ name }) => name === 'killed-process'));
  const firstSampled = Math.max(lastKill, 0);

  await expectRecovered(stage, members);
  for (const [index, act] of plan.entries()) {
    await performAct(stage, act, (outcome) => {
      outcomes.push(outcome);
      tell(outcome);
    });
    if (index < firstSampled) continue;
    await fillLogs(stage);
    await expectRecovered(stage, members);
    samples.push({ ...(await subject.usage()), faults: outcomes.length });
    tell(samples.at(-1)!);
  }
  return { outcomes, samples, writes: members.reduce((sum, { writer }) => sum + writer.writes, 0) };
}
