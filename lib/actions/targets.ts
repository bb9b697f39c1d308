import { isActionFor, type ActionTarget, type ActionType } from '@/lib/api/actions';
import { ApiError } from '@/lib/api/errors';
import { compareText } from '@/lib/kube/text';
import type { Readers } from '@/lib/query/readers';
import { NO_API_SERVER } from '@/lib/sources/cluster-config';

/** Each target once, with its kind's id, cluster by cluster. Throws if any makes no sense. */
export async function resolveTargets(
  readers: Pick<Readers, 'clusters' | 'findKind'>,
  type: ActionType,
  given: ActionTarget[],
): Promise<ActionTarget[]> {
  const targets = new Map<string, ActionTarget>();
  for (const target of given) {
    const { cluster, name } = target;
    const { catalog, capabilities } = readers.clusters.get(cluster);
    if (!capabilities.writes) {
      throw new ApiError('forbidden', `"${cluster}" ${NO_API_SERVER}, so it cannot be changed.`);
    }
    const info = await readers.findKind(target.kind);
    const { namespaced } = catalog?.resources.get(info.id) ?? info;
    const kind = info.id;
    const namespace = namespaced ? target.namespace : '';
    if (!isActionFor(type, info))
      throw new ApiError('bad-request', `"${type}" is not for ${kind}.`);
    if (namespaced && !namespace) {
      throw new ApiError('bad-request', `"${name}" needs a namespace: ${kind} are namespaced.`);
    }
    targets.set(JSON.stringify([cluster, kind, namespace, name]), { ...target, kind, namespace });
  }
  return [...targets.values()].sort((left, right) => compareText(left.cluster, right.cluster));
}
