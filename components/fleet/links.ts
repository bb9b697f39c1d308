import { urlOf } from '@/components/data/http';
import type { ObjectIdentity } from '@/lib/kube/reference';
import type { Scope } from './use-scope';

/** The parameters that name the object in the drawer. */
export const OBJECT_URL_KEYS = {
  cluster: 'object-cluster',
  namespace: 'object-namespace',
  name: 'object',
} as const;

export function kindPath(kind: string): string {
  return `/resources/${encodeURIComponent(kind)}`;
}

export function kindHref(kind: string, scope: Partial<Scope>, q = ''): string {
  return urlOf(kindPath(kind), { ...scope, q });
}

export function objectHref(kind: string, object: ObjectIdentity, scope: Scope): string {
  return urlOf(kindPath(kind), {
    ...scope,
    [OBJECT_URL_KEYS.cluster]: object.cluster,
    [OBJECT_URL_KEYS.namespace]: object.namespace,
    [OBJECT_URL_KEYS.name]: object.name,
  });
}

/** Links to a kind's CRD in one cluster. */
export function definitionHref(name: string, cluster: string, scope: Scope): string {
  const definitions = 'customresourcedefinitions.apiextensions.k8s.io';
  return objectHref(definitions, { cluster, namespace: '', name }, scope);
}

export function clustersHref(scope: Scope): string {
  return urlOf('/clusters', { ...scope });
}
