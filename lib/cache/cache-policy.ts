import type { KindInfo } from '@/lib/api/features/fleet';
import type { RegistrySpec } from '@/lib/api/features/registries';
import type { Cluster } from '@/lib/clusters/cluster';
import { CRDS, NAMESPACES } from '@/lib/clusters/default-kinds';
import type { Catalog } from '@/lib/sources/catalog';
import type { ClusterConfig } from '@/lib/sources/cluster-config';
import type { Pins } from './pins';
import { Union, type Extent } from './registries/union';

type Kind = Omit<KindInfo, 'clusters'>;

interface Selection {
  union: Union;
  catalog: Catalog | undefined;
  selected: ReadonlySet<string>;
}

/** How much of a kind may be cached from a cluster, under one set of registries. */
export class CachePolicy {
  /** Keyed by the configuration, because a cluster's labels change only when that is replaced. */
  private readonly selections = new WeakMap<ClusterConfig, Selection>();

  constructor(
    /** The registries in force. If there are none, nothing is limited. */
    readonly registries: readonly RegistrySpec[] | 'pending',
    private readonly pins: Pins,
  ) {}

  with(registries: CachePolicy['registries']): CachePolicy {
    return new CachePolicy(registries, this.pins);
  }

  extentOf(info: Kind, cluster: Cluster): Extent | 'pending' {
    const { id } = info;
    // CRDs and namespaces are always cached, because caching other kinds depends on them.
    if (id === CRDS || id === NAMESPACES || this.pins.has(cluster.name, id)) return 'all';
    if (this.registries === 'pending') return 'pending';
    if (this.registries.length === 0) return 'all';
    return this.selectionIn(cluster).union.extentOf(cluster.catalog?.resources.get(id) ?? info);
  }

  /**
   * The namespaces that registries name. They are worth trying if the cluster-wide list is
   * forbidden.
   */
  namespacesNamed(info: Kind, cluster: Cluster): string[] {
    return this.selectionIn(cluster).union.namespacesOf(
      cluster.catalog?.resources.get(info.id) ?? info,
    );
  }

  /** The ids of the kinds that the cluster serves and a registry selects. */
  selectedIn(cluster: Cluster): ReadonlySet<string> {
    return this.selectionIn(cluster).selected;
  }

  /** Whether a kind is cached from this cluster even without a request for it. */
  keeps(id: string, cluster: Cluster): boolean {
    return this.pins.has(cluster.name, id) || this.selectedIn(cluster).has(id);
  }

  private selectionIn({ config, catalog }: Cluster): Selection {
    const known = this.selections.get(config);
    if (known && known.catalog === catalog) return known;
    const union = new Union(this.registries === 'pending' ? [] : this.registries, config);
    const served = [...(catalog?.resources ?? [])];
    const ids = served.filter(([, kind]) => union.extentOf(kind) !== 'none').map(([id]) => id);
    const selection = { union, catalog, selected: new Set(ids) };
    this.selections.set(config, selection);
    return selection;
  }
}
