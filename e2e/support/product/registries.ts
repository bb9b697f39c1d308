import type {
  ClusterAffinity,
  RegistrySpec,
  ResourceSelector,
} from '@/lib/api/features/registries';
import type { KubeObject } from '@/lib/kube/object';
import type { Product } from './product';

/** A selector is `Kind`, `group/version/Kind`, or either with `@namespace`. */
export function selecting(selectors: string[], targetCluster: ClusterAffinity = {}): RegistrySpec {
  const resourceSelectors = selectors.map((text): ResourceSelector => {
    const [type = '', namespace] = text.split('@');
    const parts = type.split('/');
    return { kind: parts.pop()!, apiVersion: parts.join('/') || 'v1', namespace };
  });
  return { targetCluster, resourceSelectors };
}

export function registry(name: string, spec: object): KubeObject {
  const type = { apiVersion: 'search.karmada.io/v1alpha1', kind: 'ResourceRegistry' };
  return { ...type, metadata: { name }, spec };
}

export function putRegistry(product: Product, object: KubeObject, query = ''): Promise<Response> {
  const init = { method: 'PUT', body: JSON.stringify(object) };
  return product.fetch(`/api/registries/${object.metadata.name}${query}`, init);
}

export async function saveRegistry(product: Product, name: string, spec: object): Promise<void> {
  const response = await putRegistry(product, registry(name, spec));
  if (!response.ok) throw new Error(await response.text());
}
