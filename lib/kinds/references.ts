import { isRecord, listAt, textAt, valueAt } from '@/lib/kube/object';
import { podSpecPath } from '@/lib/kube/workloads';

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
export const REFERENCES: Record<string, string[]> = {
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

/** Beside pods, the kinds that break without a Secret, and where each names it. */
const SECRET_USERS: Record<string, string[]> = {
  'ingresses.networking.k8s.io': ['spec.tls.*.secretName'],
  serviceaccounts: ['secrets.*.name', 'imagePullSecrets.*.name'],
};

/** Some paths as one tree, so that an object is walked once. A leaf has the kind that is named there. */
interface Branch {
  kind?: string;
  next: Map<string, Branch>;
}

function treeOf(references: Record<string, string[]>): Branch {
  const tree: Branch = { next: new Map() };
  for (const [kind, paths] of Object.entries(references)) {
    for (const path of paths) {
      const leaf = path
        .split('.')
        .reduce(
          ({ next }, step) => next.get(step) ?? next.set(step, { next: new Map() }).get(step)!,
          tree,
        );
      leaf.kind = kind;
    }
  }
  return tree;
}

const IN_POD_SPEC = treeOf(REFERENCES);
const IN_OTHERS = new Map(
  Object.entries(SECRET_USERS).map(([kind, paths]) => [kind, treeOf({ Secret: paths })]),
);

/** A StatefulSet with more replicas is taken to have this many. */
const MOST_CLAIMS = 10_000;

/** The fields that `referencesOf` reads in an object of this kind. */
export function referenceFields(kind: string): string[][] {
  const inSpec = [...Object.values(REFERENCES).flat(), 'volumes.*.name', 'volumes.*.ephemeral'];
  const ofPods = [
    ...inSpec.map((path) => [...podSpecPath(kind), path].join('.')),
    'metadata.name',
    'spec.replicas',
    'spec.ordinals.start',
    'spec.volumeClaimTemplates.*.metadata.name',
  ];
  return (IN_OTHERS.has(kind) ? SECRET_USERS[kind]! : ofPods).map((path) => path.split('.'));
}

/** As `Kind/name`, each ConfigMap, Secret, ServiceAccount and claim that an object or its pod template uses. */
export function referencesOf(object: unknown, kind: string): string[] {
  const found = new Set<string>();
  collect(object, IN_OTHERS.get(kind), found);
  const spec = valueAt(object, ...podSpecPath(kind));
  if (spec === undefined) return [...found];
  collect(spec, IN_POD_SPEC, found);
  if (!textAt(spec, 'serviceAccountName')) found.add('ServiceAccount/default');
  for (const claim of derivedClaims(object, kind)) found.add(`PersistentVolumeClaim/${claim}`);
  return [...found];
}

function collect(value: unknown, branch: Branch | undefined, found: Set<string>): void {
  if (!branch) return;
  if (Array.isArray(value)) for (const item of value) collect(item, branch.next.get('*'), found);
  else if (isRecord(value))
    for (const key in value) collect(value[key], branch.next.get(key), found);
  else if (branch.kind && typeof value === 'string' && value) found.add(`${branch.kind}/${value}`);
}

/** The claims that Kubernetes makes from a template, and names after the pod. */
function derivedClaims(object: unknown, kind: string): string[] {
  const name = textAt(object, 'metadata', 'name');
  if (kind === 'pods') {
    return listAt(object, 'spec', 'volumes')
      .filter((volume) => valueAt(volume, 'ephemeral'))
      .map((volume) => `${name}-${textAt(volume, 'name')}`);
  }
  if (kind !== 'statefulsets.apps') return [];
  const first = Number(valueAt(object, 'spec', 'ordinals', 'start') ?? 0);
  const length = Math.min(Number(valueAt(object, 'spec', 'replicas') ?? 1), MOST_CLAIMS);
  return listAt(object, 'spec', 'volumeClaimTemplates').flatMap((template) =>
    Array.from(
      { length },
      (_, at) => `${textAt(template, 'metadata', 'name')}-${name}-${first + at}`,
    ),
  );
}
