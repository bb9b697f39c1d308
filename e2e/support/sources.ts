import type { KubeObject } from '@/lib/kube/object';
import { crd } from './objects';

export const SOURCE_LABEL = 'duck.knative.dev/source';
export const TYPES_ANNOTATION = 'registry.knative.dev/eventTypes';

/** A source CRD in the group `sources.example.com`: `Ping` is `pings.sources.example.com`. */
export function sourceCrd(kind: string, labels: object = { [SOURCE_LABEL]: 'true' }): KubeObject {
  const plain = crd({ group: 'sources.example.com', plural: `${kind.toLowerCase()}s`, kind });
  return { ...plain, metadata: { ...plain.metadata, labels: { ...labels } } };
}

/** A source that emits these types to a broker. */
export function source(kind: string, name: string, ...types: string[]): KubeObject {
  return {
    apiVersion: 'sources.example.com/v1',
    kind,
    metadata: { name, namespace: 'default' },
    spec: {
      sink: { ref: { apiVersion: 'eventing.knative.dev/v1', kind: 'Broker', name: 'main' } },
    },
    status: { ceAttributes: types.map((type) => ({ type, source: `/sources/${name}` })) },
  };
}
