import { once } from '@/lib/actions/once';
import { normalizerFor, type Normalize } from '@/lib/compare/normalize';
import { wasAutoscaled } from '@/lib/kinds/generated';
import { valueAt, type KubeObject } from '@/lib/kube/object';

/** Compare counts these as differences, but they tie an object to its cluster or to its owner. */
const OF_EVERY_KIND = [
  'ownerReferences',
  'generateName',
  'deletionTimestamp',
  'deletionGracePeriodSeconds',
].map((field) => `metadata.${field}`);

const JOB_NAME = ['*abels.job-name', '*abels["batch.kubernetes.io/job-name"]'];

const OF_KIND = new Map([
  ['jobs.batch', JOB_NAME],
  [
    'pods',
    [...JOB_NAME, 'metadata.labels.pod-template-hash', 'spec.ephemeralContainers', 'spec.priority'],
  ],
  ['namespaces', ['spec', 'metadata.labels["kubernetes.io/metadata.name"]']],
  ['statefulsets.apps', ['spec.volumeClaimTemplates[*].status']],
  ['services', ['spec.ipFamilies']],
]);

const normalizers = new Map<string, Normalize>();

/** The object as a manifest for another cluster or name: without what its cluster has filled in. */
export function copyOf(object: KubeObject, kind: string, ignore: string[] = []): KubeObject {
  const ignored = [
    ...OF_EVERY_KIND,
    ...(OF_KIND.get(kind) ?? []),
    ...(kind === 'jobs.batch' && !valueAt(object, 'spec', 'manualSelector')
      ? ['spec.selector']
      : []),
    ...(wasAutoscaled(object) ? ['spec.replicas'] : []),
  ];
  const normalize =
    ignore.length > 0
      ? normalizerFor(kind, [...ignored, ...ignore])
      : once(normalizers, [kind, ignored], () => normalizerFor(kind, ignored));
  const { metadata, ...content } = normalize(object) as Partial<KubeObject>;
  const { name, namespace } = object.metadata;
  return {
    apiVersion: object.apiVersion,
    kind: object.kind,
    metadata: { name, ...(namespace && { namespace }), ...metadata },
    ...content,
  };
}
