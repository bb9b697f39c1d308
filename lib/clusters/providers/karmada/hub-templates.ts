import type { Clusters } from '@/lib/clusters/cluster-set';
import { kindId } from '@/lib/kube/reference';
import { PODS_AND_WORKLOADS } from '@/lib/kube/workloads';
import { KARMADA_CLUSTERS } from './member-config';

/** On a Karmada hub, workloads run nothing. They are what it copies to members, and would count twice. */
export function holdsTemplates(
  fleet: { clusters: Clusters },
  cluster: string,
  kind: string,
): boolean {
  return PODS_AND_WORKLOADS.includes(kind) && isKarmada(fleet, cluster);
}

export function isKarmada({ clusters }: { clusters: Clusters }, cluster: string): boolean {
  return clusters.find(cluster)?.catalog?.resources.has(kindId(KARMADA_CLUSTERS)) ?? false;
}
