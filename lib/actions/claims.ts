import type { ActionType } from '@/lib/api/features/actions';
import { textAt, type KubeObject } from '@/lib/kube/object';

/**
 * A label or annotation by which a tool such as Argo CD claims an object, and where to find the
 * owner.
 */
export interface Claim {
  message: string;
  owner: { kind: string; namespace?: string; name?: string; labelSelector?: string };
  /** Where the owner is: beside the object, on a Karmada hub, or in any cluster. */
  place: 'beside' | 'hub' | 'anywhere';
  /** Other tools set the same mark, so it counts only if the owner exists. */
  isGuess?: boolean;
}

type Reader = (object: KubeObject, kind: string) => Claim | undefined;

const labelOf = (object: KubeObject, key: string) => textAt(object, 'metadata', 'labels', key);
const annotationOf = (object: KubeObject, key: string) =>
  textAt(object, 'metadata', 'annotations', key);

const argo: Reader = (object) => {
  const [tracked] = annotationOf(object, 'argocd.argoproj.io/tracking-id').split(':');
  const certain = tracked || labelOf(object, 'argocd.argoproj.io/instance');
  const instance = certain || labelOf(object, 'app.kubernetes.io/instance');
  if (!instance) return undefined;
  // An application outside Argo CD's own namespace is written namespace_name.
  const [name, namespace] = instance.split('_').reverse();
  return {
    message: `Argo CD's application ${name} manages it, and may undo this at its next sync.`,
    owner: { kind: 'applications.argoproj.io', namespace, name },
    place: 'anywhere',
    isGuess: !certain,
  };
};

function flux(group: string, resource: string, title: string): Reader {
  return (object) => {
    const name = labelOf(object, `${group}/name`);
    if (!name || annotationOf(object, `${group}/reconcile`) === 'disabled') return undefined;
    return {
      message: `Flux's ${title} ${name} manages it, and may undo this when it next reconciles.`,
      owner: {
        kind: `${resource}.${group}`,
        namespace: labelOf(object, `${group}/namespace`),
        name,
      },
      place: 'anywhere',
    };
  };
}

const fluxHelm = flux('helm.toolkit.fluxcd.io', 'helmreleases', 'HelmRelease');

const helm: Reader = (object, kind) => {
  const release = annotationOf(object, 'meta.helm.sh/release-name');
  if (!release || fluxHelm(object, kind)) return undefined;
  return {
    message: `The Helm release ${release} manages it, and may undo this at its next upgrade.`,
    owner: {
      kind: 'secrets',
      namespace: annotationOf(object, 'meta.helm.sh/release-namespace'),
      labelSelector: `owner=helm,status=deployed,name=${release}`,
    },
    place: 'beside',
  };
};

const karmada: Reader = (object, kind) => {
  if (
    !annotationOf(object, 'work.karmada.io/name') &&
    labelOf(object, 'karmada.io/managed') !== 'true'
  ) {
    return undefined;
  }
  const { namespace, name } = object.metadata;
  return {
    message: 'Karmada copies it from a template on its hub, and may undo this at once.',
    owner: { kind, namespace, name },
    place: 'hub',
  };
};

const FROM_MANIFESTS = [
  argo,
  flux('kustomize.toolkit.fluxcd.io', 'kustomizations', 'Kustomization'),
  fluxHelm,
  helm,
];

/**
 * These actions set fields that manifests do not set, or concern objects that manifests do not
 * list.
 */
const BESIDE_MANIFESTS: ActionType[] = ['restart', 'evict', 'cordon', 'uncordon', 'drain'];

/** The tools that may undo an action on this object. */
export function claimsOn(object: KubeObject, kind: string, type: ActionType): Claim[] {
  // A pod or a ReplicaSet only inherits its workload's marks.
  if (object.metadata.ownerReferences?.some(({ controller }) => controller)) return [];
  if (type === 'trigger' || type === 'remove-finalizer') return [];
  const readers = BESIDE_MANIFESTS.includes(type) ? [karmada] : [...FROM_MANIFESTS, karmada];
  return readers.flatMap((read) => read(object, kind) ?? []);
}
