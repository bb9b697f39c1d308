import { hasStatus, sentenceOf } from '@/lib/actions/refusals';
import type { Address, Remote } from '@/lib/actions/remote';
import type { ActionOf, ActionTarget, DrainedPod, DrainOption } from '@/lib/api/features/actions';
import { listSome } from '@/lib/clusters/status';
import { listAt, textAt, valueAt, type KubeObject } from '@/lib/kube/object';
import { escapeFieldValue } from '@/lib/kube/selectors/field-selector';

export const EVICTIONS_AT_ONCE = 8;

const LOSSES: Record<DrainOption, string> = {
  force: 'No controller would replace it.',
  deleteEmptyDirData: 'The data in its emptyDir volume would be lost.',
};

const NEEDS: Record<DrainOption, string> = {
  force: 'Pods without a controller need the option force',
  deleteEmptyDirData: 'Pods with an emptyDir volume need the option deleteEmptyDirData',
};

/** A pod on the node, and what the drain does with it. */
export interface NodePod {
  object: KubeObject;
  address: Required<Pick<Address, 'kind' | 'namespace' | 'name'>>;
  shown: DrainedPod;
}

export async function podsOn(
  node: string,
  action: ActionOf<'drain'>,
  remote: Remote,
): Promise<NodePod[]> {
  const selector = `spec.nodeName=${escapeFieldValue(node)}`;
  const pods = await remote.list({ kind: 'pods', namespace: '' }, '', selector);
  return pods.map((object) => {
    const { namespace = '', name } = object.metadata;
    const shown = { namespace, name, ...fateOf(object, action) };
    return { object, address: { kind: 'pods', namespace, name }, shown };
  });
}

export function leavingOf(pods: NodePod[]): NodePod[] {
  return pods.filter(({ shown }) => shown.state !== 'skip');
}

/** The rules of `kubectl drain --ignore-daemonsets`. */
function fateOf(
  pod: KubeObject,
  action: ActionOf<'drain'>,
): Omit<DrainedPod, 'namespace' | 'name'> {
  const { annotations = {}, ownerReferences, deletionTimestamp } = pod.metadata;
  const controller = ownerReferences?.find((owner) => owner.controller);
  if ('kubernetes.io/config.mirror' in annotations) {
    return { state: 'skip', message: 'It is a mirror pod, which only its kubelet can remove.' };
  }
  if (['Succeeded', 'Failed'].includes(textAt(pod, 'status', 'phase'))) {
    return { state: 'evict', message: 'It has finished.' };
  }
  if (controller?.kind === 'DaemonSet') {
    return { state: 'skip', message: `The DaemonSet ${controller.name} runs it on this node.` };
  }
  if (deletionTimestamp) return { state: 'evict', message: 'It is already being deleted.' };
  const hasEmptyDir = listAt(pod, 'spec', 'volumes').some((one) => valueAt(one, 'emptyDir'));
  const needs: DrainOption[] = [];
  if (!controller) needs.push('force');
  if (hasEmptyDir) needs.push('deleteEmptyDirData');
  if (needs.length === 0) {
    return {
      state: 'evict',
      message: `It belongs to the ${controller!.kind} ${controller!.name}.`,
    };
  }
  const state = needs.every((option) => action[option]) ? 'evict' : 'refused';
  return { state, message: needs.map((option) => LOSSES[option]).join(' '), needs };
}

export function namesOf(pods: NodePod[]): string {
  return listSome(pods.map(({ shown }) => `${shown.namespace}/${shown.name}`));
}

export function countOfPods({ length }: unknown[]): string {
  return length === 1 ? '1 pod' : `${length} pods`;
}

/** Says which options the drain lacks for these pods, or is empty. */
export function missingOptions(pods: NodePod[], action: ActionOf<'drain'>): string {
  return (Object.keys(NEEDS) as DrainOption[])
    .filter((option) => !action[option])
    .flatMap((option) => {
      const needing = pods.filter(({ shown }) => shown.needs?.includes(option));
      return needing.length > 0 ? `${NEEDS[option]}: ${namesOf(needing)}.` : [];
    })
    .join(' ');
}

/** Says why a run may not evict these pods, or is empty. An option covers only the pods that the dry run showed. */
export function objectionTo(
  pods: NodePod[],
  action: ActionOf<'drain'>,
  { podUids }: ActionTarget,
): string {
  const missing = missingOptions(pods, action);
  if (missing || !podUids) return missing;
  const unseen = pods.filter(
    ({ object, shown }) => shown.needs && !podUids.includes(object.metadata.uid ?? ''),
  );
  if (unseen.length === 0) return '';
  return `The dry run did not show these pods, which would be lost or lose data: ${namesOf(unseen)}. Repeat it to review them.`;
}

/** The budget that refused an eviction, and the cluster's sentence about it. */
export function blockingBudget(error: unknown): { name: string; message: string } | undefined {
  const found = hasStatus(error, 429) && /The disruption budget (\S+) .*/.exec(sentenceOf(error));
  return found ? { name: found[1]!, message: found[0] } : undefined;
}
