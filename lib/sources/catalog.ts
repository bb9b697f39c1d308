import type { ServedResource } from '@/lib/kube/reference';

export interface DiscoveredResource extends ServedResource {
  singular: string;
  shortNames: string[];
  watchable: boolean;
  /** What the gateway and actions need, and the cache does not. */
  details?: { verbs: string[]; categories: string[]; subresources: Subresource[] };
}

export interface Subresource {
  name: string;
  verbs: string[];
  /**
   * The type of the subresource's response, such as Scale. An empty group or version means the
   * resource's own.
   */
  group: string;
  version: string;
  kind: string;
}

export function isScalable(resource: DiscoveredResource): boolean {
  return resource.details?.subresources.some(({ name }) => name === 'scale') ?? false;
}

export interface Catalog {
  /** Every kind that can be listed, by id, at the version that the cluster prefers. */
  resources: Map<string, DiscoveredResource>;
  /**
   * The groups whose discovery fails, with the cause. The kinds that they served before stay
   * listed.
   */
  failedGroups: Map<string, string>;
}
