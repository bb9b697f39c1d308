import pLimit from 'p-limit';
import { cordon } from '@/lib/actions/planners';
import { evictionOf } from '@/lib/actions/planners/removal';
import { DryRuns, orExpected } from '@/lib/actions/preview';
import { oneAtATime, type Procedure, type Review, type Writing } from '@/lib/actions/procedure';
import { readTarget } from '@/lib/actions/attempt';
import { auditedWrite } from '@/lib/actions/audited-write';
import { hasStatus, Refusal, sentenceOf } from '@/lib/actions/refusals';
import type { Remote } from '@/lib/actions/remote';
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
  missingOptions,
  namesOf,
  type NodePod,
  podsOn,
} from './pods';

type Drain = ActionOf<'drain'>;

const BUDGETS = 'poddisruptionbudgets.policy';
const NOTHING_TO_DO = 'It is cordoned, and has no pod to evict.';

export function drain(action: Drain): Procedure {
  return {
    preview: (targets, review) => new DryRuns().of(targets, (one) => preview(action, one, review)),
    stages: oneAtATime,
    write: (target, writing) => run(action, target, writing),
  };
}

async function readNode(action: Drain, target: ActionTarget, remote: Remote) {
  const live = await readTarget('drain', remote, target);
  const isCordoned = valueAt(live, 'spec', 'unschedulable') === true;
  const cordoning = isCordoned ? undefined : cordon({ target, live, remote }).write;
  return { live, cordoning, pods: await podsOn(target.name, action, remote) };
}

const leavingOf = (pods: NodePod[]): NodePod[] =>
  pods.filter(({ shown }) => shown.state !== 'skip');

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
  const found = {
    target: { ...target, uid: live.metadata.uid },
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

async function run(action: Drain, target: ActionTarget, writing: Writing): Promise<TargetResult> {
  const { remote } = writing;
  const { timeoutSeconds = DRAIN_TIMEOUT_SECONDS } = action;
  return auditedWrite('drain', target, writing, async (send, begin) => {
    const { cordoning, pods: earlier } = await readNode(action, target, remote);
    const missing = missingOptions(earlier, action);
    if (missing) throw new Refusal(missing);
    if (!cordoning && leavingOf(earlier).length === 0)
      throw new Refusal(NOTHING_TO_DO, 'unchanged');
    const detail = `Cordons it and evicts ${countOfPods(leavingOf(earlier))}.`;
    begin(detail);
    if (cordoning) await send(target, cordoning, detail);
    try {
      // Until the cordon, more pods could be scheduled here.
      const pods = cordoning ? await podsOn(target.name, action, remote) : earlier;
      const lacking = missingOptions(pods, action);
      if (lacking) throw new Refusal(lacking);
      await evictAll(target, pods, timeoutSeconds, writing);
      return { message: `Drained: it is cordoned, and ${countOfPods(leavingOf(pods))} left it.` };
    } catch (error) {
      throw new Refusal(`${sentenceOf(error)} The node stays cordoned.`);
    }
  });
}
