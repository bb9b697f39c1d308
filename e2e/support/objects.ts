import type { KubeObject, ObjectMeta } from '@/lib/kube/object';

/** The least that a real API server accepts as a pod. */
export function pod(name: string, metadata: Partial<ObjectMeta> = {}): KubeObject {
  return {
    apiVersion: 'v1',
    kind: 'Pod',
    metadata: { name, namespace: 'default', ...metadata },
    spec: { containers: [{ name: 'app', image: 'registry.example.com/app:1' }] },
  };
}

export interface CrdOptions {
  group: string;
  plural: string;
  kind: string;
  version?: string;
  columns?: { name: string; type: string; jsonPath: string }[];
  subresources?: object;
}

/** A namespaced CRD that keeps any field. */
export function crd(options: CrdOptions): KubeObject {
  const { group, plural, kind, version = 'v1', columns, subresources } = options;
  const schema = {
    openAPIV3Schema: { type: 'object', 'x-kubernetes-preserve-unknown-fields': true },
  };
  return {
    apiVersion: 'apiextensions.k8s.io/v1',
    kind: 'CustomResourceDefinition',
    metadata: { name: `${plural}.${group}` },
    spec: {
      group,
      scope: 'Namespaced',
      names: { plural, kind, singular: kind.toLowerCase() },
      versions: [
        {
          name: version,
          served: true,
          storage: true,
          schema,
          additionalPrinterColumns: columns,
          ...(subresources && { subresources }),
        },
      ],
    },
  };
}
