import { Refusal } from '@/lib/actions/refusals';
import type { Write } from '@/lib/actions/remote';
import { CRDS } from '@/lib/clusters/default-kinds';
import { isKubeObject, valueAt, type KubeObject } from '@/lib/kube/object';
import type { Plan, LiveTarget } from './planner';

/** What a cluster deletes before the object itself goes. */
const CONTENTS: Record<string, string> = {
  namespaces: 'everything in it',
  [CRDS]: 'every object of its kind',
};

/** How a dry run and a run each say what happens to the object. */
const WOULD = { evicted: 'Would be evicted', deleted: 'Would be deleted', stays: 'It would stay' };
const DID = { evicted: 'Evicted', deleted: 'Deleted', stays: 'It stays' };

type Wording = typeof DID;

/** Throws a Refusal if the pod is already being deleted. */
export function evictionOf(pod: KubeObject): Write {
  const { name, namespace } = pod.metadata;
  const body = {
    apiVersion: 'policy/v1',
    kind: 'Eviction',
    metadata: { name, namespace },
    deleteOptions: deleteOptions(pod),
  };
  return { method: 'POST', subresource: 'eviction', body };
}

export function evict({ live }: LiveTarget): Plan {
  const isOwned = live.metadata.ownerReferences?.some(({ controller }) => controller);
  const describe = (wording: Wording): string => {
    const evicted = `${wording.evicted}.${isOwned ? '' : ' It has no controller to replace it.'}`;
    return [evicted, heldBy(live, wording)].join(' ').trim();
  };
  return {
    write: evictionOf(live),
    summary: 'Evicts the pod.',
    forecast: () => describe(WOULD),
    report: () => describe(DID),
  };
}

export function remove({ target, live }: LiveTarget): Plan {
  const describe = (answer: unknown, wording: Wording): string => {
    const contents = CONTENTS[target.kind];
    if (contents) {
      const terminating = `${wording.stays} Terminating until ${contents} has been deleted.`;
      return [terminating, heldBy(live, wording)].join(' ').trim();
    }
    // The answer is the object if that stays for now, and otherwise mostly a Status.
    const object = isKubeObject(answer) ? answer : live;
    const grace = Number(valueAt(object, 'metadata', 'deletionGracePeriodSeconds'));
    const stopping = grace > 0 && `${wording.stays} Terminating, with ${grace} s to stop.`;
    return heldBy(object, wording) || stopping || `${wording.deleted}, with whatever it owns.`;
  };
  return {
    write: { method: 'DELETE', body: deleteOptions(live) },
    summary: 'Deletes it, with whatever it owns.',
    forecast: (answer) => describe(answer, WOULD),
    report: (answer) => describe(answer, DID),
  };
}

function heldBy({ metadata: { finalizers = [] } }: KubeObject, { stays }: Wording): string {
  if (finalizers.length === 0) return '';
  const noun = finalizers.length > 1 ? 'finalizers' : 'finalizer';
  return `${stays} Terminating, held by the ${noun} ${finalizers.join(', ')}.`;
}

function deleteOptions({ metadata }: KubeObject): object {
  if (metadata.deletionTimestamp) {
    const waits = metadata.finalizers?.length
      ? `, and waits for ${metadata.finalizers.join(', ')}`
      : '';
    throw new Refusal(`It is already being deleted${waits}.`, 'unchanged');
  }
  // As in kubectl. Without it, a Job's pods would be left behind.
  return { preconditions: { uid: metadata.uid }, propagationPolicy: 'Background' };
}
