import { ApiError } from '@/lib/api/errors';
import type { ActionTarget, ActionType } from '@/lib/api/features/actions';
import { isActionFor } from '@/lib/api/values/action-kinds';
import { targetKey } from '@/lib/api/values/actions';
import type { Cluster } from '@/lib/clusters/cluster';
import type { Clusters } from '@/lib/clusters/cluster-set';
import { compareText } from '@/lib/kube/text';
import type { Readers } from '@/lib/query/readers';
import { NO_API_SERVER } from '@/lib/sources/cluster-config';

/** Throws if there is no such cluster, or it takes no writes. */
export function writableCluster(clusters: Clusters, name: string): Cluster {
  const cluster = clusters.get(name);
  if (cluster.capabilities.writes) return cluster;
  throw new ApiError('forbidden', `"${name}" ${NO_API_SERVER}, so it cannot be changed.`);
}

/**
 * Removes duplicates, resolves each kind to its id and groups the targets by cluster. Throws for an
 * invalid target.
 */
export async function resolveTargets(
  readers: Pick<Readers, 'clusters' | 'findKind'>,
  type: ActionType,
  given: ActionTarget[],
): Promise<ActionTarget[]> {
  const targets = new Map<string, ActionTarget>();
  for (const target of given) {
    const { cluster, name } = target;
    const { catalog } = writableCluster(readers.clusters, cluster);
    const info = await readers.findKind(target.kind);
    const { namespaced } = catalog?.resources.get(info.id) ?? info;
    const kind = info.id;
    const namespace = namespaced ? target.namespace : '';
    if (!isActionFor(type, info))
      throw new ApiError('bad-request', `"${type}" is not for ${kind}.`);
    if (namespaced && !namespace) {
      throw new ApiError('bad-request', `"${name}" needs a namespace: ${kind} are namespaced.`);
    }
    targets.set(targetKey({ cluster, kind, namespace, name }), { ...target, kind, namespace });
  }
  return [...targets.values()].sort((left, right) => compareText(left.cluster, right.cluster));
}
