import type { KindInfo } from '@/lib/api/features/fleet';
import type { Cluster } from '@/lib/clusters/cluster';
import { CRDS, NAMESPACES } from '@/lib/clusters/default-kinds';
import { BUILT_IN_RULES, customSchemaOf } from '@/lib/kinds';
import type { CustomSchema } from '@/lib/kinds/rules';
import type { KubeObject } from '@/lib/kube/object';
import { kindId, type GroupResource, type ServedResource } from '@/lib/kube/reference';
import { crdVersions } from '@/lib/kube/versions';
import { readBody } from '@/lib/storage/bodies/block';
import type { KindStore } from '@/lib/storage/kind-store';
import { NO_SLOT } from '@/lib/storage/slot-index';

/** What an informer set needs to know of the cluster's other kinds. `pending` means: ask again later. */
export interface ClusterFacts {
  schemaOf(cluster: string, served: ServedResource): CustomSchema | undefined | 'pending';
  /** Whether the cluster has a CRD that serves this kind. */
  isDefined(cluster: string, kind: GroupResource): boolean;
  /** The namespaces worth trying, and whether more may yet turn up. */
  namespacesOf(cluster: Cluster): { names: string[]; isPending: boolean };
}

/** What is read of a cached kind. */
interface KindView {
  store: KindStore;
  informerSets: ReadonlyMap<string, { isSettling: boolean }>;
}

interface KnownSchema {
  /** The served version, and the resource version of the CRD. */
  of: string;
  schema: CustomSchema;
}

/** Answers questions about a cluster from its cached CRDs and namespaces. */
export class CachedFacts implements ClusterFacts {
  private readonly schemas = new Map<string, Map<string, KnownSchema>>();
  private readonly namespaces = new Map<string, { asOf: number; names: string[] }>();

  constructor(private readonly kindOf: (id: string) => KindView) {}

  schemaOf(cluster: string, served: ServedResource): CustomSchema | undefined | 'pending' {
    const name = kindId(served);
    // A CRD's group has a dot in it.
    if (BUILT_IN_RULES.has(name) || !served.group.includes('.')) return undefined;
    const { store, informerSets } = this.kindOf(CRDS);
    const slot = store.table.find({ cluster, namespace: '', name });
    if (slot === NO_SLOT) return informerSets.get(cluster)?.isSettling ? 'pending' : undefined;

    const known = this.schemas.get(cluster) ?? new Map<string, KnownSchema>();
    this.schemas.set(cluster, known);
    const of = `${served.version} ${store.table.resourceVersion.read(slot)}`;
    if (known.get(name)?.of !== of) {
      const crd = JSON.parse(readBody(store.bodies.get(slot))) as KubeObject;
      known.set(name, { of, schema: customSchemaOf(crd, served.version) });
    }
    return known.get(name)?.schema;
  }

  isDefined(cluster: string, kind: GroupResource): boolean {
    const crd = this.kindOf(CRDS).store.get({ cluster, namespace: '', name: kindId(kind) });
    return crd !== undefined && crdVersions(JSON.parse(readBody(crd.body)), 'served').length > 0;
  }

  /** Whether a kind is not one of Kubernetes' own. Some CRDs have groups under k8s.io too. */
  isCustom({ id, group }: Pick<KindInfo, 'id' | 'group'>): boolean {
    if (!group.endsWith('.k8s.io')) return group.includes('.');
    const { store, informerSets } = this.kindOf(CRDS);
    return [...informerSets.keys()].some(
      (cluster) => store.table.find({ cluster, namespace: '', name: id }) !== NO_SLOT,
    );
  }

  namespacesOf({ name, config }: Cluster): { names: string[]; isPending: boolean } {
    const { store, informerSets } = this.kindOf(NAMESPACES);
    let listed = this.namespaces.get(name);
    if (listed?.asOf !== store.log.latest) {
      const { table } = store;
      const slots = table.slots().filter((slot) => table.cluster.read(slot) === name);
      listed = {
        asOf: store.log.latest,
        names: Array.from(slots, (slot) => table.name.read(slot)),
      };
      this.namespaces.set(name, listed);
    }
    const named = [...(config.namespaces ?? []), config.apiServer?.namespace ?? 'default'];
    return {
      names: [...new Set([...named, ...listed.names])].sort(),
      isPending: informerSets.get(name)?.isSettling ?? false,
    };
  }

  /** Two contexts lead to one cluster if its kube-system namespace is the very same object. */
  fingerprintOf(cluster: string): string | undefined {
    const { table } = this.kindOf(NAMESPACES).store;
    const slot = table.find({ cluster, namespace: '', name: 'kube-system' });
    return slot === NO_SLOT ? undefined : table.uid.read(slot) || undefined;
  }

  forget(cluster: string): void {
    this.schemas.delete(cluster);
    this.namespaces.delete(cluster);
  }
}
