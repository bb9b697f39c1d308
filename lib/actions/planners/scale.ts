import { hasStatus, Refusal } from '@/lib/actions/refusals';
import { messageOf } from '@/lib/api/errors';
import { valueAt, type KubeObject } from '@/lib/kube/object';
import { atVersionOf, patchWith, type Planner, type LiveTarget } from './planner';

/** How an API server refuses to read the Scale of a custom resource that it would still patch. */
const UNSET = /spec replicas field .* does not exist/;

/** A Scale leaves out a count of zero. */
export function withReplicas(scale: KubeObject): KubeObject {
  return { ...scale, spec: { replicas: valueAt(scale, 'spec', 'replicas') ?? 0 } };
}

async function currentScale({ target, live, remote }: LiveTarget): Promise<KubeObject> {
  try {
    return withReplicas(await remote.get({ ...target, subresource: 'scale' }));
  } catch (error) {
    if (!hasStatus(error, 500) || !UNSET.test(messageOf(error))) throw error;
    const { name, resourceVersion } = live.metadata;
    return { metadata: { name, resourceVersion }, spec: {} };
  }
}

/** Scales through the subresource, which a role may allow without allowing edits. */
export function scale(replicas: number): Planner {
  return async (liveTarget) => {
    const { target, live, remote } = liveTarget;
    if (!remote.scales(target.kind)) {
      throw new Refusal('It cannot be scaled: its kind has no scale subresource in this cluster.');
    }
    const current = await currentScale(liveTarget);
    const before = { ...current, metadata: { ...current.metadata, uid: live.metadata.uid } };
    const count = valueAt(before, 'spec', 'replicas');
    const from = typeof count === 'number' ? count : null;
    const pinned = { fromReplicas: from };
    if (from === replicas) throw new Refusal('There is nothing to change.', 'unchanged', pinned);
    const reviewed = target.fromReplicas;
    if (reviewed !== undefined && reviewed !== from) {
      const message = `Replicas went from ${reviewed ?? 'unset'} to ${from ?? 'unset'} after the dry run.`;
      throw new Refusal(message, 'conflict');
    }
    const change = `from ${from ?? 'unset'} to ${replicas}`;
    const patch = {
      ...patchWith(before, { spec: { replicas } }, `Replicas go ${change}.`),
      forecast: () => `Replicas would go ${change}.`,
    };
    // If the object changes before the write arrives, the count is read and compared again.
    const plan = reviewed === undefined ? patch : atVersionOf(before, patch);
    return { ...plan, pinned, write: { ...plan.write, subresource: 'scale' } };
  };
}
