import type { Fleet } from '@/lib/fleet/fleet';
import { kindId } from '@/lib/kube/reference';
import { KARMADA_CLUSTERS } from './member-config';

/** On a Karmada hub these run nothing. They are what it copies to its members. */
const WORKLOADS = new Set([
  ...['pods', 'replicationcontrollers', 'jobs.batch', 'cronjobs.batch'],
  ...['deployments.apps', 'replicasets.apps', 'statefulsets.apps', 'daemonsets.apps'],
]);

/** Whether this cluster's objects of the kind are Karmada's templates, which would count twice. */
export function holdsTemplates({ members }: Fleet, cluster: string, kind: string): boolean {
  const isKarmada = members.get(cluster)?.catalog?.resources.has(kindId(KARMADA_CLUSTERS));
  return isKarmada === true && WORKLOADS.has(kind);
}
