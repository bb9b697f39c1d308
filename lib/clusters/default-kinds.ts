import { type GroupResource, kindId } from '@/lib/kube/reference';
import type { DiscoveredResource } from '@/lib/sources/catalog';

function builtIn(
  group: string,
  resource: string,
  kind: string,
  shortNames: string[],
  namespaced = true,
): DiscoveredResource {
  const singular = kind.toLowerCase();
  return {
    group,
    version: 'v1',
    resource,
    kind,
    singular,
    shortNames,
    namespaced,
    watchable: true,
  };
}

const namespaces = builtIn('', 'namespaces', 'Namespace', ['ns'], false);
const crds = builtIn(
  'apiextensions.k8s.io',
  'customresourcedefinitions',
  'CustomResourceDefinition',
  ['crd', 'crds'],
  false,
);

export const NAMESPACES = kindId(namespaces);
export const CRDS = kindId(crds);
export const ROLE_BINDINGS = 'rolebindings.rbac.authorization.k8s.io';
export const CLUSTER_ROLE_BINDINGS = 'clusterrolebindings.rbac.authorization.k8s.io';
export const ROLES = 'roles.rbac.authorization.k8s.io';
export const CLUSTER_ROLES = 'clusterroles.rbac.authorization.k8s.io';
export const RBAC_KINDS = [ROLE_BINDINGS, CLUSTER_ROLE_BINDINGS, ROLES, CLUSTER_ROLES];

/**
 * Every replica keeps all objects of these kinds, because columns, informers and permissions depend
 * on them.
 */
export const UNSHARDED_KINDS = [NAMESPACES, CRDS, ...RBAC_KINDS];

/**
 * Cached from the start, and listed in this order: old ReplicaSets are most of a fleet's bytes,
 * and say the least. Their names are known before any cluster has
 * answered, so a view of them opens even when none does.
 */
export const DEFAULT_KINDS: readonly DiscoveredResource[] = [
  namespaces,
  builtIn('', 'pods', 'Pod', ['po']),
  builtIn('', 'nodes', 'Node', ['no'], false),
  builtIn('apps', 'deployments', 'Deployment', ['deploy']),
  builtIn('apps', 'statefulsets', 'StatefulSet', ['sts']),
  builtIn('apps', 'daemonsets', 'DaemonSet', ['ds']),
  builtIn('', 'events', 'Event', ['ev']),
  builtIn('batch', 'jobs', 'Job', []),
  builtIn('batch', 'cronjobs', 'CronJob', ['cj']),
  builtIn('', 'services', 'Service', ['svc']),
  builtIn('networking.k8s.io', 'ingresses', 'Ingress', ['ing']),
  builtIn('', 'persistentvolumeclaims', 'PersistentVolumeClaim', ['pvc']),
  crds,
  builtIn('apps', 'replicasets', 'ReplicaSet', ['rs']),
];

const DEFAULT_IDS = DEFAULT_KINDS.map(kindId);

/** Any other kind is cached because somebody has asked for it, and goes before these. */
export function listOrderOf(kind: GroupResource): number {
  return DEFAULT_IDS.indexOf(kindId(kind));
}
