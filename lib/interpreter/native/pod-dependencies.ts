import type { Dependency } from '@/lib/api/features/interpreter-operations';
import { Field } from './field';

const CONTAINER_LISTS = ['initContainers', 'containers', 'ephemeralContainers'];

const SECRET_REF_VOLUMES = [
  'cephfs',
  'cinder',
  'flexVolume',
  'rbd',
  'scaleIO',
  'iscsi',
  'storageos',
];

/** Where a pod's spec names each kind. A `*` steps into every item of a list. */
const REFERENCES: Record<string, string[]> = {
  ConfigMap: [
    ...CONTAINER_LISTS.flatMap((list) => [
      `${list}.*.envFrom.*.configMapRef.name`,
      `${list}.*.env.*.valueFrom.configMapKeyRef.name`,
    ]),
    'volumes.*.configMap.name',
    'volumes.*.projected.sources.*.configMap.name',
  ],
  Secret: [
    'imagePullSecrets.*.name',
    ...CONTAINER_LISTS.flatMap((list) => [
      `${list}.*.envFrom.*.secretRef.name`,
      `${list}.*.env.*.valueFrom.secretKeyRef.name`,
    ]),
    'volumes.*.secret.secretName',
    'volumes.*.projected.sources.*.secret.name',
    'volumes.*.azureFile.secretName',
    'volumes.*.csi.nodePublishSecretRef.name',
    ...SECRET_REF_VOLUMES.map((type) => `volumes.*.${type}.secretRef.name`),
  ],
  ServiceAccount: ['serviceAccountName'],
  PersistentVolumeClaim: ['volumes.*.persistentVolumeClaim.claimName'],
};

/** Each object that a pod template refers to, once, grouped by kind. */
export function podDependencies(template: unknown, namespace: string): Dependency[] {
  return dependenciesOf(new Field(template).at('spec'), namespace);
}

export function dependenciesOf(podSpec: Field, namespace: string): Dependency[] {
  return Object.entries(REFERENCES).flatMap(([kind, paths]) => {
    const names = new Set(paths.flatMap((path) => namesAt(podSpec, path)));
    names.delete('');
    // Every namespace has this account already.
    if (kind === 'ServiceAccount') names.delete('default');
    return [...names].map((name) => ({
      apiVersion: 'v1',
      kind,
      ...(namespace && { namespace }),
      name,
    }));
  });
}

function namesAt(spec: Field, path: string): string[] {
  let fields = [spec];
  for (const step of path.split('.')) {
    const present = fields.filter((field) => field.isSet);
    fields = present.flatMap((field) => (step === '*' ? field.items() : field.at(step)));
  }
  return fields.map((field) => field.text());
}
