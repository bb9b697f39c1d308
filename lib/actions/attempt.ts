import type { ActionTarget, ActionType } from '@/lib/api/features/actions';
import type { KubeObject } from '@/lib/kube/object';
import { holdsSecret } from '@/lib/kube/secrets/secret';
import { SourceError } from '@/lib/sources/source-error';
import type { Planner, Plan, LiveTarget } from './planners/planner';
import { hasStatus, Refusal } from './refusals';
import type { Remote } from './remote';

/** How often an object may change between our read and our write before we give up. */
const TRIES = 6;

/** Whether the action's aim is that the object goes. */
export function isRemoval(type: ActionType): boolean {
  return type === 'delete' || type === 'evict' || type === 'remove-finalizer';
}

export interface Job {
  type: ActionType;
  planner: Planner;
}

/**
 * Reads the object, plans its write and sends it. It starts over if the object has changed
 * meanwhile.
 */
export async function attempt<Result>(
  { type, planner }: Job,
  remote: Remote,
  target: ActionTarget,
  send: (plan: Plan, liveTarget: LiveTarget) => Promise<Result>,
): Promise<Result> {
  for (let tries = 1; ; tries++) {
    const live = await readTarget(type, remote, target);
    const liveTarget = { target, live, remote };
    let plan: Plan | undefined;
    try {
      plan = await planner(liveTarget);
      return await send(
        { ...plan, write: { ...plan.write, holdsSecret: holdsSecret(live) } },
        liveTarget,
      );
    } catch (error) {
      // With its uid, the target can be passed to a run like any other that a preview returns.
      if (error instanceof Refusal) error.pinned.uid = live.metadata.uid;
      if (!plan) throw error;
      if (hasStatus(error, 409) && tries < TRIES) continue;
      if (error instanceof SourceError && plan.explain) error.message = plan.explain(error.message);
      throw error;
    }
  }
}

/** Throws a Refusal if the object is gone, or a new one has its name. */
export async function readTarget(
  type: ActionType,
  remote: Remote,
  target: ActionTarget,
): Promise<KubeObject> {
  const removes = isRemoval(type);
  const live = await remote.get(target).catch((error: unknown) => {
    if (!hasStatus(error, 404)) throw error;
    throw removes
      ? new Refusal('It is already gone.', 'unchanged')
      : new Refusal('It does not exist.');
  });
  if (target.uid && live.metadata.uid !== target.uid) {
    const message = 'It was deleted. A new object has its name, and is left alone.';
    throw new Refusal(message, removes ? 'unchanged' : 'failed');
  }
  return live;
}
