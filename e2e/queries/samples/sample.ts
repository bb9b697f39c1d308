import { type KubeObject } from '@/lib/kube/object';
import { apiVersionOf, resourcePath, type ServedResource } from '@/lib/kube/reference';
import type { RealCluster } from '@/e2e/support/servers/real-fleet';

export const NAMESPACE = 'default';

export interface Sample {
  metadata?: object;
  /** Written through the status subresource. */
  status?: object;
  /** Deleted while a finalizer holds it. */
  deleting?: boolean;
  /**
   * Written straight to etcd under this folder, for what the server would refuse or never produce.
   * It refuses a loopback address as an endpoint, and samples use no other.
   */
  storedUnder?: string;
  [field: string]: unknown;
}

/** Objects of one kind, by name. */
export interface SampleSet {
  served: ServedResource;
  samples: Record<string, Sample>;
}

function setOf(namespaced: boolean) {
  return (path: string, kind: string, samples: SampleSet['samples'] = {}): SampleSet => {
    const [resource = '', version = '', group = ''] = path.split('/').reverse();
    return { served: { group, version, resource, kind, namespaced }, samples };
  };
}

/** `path` is `[GROUP/]VERSION/RESOURCE`. */
export const namespaced = setOf(true);
export const clusterScoped = setOf(false);

export function minutesAgo(minutes: number): string {
  return new Date(Date.now() - minutes * 60_000).toISOString().replace(/\.\d+/, '');
}

export function condition(type: string, status = 'True', reason?: string): object {
  return { type, status, reason };
}

async function addSample(
  cluster: RealCluster,
  served: ServedResource,
  name: string,
  sample: Sample,
) {
  const { metadata, status, deleting, storedUnder, ...fields } = sample;
  const namespace = served.namespaced ? NAMESPACE : '';
  const object: KubeObject = {
    apiVersion: apiVersionOf(served),
    kind: served.kind,
    metadata: {
      name,
      namespace,
      ...(deleting && { finalizers: ['example.com/hold'] }),
      ...metadata,
    },
    ...fields,
  };
  if (storedUnder) {
    const key = [storedUnder, namespace, name].filter(Boolean).join('/');
    return cluster.putStored(key, { ...object, status });
  }

  const change = async (method: string, suffix: string, body?: object) => {
    const path = resourcePath(served, namespace, name) + suffix;
    const answer = await cluster.request(method, path, body);
    if (answer.status >= 300) throw new Error(`${method} ${path}: ${answer.text}`);
  };
  await cluster.create(resourcePath(served, namespace), object);
  if (status) await change('PATCH', '/status', { status });
  if (deleting) await change('DELETE', '');
}

export async function addSamples(
  cluster: RealCluster,
  { served, samples }: SampleSet,
): Promise<void> {
  for (const [name, sample] of Object.entries(samples)) {
    await addSample(cluster, served, name, sample);
  }
}
