import type { KindInfo } from '@/lib/api/features/fleet';
import type { CacheChange, CachePreview, RegistrySpec } from '@/lib/api/features/registries';
import type { CachePolicy } from '@/lib/cache/cache-policy';
import type { Fleet } from '@/lib/cache/fleet';
import type { Extent } from '@/lib/cache/registries/union';
import type { Cluster } from '@/lib/clusters/cluster';
import { compareText } from '@/lib/kube/text';

type Kind = Omit<KindInfo, 'clusters'>;
type Part = Pick<CacheChange, 'namespaces' | 'except'>;

/** What would start and stop being cached if these were the registries. It changes nothing. */
export function previewChanges(
  fleet: Fleet,
  registries: RegistrySpec[],
): Pick<CachePreview, 'starts' | 'stops'> {
  const now = fleet.policy;
  const then = fleet.policy.with(registries);
  const known = [...fleet.caches.all().map(({ info }) => info), ...fleet.directory.served];
  const kinds = [...new Map(known.map((info) => [info.id, info])).values()];
  const changes = (from: CachePolicy, to: CachePolicy): CacheChange[] =>
    kinds
      .flatMap((info) =>
        gather(fleet, info.id, (cluster) =>
          without(extentUnder(from, fleet, info, cluster), extentUnder(to, fleet, info, cluster)),
        ),
      )
      .sort((a, b) => b.objects - a.objects || compareText(a.kind, b.kind));
  return { starts: changes(then, now), stops: changes(now, then) };
}

function extentUnder(policy: CachePolicy, fleet: Fleet, info: Kind, cluster: Cluster): Extent {
  const extent = policy.extentOf(info, cluster);
  const isAbsent = cluster.catalog && !cluster.catalog.resources.has(info.id);
  if (extent === 'pending' || isAbsent) return 'none';
  const kind = fleet.caches.find(info.id);
  const isHeld =
    kind?.isDefault || kind?.isWantedIn(cluster.name) || policy.keeps(info.id, cluster);
  return isHeld ? extent : 'none';
}

/** The part of `first` that is not in `second`. */
function without(first: Extent, second: Extent): Part | undefined {
  if (first === 'none' || second === 'all') return undefined;
  const others = second === 'none' ? [] : [...second];
  if (first === 'all') return { namespaces: [], except: others };
  const namespaces = first.filter((name) => !others.includes(name));
  return namespaces.length > 0 ? { namespaces, except: [] } : undefined;
}

/** One change for each set of clusters that have the same part, with its objects counted. */
function gather(
  fleet: Fleet,
  kind: string,
  partOf: (cluster: Cluster) => Part | undefined,
): CacheChange[] {
  const byPart = new Map<string, CacheChange>();
  const byCluster = new Map<string, CacheChange>();
  for (const cluster of fleet.clusters.all()) {
    const part = partOf(cluster);
    if (!part) continue;
    const key = JSON.stringify(part);
    const change = byPart.get(key) ?? { kind, clusters: [], ...part, objects: 0 };
    change.clusters.push(cluster.name);
    byPart.set(key, change);
    byCluster.set(cluster.name, change);
  }
  const cached = fleet.caches.find(kind);
  if (!cached || byPart.size === 0) return [...byPart.values()];
  const { table } = cached.store;
  for (const slot of table.slots()) {
    const change = byCluster.get(table.cluster.read(slot) ?? '');
    const namespace = table.namespace.read(slot) ?? '';
    if (!change || change.except.includes(namespace)) continue;
    if (cached.holdsOthers && !cached.owns(table.cluster.read(slot)!, table.uid.read(slot)))
      continue;
    if (change.namespaces.length === 0 || change.namespaces.includes(namespace)) change.objects++;
  }
  return [...byPart.values()];
}
