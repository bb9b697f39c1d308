import { isRecord, listAt, textAt, valueAt, type KubeObject } from '@/lib/kube/object';
import type { GroupResource } from '@/lib/kube/reference';

export const DEFINITIONS = 'customresourcedefinitions.apiextensions.k8s.io';

export interface SimulatedKind extends GroupResource {
  kind: string;
  singular: string;
  /** The served versions, the preferred one first. */
  versions: string[];
  namespaced: boolean;
  shortNames: string[];
  custom: boolean;
  hasStatus: boolean;
  /** For a kind that lacks some of the usual verbs. */
  verbs?: string[];
}

type Row = [resource: string, kind: string, scope: 'namespace' | 'cluster', shortName?: string];

const BUILT_IN: Record<string, Row[]> = {
  '/v1': [
    ['configmaps', 'ConfigMap', 'namespace', 'cm'],
    ['endpoints', 'Endpoints', 'namespace', 'ep'],
    ['events', 'Event', 'namespace', 'ev'],
    ['namespaces', 'Namespace', 'cluster', 'ns'],
    ['nodes', 'Node', 'cluster', 'no'],
    ['persistentvolumeclaims', 'PersistentVolumeClaim', 'namespace', 'pvc'],
    ['persistentvolumes', 'PersistentVolume', 'cluster', 'pv'],
    ['pods', 'Pod', 'namespace', 'po'],
    ['secrets', 'Secret', 'namespace'],
    ['serviceaccounts', 'ServiceAccount', 'namespace', 'sa'],
    ['services', 'Service', 'namespace', 'svc'],
  ],
  'apps/v1': [
    ['daemonsets', 'DaemonSet', 'namespace', 'ds'],
    ['deployments', 'Deployment', 'namespace', 'deploy'],
    ['replicasets', 'ReplicaSet', 'namespace', 'rs'],
    ['statefulsets', 'StatefulSet', 'namespace', 'sts'],
  ],
  'autoscaling/v2': [['horizontalpodautoscalers', 'HorizontalPodAutoscaler', 'namespace', 'hpa']],
  'batch/v1': [
    ['cronjobs', 'CronJob', 'namespace', 'cj'],
    ['jobs', 'Job', 'namespace'],
  ],
  'networking.k8s.io/v1': [['ingresses', 'Ingress', 'namespace', 'ing']],
  'policy/v1': [['poddisruptionbudgets', 'PodDisruptionBudget', 'namespace', 'pdb']],
  'rbac.authorization.k8s.io/v1': [
    ['clusterrolebindings', 'ClusterRoleBinding', 'cluster'],
    ['clusterroles', 'ClusterRole', 'cluster'],
    ['rolebindings', 'RoleBinding', 'namespace'],
    ['roles', 'Role', 'namespace'],
  ],
  'storage.k8s.io/v1': [['storageclasses', 'StorageClass', 'cluster', 'sc']],
  'apiregistration.k8s.io/v1': [['apiservices', 'APIService', 'cluster']],
  'apiextensions.k8s.io/v1': [
    ['customresourcedefinitions', 'CustomResourceDefinition', 'cluster', 'crd'],
  ],
};

const WITHOUT_STATUS = /^(ConfigMap|Endpoints|Event|Secret|ServiceAccount|StorageClass)$|Role/;

export function builtInKinds(): SimulatedKind[] {
  return Object.entries(BUILT_IN).flatMap(([groupVersion, rows]) => {
    const [group = '', version = ''] = groupVersion.split('/');
    return rows.map(([resource, kind, scope, shortName]) => ({
      group,
      resource,
      kind,
      singular: kind.toLowerCase(),
      versions: [version],
      namespaced: scope === 'namespace',
      shortNames: shortName ? [shortName] : [],
      custom: false,
      hasStatus: !WITHOUT_STATUS.test(kind),
    }));
  });
}

function versionRank(version: string): number {
  const match = /^v(\d+)(?:(alpha|beta)(\d+))?$/.exec(version);
  if (!match) return 0;
  const stability = match[2] === 'alpha' ? 1 : match[2] === 'beta' ? 2 : 3;
  return stability * 1e8 + Number(match[1]) * 1e4 + Number(match[3] ?? 0);
}

/** Kubernetes' order of preference: stable before beta before alpha, then the newest. */
export function byPreference(left: string, right: string): number {
  return versionRank(right) - versionRank(left) || left.localeCompare(right);
}

export function kindDefinedBy(definition: KubeObject): SimulatedKind {
  const group = textAt(definition, 'spec', 'group');
  const resource = textAt(definition, 'spec', 'names', 'plural');
  const kind = textAt(definition, 'spec', 'names', 'kind');
  if (!kind || definition.metadata.name !== `${resource}.${group}`) {
    throw new Error(
      `The definition "${definition.metadata.name}" needs spec.names.kind, ` +
        'and must be named after spec.names.plural and spec.group.',
    );
  }
  const served = listAt(definition, 'spec', 'versions').filter(
    (version) => valueAt(version, 'served') !== false,
  );
  return {
    group,
    resource,
    kind,
    singular: textAt(definition, 'spec', 'names', 'singular') || kind.toLowerCase(),
    versions: served.map((version) => textAt(version, 'name')).sort(byPreference),
    namespaced: textAt(definition, 'spec', 'scope') !== 'Cluster',
    shortNames: listAt(definition, 'spec', 'names', 'shortNames').map(String),
    custom: true,
    hasStatus: served.some((version) => isRecord(valueAt(version, 'subresources', 'status'))),
  };
}

/** The status that the API server's own controllers give a sound definition. */
export function establishedStatus(definition: KubeObject, since: string): object {
  const condition = (type: string, reason: string) => ({
    type,
    status: 'True',
    reason,
    lastTransitionTime: since,
  });
  return {
    acceptedNames: valueAt(definition, 'spec', 'names'),
    conditions: [
      condition('NamesAccepted', 'NoConflicts'),
      condition('Established', 'InitialNamesAccepted'),
    ],
    storedVersions: listAt(definition, 'spec', 'versions')
      .filter((version) => valueAt(version, 'storage') === true)
      .map((version) => textAt(version, 'name')),
  };
}
