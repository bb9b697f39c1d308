import type { RegistrySpec, ResourceSelector } from '@/lib/api/features/registries';
import type { ServedResource } from '@/lib/kube/reference';
import { isTargeted, type Located } from './affinity';

/** How much of one kind in one cluster is cached. A list of namespaces is sorted, and not empty. */
export type Extent = 'all' | 'none' | readonly string[];

export type NamedKind = Pick<ServedResource, 'group' | 'kind' | 'namespaced'>;

/** Whether nothing of `part` lies outside the extent. */
export function covers(extent: Extent, part: Extent): boolean {
  if (extent === 'all' || part === 'none') return true;
  return extent !== 'none' && part !== 'all' && part.every((name) => extent.includes(name));
}

/** The part of an extent that lies in these namespaces. An empty list means all namespaces. */
export function partOf(extent: Extent, namespaces: string[]): Extent {
  if (namespaces.length === 0) return extent;
  const shared = namespaces.filter((name) => covers(extent, [name]));
  return shared.length > 0 ? shared.sort() : 'none';
}

export function groupOf({ apiVersion }: ResourceSelector): string {
  return apiVersion.slice(0, Math.max(apiVersion.indexOf('/'), 0));
}

/** What all registries together select in one cluster. */
export class Union {
  /** The selected namespaces by group and kind. '' means all namespaces. */
  private readonly namespaces = new Map<string, string[]>();

  constructor(registries: readonly RegistrySpec[], cluster: Located) {
    const selectors = registries
      .filter(({ targetCluster }) => isTargeted(targetCluster, cluster))
      .flatMap(({ resourceSelectors }) => resourceSelectors);
    for (const selector of selectors) {
      const key = `${groupOf(selector)}/${selector.kind}`;
      const namespace = selector.namespace ?? '';
      if (!this.namespaces.get(key)?.push(namespace)) this.namespaces.set(key, [namespace]);
    }
    for (const [key, names] of this.namespaces)
      this.namespaces.set(key, [...new Set(names)].sort());
  }

  /**
   * The namespaces that selectors name for a kind, even if another selector selects all of them.
   */
  namespacesOf({ group, kind }: NamedKind): string[] {
    return this.namespaces.get(`${group}/${kind}`)?.filter(Boolean) ?? [];
  }

  extentOf({ group, kind, namespaced }: NamedKind): Extent {
    const names = this.namespaces.get(`${group}/${kind}`);
    if (!names) return 'none';
    return namespaced && names[0] !== '' ? names : 'all';
  }
}
