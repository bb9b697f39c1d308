import { Refusal } from '@/lib/actions/refusals';
import { isKubeObject, valueAt, type KubeObject } from '@/lib/kube/object';
import type { Plan, Subject } from './operation';

/** What a cluster deletes before the object itself goes. */
const CONTENTS: Record<string, string> = {
  namespaces: 'everything in it',
  'customresourcedefinitions.apiextensions.k8s.io': 'every object of its kind',
};

export function evict({ live }: Subject): Plan {
  const { name, namespace, ownerReferences } = live.metadata;
  const body = {
    apiVersion: 'policy/v1',
    kind: 'Eviction',
    metadata: { name, namespace },
    deleteOptions: deleteOptions(live),
  };
  const isOwned = ownerReferences?.some(({ controller }) => controller);
  const evicted = isOwned ? 'It is evicted.' : 'It is evicted, and no controller replaces it.';
  const summary = [evicted, heldBy(live)].join(' ').trim();
  return { write: { method: 'POST', subresource: 'eviction', body }, summary };
}

export function remove({ target, live }: Subject): Plan {
  const summaryOf = (object: KubeObject): string => {
    const contents = CONTENTS[target.kind];
    if (contents) {
      const terminating = `It is Terminating until ${contents} has been deleted.`;
      return [terminating, heldBy(live)].join(' ').trim();
    }
    const grace = Number(valueAt(object, 'metadata', 'deletionGracePeriodSeconds'));
    const stopping = grace > 0 && `It is Terminating, and has ${grace} s to stop.`;
    return heldBy(object) || stopping || 'It is deleted, with whatever it owns.';
  };
  return {
    write: { method: 'DELETE', body: deleteOptions(live) },
    summary: summaryOf(live),
    // The answer is the object if that stays for now, and otherwise mostly a Status.
    report: (answer) => summaryOf(isKubeObject(answer) ? answer : live),
  };
}

function heldBy({ metadata: { finalizers = [] } }: KubeObject): string {
  if (finalizers.length === 0) return '';
  const noun = finalizers.length > 1 ? 'finalizers' : 'finalizer';
  return `It stays Terminating, held by the ${noun} ${finalizers.join(', ')}.`;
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
