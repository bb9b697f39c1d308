import type { Fleet } from '@/lib/fleet/fleet';
import { kindId } from '@/lib/kube/reference';
import { KARMADA_CLUSTERS } from './member-config';

/** On a Karmada hub these run nothing. They are what it copies to its members. */
const WORKLOADS = new Set([
  ...['pods', 'replicationcontrollers', 'jobs.batch', 'cronjobs.batch'],
  ...['deployments.apps', 'replicasets.apps', 'statefulsets.apps', 'daemonsets.apps'],
]);

/** Whether this cluster's objects of the kind are Karmada's templates, which would count twice. */
export function holdsTemplates(fleet: Fleet, cluster: string, kind: string): boolean {
  return WORKLOADS.has(kind) && isKarmada(fleet, cluster);
}

export function isKarmada({ members }: Fleet, cluster: string): boolean {
  return members.get(cluster)?.catalog?.resources.has(kindId(KARMADA_CLUSTERS)) ?? false;
}
