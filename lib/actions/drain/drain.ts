import pLimit from 'p-limit';
import { cordon } from '@/lib/actions/planners';
import { evictionOf } from '@/lib/actions/planners/removal';
import { DryRuns, orExpected } from '@/lib/actions/preview';
import {
  oneAtATime,
  type Preparation,
  type Procedure,
  type Review,
  type Writing,
} from '@/lib/actions/procedure';
import { readTarget } from '@/lib/actions/attempt';
import { auditedWrite } from '@/lib/actions/audited-write';
import { hasStatus, Refusal, sentenceOf } from '@/lib/actions/refusals';
import type { Remote, Write } from '@/lib/actions/remote';
import type {
  ActionOf,
  ActionTarget,
  OwnerWarning,
  TargetPreview,
  TargetResult,
} from '@/lib/api/features/actions';
import { DRAIN_TIMEOUT_SECONDS } from '@/lib/api/values/actions';
import { valueAt } from '@/lib/kube/object';
import { evictAll } from './evictions';
import {
  blockingBudget,
  countOfPods,
  EVICTIONS_AT_ONCE,
  leavingOf,
  missingOptions,
  namesOf,
  type NodePod,
  objectionTo,
  podsOn,
} from './pods';

type Drain = ActionOf<'drain'>;

const BUDGETS = 'poddisruptionbudgets.policy';
const NOTHING_TO_DO = 'It is cordoned, and has no pod to evict.';
const STAYS_CORDONED = 'The node stays cordoned.';
const CORDON_DETAIL = 'Marked unschedulable, for a drain.';

export function drain(action: Drain): Procedure {
  const cordoned = new Set<ActionTarget>();
  return {
    preview: (targets, review) => new DryRuns().of(targets, (one) => preview(action, one, review)),
    stages: oneAtATime,
    async prepare(targets, writing) {
      const preparation = await cordonAll(action, targets, writing);
      for (const target of preparation.leftovers.keys()) cordoned.add(target);
      return preparation;
    },
    write: (target, writing) => run(action, target, cordoned.has(target), writing),
  };
}

async function readNode(action: Drain, target: ActionTarget, remote: Remote) {
  const live = await readTarget('drain', remote, target);
  const isCordoned = valueAt(live, 'spec', 'unschedulable') === true;
  const cordoning = isCordoned ? undefined : cordon({ target, live, remote }).write;
  return { live, cordoning, pods: await podsOn(target.name, action, remote) };
}

async function preview(
  action: Drain,
  target: ActionTarget,
  { remote }: Review,
): Promise<TargetPreview> {
  const { live, cordoning, pods } = await readNode(action, target, remote);
  const answer = cordoning && (await orExpected(remote.dryRun(target, cordoning), () => undefined));
  const leaving = leavingOf(pods);
  const budgets = await pLimit(EVICTIONS_AT_ONCE).map(leaving, (pod) =>
    tryEviction(pod, target, remote),
  );
  const podUids = pods
    .filter(({ shown }) => shown.needs)
    .flatMap(({ object }) => object.metadata.uid ?? []);
  const found = {
    target: { ...target, uid: live.metadata.uid, podUids },
    changes: cordoning ? [{ path: 'spec.unschedulable', before: null, after: 'true' }] : [],
    warnings: [
      ...(answer?.warnings ?? []).map((message) => ({ message })),
      ...new Map(budgets.flat().map((warning) => [warning.message, warning])).values(),
    ],
    pods: pods.map(({ shown }) => shown),
  };
  const refused = pods.filter(({ shown }) => shown.state === 'refused');
  if (refused.length > 0) {
    const message =
      missingOptions(pods, action) || `The cluster would not evict ${namesOf(refused)}.`;
    return { ...found, state: 'failed', message };
  }
  if (!cordoning && leaving.length === 0)
    return { ...found, state: 'unchanged', message: NOTHING_TO_DO };
  const start = cordoning ? 'Would be cordoned' : 'It is cordoned';
  const evicted =
    leaving.length > 0 ? `${countOfPods(leaving)} would be evicted` : 'has no pod to evict';
  return { ...found, state: 'ready', message: `${start}, and ${evicted}.` };
}

/** Marks a pod whose eviction the cluster would refuse now, and returns a warning if a budget is why. */
async function tryEviction(
  { object, address, shown }: NodePod,
  { cluster }: ActionTarget,
  remote: Remote,
): Promise<OwnerWarning[]> {
  if (object.metadata.deletionTimestamp) return [];
  try {
    await remote.dryRun(address, evictionOf(object));
    return [];
  } catch (error) {
    if (hasStatus(error, 404) || hasStatus(error, 409)) return [];
    const budget = blockingBudget(error);
    if (shown.state === 'evict') {
      shown.state = budget ? 'blocked' : 'refused';
      shown.message = budget?.message ?? sentenceOf(error);
    }
    if (!budget) return [];
    const owner = { cluster, kind: BUDGETS, namespace: address.namespace, name: budget.name };
    return [{ message: `${budget.message} The drain would wait for it.`, owner }];
  }
}

/**
 * Cordons every node before the first eviction, so that no pod moves to a node that is drained next.
 * If one of them could not be drained, none is cordoned.
 */
async function cordonAll(
  action: Drain,
  targets: ActionTarget[],
  writing: Writing,
): Promise<Preparation> {
  const { remote, cancelled } = writing;
  const leftovers: Preparation['leftovers'] = new Map();
  const cordonings = new Map<ActionTarget, Write>();
  for (const target of targets) {
    if (cancelled.aborted) return { leftovers };
    try {
      const { cordoning, pods } = await readNode(action, target, remote);
      const objection = objectionTo(pods, action, target);
      if (objection) throw new Refusal(objection);
      if (cordoning) cordonings.set(target, cordoning);
    } catch (error) {
      return { failure: { target, outcome: 'failed', message: sentenceOf(error) }, leftovers };
    }
  }
  for (const [target, cordoning] of cordonings) {
    if (cancelled.aborted) break;
    const result = await auditedWrite('cordon', target, writing, async (send) => {
      await send(target, cordoning, CORDON_DETAIL);
      return { message: CORDON_DETAIL };
    });
    if (result.outcome !== 'done') return { failure: result, leftovers };
    leftovers.set(target, { message: STAYS_CORDONED, staysCordoned: true });
  }
  return { leftovers };
}

async function run(
  action: Drain,
  target: ActionTarget,
  wasCordonedByRun: boolean,
  writing: Writing,
): Promise<TargetResult> {
  const { remote } = writing;
  const { timeoutSeconds = DRAIN_TIMEOUT_SECONDS } = action;
  let isCordoned = wasCordonedByRun;
  const result = await auditedWrite('drain', target, writing, async (send, begin) => {
    const { cordoning, pods: earlier } = await readNode(action, target, remote).catch(
      (error: unknown) => {
        // The node has been deleted or replaced.
        if (error instanceof Refusal) isCordoned = false;
        throw error;
      },
    );
    if (!cordoning && !wasCordonedByRun && leavingOf(earlier).length === 0)
      throw new Refusal(NOTHING_TO_DO, 'unchanged');
    // Someone may have uncordoned it while it waited for its turn, and let more pods onto it.
    isCordoned = !cordoning;
    const detail = `Evicts ${countOfPods(leavingOf(earlier))}.`;
    await begin(detail);
    if (cordoning) await send(target, cordoning, detail);
    isCordoned = true;
    const pods = cordoning ? await podsOn(target.name, action, remote) : earlier;
    const objection = objectionTo(pods, action, target);
    if (objection) throw new Refusal(objection);
    await evictAll(target, pods, timeoutSeconds, writing);
    return { message: `Drained: it is cordoned, and ${countOfPods(leavingOf(pods))} left it.` };
  });
  if (result.outcome !== 'failed' || !isCordoned) return result;
  return { ...result, message: `${STAYS_CORDONED} ${result.message}`, staysCordoned: true };
}
