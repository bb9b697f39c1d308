import type { ClusterAffinity, Expression } from '@/lib/api/features/registries';
import { requirementsOf } from '@/lib/formats/label-selectors';
import { matchesLabels } from '@/lib/kube/selectors/label-selector';
import type { ClusterConfig } from '@/lib/sources/cluster-config';

export type Located = Pick<ClusterConfig, 'name' | 'labels' | 'topology'>;

export function isTargeted(affinity: ClusterAffinity | undefined, cluster: Located): boolean {
  const { exclude, clusterNames, labelSelector, fieldSelector } = affinity ?? {};
  return (
    !exclude?.includes(cluster.name) &&
    (!clusterNames?.length || clusterNames.includes(cluster.name)) &&
    matchesLabels(requirementsOf(labelSelector), cluster.labels ?? {}) &&
    (fieldSelector?.matchExpressions ?? []).every((one) => holdsFor(cluster, one))
  );
}

/** A cluster in several zones is `In` if any of them is named, and `NotIn` if none is. */
function holdsFor(cluster: Located, { key, operator, values }: Expression): boolean {
  const isNamed = fieldOf(cluster, key).some((value) => value && values?.includes(value));
  return isNamed === (operator === 'In');
}

function fieldOf({ topology, labels }: Located, key: string): (string | undefined)[] {
  if (!topology) return [labels?.[key]];
  return key === 'zone' ? topology.zones : [key === 'region' ? topology.region : topology.provider];
}
