import type { ServedResource } from '@/lib/kube/reference';

export const REGISTRIES: ServedResource = {
  group: 'search.karmada.io',
  version: 'v1alpha1',
  resource: 'resourceregistries',
  kind: 'ResourceRegistry',
  namespaced: false,
};

/** The operators of a Kubernetes LabelSelector, by their names in a selector's text. */
export const LABEL_OPERATORS = {
  In: 'in',
  NotIn: 'notin',
  Exists: 'exists',
  DoesNotExist: '!',
} as const;
