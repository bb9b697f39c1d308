import type { RegistrySpec, ResourceSelector } from '@/lib/api/registries';
import type { ServedResource } from '@/lib/kube/reference';
import { isTargeted, type Located } from './affinity';

/** How much of one kind in one cluster is cached. A list of namespaces is sorted, and not empty. */
export type Extent = 'all' | 'none' | readonly string[];

export type NamedKind = Pick<ServedResource, 'group' | 'kind' | 'namespaced'>;

export function groupOf({ apiVersion }: ResourceSelector): string {
  return apiVersion.slice(0, Math.max(apiVersion.indexOf('/'), 0));
}

/** What all registries together select in one cluster. It shares nothing with another's. */
export class Union {
  /** By group and kind. '' stands for all namespaces. */
  private readonly namespaces = new Map<string, string[]>();

  constructor(registries: readonly RegistrySpec[], cluster: Located) {
    const selectors = registries
      .filter(({ targetCluster }) => isTargeted(targetCluster, cluster))
      .flatMap(({ resourceSelectors }) => resourceSelectors);
    for (const selector of selectors) {
      const [key, namespace] = [`${groupOf(selector)}/${selector.kind}`, selector.namespace ?? ''];
      if (!this.namespaces.get(key)?.push(namespace)) this.namespaces.set(key, [namespace]);
    }
    for (const [key, names] of this.namespaces)
      this.namespaces.set(key, [...new Set(names)].sort());
  }

  extentOf({ group, kind, namespaced }: NamedKind): Extent {
    const names = this.namespaces.get(`${group}/${kind}`);
    if (!names) return 'none';
    return namespaced && names[0] !== '' ? names : 'all';
  }
}
